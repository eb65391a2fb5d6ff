// Which method and preconditioner a solver uses, and when it goes on to others. What the options name is
// never replaced. The policy makes nothing and reads no clock: it judges by facts and counts that are the
// same on all ranks, so a run can be repeated.
#pragma once

#include "solve/facts.hpp"
#include "solve/krylov/method.hpp"

namespace mpimgr::core {

// The constants are never zero here.
struct SolvePlan {
  int32_t method = 0, preconditioner = 0;
  int restart = 0;
  bool single_precision = false;  // The method iterates on a copy of the matrix.

  bool operator==(const SolvePlan&) const = default;
};

// How a plan is doing in one solve. Its rate is taken anew whenever its iterations have doubled.
class Progress {
 public:
  Progress() = default;
  explicit Progress(double excess)
      : first_(excess), least_(excess), least_at_mark_(excess), at_mark_(excess) {}

  // Takes the factor by which the residual must still fall. Returns whether remaining() is new.
  bool note(double excess);
  int64_t iterations() const { return iterations_; }
  // The iterations that are left at that rate; infinite if the residual has not fallen.
  double remaining() const { return remaining_; }
  // Whether it has lately fallen steeply, even if from above where it began.
  bool is_falling_fast() const { return falling_fast_; }
  // Those that it has to gain in all.
  double digits() const;

 private:
  int64_t iterations_ = 0, mark_ = 0;
  double first_ = 1, least_ = 0, least_at_mark_ = 0, at_mark_ = 0, remaining_ = 0;
  bool falling_fast_ = false;
};

class SolvePolicy {
 public:
  // Both must outlive it.
  SolvePolicy(const MatrixFacts& facts, const mpimgr_solver_options& options)
      : facts_(facts), options_(options) {}

  SolvePlan first() const;
  SolvePlan with_multigrid() const;
  // What to try when a plan has ended so, if anything is left.
  std::optional<SolvePlan> after(SolvePlan plan, CycleEnd end) const;
  // Whether to leave a plan that is still running, with that many iterations left before the limit.
  bool is_too_slow(const SolvePlan& plan, const Progress& progress, int64_t allowed) const;

 private:
  int32_t suited_method() const;
  SolvePlan plan_for(int32_t method, int32_t preconditioner) const;
  bool gains_from_single_precision(const SolvePlan& plan) const;
  std::optional<SolvePlan> after_multigrid(SolvePlan plan, CycleEnd end) const;

  const MatrixFacts& facts_;
  const mpimgr_solver_options& options_;
};

}  // namespace mpimgr::core
