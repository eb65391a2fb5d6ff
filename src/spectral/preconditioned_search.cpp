#include "spectral/preconditioned_search.hpp"

#include <mpimgr/c/solver.h>

#include <bit>
#include <cmath>
#include <limits>

#include "base/tuning.hpp"
#include "comm/typed.hpp"
#include "matrix/stored_matrix.hpp"
#include "precondition/direct/factors.hpp"
#include "spectral/lobpcg.hpp"
#include "spectral/shifted.hpp"

namespace mpimgr::core {
namespace {

// Divides each row by its size: by B's diagonal if none of that is negative, and otherwise by what
// Eigenproblem::measure_rows() found.
class RowScaling {
 public:
  // Collective set-up. `spare` starts with the measured sizes.
  RowScaling(const Eigenproblem& problem, VectorList spare) : problem_(problem) {
    const Space& space = problem.space;
    together(space.comm(), [&] { factors_ = WorkVectors(space, 1); });
    void *sizes = spare[0], *diagonal = spare[1], *factors = factors_[0];
    bool negative = !problem.k.has_diagonal();
    if (!negative) {
      problem.k.diagonal(diagonal);
      space.sweep([&](Range range) {
        problem.weigh(range, diagonal, diagonal);
        problem.weigh(range, diagonal, diagonal);
      });
      change_elements(space, diagonal, [&](int64_t i, Scalar entry) {
        const double size = problem.is_fixed(i) ? 0 : problem.sign * (entry.real() - problem.constant);
        negative = negative || size < 0 || (size == 0 && element_of(space, sizes, i) != 0.0);
        return size;
      });
    }
    may_be_definite_ = largest(space.comm(), negative ? 1 : 0) == 0;
    const double least = unit();
    space.combine(factors, {{1, may_be_definite_ ? diagonal : sizes}});
    change_elements(space, factors,
                    [&](int64_t, Scalar size) { return least / std::max(size.real(), least / 16); });
  }

  // Whether the diagonal is that of a positive semidefinite matrix.
  bool may_be_definite() const { return may_be_definite_; }

  // Local. No row of B - value M is smaller than a negative value.
  void follow(double value) {
    if (value >= -unit()) return;
    const double most = unit() / -value;
    change_elements(problem_.space, factors_[0],
                    [&](int64_t, Scalar factor) { return std::min(factor.real(), most); });
  }

  void operator()(void* r, void* z) const {
    problem_.space.sweep([&](Range range) {
      problem_.weigh(range, r, r);
      problem_.space.multiply_elements(range, z, factors_[0], r);
      problem_.weigh(range, z, z);
    });
  }

 private:
  double unit() const { return problem_.smallest_row > 0 ? problem_.smallest_row : 1; }

  const Eigenproblem& problem_;
  mutable WorkVectors factors_;
  bool may_be_definite_ = false;
};

// LOBPCG needs a definite preconditioner, and is fast if that is near the inverse of B - shift M for a shift
// just below the lowest value. So the search moves the shift as it learns where the values are, and goes on
// to the factors once they cost less than the iterations that seem to be left. It reads no clock.
class PreconditionedSearch {
 public:
  // Collective set-up, as is run().
  PreconditionedSearch(Eigenproblem& problem, Subspace& basis)
      : problem_(problem), basis_(basis), scaling_(problem, basis.spare()) {
    together(problem.k.comm(), [&] { lobpcg_.emplace(problem, basis); });
  }

  EigenEnd run(mpimgr_convergence& convergence);

 private:
  enum class Kind { scaling, multigrid, factors };
  static constexpr int64_t between_looks = 15;

  void place_shift(double above, double margin);
  bool make(Kind kind);
  void reconsider();
  double iterations_left();
  double operations_an_iteration() const;
  void note_cost(const FactorCost& cost);

  Eigenproblem& problem_;
  Subspace& basis_;
  RowScaling scaling_;
  std::optional<Lobpcg> lobpcg_;

  Kind kind_ = Kind::scaling;
  bool has_shift_ = false, wants_factors_ = false;
  double shift_ = 0, excess_ = 0;  // The latter is the digits that the residuals lacked at the last look.
  std::optional<double> factor_operations_;  // Infinite if the factors do not fit.
  std::shared_ptr<StoredMatrix> shifted_;    // Null if it is K itself.
  std::unique_ptr<Preconditioner> preconditioner_;
  int64_t iterations_ = 0, shifts_ = 0;
};

// At the rate since the last look, but no more than ten times those so far.
double PreconditionedSearch::iterations_left() {
  const double least = 32 * problem_.space.epsilon() * problem_.smallest_row;
  double worst = 1;
  for (const Eigenpair& pair : std::span(basis_.pairs).first(problem_.request.count))
    worst = std::max(worst, pair.residual / std::max(problem_.aimed_residual(pair.value), least));
  const double before = std::exchange(excess_, std::log10(worst)), gained = before - excess_;
  if (iterations_ == between_looks) return 0;
  const auto most = static_cast<double>(10 * iterations_);
  return gained > 0 ? std::min(between_looks * excess_ / gained, most) : most;
}

// Roughly, on one rank. The result for a reproducible matrix may not depend on the ranks.
double PreconditionedSearch::operations_an_iteration() const {
  const Operator& k = problem_.k;
  const int64_t block = std::ssize(lobpcg_->values());
  const int64_t each =
      (kind_ == Kind::multigrid ? 20 : 4) * k.costs().entries + (50 + 8 * block) * problem_.dimension;
  return static_cast<double>(block * each) / (k.reproducible() ? 1 : k.comm().size());
}

// The factors' operations are slower than a cycle's, and each solve reads them all.
void PreconditionedSearch::note_cost(const FactorCost& cost) {
  const auto solves = static_cast<double>(8 * Lobpcg::block_for(problem_.request.count));
  factor_operations_ =
      cost.fits() ? 10 * cost.flops + 3 * solves * cost.bytes : std::numeric_limits<double>::infinity();
}

// False, with the scaling in its place, if the matrix does not suit that kind or the factors cost too much.
bool PreconditionedSearch::make(Kind kind) {
  preconditioner_.reset();
  shifted_.reset();
  kind_ = Kind::scaling;
  // The factors of a free body would amplify the rounding of its zero modes without bound.
  if (kind == Kind::factors || shift_ != 0 || problem_.sign < 0)
    shifted_ =
        stored_shifted_matrix(problem_, shift_, kind == Kind::factors ? 32 * problem_.space.epsilon() : 0);
  Operator& matrix = shifted_ ? *shifted_ : problem_.k;
  if (kind == Kind::multigrid) {
    try {
      preconditioner_ = make_preconditioner(
          matrix, {.kind = MPIMGR_PRECONDITIONER_MULTIGRID, .hermitian = true, .nonlinear = true});
    } catch (const Error& error) {
      if (error.status() != MPIMGR_ERR_UNSUPPORTED) throw;
      return false;
    }
  } else {
    std::unique_ptr<Factors> factors = analyse_factors(matrix, IfSingular::amplify);
    wants_factors_ =
        wants_factors_ || factors->cost().flops <= 10 * static_cast<double>(tuning().cheap_factor_flops);
    note_cost(factors->cost());
    if (!wants_factors_ || !factors->cost().fits()) return false;
    factors->factor();
    preconditioner_ = std::move(factors);
  }
  kind_ = kind;
  return true;
}

// The shift goes that margin below a value, and further until the preconditioner is definite. One that is not
// would lead to the values just above the shift, and could miss those far below it.
void PreconditionedSearch::place_shift(double above, double margin) {
  has_shift_ = true;
  ++shifts_;
  for (;; margin = margin > 0 ? 16 * margin : std::sqrt(problem_.space.epsilon()) * problem_.smallest_row) {
    shift_ = above - margin;
    const bool factors_first =
        wants_factors_ || (!factor_operations_ && problem_.dimension < tuning().multigrid_rows);
    if (!(factors_first && make(Kind::factors)) && !make(Kind::multigrid) &&
        (factor_operations_ || !make(Kind::factors)))
      return;
    bool indefinite = false;
    together(problem_.k.comm(), [&] { indefinite = preconditioner_->describe().indefinite; });
    if (largest(problem_.k.comm(), indefinite ? 1 : 0) == 0) return;
    if (margin > 1e4 * problem_.norm || problem_.norm == 0) break;
  }
  preconditioner_.reset();
  kind_ = Kind::scaling;
}

void PreconditionedSearch::reconsider() {
  constexpr int64_t without_shift = 60, worth_an_analysis = 90, most_shifts = 10;
  const double lowest = lobpcg_->values().front(), width = lobpcg_->values().back() - lowest;
  const double doubt = 2 * basis_.pairs[0].residual, distance = lowest - shift_;
  const bool looks = iterations_ % between_looks == 0;
  const double left = looks ? iterations_left() : 0;
  if (!has_shift_) {
    if (iterations_ >= without_shift) place_shift(lowest, std::max(width, doubt));
    return;
  }
  if (!looks) return;
  const double noise = 1024 * problem_.space.epsilon() * problem_.smallest_row;
  const bool too_high = distance < -std::max(noise, width / 100),
             too_low = distance > 10 * std::max({width, doubt, noise});
  if ((too_high || too_low) && shifts_ < most_shifts)
    return place_shift(lowest, std::max({width, doubt, std::abs(distance) / 100}));
  if (kind_ == Kind::factors || left < worth_an_analysis) return;
  if (!factor_operations_) note_cost(analyse_factors(shifted_ ? *shifted_ : problem_.k)->cost());
  wants_factors_ = *factor_operations_ <= left * operations_an_iteration();
  if (wants_factors_) place_shift(shift_, 0);
}

EigenEnd PreconditionedSearch::run(mpimgr_convergence& convergence) {
  const bool stored = problem_.k.stored() != nullptr;
  const auto precondition = [&](void* r, void* z) {
    preconditioner_ ? preconditioner_->apply(no_work, r, z, no_work) : scaling_(r, z);
  };
  if (stored && scaling_.may_be_definite()) place_shift(0, 0);
  lobpcg_->start(precondition);
  for (;;) {
    if (const std::optional<EigenEnd> end = lobpcg_->iterate(precondition)) {
      if (kind_ == Kind::factors) convergence.method = MPIMGR_METHOD_DIRECT;
      if (kind_ == Kind::multigrid) convergence.preconditioner = MPIMGR_PRECONDITIONER_MULTIGRID;
      if (kind_ == Kind::scaling) convergence.preconditioner = MPIMGR_PRECONDITIONER_JACOBI;
      return *end;
    }
    ++iterations_;
    if (kind_ == Kind::scaling && std::has_single_bit(static_cast<std::uint64_t>(iterations_)))
      scaling_.follow(lobpcg_->values().front());
    if (stored) reconsider();
  }
}

}  // namespace

EigenEnd preconditioned_search(Eigenproblem& problem, Subspace& basis, mpimgr_convergence& convergence) {
  return PreconditionedSearch(problem, basis).run(convergence);
}

}  // namespace mpimgr::core
