// Making a solver, and taking up the plans that the policy and the choice of factors name.
#include "base/pages.hpp"
#include "base/tuning.hpp"
#include "comm/together.hpp"
#include "solve/options.hpp"
#include "solve/solver.hpp"

namespace mpimgr::core {
namespace {

constexpr SolvePlan direct_plan{MPIMGR_METHOD_DIRECT, MPIMGR_PRECONDITIONER_FACTORS};

bool has_multigrid(const SolvePlan& plan) { return plan.preconditioner == MPIMGR_PRECONDITIONER_MULTIGRID; }

// Of the calls on this thread whose results were not linear in what they were given.
thread_local int64_t nonlinear_calls = 0;

}  // namespace

std::shared_ptr<Solver> Solver::make(std::shared_ptr<Operator> a, const mpimgr_solver_options& options,
                                     std::shared_ptr<Operator> other) {
  Comm& comm = a->comm();
  // Factors and multigrid need entries, which a view does not show.
  auto view = std::dynamic_pointer_cast<ComplexView>(a);
  if (view && view->real().stored() == nullptr) view.reset();
  if (view) a = view->real().complex_copy();
  const mpimgr_solver_options checked = checked_solver_options(options, *a, other.get());
  std::shared_ptr<Solver> solver;
  together(comm, [&] {
    solver = std::make_shared<Solver>();
    solver->work_ = WorkVectors(a->rows(), 3);
  });
  solver->a_ = std::move(a);
  if (view) solver->copied_revision_ = view->revision();
  solver->view_ = std::move(view);
  solver->other_ = std::move(other);
  solver->options_ = checked;
  solver->monitored_ = largest(comm, options.monitor != nullptr ? 1 : 0) != 0;
  solver->null_space_ = NullSpace::make(*solver->a_, checked);
  solver->follow_matrix();
  return solver;
}

void Solver::follow_matrix() {
  if (view_ && copied_revision_ != view_->revision()) {
    view_->real().renew_complex_copy(*a_);
    copied_revision_ = view_->revision();
  }
  if (revision_ == a_->revision() && source_revision_ == source().revision()) return;
  const MemoryReuse reuse;
  const bool new_source = source_revision_ != source().revision();
  // Should any of this fail, the next solve starts afresh.
  revision_ = source_revision_ = -1;
  iteration_.method.reset();
  std::unique_ptr<Preconditioner> kept = std::move(iteration_.preconditioner);
  facts_ = {};
  facts_ = find_facts(*a_);
  if (other_ && new_source) other_facts_ = find_facts(*other_);
  if (null_space_) null_space_->check(facts_);
  together(a_->comm(), [&] { test_ = StoppingTest(*a_, facts_); });
  factors_ = {source(), source_facts(), null_space_ ? IfSingular::shift : IfSingular::least_squares};

  // What has needed factors or multigrid once is likely to need them again.
  const bool stays =
      kept &&
      (iteration_.plan == direct_plan ||
       (has_multigrid(iteration_.plan) && iteration_.plan.method == policy().with_multigrid().method));
  const SolvePlan plan = stays ? iteration_.plan : first_plan();
  const auto renew = [&] {
    if (kept && (plan != iteration_.plan || multigrid_.is_stale() || (new_source && !kept->refresh())))
      kept.reset();
    if (kept && new_source && has_multigrid(plan)) multigrid_.note_refreshed();
    adopt(plan, std::move(kept));
  };
  has_multigrid(plan) ? try_multigrid(renew) : renew();
}

// Unless it was named, Jacobi takes its place if it does not suit the matrix, or does not fit in memory.
void Solver::try_multigrid(FunctionRef<void()> set_up) {
  try {
    return set_up();
  } catch (...) {
    const mpimgr_status status = current_failure().status;
    const bool can_do_without =
        status == MPIMGR_ERR_UNSUPPORTED || (status == MPIMGR_ERR_MEMORY && !a_->reproducible());
    if (options_.preconditioner != 0 || !can_do_without) throw;
  }
  multigrid_.rule_out();
  adopt(policy().first());
}

// Between solves.
void Solver::reconsider_multigrid() {
  const bool pays = has_multigrid(iteration_.plan) ? multigrid_.is_stale()
                                                   : may_turn_to_multigrid() && multigrid_.has_paid_off();
  if (pays) turn_to(policy().with_multigrid());
}

void Solver::turn_to(const SolvePlan& plan) {
  if (!has_multigrid(plan)) return adopt(plan);
  // Another method can go on with the same levels.
  const bool same_levels = has_multigrid(iteration_.plan) && !multigrid_.was_refreshed() &&
                           plan.single_precision == iteration_.plan.single_precision;
  try_multigrid([&] { adopt(plan, same_levels ? std::move(iteration_.preconditioner) : nullptr); });
}

SolvePlan Solver::first_plan() {
  if (options_.method == MPIMGR_METHOD_DIRECT || (may_factor() && factors_.comes_first())) return direct_plan;
  // A matrix that is given for the preconditioner is meant for a strong one.
  if (other_ && options_.preconditioner == 0) {
    const bool large = other_facts_.stored && other_facts_.rows >= tuning().multigrid_rows;
    options_.preconditioner = factors_.comes_first()                    ? MPIMGR_PRECONDITIONER_FACTORS
                              : large && other_facts_.definite_diagonal ? MPIMGR_PRECONDITIONER_MULTIGRID
                              : other_->has_diagonal()                  ? MPIMGR_PRECONDITIONER_JACOBI
                                                                        : MPIMGR_PRECONDITIONER_NONE;
  }
  return policy().first();
}

bool Solver::may_factor() const { return options_.method == 0 && options_.preconditioner == 0 && !other_; }

bool Solver::may_turn_to_multigrid() const { return multigrid_.is_open(facts_, options_, iteration_.plan); }

// Whether to end the cycle for another plan, after an iteration.
bool Solver::gives_way(bool has_new_estimate) {
  const SolvePlan& plan = iteration_.plan;
  if (has_multigrid(plan) && multigrid_.is_stale(progress_.iterations(), progress_.digits())) return true;
  if (has_new_estimate && may_turn_to_multigrid() && MultigridChoice::beats_going_on(facts_, plan, progress_))
    return true;
  return turns_to_factors(has_new_estimate) ||
         (has_new_estimate && policy().is_too_slow(plan, progress_, options_.max_iterations - iterations_));
}

// The last few iterations of a generous limit are kept for the factors.
bool Solver::turns_to_factors(bool has_new_estimate) {
  constexpr int64_t kept_iterations = 8, generous = 1000;
  if (!may_factor() || iteration_.plan == direct_plan || options_.fixed_iterations != 0) return false;
  factors_.note_iteration(iteration_.plan);
  wants_factors_ =
      options_.max_iterations >= generous && iterations_ + kept_iterations >= options_.max_iterations
          ? factors_.is_last_resort(CycleEnd::limit)
          : has_new_estimate && factors_.beats_going_on(iteration_.plan, progress_.remaining());
  return wants_factors_;
}

std::optional<SolvePlan> Solver::next_plan(CycleEnd end) {
  if (iteration_.plan == direct_plan) return std::nullopt;
  if (std::exchange(wants_factors_, false)) return direct_plan;
  const bool hopeless = end == CycleEnd::reached || end == CycleEnd::singular;
  if (has_multigrid(iteration_.plan) && multigrid_.was_refreshed() && !hopeless) return iteration_.plan;
  const bool on_copy = iteration_.plan.single_precision && !has_multigrid(iteration_.plan);
  if (end == CycleEnd::indefinite_matrix && !on_copy) multigrid_.note_indefinite();
  if (may_turn_to_multigrid() && (end == CycleEnd::slow || end == CycleEnd::stalled || end == CycleEnd::full))
    return policy().with_multigrid();

  std::optional<SolvePlan> next = policy().after(iteration_.plan, end);
  if (!next && has_multigrid(iteration_.plan) && options_.preconditioner == 0 && !hopeless) {
    multigrid_.rule_out();
    next = policy().first();
  }
  if (may_factor() && (next ? factors_.beats_another_plan() : factors_.is_last_resort(end)))
    return direct_plan;
  return next;
}

void Solver::adopt(const SolvePlan& plan, std::unique_ptr<Preconditioner> preconditioner) {
  const bool factors = plan.preconditioner == MPIMGR_PRECONDITIONER_FACTORS;
  if (!preconditioner && factors && iteration_.plan.preconditioner == plan.preconditioner)
    preconditioner = std::move(iteration_.preconditioner);
  // The old work space goes first.
  iteration_.method.reset();
  iteration_.preconditioner.reset();
  revision_ = source_revision_ = -1;
  usual_iterations_ = 0;
  const MemoryReuse reuse;
  if (!preconditioner && has_multigrid(plan)) multigrid_.note_built();
  if (!preconditioner && factors) preconditioner = factors_.take();
  if (!preconditioner && other_)
    preconditioner = make_planned_preconditioner(*other_, other_facts_, options_, plan);
  factors_.release();
  iteration_ = make_iteration(*a_, facts_, options_, plan, std::move(preconditioner));
  revision_ = a_->revision();
  source_revision_ = source().revision();
}

void Solver::note_if_nonlinear(bool linear) { nonlinear_calls += linear ? 0 : 1; }

// Tries the caller's preconditioner once, to see whether it iterates with other solvers.
void Solver::look_into_preconditioner() {
  if (options_.precondition == nullptr || options_.flexible != 0 || looked_into_) return;
  const int64_t before = nonlinear_calls;
  iteration_.preconditioner->apply(no_work, residual(), correction(), no_work);
  a_->rows().callback_failure().raise(a_->comm());
  looked_into_ = true;
  if (largest(a_->comm(), nonlinear_calls - before) == 0) return;
  options_.flexible = 1;
  adopt(policy().first());
}

void Solver::precondition(const void* r, void* z) {
  const Busy busy(*this);
  follow_matrix();
  // A solve has no Jacobi of its own if the diagonal is constant, or if it iterates on a copy.
  if (SolvePlan plan = iteration_.plan; plan.preconditioner == MPIMGR_PRECONDITIONER_JACOBI &&
                                        (plan.single_precision || source_facts().constant_diagonal)) {
    plan.single_precision = source_facts().constant_diagonal = false;
    adopt(plan);
  }
  const Space& space = a_->rows();
  space.combine(residual(), {{1, r}});
  if (null_space_) null_space_->project(residual());
  void* result = iteration_.preconditioner->place_for(residual(), correction());
  iteration_.preconditioner->apply(no_work, residual(), result, no_work);
  space.combine(z, {{1, result}});
  if (null_space_) null_space_->project(z);
  if (options_.precondition != nullptr) space.callback_failure().raise(a_->comm());
  note_if_nonlinear(iteration_.preconditioner->describe().linear);
}

}  // namespace mpimgr::core
