// When a solver that is left to choose takes the direct method. Like the policy, it judges by counts alone.
//
// Even the prediction of the fill costs hundreds of iterations. So only a small matrix is factored first. Any
// other is looked at once iterations have cost more than that, and is factored if they would cost more still.
#pragma once

#include "precondition/direct/factors.hpp"
#include "solve/policy.hpp"

namespace mpimgr::core {

// The answers are the same on all ranks. The calls that give them are collective set-up calls.
class FactorChoice {
 public:
  FactorChoice() = default;
  // Local. Both must outlive it, and it lasts until the matrix has new values.
  FactorChoice(Operator& a, const MatrixFacts& facts, IfSingular singular)
      : a_(&a), facts_(&facts), if_singular_(singular) {}

  bool comes_first();
  // Local.
  void start_solve() { spent_ = 0; }
  void note_iteration(const SolvePlan& plan) { spent_ += work_of(plan); }
  // Whether to leave a plan that needs so many more iterations.
  bool beats_going_on(const SolvePlan& plan, double remaining);
  bool beats_another_plan();
  // When no other plan is left after this end.
  bool is_last_resort(CycleEnd end);

  // The factors, made.
  std::unique_ptr<Factors> take();
  // Local. Frees what a prediction holds, but remembers its result.
  void release() { analysed_.reset(); }
  // Local. Why factors were of no use, if it was for want of memory.
  std::optional<std::string> shortage() const;

 private:
  bool costs_at_most(double work);
  double work_of(const SolvePlan& plan) const;
  double work_of_prediction() const;

  Operator* a_ = nullptr;
  const MatrixFacts* facts_ = nullptr;
  IfSingular if_singular_ = IfSingular::least_squares;
  double spent_ = 0;  // All work is counted in the operations of a factorisation that take as long.
  std::optional<FactorCost> cost_;
  std::unique_ptr<Factors> analysed_;
};

}  // namespace mpimgr::core
