// Solves A x = b by cycles of a Krylov method, and judges each by the true residual.
//
// A cycle's correction goes into x only if it is an improvement. If the method's estimate was too hopeful,
// the next cycle starts from the true residual; if the method fails, the policy names another. All cycles
// work on the system scaled by the power of two that brings |b| near 1, so that no square overflows or
// vanishes.
#pragma once

#include "solve/iteration.hpp"
#include "solve/stopping_test.hpp"

namespace mpimgr::core {

class Solver {
 public:
  // Collective set-up.
  static std::shared_ptr<Solver> make(std::shared_ptr<Operator> a, const mpimgr_solver_options& options);

  const Operator& matrix() const { return *a_; }
  // Local. MPIMGR_ERR_STATE inside one of its own callbacks.
  void require_idle() const;
  // Collective set-up, as mpimgr_solver_solve. Returns why it did not converge, or nothing if it did.
  std::optional<std::string> solve(const void* b, void* x);
  // Of the latest solve.
  mpimgr_convergence convergence() const;
  // Local. Such as "CG with Jacobi", which lasts until the next call; and what the preconditioner says.
  const char* description();
  PreconditionerDescription preconditioner() const;

 private:
  struct CycleOutcome {
    CycleEnd end;
    // The step with the least trusted estimate, and that estimate over the first.
    int64_t best_step = 0;
    double best_fall = 1;
  };
  // A candidate for x, with the scaled norms of its residual and of itself.
  struct Measured {
    Norms residual{};
    double x_norm = 0;
  };

  SolvePolicy policy() const { return {facts_, options_}; }
  void follow_matrix();
  void adopt(const SolvePlan& plan, std::unique_ptr<Preconditioner> preconditioner = nullptr);
  void start_from(const void* b, void* x);
  std::optional<CycleEnd> iterate(const void* b, void* x);
  CycleEnd correct(const void* b, void* x, double margin);
  Cycle new_cycle();
  CycleOutcome run_cycle(double margin);
  void repeat_cycle(int64_t steps);
  bool monitor_stops(double residual);
  Measured measure_corrected(const void* b, const void* x);
  Measured measure(const void* b, const void* x);
  void scale(Range range, void* out, const void* vector, int exponent) const;
  std::string failure_message(CycleEnd end) const;

  std::shared_ptr<Operator> a_;
  mpimgr_solver_options options_{};
  bool monitored_ = false;  // On any rank.
  WorkVectors work_;        // The scaled residual, the correction, and the scaled x.
  std::string description_;

  // These follow the matrix's values.
  int64_t revision_ = -1;
  MatrixFacts facts_;
  StoppingTest test_;
  Iteration iteration_;

  // Of the solve under way.
  bool busy_ = false;
  int exponent_ = 0;  // The scaled b is b / 2^exponent_,
  Norms b_norms_{};   // and these are its norms.
  Measured current_;  // Of x.
  Progress progress_;
  int64_t iterations_ = 0, multiplies_ = 0;
};

}  // namespace mpimgr::core
