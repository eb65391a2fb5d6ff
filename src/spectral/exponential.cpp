// Chooses between two methods. A Krylov method takes few multiplies, but its errors are as large in the small
// elements of a vector as in the large ones. A matrix that is not normal can amplify those without bound. The
// errors of a Taylor series are a function of the matrix times the result, so nothing amplifies them.
#include "spectral/exponential.hpp"

#include <cmath>

#include "comm/together.hpp"
#include "solve/two_digits.hpp"
#include "spectral/krylov_exponential.hpp"
#include "spectral/taylor_exponential.hpp"

namespace mpimgr::core {
namespace {

mpimgr_exponential_options checked_exponential_options(const Operator& a, Scalar t,
                                                       mpimgr_exponential_options options) {
  constexpr int64_t fewest_vectors = 5, most_vectors = 200;
  require_dense_solvers();
  a.require_same_sides();
  require(std::isfinite(std::abs(t)), "t is not finite");
  const double epsilon = a.rows().epsilon();
  require(options.tolerance == 0 || (options.tolerance >= epsilon && options.tolerance < 1),
          "options->tolerance is ", options.tolerance,
          ", but must be below 1, and at least the value type's ", epsilon);
  require(options.max_iterations >= 0, "options->max_iterations is ", options.max_iterations,
          ", but may not be negative");
  require(options.work_vectors == 0 || options.work_vectors >= fewest_vectors, "options->work_vectors is ",
          options.work_vectors, ", but must be at least ", fewest_vectors);
  if (options.tolerance == 0) options.tolerance = a.rows().is_single() ? 1e-5 : 1e-10;
  if (options.max_iterations == 0) options.max_iterations = 1000000;
  options.work_vectors = options.work_vectors == 0 ? 31 : std::min(options.work_vectors, most_vectors);
  return options;
}

// A multiply of Arnoldi's method takes about as long as this many of the series. It needs far fewer only on a
// stiff matrix, so it is not tried in place of a short series.
constexpr double arnoldi_cost = 5, short_series = 1000;

// Arnoldi's method, if its errors grow little more than the solution does. False, with y as it was, if not,
// or once the multiplies have passed `patience`.
//
// Errors are taken to grow as a random vector does. One that is made at time s, in proportion to the state
// there, has by the end grown as much as the random vector has by time t - s.
bool try_arnoldi(Operator& a, Scalar t, const void* x, double length, void* y,
                 const mpimgr_exponential_options& options, double patience,
                 mpimgr_convergence& convergence) {
  constexpr double most_amplification = 30, rough_tolerance = 1e-3;
  std::optional<KrylovExponential> krylov;
  together(a.comm(), [&] { krylov.emplace(a, t, options, false, convergence); });
  if (!krylov->evolve(nullptr, rough_tolerance, 1, patience)) return false;
  const std::vector<LengthSample> random = krylov->take_samples();
  const double tolerance = std::max(options.tolerance / most_amplification, a.rows().epsilon());
  if (!krylov->evolve(x, tolerance, length, patience)) return false;
  const std::vector<LengthSample> state = krylov->take_samples();
  double log_amplification = 0;
  for (const LengthSample& sample : state) {
    const auto after = std::ranges::lower_bound(random.begin() + 1, random.end() - 1, 1 - sample.time, {},
                                                &LengthSample::time);
    const LengthSample& before = after[-1];
    const double fraction =
        after->time > before.time ? (1 - sample.time - before.time) / (after->time - before.time) : 1;
    const double log_growth = std::lerp(before.log_length, after->log_length, fraction);
    log_amplification = std::max(log_amplification, sample.log_length + log_growth - state.back().log_length);
  }
  if (log_amplification > std::log(most_amplification)) return false;
  convergence.residual *= std::exp(log_amplification);
  krylov->write(y);
  return true;
}

}  // namespace

void apply_exponential(Operator& a, Scalar t, const void* x, void* y,
                       const mpimgr_exponential_options& options, mpimgr_convergence& convergence) {
  mpimgr_exponential_options chosen{};
  together(a.comm(), [&] { chosen = checked_exponential_options(a, t, options); });
  const double length = a.norm(a.rows(), x);
  require(std::isfinite(length), "x is not finite");
  if (length == 0 || t == 0.0) return a.rows().combine(y, {{1, x}});

  if (is_hermitian(a)) {
    std::optional<KrylovExponential> krylov;
    together(a.comm(), [&] { krylov.emplace(a, t, chosen, true, convergence); });
    krylov->evolve(x, chosen.tolerance, length);
    return krylov->write(y);
  }
  const TaylorPlan plan = plan_taylor(a, t, chosen, convergence);
  const auto to_spare = [&] {
    return static_cast<double>(chosen.max_iterations - convergence.iterations) - plan.multiplies();
  };
  if (plan.multiplies() > short_series || to_spare() < 0) {
    // The last step may pass the patience by a whole basis, and must leave room for the series.
    const double spare = to_spare() - static_cast<double>(chosen.work_vectors);
    const double patience = to_spare() < 0 ? KrylovExponential::endless
                                           : static_cast<double>(convergence.iterations) +
                                                 std::min(plan.multiplies() / arnoldi_cost, spare);
    if (try_arnoldi(a, t, x, length, y, chosen, patience, convergence)) return;
    if (to_spare() < 0) {
      fail(MPIMGR_ERR_CONVERGENCE, "max_iterations is too low: the matrix amplifies the errors of a Krylov ",
           "method, and a Taylor series would take ", two_digits(plan.multiplies()), " more multiplies");
    }
  }
  run_taylor(a, t, plan, x, length, y, convergence);
}

}  // namespace mpimgr::core
