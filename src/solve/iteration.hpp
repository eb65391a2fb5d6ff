// The method and the preconditioner that a plan asks for, made and ready to run.
#pragma once

#include "solve/policy.hpp"

namespace mpimgr::core {

struct Iteration {
  SolvePlan plan;
  std::unique_ptr<KrylovMethod> method;
  std::unique_ptr<Preconditioner> preconditioner;
};

// Collective set-up. The plan's preconditioner, but for factors, which FactorChoice makes.
std::unique_ptr<Preconditioner> make_planned_preconditioner(Operator& a, MatrixFacts& facts,
                                                            const mpimgr_solver_options& options,
                                                            const SolvePlan& plan);

// Collective set-up. If memory is short, the result's plan may do without the copy in single precision. The
// operator and the facts must outlive it. `preconditioner` is the plan's, if there is one already.
Iteration make_iteration(Operator& a, MatrixFacts& facts, const mpimgr_solver_options& options,
                         SolvePlan plan, std::unique_ptr<Preconditioner> preconditioner = nullptr);

}  // namespace mpimgr::core
