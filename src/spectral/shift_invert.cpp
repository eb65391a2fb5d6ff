#include "spectral/shift_invert.hpp"

#include <cmath>
#include <numeric>

#include "comm/together.hpp"
#include "matrix/stored_matrix.hpp"
#include "precondition/direct/factors.hpp"
#include "solve/solver.hpp"
#include "spectral/shifted.hpp"

namespace mpimgr::core {
namespace {

// Solves with K - shift M: by its factors if it has entries and they fit, and otherwise by MINRES.
class ShiftedInverse {
 public:
  // These are collective set-up calls.
  ShiftedInverse(Eigenproblem& problem, double shift, bool may_factor) : problem_(problem) {
    if (may_factor) {
      matrix_ = stored_shifted_matrix(problem, shift, 0);
      factors_ = analyse_factors(*matrix_, IfSingular::amplify);
      if (factors_->cost().fits()) {
        factors_->factor();
        return;
      }
      factors_.reset();
    }
    matrix_ = shifted_operator(problem, shift);
    mpimgr_solver_options options{};
    options.size = sizeof options;
    options.method = MPIMGR_METHOD_MINRES;
    options.preconditioner = MPIMGR_PRECONDITIONER_NONE;
    options.tolerance = std::max(problem.request.tolerance * 1e-4, 8 * problem.space.epsilon());
    options.max_iterations = std::max<int64_t>(problem.request.max_iterations / 4, 1);
    solver_ = Solver::make(matrix_, options);
  }

  // A solve that falls a little short of its tolerance will do, since the pairs are judged by their own
  // residuals.
  void apply(void* x, void* out) {
    const Space& space = problem_.space;
    if (factors_) return factors_->apply(no_work, x, out, no_work);
    space.sweep([&](Range range) {
      problem_.weigh(range, x, x);
      space.combine(range, out, {});
    });
    if (failed || problem_.out_of_iterations()) return;
    failed = solver_->solve(x, out) && !(solver_->convergence().residual < 1e-3);
    space.sweep([&](Range range) { problem_.weigh(range, out, out); });
  }

  bool is_direct() const { return factors_ != nullptr; }
  bool failed = false;

 private:
  Eigenproblem& problem_;
  std::shared_ptr<Operator> matrix_;
  std::unique_ptr<Factors> factors_;
  std::shared_ptr<Solver> solver_;
};

// The first `done_` vectors of the basis have been multiplied by the inverse, and the rest are next. The last
// places hold the vectors that are judged.
class ShiftInvertLanczos {
 public:
  ShiftInvertLanczos(Eigenproblem& problem, Subspace& basis, ShiftedInverse& inverse, double shift)
      : problem_(problem),
        basis_(basis),
        inverse_(inverse),
        shift_(shift),
        count_(problem.request.count),
        room_(shift_invert_capacity(count_) - count_) {}

  // EigenEnd::unsolved if the shift is too close to an eigenvalue.
  EigenEnd run();

 private:
  void extend();
  void find_ritz_pairs();
  void keep(int64_t kept);
  bool is_too_close();
  EigenEnd finish(EigenEnd end);
  DenseMatrix first_ritz_vectors(int64_t count) const { return DenseMatrix::of(done_, count, ritz_.vectors); }

  Eigenproblem& problem_;
  Subspace& basis_;
  ShiftedInverse& inverse_;
  double shift_;
  int64_t count_, room_, done_ = 0;
  HermitianEigenpairs ritz_;  // Of the inverse, with those nearest to the wanted number first.
  double least_wanted_ = 0;   // Of their values' sizes.
  double estimate_ = 0;       // The largest relative residual of a wanted one, by the recurrence.
  double best_residual_ = 0;
  int stalls_ = 0;
};

void ShiftInvertLanczos::extend() {
  for (const int64_t last = basis_.size; done_ < last; ++done_) {
    basis_.multiply_by_mass(basis_[done_], basis_.residual());
    inverse_.apply(basis_.residual(), basis_[basis_.size]);
    basis_.append();
    for (int64_t i = 0; i < room_; ++i) basis_.projected(i, done_) = i < basis_.size ? basis_.part(i) : 0;
  }
}

void ShiftInvertLanczos::find_ritz_pairs() {
  const DenseMatrix& given = basis_.projected;
  const auto projected = DenseMatrix::of(done_, done_, [&](int64_t i, int64_t j) {
    return i < j ? given(i, j) : i > j ? std::conj(given(j, i)) : given(i, i).real();
  });
  const HermitianEigenpairs all =
      hermitian_eigenpairs(projected, DenseMatrix::identity(done_), least_wanted_);
  std::vector<int64_t> order(done_);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](int64_t k) {
    return std::pair(std::abs(shift_ - *problem_.request.near + 1 / all.values[k]), k);
  });
  ritz_.values.clear();
  for (const int64_t k : order) ritz_.values.push_back(all.values[k]);
  ritz_.vectors =
      DenseMatrix::of(done_, done_, [&](int64_t i, int64_t k) { return all.vectors(i, order[k]); });
  least_wanted_ = std::abs(ritz_.values[count_ - 1]);

  const DenseMatrix left =
      DenseMatrix::of(basis_.size - done_, done_, [&](int64_t i, int64_t j) { return given(done_ + i, j); }) *
      first_ritz_vectors(count_);
  estimate_ = 0;
  for (int64_t k = 0; k < count_; ++k) {
    for (int64_t i = 0; i < left.rows; ++i)
      estimate_ = std::max(estimate_, std::abs(left(i, k) / ritz_.values[k]));
  }
}

// The couplings of the kept vectors with the next ones come anew from extend().
void ShiftInvertLanczos::keep(int64_t kept) {
  DenseMatrix weights;
  together(problem_.k.comm(), [&] { weights = first_ritz_vectors(kept); });
  basis_.rotate(weights);
  for (int64_t k = done_; k < basis_.size; ++k) basis_.swap(k, k - done_ + kept);
  basis_.size -= done_ - kept;
  done_ = kept;
  std::ranges::fill(basis_.projected.elements, 0);
  for (int64_t k = 0; k < kept; ++k) basis_.projected(k, k) = ritz_.values[k];
}

// Whether the residuals have stopped falling, with a matrix so nearly singular that its solves are to blame.
bool ShiftInvertLanczos::is_too_close() {
  constexpr int patience = 15;
  double worst = 0;
  for (int64_t k = 0; k < count_; ++k) worst = std::max(worst, basis_.pairs[k].residual);
  const bool falls = best_residual_ == 0 || worst < best_residual_ / 2;
  stalls_ = falls ? 0 : stalls_ + 1;
  if (falls) best_residual_ = worst;
  const double blur = 1e3 * problem_.space.epsilon() * std::max(std::abs(shift_), problem_.smallest_row);
  return stalls_ >= patience && std::abs(ritz_.values[0]) * blur > 1;
}

EigenEnd ShiftInvertLanczos::finish(EigenEnd end) {
  for (int64_t k = 0; k < count_; ++k) basis_.swap(k, room_ + k);
  return end;
}

EigenEnd ShiftInvertLanczos::run() {
  constexpr int most_fresh_starts = 8;
  const double epsilon = problem_.space.epsilon();
  basis_.start(count_, [&](void* x, void* out) { inverse_.apply(x, out); });
  for (int fresh_starts = 0;;) {
    extend();
    // After a failed solve, the vectors that were last judged are the best that there are.
    const bool cut_short = problem_.out_of_iterations();
    if (inverse_.failed || cut_short) {
      const EigenEnd end = cut_short ? EigenEnd::limit : EigenEnd::unsolved;
      if (!ritz_.values.empty()) return finish(end);
      for (int64_t k = 0; k < count_; ++k) basis_.judge(k, basis_[k], true);
      return end;
    }
    DenseMatrix weights;
    together(problem_.k.comm(), [&] {
      find_ritz_pairs();
      weights = first_ritz_vectors(count_);
    });
    basis_.rotate(weights, room_);
    bool converged = true;
    for (int64_t k = 0; k < count_; ++k)
      converged = basis_.judge(k, basis_[room_ + k], true) == Subspace::Progress::converged && converged;
    // Past this, the rounding of a vector is amplified beyond what is wanted of it.
    if (epsilon * std::abs(ritz_.values[0]) > 10 * least_wanted_) return finish(EigenEnd::unsolved);
    if (converged) return finish(EigenEnd::converged);
    if (is_too_close()) return finish(EigenEnd::unsolved);

    if (estimate_ <= epsilon) {
      // The recurrence has given all that its errors allow. Those of a fresh one are smaller.
      if (++fresh_starts > most_fresh_starts) return finish(EigenEnd::rounding);
      keep(count_);
      basis_.size = count_;
      done_ = 0;
    } else if (2 * basis_.size - done_ > room_) {
      keep((room_ - count_) / 2);
    }
  }
}

}  // namespace

int64_t shift_invert_capacity(int64_t count) { return std::max(7 * count, 2 * count + 20); }

// The shift is a little off the number, which may be an eigenvalue itself.
EigenEnd shift_invert_search(Eigenproblem& problem, Subspace& basis, mpimgr_convergence& convergence) {
  constexpr int most_attempts = 4;
  const double near = *problem.request.near, epsilon = problem.space.epsilon();
  const double scale = problem.norm > 0 || near != 0 ? std::max(std::abs(near), problem.smallest_row) : 1;
  bool may_factor =
      problem.k.stored() != nullptr && (problem.mass == nullptr || problem.mass->stored() != nullptr);
  double offset = scale * (may_factor ? 16 * epsilon : std::sqrt(epsilon) / 4);
  offset = std::max(offset, problem.request.tolerance / 4 * std::min(std::abs(near), problem.spread));
  for (int attempt = 1;; ++attempt) {
    ShiftedInverse inverse(problem, near + offset, may_factor);
    may_factor = inverse.is_direct();
    convergence.method = may_factor ? MPIMGR_METHOD_DIRECT : MPIMGR_METHOD_MINRES;
    const EigenEnd end = ShiftInvertLanczos(problem, basis, inverse, near + offset).run();
    if (end != EigenEnd::unsolved || attempt == most_attempts) return end;
    offset *= problem.space.is_single() ? 10 : 1000;
  }
}

}  // namespace mpimgr::core
