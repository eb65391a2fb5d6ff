#include "spectral/lanczos.hpp"

#include <cmath>
#include <limits>

#include "comm/together.hpp"
#include "spectral/dense.hpp"

namespace mpimgr::core {
namespace {

// What the estimated residual of a value must come down to. The residuals of up to `count` other vectors may
// leak into a true one, so all aim at the smallest that any is allowed.
double residual_aim(const LanczosGoal& goal, std::span<const double> wanted) {
  double least = std::numeric_limits<double>::infinity();
  for (const double value : wanted) least = std::min(least, goal.allowed_residual(value));
  for (const double value : goal.values) least = std::min(least, goal.allowed_residual(value));
  return std::max(0.8 * least / std::sqrt(goal.count), goal.epsilon * goal.norm / 2);
}

// How many of the rising values would be among the lowest, beside those that are known.
int64_t count_wanted(const LanczosGoal& goal, std::span<const double> values) {
  int64_t wanted = 1;
  for (; wanted < std::ssize(values); ++wanted) {
    const double clearly_above = values[wanted] + goal.allowed_residual(values[wanted]);
    const int64_t known_below = std::ranges::upper_bound(goal.values, clearly_above) - goal.values.begin();
    if (known_below + wanted >= goal.count) break;
  }
  return wanted;
}

// The basis nearly spans an invariant subspace, so it must be looked at before it goes on from rounding.
bool nearly_invariant(const LanczosGoal& goal, double beside) { return beside <= 1e-3 * goal.norm; }

// The unit eigenvector of the lowest eigenvalue of a tridiagonal matrix of norm about 1. Eigen finds all
// eigenvectors or none, so this is inverse iteration; the shifted matrix is positive definite, and needs no
// pivoting.
std::vector<double> lowest_tridiagonal_vector(std::span<const double> diagonal,
                                              std::span<const double> beside, double lowest) {
  constexpr double epsilon = std::numeric_limits<double>::epsilon();
  const int64_t size = std::ssize(diagonal);
  std::vector<double> pivots(size), vector(size);
  for (double gap = 4 * epsilon; pivots.back() <= 0; gap *= 4) {
    pivots[0] = diagonal[0] - (lowest - gap);
    for (int64_t i = 1; i < size && pivots[i - 1] > 0; ++i)
      pivots[i] = diagonal[i] - (lowest - gap) - beside[i - 1] * beside[i - 1] / pivots[i - 1];
  }
  vector[0] = 1;
  for (int round = 0; round < 3; ++round) {
    for (int64_t i = 1; i < size; ++i) vector[i] -= beside[i - 1] / pivots[i - 1] * vector[i - 1];
    double squares = 0;
    for (int64_t i = size - 1; i >= 0; --i) {
      vector[i] = (vector[i] - (i + 1 < size ? beside[i] * vector[i + 1] : 0)) / pivots[i];
      squares += vector[i] * vector[i];
    }
    for (double& element : vector) element /= std::sqrt(squares);
  }
  return vector;
}

// The three-term recurrence from v(0), whose later vectors take turns in the three places after it.
class TwoPassSearch {
 public:
  TwoPassSearch(KrylovBasis& basis, LanczosGoal& goal) : basis_(basis), goal_(goal) {
    together(basis.space().comm(), [&] {
      diagonal_.reserve(most_steps);
      beside_.reserve(most_steps);
    });
  }

  // The first pass. True if there is no need to start again from the result.
  bool find_weights() {
    diagonal_.clear();
    beside_.clear();
    for (int64_t size = 1, next_look = 4;; ++size) {
      const auto [diagonal, beside] = step(size - 1);
      diagonal_.push_back(diagonal.real());
      beside_.push_back(beside);
      goal_.norm = std::max(goal_.norm, std::hypot(diagonal.real(), beside));
      const bool out_of_iterations = basis_.multiplies() + size >= goal_.max_iterations;
      if (size < next_look && size < most_steps && !out_of_iterations && !nearly_invariant(goal_, beside))
        continue;
      next_look = size + std::max<int64_t>(4, size / 16);
      double lowest = 0;
      together(basis_.space().comm(), [&] { lowest = solve(); });
      const bool converged = beside * std::abs(weights_.back()) <= residual_aim(goal_, {&lowest, 1});
      if (converged || out_of_iterations || size == most_steps) return converged || out_of_iterations;
    }
  }

  // The second pass. v(0) becomes the sum, once the recurrence has no more need of it.
  void add_up() {
    const int64_t size = std::ssize(weights_);
    if (size > 1) step(0);
    for (int64_t j = 1; j < size; ++j) {
      if (j + 1 < size) step(j);
      basis_.accumulate(0, j == 1 ? weights_[0] : 1, place(j), weights_[j]);
    }
    basis_.measure(0);
  }

 private:
  // The work on the tridiagonal matrix grows with the square of this.
  static constexpr int64_t most_steps = 1000;

  static int64_t place(int64_t j) { return j == 0 ? 0 : 1 + (j - 1) % 3; }

  KrylovBasis::Column step(int64_t j) {
    if (j == 0) return basis_.extend(0, 1);
    return basis_.extend(place(j), place(j + 1), place(j - 1), {&beside_[j - 1], 1});
  }

  double solve() {
    const double scale = goal_.norm > 0 ? goal_.norm : 1;
    std::vector<double> diagonal = diagonal_, beside(beside_.begin(), beside_.end() - 1);
    for (double& element : diagonal) element /= scale;
    for (double& element : beside) element /= scale;
    const std::vector<double> values = tridiagonal_eigenvalues(diagonal, beside);
    weights_ = lowest_tridiagonal_vector(diagonal, beside, values.front());
    goal_.norm = std::max({goal_.norm, -scale * values.front(), scale * values.back()});
    return scale * values.front();
  }

  KrylovBasis& basis_;
  LanczosGoal& goal_;
  std::vector<double> diagonal_, beside_, weights_;
};

}  // namespace

bool LanczosGoal::is_zero(double value) const { return std::abs(value) <= 4 * epsilon * norm; }

// No residual can be much below the rounding of a product, so a small value is held only to that. But unless
// it is zero its first digit must be certain, or a mixture of several small eigenpairs would pass for one.
double LanczosGoal::allowed_residual(double value) const {
  const double rounding = epsilon * (epsilon > std::numeric_limits<double>::epsilon() ? 32 : 256);
  const double attainable = std::min(tolerance, rounding) * norm;
  if (is_zero(value)) return attainable;
  return std::max(tolerance * std::abs(value), std::min(attainable, std::abs(value) / 10));
}

int64_t search_with_restarts(KrylovBasis& basis, LanczosGoal& goal, bool reorthogonalize) {
  Comm& comm = basis.space().comm();
  const int64_t dimension = basis.space().global_size() - std::ssize(goal.values);
  const int64_t largest = std::min(basis.size() - 1, dimension);
  // The upper triangle of the operator in the basis: diagonal for the kept vectors, then one full column, and
  // tridiagonal from there on.
  Buffer<double> projected;
  together(comm, [&] { projected = Buffer<double>(largest * (largest + 1), 0); });
  const auto column = [&](int64_t j) { return projected.data() + j * largest; };

  for (int64_t j = 0, kept = 0;; ++j) {
    const int64_t size = j + 1, first_known = j == kept ? 0 : j - 1;
    auto [diagonal, beside] = basis.extend(j, size, first_known, {column(j) + first_known, column(j) + j});
    goal.norm = std::max(goal.norm, std::hypot(diagonal.real(), beside));
    if (reorthogonalize) beside *= basis.orthogonalize(size, goal.vectors);
    if (size == dimension) beside = 0;
    column(j)[j] = diagonal.real();
    column(size)[j] = beside;

    // The small problem costs the cube of its size, so a large one waits until the basis is full.
    const bool out_of_iterations = basis.multiplies() >= goal.max_iterations;
    const bool cheap_look = size <= 32 && (size % 4 == 0 || nearly_invariant(goal, beside));
    if (size < largest && !cheap_look && !out_of_iterations && beside > goal.epsilon * goal.norm / 2)
      continue;
    DenseEigenpairs ritz;
    together(comm, [&] { ritz = symmetric_eigenpairs(projected.data(), size, largest); });
    goal.norm = std::max({goal.norm, -ritz.values.front(), ritz.values.back()});
    const int64_t wanted = count_wanted(goal, ritz.values);
    const double aim = residual_aim(goal, std::span(ritz.values).first(wanted));
    int64_t converged = 0;
    while (converged < wanted && beside * std::abs(ritz.element(j, converged)) <= aim) ++converged;
    if (converged == wanted || out_of_iterations) {
      basis.rotate(size, wanted, ritz.vectors.data());
      for (int64_t k = 0; k < wanted; ++k) basis.measure(k);
      return wanted;
    }
    if (size < largest) continue;

    kept = wanted + (size - wanted) / 3;
    basis.rotate(size, kept, ritz.vectors.data());
    basis.copy(size, kept);
    std::fill(projected.begin(), projected.end(), 0);
    for (int64_t k = 0; k < kept; ++k) {
      column(k)[k] = ritz.values[k];
      column(kept)[k] = beside * ritz.element(j, k);
    }
    j = kept - 1;
  }
}

int64_t search_in_two_passes(KrylovBasis& basis, LanczosGoal& goal) {
  TwoPassSearch search(basis, goal);
  for (bool done = false; !done;) {
    done = search.find_weights();
    search.add_up();
  }
  return 1;
}

}  // namespace mpimgr::core
