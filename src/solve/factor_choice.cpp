#include "solve/factor_choice.hpp"

#include <limits>

#include "base/tuning.hpp"

namespace mpimgr::core {
namespace {

double cheap_work() { return static_cast<double>(tuning().cheap_factor_flops); }

}  // namespace

// Where rows differ in size or the diagonal has no one sign, a small residual often hides a large error.
// Other matrices are iterated on, unless they are so small that factoring takes about a millisecond.
bool FactorChoice::comes_first() {
  const bool suits_iterations = facts_->definite_diagonal && facts_->root_weights.size() == 0;
  return work_of_prediction() <= cheap_work() / (suits_iterations ? 25 : 2.5) &&
         costs_at_most(cheap_work() * (suits_iterations ? 1 : 3));
}

// The estimate of what remains can be far too high, so what has been spent bounds the risk.
bool FactorChoice::beats_going_on(const SolvePlan& plan, double remaining) {
  const double left = remaining * work_of(plan);
  return std::min(spent_, left) >= 2 * work_of_prediction() &&
         costs_at_most(std::max(cheap_work(), std::min(left, 2 * spent_)));
}

bool FactorChoice::beats_another_plan() {
  return work_of_prediction() <= std::max(cheap_work() / 10, spent_) &&
         costs_at_most(std::max(cheap_work(), 2 * spent_));
}

// Factors seldom help where rounding errors or a singular matrix have ended the iterations.
bool FactorChoice::is_last_resort(CycleEnd end) {
  const bool doubtful = end == CycleEnd::reached || end == CycleEnd::singular || end == CycleEnd::not_finite;
  const double work =
      doubtful ? std::max(100 * cheap_work(), 4 * spent_) : std::numeric_limits<double>::infinity();
  return work_of_prediction() <= work && costs_at_most(work);
}

std::unique_ptr<Factors> FactorChoice::take() {
  std::unique_ptr<Factors> factors = analysed_ ? std::move(analysed_) : analyse_factors(*a_, if_singular_);
  factors->factor();
  return factors;
}

std::optional<std::string> FactorChoice::shortage() const {
  return cost_ && !cost_->fits() ? std::optional(explain_shortage(*cost_)) : std::nullopt;
}

bool FactorChoice::costs_at_most(double work) {
  if (!facts_->stored || !can_factor()) return false;
  if (!cost_) {
    analysed_ = analyse_factors(*a_, if_singular_);
    cost_ = analysed_->cost();
  }
  return cost_->fits() && cost_->flops <= work;
}

// The ranks share an iteration, which waits for memory: an entry takes as long as one operation of a
// factorisation, and a row's vector steps as long as eight.
double FactorChoice::work_of(const SolvePlan& plan) const {
  const auto entries = static_cast<double>(facts_->entries_a_rank);
  const double rows = static_cast<double>(facts_->rows) * entries / std::max<double>(facts_->entries, 1);
  const double cycle = plan.preconditioner == MPIMGR_PRECONDITIONER_MULTIGRID ? 8 : 1;
  const double multiplies = plan.method == MPIMGR_METHOD_BICGSTAB ? 2 : 1;
  const double basis = plan.method == MPIMGR_METHOD_GMRES ? plan.restart : 0;
  return (a_->rows().is_complex() ? 3 : 1) * (multiplies * cycle * (entries + 8 * rows) + basis * rows);
}

double FactorChoice::work_of_prediction() const {
  return 400 * static_cast<double>(std::max(facts_->entries, facts_->rows));
}

}  // namespace mpimgr::core
