#include "solve/multigrid_choice.hpp"

#include "base/tuning.hpp"

namespace mpimgr::core {
namespace {

// What multigrid takes, in multiplies of an iteration with Jacobi. Both grow alike with the entries.
constexpr double set_up_multiplies = 100, cycle_multiplies = 6, multiplies_a_digit = 13;

double multiplies_of(const SolvePlan& plan, double iterations) {
  return plan.method == MPIMGR_METHOD_BICGSTAB ? 2 * iterations : iterations;
}

}  // namespace

bool MultigridChoice::is_open(const MatrixFacts& facts, const mpimgr_solver_options& options,
                              const SolvePlan& plan) const {
  return !ruled_out_ && options.preconditioner == 0 && options.fixed_iterations == 0 &&
         plan.preconditioner == MPIMGR_PRECONDITIONER_JACOBI && facts.stored && !facts.negative_sums &&
         facts.rows >= tuning().multigrid_rows;
}

// The rate of the first iterations makes too much of a smooth b, and the facts too much of a well-connected
// graph. So both must promise a long solve, until the facts have been proved wrong.
bool MultigridChoice::beats_going_on(const MatrixFacts& facts, const SolvePlan& plan,
                                     const Progress& progress) {
  // An iteration with wide rows is little more than its multiply, which is very fast if they have few
  // different values. And unless they are Hermitian, the set-up also transposes and adds them.
  const bool wide = facts.entries > 10 * facts.rows;
  const double dearer = (wide && facts.constant_diagonal ? 1.6 : 1) * (wide && !facts.hermitian ? 2 : 1);
  const double cost = dearer * (set_up_multiplies + 8 * multiplies_a_digit);
  const double done = multiplies_of(plan, static_cast<double>(progress.iterations()));
  const double expected = facts.jacobi_iterations;
  if (done < 8 || progress.is_falling_fast() || multiplies_of(plan, progress.remaining()) < cost)
    return false;
  return expected - done > cost || done > std::max(1.5 * expected, cost / 4);
}

bool MultigridChoice::has_paid_off() const { return forgone_ > set_up_multiplies; }

void MultigridChoice::note_success(const SolvePlan& plan, int64_t iterations, double digits) {
  const auto count = static_cast<double>(iterations);
  if (plan.preconditioner != MPIMGR_PRECONDITIONER_MULTIGRID) {
    forgone_ = std::max(forgone_ + multiplies_of(plan, count) - 1.3 * multiplies_a_digit * (digits + 1), 0.0);
  } else if (!refreshed_ || fresh_rate_ == 0) {
    if (digits >= 1) fresh_rate_ = count / digits;
    forgone_ = 0;
  } else {
    forgone_ = std::max(forgone_ + cycle_multiplies * (count - fresh_rate_ * digits - 2), 0.0);
    stale_ = forgone_ > set_up_multiplies / 2;
  }
}

bool MultigridChoice::is_stale(int64_t iterations, double digits) const {
  const double usual = fresh_rate_ > 0 ? fresh_rate_ * digits : 4 * digits;
  return refreshed_ && static_cast<double>(iterations) > usual + set_up_multiplies / cycle_multiplies;
}

}  // namespace mpimgr::core
