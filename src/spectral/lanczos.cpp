#include "spectral/lanczos.hpp"

#include <cmath>
#include <limits>

#include "comm/together.hpp"
#include "spectral/dense.hpp"
#include "spectral/overlaps.hpp"

namespace mpimgr::core {
namespace {

// What the estimated residual of a value must come down to. The residuals of up to `count` other vectors may
// leak into a true one, so all aim at the smallest that any is allowed.
double residual_aim(const LanczosGoal& goal, std::span<const double> wanted) {
  const Eigenproblem& problem = goal.problem;
  double least = std::numeric_limits<double>::infinity();
  for (const double value : wanted) least = std::min(least, problem.aimed_residual(value));
  for (const Eigenpair& pair : goal.pairs) least = std::min(least, problem.aimed_residual(pair.value));
  const double rounding = problem.space.epsilon() * goal.scale.value_or(problem.norm) / 2;
  // A value that is not wanted only has to show that its vector has next to nothing of a lower one.
  const bool has_all = std::ssize(goal.pairs) == problem.request.count;
  const double above = has_all ? wanted.front() - goal.pairs.back().value : 0;
  return std::max({0.8 * least / std::sqrt(problem.request.count), rounding, 1e-5 * above});
}

// How many of the rising values would be among the lowest, beside those that are known.
int64_t count_wanted(const LanczosGoal& goal, std::span<const double> values) {
  int64_t wanted = 1;
  for (; wanted < std::ssize(values); ++wanted) {
    const double clearly_above = values[wanted] + goal.reachable_residual(values[wanted]);
    const int64_t known_below =
        std::ranges::upper_bound(goal.pairs, clearly_above, {}, &Eigenpair::value) - goal.pairs.begin();
    if (known_below + wanted >= goal.problem.request.count) break;
  }
  return wanted;
}

// The basis nearly spans an invariant subspace, so it must be looked at before it goes on from rounding.
bool nearly_invariant(const LanczosGoal& goal, double beside) { return beside <= 1e-3 * goal.problem.norm; }

// The steps of a search grow with the square root of the spread over the gaps between the lowest values.
bool is_too_slow(const LanczosGoal& goal, std::span<const double> values) {
  // The block method's set-up counts for less the more pairs there are.
  const double stiff = 5e-4 * static_cast<double>(std::min<int64_t>(goal.problem.request.count, 8));
  if (!goal.patience) return false;
  if (goal.problem.multiplies >= *goal.patience) return true;
  return values.size() > 1 &&
         std::max(std::abs(values[0]), std::abs(values[1])) < stiff * goal.problem.spread;
}

// The step from v(from), counted.
KrylovBasis::Column lanczos_step(KrylovBasis& basis, LanczosGoal& goal, int64_t from, int64_t to,
                                 int64_t first_known, std::span<const double> known) {
  const KrylovBasis::Column column = basis.extend(from, to, first_known, known);
  ++goal.problem.multiplies;
  goal.problem.norm = std::max(goal.problem.norm, std::hypot(column.diagonal.real(), column.beside));
  return column;
}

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
      const bool out_of_iterations = goal_.problem.multiplies + size >= goal_.problem.request.max_iterations;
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
    if (j == 0) return lanczos_step(basis_, goal_, 0, 1, 0, {});
    return lanczos_step(basis_, goal_, place(j), place(j + 1), place(j - 1), {&beside_[j - 1], 1});
  }

  double solve() {
    const double scale = goal_.problem.norm > 0 ? goal_.problem.norm : 1;
    std::vector<double> diagonal = diagonal_, beside(beside_.begin(), beside_.end() - 1);
    for (double& element : diagonal) element /= scale;
    for (double& element : beside) element /= scale;
    const std::vector<double> values = tridiagonal_eigenvalues(diagonal, beside);
    weights_ = lowest_tridiagonal_vector(diagonal, beside, values.front());
    goal_.note_values(scale * values.front(), scale * values.back());
    return scale * values.front();
  }

  KrylovBasis& basis_;
  LanczosGoal& goal_;
  std::vector<double> diagonal_, beside_, weights_;
};

}  // namespace

double LanczosGoal::reachable_residual(double value) const {
  const double size = scale.value_or(problem.norm);
  return problem.allowed_residual(value, {size, size});
}

void LanczosGoal::note_values(double lowest, double highest) const {
  problem.norm = std::max({problem.norm, -lowest, highest});
  problem.spread = std::max(problem.spread, highest - lowest);
}

int64_t search_with_restarts(KrylovBasis& basis, LanczosGoal& goal, Reorthogonalize reorthogonalize) {
  const Eigenproblem& problem = goal.problem;
  Comm& comm = basis.space().comm();
  const double epsilon = basis.space().epsilon();
  const int64_t dimension = problem.dimension - std::ssize(goal.pairs);
  const int64_t largest = std::min(basis.size() - 1, dimension);
  // The upper triangle of the operator in the basis: diagonal for the kept vectors, then one full column, and
  // tridiagonal from there on.
  Buffer<double> projected;
  std::optional<Overlaps> overlaps;
  together(comm, [&] {
    projected = Buffer<double>(largest * (largest + 1), 0);
    if (reorthogonalize == Reorthogonalize::when_needed) overlaps.emplace(largest, goal.pairs, epsilon);
  });
  const auto column = [&](int64_t j) { return projected.data() + j * largest; };

  for (int64_t j = 0, kept = 0;; ++j) {
    const int64_t size = j + 1, first_known = j == kept ? 0 : j - 1;
    auto [diagonal, beside] =
        lanczos_step(basis, goal, j, size, first_known, {column(j) + first_known, column(j) + j});
    column(j)[j] = diagonal.real();
    const bool always = reorthogonalize == Reorthogonalize::always;
    const Overlaps::Due due = overlaps ? overlaps->extend(projected.data(), j, beside, problem.norm)
                                       : Overlaps::Due{always, always};
    beside *= basis.orthogonalize(size, due.known ? VectorList(goal.vectors) : VectorList(), due.basis);
    if (size == dimension) beside = 0;
    column(size)[j] = beside;

    // The small problem costs the cube of its size, so a large one waits until the basis is full.
    const bool out_of_iterations = problem.out_of_iterations();
    const bool cheap_look = size <= 32 && (size % 4 == 0 || nearly_invariant(goal, beside));
    if (size < largest && !cheap_look && !out_of_iterations && beside > epsilon * problem.norm / 2) continue;
    DenseEigenpairs ritz;
    together(comm, [&] { ritz = symmetric_eigenpairs(projected.data(), size, largest); });
    goal.note_values(ritz.values.front(), ritz.values.back());
    const int64_t wanted = count_wanted(goal, ritz.values);
    const double aim = residual_aim(goal, std::span(ritz.values).first(wanted));
    int64_t converged = 0;
    while (converged < wanted && beside * std::abs(ritz.element(j, converged)) <= aim) ++converged;
    if (converged == wanted || out_of_iterations) {
      basis.rotate(size, wanted, ritz.vectors.data());
      for (int64_t k = 0; k < wanted; ++k) {
        basis.measure(k);
        if (overlaps && basis.orthogonalize(k, goal.vectors) < 0.9) return lost_orthogonality;
      }
      return wanted;
    }
    if (is_too_slow(goal, ritz.values)) return search_too_slow;
    if (overlaps) overlaps->allow(aim / problem.norm);
    if (size < largest) continue;

    kept = wanted + (size - wanted) / 3;
    basis.rotate(size, kept, ritz.vectors.data());
    basis.move(size, kept);
    if (overlaps) overlaps->rotate(size, kept, ritz.vectors.data());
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
