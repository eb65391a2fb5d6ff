// When a solver that is left to choose goes from Jacobi to multigrid, and when any solver builds its levels
// anew. Like the policy, it judges by counts alone, and its answers are the same on all ranks.
//
// Every solver starts with Jacobi, since a few of its iterations may be enough, and cost little if not.
#pragma once

#include "solve/policy.hpp"

namespace mpimgr::core {

// Its calls are local. What it has learned outlasts new values of the matrix.
class MultigridChoice {
 public:
  // Whether multigrid could take the place of that plan.
  bool is_open(const MatrixFacts& facts, const mpimgr_solver_options& options, const SolvePlan& plan) const;
  // If so, whether to leave it in the middle of a solve.
  static bool beats_going_on(const MatrixFacts& facts, const SolvePlan& plan, const Progress& progress);
  // Or before one, because the solves so far would have paid for the set-up.
  bool has_paid_off() const;
  // It does not suit the matrix.
  void rule_out() { ruled_out_ = true; }
  void note_indefinite() { ruled_out_ = indefinite_ = true; }
  bool has_met_indefinite() const { return indefinite_; }

  void note_built() {
    forgone_ = fresh_rate_ = 0;
    refreshed_ = stale_ = false;
  }
  void note_refreshed() { refreshed_ = true; }
  // A solve has gained that many digits with one plan.
  void note_success(const SolvePlan& plan, int64_t iterations, double digits);
  // Whether levels that were built for other values have become so poor that a set-up pays: before the next
  // solve, or at once in one that has so far taken these iterations for the digits that it wants.
  bool is_stale() const { return stale_; }
  bool is_stale(int64_t iterations, double digits) const;
  bool was_refreshed() const { return refreshed_; }

 private:
  bool ruled_out_ = false, indefinite_ = false, refreshed_ = false, stale_ = false;
  double forgone_ = 0;     // The multiplies that multigrid, or a new set-up of it, would have saved.
  double fresh_rate_ = 0;  // The iterations a digit, on the values that the levels were built for.
};

}  // namespace mpimgr::core
