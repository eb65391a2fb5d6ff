// Solves A x = b by cycles of a Krylov method, and judges each by the true residual.
//
// A cycle's correction goes into x only if it is an improvement. If the method's estimate was too hopeful,
// the next cycle starts from the true residual; if the method fails, the policy names another. All cycles
// work on the system scaled by the power of two that brings |b| near 1, so that no square overflows or
// vanishes.
#pragma once

#include "operator/complex_view.hpp"
#include "solve/factor_choice.hpp"
#include "solve/iteration.hpp"
#include "solve/multigrid_choice.hpp"
#include "solve/stopping_test.hpp"

namespace mpimgr::core {

class Solver {
 public:
  // Collective set-up. `other` is the options' preconditioner_matrix.
  static std::shared_ptr<Solver> make(std::shared_ptr<Operator> a, const mpimgr_solver_options& options,
                                      std::shared_ptr<Operator> other = nullptr);

  const Operator& matrix() const { return *a_; }
  // Local. MPIMGR_ERR_STATE inside one of its own callbacks.
  void require_idle() const;
  // Collective set-up, as mpimgr_solver_solve_several. Returns why it did not converge, or nothing if it did.
  std::optional<std::string> solve(const void* b, void* x, int64_t count = 1);
  // Collective set-up, as mpimgr_solver_precondition.
  void precondition(const void* r, void* z);
  // Of the latest solve.
  const mpimgr_convergence& convergence() const { return report_; }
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
    double removed = 0;  // Of b, by the null space.
  };
  // For the length of a call.
  struct Busy {
    explicit Busy(Solver& solver) : flag(solver.busy_) { flag = true; }
    Busy(const Busy&) = delete;
    ~Busy() { flag = false; }
    bool& flag;
  };

  SolvePolicy policy() const { return {facts_, options_}; }
  // The matrix that the preconditioner is made from.
  Operator& source() { return other_ ? *other_ : *a_; }
  MatrixFacts& source_facts() { return other_ ? other_facts_ : facts_; }
  // The work vectors, which are scaled as b is.
  void* residual() { return work_[0]; }
  void* correction() { return work_[1]; }
  void* scaled_x() { return work_[2]; }

  // solver_plans.cpp
  void follow_matrix();
  SolvePlan first_plan();
  bool may_factor() const;
  bool may_turn_to_multigrid() const;
  bool gives_way(bool has_new_estimate);
  bool turns_to_factors(bool has_new_estimate);
  std::optional<SolvePlan> next_plan(CycleEnd end);
  void adopt(const SolvePlan& plan, std::unique_ptr<Preconditioner> preconditioner = nullptr);
  void turn_to(const SolvePlan& plan);
  void try_multigrid(FunctionRef<void()> set_up);
  void reconsider_multigrid();
  static void note_if_nonlinear(bool linear);
  void look_into_preconditioner();

  // solver_several.cpp
  bool can_share() const;
  int64_t iterate_together(const void* b, void* x, int64_t count, mpimgr_convergence& all);

  // solver.cpp
  std::optional<std::string> solve_one(const void* b, void* x, int64_t done);
  bool start(const void*& b, void* x);
  void start_from(const void* b, void* x);
  Measured measure_corrected(const void* b, const void* x);
  Measured measure(const void* b, const void* x);
  void scale(Range range, void* out, const void* vector, int exponent) const;
  double relative_residual() const;
  std::string failure_message(CycleEnd end) const;

  // solver_cycles.cpp
  std::optional<CycleEnd> iterate(const void* b, void* x);
  CycleEnd correct(const void* b, void* x, double margin);
  Cycle new_cycle();
  CycleOutcome run_cycle(double margin);
  void repeat_cycle(int64_t steps);
  bool monitor_stops(double residual);

  std::shared_ptr<Operator> a_, other_;
  // If the caller's matrix is a complex view of a stored one: that view, and its revision when a_ copied it.
  std::shared_ptr<ComplexView> view_;
  int64_t copied_revision_ = -1;
  mpimgr_solver_options options_{};
  bool monitored_ = false;    // On any rank.
  bool looked_into_ = false;  // The caller's preconditioner.
  std::unique_ptr<NullSpace> null_space_;
  WorkVectors work_;
  MultigridChoice multigrid_;
  std::string description_;
  mpimgr_convergence report_{};

  // These follow the matrices' values.
  int64_t revision_ = -1, source_revision_ = -1;
  MatrixFacts facts_, other_facts_;
  StoppingTest test_;
  FactorChoice factors_;
  Iteration iteration_;
  int64_t usual_iterations_ = 0;  // The most that its plan has needed for a success.

  // Of the solve under way.
  bool busy_ = false, wants_factors_ = false;
  int exponent_ = 0;  // The scaled b is b / 2^exponent_,
  Norms b_norms_{};   // and these are its norms.
  Measured current_;  // Of x.
  Progress progress_;
  int64_t iterations_ = 0, multiplies_ = 0;
};

}  // namespace mpimgr::core
