// The solvers and function operators, through the public headers. The topics are in the headers at the end,
// so that they are compiled once.
#include <gtest/gtest.h>

#include <complex>
#include <mpimgr/mpimgr.hpp>
#include <numbers>
#include <numeric>
#include <random>

#include "support/allocation_failures.hpp"

namespace {

using mpimgr::Method;
using mpimgr::Preconditioner;
using mpimgr::Side;
using Complex = std::complex<double>;
using Reals = std::vector<double>;

constexpr std::array all_methods{Method::cg, Method::minres, Method::gmres, Method::bicgstab};

// A whole system, known on every rank, so that results are judged without the library.
template <class V = double>
struct System {
  static System dense(const std::vector<std::vector<V>>& a, std::vector<V> b) {
    System system{.b = std::move(b)};
    for (size_t i = 0; i < a.size(); ++i) {
      for (size_t j = 0; j < a.size(); ++j) {
        if (a[i][j] != V(0)) system.add(i, j, a[i][j]);
      }
    }
    return system;
  }
  void add(int64_t i, int64_t j, V value) {
    rows.push_back(i);
    cols.push_back(j);
    values.push_back(value);
  }
  int64_t size() const { return std::ssize(b); }
  double residual(const std::vector<V>& x) const {
    using Wide = std::complex<long double>;
    std::vector<Wide> r(b.begin(), b.end());
    long double left = 0, whole = 0;
    for (const Wide value : r) whole += std::norm(value);
    for (size_t k = 0; k < values.size(); ++k) r[rows[k]] -= Wide(values[k]) * Wide(x[cols[k]]);
    for (const Wide value : r) left += std::norm(value);
    return static_cast<double>(std::sqrt(left / whole));
  }

  std::vector<int64_t> rows = {}, cols = {};
  std::vector<V> values = {}, b = {};
};

enum class Kind { definite, indefinite, general };

// A ring with chords, and random values that the diagonal outweighs.
template <class V = double>
System<V> random_system(Kind kind, int64_t size, unsigned seed = 1) {
  std::mt19937 random(seed);
  const auto draw = [&] {
    const auto real = [&] { return static_cast<float>(random() % 1999) / 1000 - 1; };
    V value = real();
    if constexpr (!std::is_floating_point_v<V>) value.imag(real());
    return value;
  };
  System<V> system;
  for (int64_t i = 0; i < size; ++i) {
    system.b.push_back(draw());
    system.add(i, i, V(kind == Kind::indefinite && i % 3 == 0 ? -6 : 6 + i % 5));
    for (const int64_t j : {(i + 1) % size, (i + 7) % size}) {
      V value = draw();
      system.add(i, j, value);
      if constexpr (!std::is_floating_point_v<V>) value = std::conj(value);
      system.add(j, i, kind == Kind::general ? draw() : value);
    }
  }
  return system;
}

// The second difference, with fixed ends or as a ring.
System<> laplacian(int64_t size, bool ring = false) {
  System<> system{.b = Reals(size, 1)};
  for (int64_t i = 0; i < size; ++i) {
    system.add(i, i, 2);
    if (ring || i > 0) system.add(i, (i + size - 1) % size, -1);
    if (ring || i + 1 < size) system.add(i, (i + 1) % size, -1);
  }
  return system;
}

template <class V>
struct Outcome {
  std::vector<V> x;
  mpimgr::Convergence convergence;
  std::string error;
};

class Solvers : public testing::Test {
 protected:
  // The last rank gives all entries.
  template <class V>
  static mpimgr::Matrix<V> matrix(const mpimgr::Comm& comm, const System<V>& system,
                                  const mpimgr::MatrixOptions& options = {}) {
    const size_t count = comm.rank() == comm.size() - 1 ? system.values.size() : 0;
    return mpimgr::Matrix<V>::assemble(
        comm, system.size(), system.size(), std::span(system.rows).first(count),
        std::span(system.cols).first(count), std::span(system.values).first(count), options);
  }

  // x is whole, on every rank. An empty guess is zero.
  template <class V>
  static Outcome<V> solve(const mpimgr::Matrix<V>& a, const std::vector<V>& b,
                          const mpimgr::SolverOptions<V>& options = {}, const std::vector<V>& guess = {}) {
    Outcome<V> outcome{std::vector<V>(b.size()), {}, {}};
    const std::vector<int64_t> owned = a.owned();
    std::vector<V> my_b, my_x;
    for (const int64_t i : owned) {
      my_b.push_back(b[i]);
      my_x.push_back(guess.empty() ? V() : guess[i]);
    }
    mpimgr::Solver<V> solver(a, options);
    try {
      solver.solve(my_b, my_x);
    } catch (const mpimgr::ConvergenceError& error) {
      outcome.error = error.what();
    }
    outcome.convergence = solver.convergence();
    for (size_t k = 0; k < owned.size(); ++k) outcome.x[owned[k]] = my_x[k];
    mpimgr::check(mpimgr_allreduce(a.comm().handle(), outcome.x.data(), outcome.x.data(), std::ssize(b),
                                   mpimgr::type_of<V>(), MPIMGR_SUM));
    return outcome;
  }

  template <class V>
  Outcome<V> expect_solved(const System<V>& system, const mpimgr::SolverOptions<V>& options = {},
                           const std::vector<V>& guess = {}) const {
    constexpr bool single = sizeof(std::real(V())) == sizeof(float);
    const Outcome<V> outcome = solve(matrix(world, system), system.b, options, guess);
    EXPECT_EQ(outcome.error, "");
    EXPECT_LE(system.residual(outcome.x), single ? 1.05e-5 : 1.001e-8);
    EXPECT_NEAR(outcome.convergence.residual, system.residual(outcome.x), single ? 5e-7 : 1e-11);
    return outcome;
  }

  Outcome<double> expect_failure(const System<>& system, const mpimgr::SolverOptions<double>& options,
                                 const std::string& cause) const {
    const Outcome<double> outcome = solve(matrix(world, system), system.b, options);
    EXPECT_TRUE(outcome.error.find(cause) != std::string::npos)
        << "'" << outcome.error << "' lacks " << cause;
    EXPECT_TRUE(std::ranges::all_of(outcome.x, [](double value) { return std::isfinite(value); }));
    return outcome;
  }

  const mpimgr::Environment env;
  const mpimgr::Comm world = mpimgr::Comm::world();
  const int last = world.size() - 1;
};
using FunctionOperators = Solvers;

// The call must throw that status, with a message that holds `part`.
void expect_error(mpimgr_status status, const std::string& part, const std::function<void()>& call) {
  try {
    call();
    ADD_FAILURE() << "no error about " << part;
  } catch (const mpimgr::Error& error) {
    EXPECT_EQ(error.status(), status) << error.what();
    EXPECT_TRUE(std::string(error.what()).find(part) != std::string::npos) << error.what();
  }
}

}  // namespace

// clang-format off
#include "method_tests.hpp"
#include "multigrid_tests.hpp"
#include "failure_tests.hpp"
#include "stopping_tests.hpp"
#include "function_tests.hpp"
#include "part_tests.hpp"
#include "sum_tests.hpp"
#include "large_tests.hpp"
// clang-format on
