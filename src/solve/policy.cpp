#include "solve/policy.hpp"

#include <cmath>
#include <limits>

#include "base/tuning.hpp"

namespace mpimgr::core {
namespace {

constexpr int short_restart = 16;

}  // namespace

bool Progress::note(double excess) {
  least_ = std::min(least_, excess);
  if (++iterations_ < std::max<int64_t>(2 * mark_, 4)) return false;
  const double gained = std::log2(least_at_mark_ / least_);
  remaining_ = gained > 0 ? static_cast<double>(iterations_ - mark_) * std::log2(least_) / gained
                          : std::numeric_limits<double>::infinity();
  falling_fast_ = 4 * excess < std::exchange(at_mark_, excess) && iterations_ <= 16;
  mark_ = iterations_;
  least_at_mark_ = least_;
  return true;
}

// In whole bits, which are the same with any library's logarithm.
double Progress::digits() const { return first_ > 1 ? 0.301 * std::min(std::ilogb(first_), 100) : 0; }

SolvePlan SolvePolicy::first() const {
  if (options_.preconditioner == MPIMGR_PRECONDITIONER_MULTIGRID) return with_multigrid();
  const bool has_diagonal = facts_.diagonal.size() > 0;
  const int32_t cheapest = has_diagonal ? MPIMGR_PRECONDITIONER_JACOBI : MPIMGR_PRECONDITIONER_NONE;
  SolvePlan plan = plan_for(options_.method != 0 ? options_.method : suited_method(),
                            options_.preconditioner != 0 ? options_.preconditioner : cheapest);
  plan.single_precision = gains_from_single_precision(plan);
  return plan;
}

// Its cycle is not linear, which only CG and GMRES allow for. Most solves need no restart, and a short basis
// is cheap.
SolvePlan SolvePolicy::with_multigrid() const {
  const int32_t suited = suited_method();
  const bool symmetric = suited == MPIMGR_METHOD_CG ||
                         (suited == MPIMGR_METHOD_MINRES && options_.preconditioner_matrix != nullptr);
  SolvePlan plan = plan_for(options_.method != 0 ? options_.method
                            : symmetric          ? suited
                                                 : MPIMGR_METHOD_GMRES,
                            MPIMGR_PRECONDITIONER_MULTIGRID);
  if (options_.method == 0 && options_.restart == 0) plan.restart = std::min(plan.restart, short_restart);
  plan.single_precision = options_.full_precision == 0 && !facts_.single;
  return plan;
}

// Nothing is left of multigrid if the result is empty.
std::optional<SolvePlan> SolvePolicy::after_multigrid(SolvePlan plan, CycleEnd end) const {
  if (end == CycleEnd::reached || end == CycleEnd::singular) return std::nullopt;
  if (plan.method == MPIMGR_METHOD_GMRES) {
    if (options_.restart != 0 || plan.restart != short_restart) return std::nullopt;
    plan.restart = 3 * short_restart;
    return plan;
  }
  if (end != CycleEnd::indefinite_matrix && std::exchange(plan.single_precision, false)) return plan;
  if (options_.method != 0 || options_.preconditioner == 0) return std::nullopt;
  plan.method = MPIMGR_METHOD_GMRES;
  return plan;
}

std::optional<SolvePlan> SolvePolicy::after(SolvePlan plan, CycleEnd end) const {
  if (plan.preconditioner == MPIMGR_PRECONDITIONER_MULTIGRID) return after_multigrid(plan, end);
  if (std::exchange(plan.single_precision, false)) return plan;
  // No method gets past rounding errors, or solves what has no solution.
  if (end == CycleEnd::reached || end == CycleEnd::singular) return std::nullopt;
  if (options_.method != 0 || plan.method == MPIMGR_METHOD_GMRES) return std::nullopt;
  const bool minres = plan.method == MPIMGR_METHOD_CG && options_.flexible == 0;
  return plan_for(minres                              ? MPIMGR_METHOD_MINRES
                  : plan.method == MPIMGR_METHOD_COCG ? MPIMGR_METHOD_BICGSTAB
                                                      : MPIMGR_METHOD_GMRES,
                  plan.preconditioner);
}

bool SolvePolicy::is_too_slow(const SolvePlan& plan, const Progress& progress, int64_t allowed) const {
  const int64_t done = progress.iterations();
  if (plan.preconditioner == MPIMGR_PRECONDITIONER_MULTIGRID) {
    // The residual of CG may rise for long while the error falls.
    const int64_t patience = plan.method == MPIMGR_METHOD_GMRES ? 64 : 256;
    const bool has_others = options_.preconditioner == 0 || after_multigrid(plan, CycleEnd::slow);
    return has_others && done >= patience && progress.remaining() > static_cast<double>(16 * patience);
  }
  if (plan.single_precision) return done >= 512 && progress.remaining() > static_cast<double>(done);
  if (options_.method != 0) return false;
  if (plan.method == MPIMGR_METHOD_COCG) return done > 10 * facts_.rows + 30;
  if (plan.method != MPIMGR_METHOD_BICGSTAB) return false;
  // Without rounding it would need no more iterations than there are rows. GMRES must be left enough.
  return done > 4 * facts_.rows + 30 ||
         (done >= 256 && 3 * done > allowed && progress.remaining() > static_cast<double>(allowed));
}

int32_t SolvePolicy::suited_method() const {
  // Without a diagonal to tell, CG is tried first: it notices soon if the matrix is indefinite.
  if (facts_.hermitian && (facts_.definite_diagonal || facts_.diagonal.size() == 0)) return MPIMGR_METHOD_CG;
  if (options_.flexible != 0) return MPIMGR_METHOD_GMRES;
  if (facts_.hermitian) return MPIMGR_METHOD_MINRES;
  // COCG needs a symmetric preconditioner too.
  const bool symmetric = facts_.complex_symmetric && options_.preconditioner <= MPIMGR_PRECONDITIONER_ILU &&
                         options_.preconditioner_matrix == nullptr;
  return symmetric ? MPIMGR_METHOD_COCG : MPIMGR_METHOD_BICGSTAB;
}

// GMRES as the last resort gets as long a basis as about 2^25 values hold. That depends on the global size
// alone, so that the choice is the same on any number of ranks.
SolvePlan SolvePolicy::plan_for(int32_t method, int32_t preconditioner) const {
  constexpr int64_t usual = 30;
  const int64_t generous =
      std::clamp<int64_t>((int64_t{1} << 25) / std::max<int64_t>(facts_.rows, 1), usual, 300);
  const int64_t restart = options_.restart != 0 ? options_.restart : options_.method != 0 ? usual : generous;
  return {method, preconditioner, static_cast<int>(std::clamp<int64_t>(facts_.rows, 1, restart))};
}

// Fewer bytes gain only where a rank's share does not stay in its cache, and where the system is conditioned
// well enough for rounding not to delay the method. Products must stay in the range of single precision.
bool SolvePolicy::gains_from_single_precision(const SolvePlan& plan) const {
  const bool diagonal = plan.preconditioner == MPIMGR_PRECONDITIONER_NONE ||
                        plan.preconditioner == MPIMGR_PRECONDITIONER_JACOBI;
  if (options_.preconditioner_matrix != nullptr || options_.null_space + options_.null_count > 0)
    return false;
  const bool suits_method = plan.method == MPIMGR_METHOD_CG || plan.method == MPIMGR_METHOD_COCG ||
                            (plan.method == MPIMGR_METHOD_BICGSTAB && !needs_equilibration(facts_));
  const bool in_range = facts_.least_diagonal > 1e-12 * facts_.largest_diagonal &&
                        facts_.largest_diagonal > 1e-200 && facts_.largest_diagonal < 1e200;
  return options_.full_precision == 0 && facts_.stored && !facts_.single && diagonal && suits_method &&
         in_range && facts_.entries_a_rank > tuning().single_precision_entries &&
         facts_.jacobi_iterations < 450;
}

}  // namespace mpimgr::core
