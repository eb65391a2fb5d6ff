#include "solve/iteration.hpp"

#include <cmath>

#include "comm/together.hpp"

namespace mpimgr::core {
namespace {

bool is_for_hermitian(const SolvePlan& plan) {
  return plan.method == MPIMGR_METHOD_CG || plan.method == MPIMGR_METHOD_MINRES;
}

std::unique_ptr<KrylovMethod> make_method(const Space& space, const SolvePlan& plan, bool flexible) {
  switch (plan.method) {
    case MPIMGR_METHOD_CG: return make_cg(space, flexible);
    case MPIMGR_METHOD_MINRES: return make_minres(space);
    case MPIMGR_METHOD_GMRES: return make_gmres(space, plan.restart, flexible);
    case MPIMGR_METHOD_COCG: return make_cocg(space);
    default: return make_bicgstab(space);
  }
}

PreconditionerRequest request_for(const SolvePlan& plan, MatrixFacts& facts,
                                  const mpimgr_solver_options& options) {
  // Dividing by a constant changes no method's iterates.
  const bool needless = plan.preconditioner == MPIMGR_PRECONDITIONER_JACOBI && facts.constant_diagonal;
  return {.kind = needless ? MPIMGR_PRECONDITIONER_NONE : plan.preconditioner,
          .hermitian = plan.preconditioner == MPIMGR_PRECONDITIONER_MULTIGRID ? facts.hermitian
                                                                              : is_for_hermitian(plan),
          .single_precision = plan.single_precision,
          .nonlinear = plan.method != MPIMGR_METHOD_MINRES && plan.method != MPIMGR_METHOD_COCG,
          .diagonal = facts.diagonal.size() > 0 ? facts.diagonal[0] : nullptr,
          .function = options.precondition,
          .context = options.precondition_context};
}

// Collective set-up.
Iteration make_on_copy(Operator& a, const SolvePlan& plan, PreconditionerRequest request, double largest) {
  SinglePrecisionParts parts;
  parts.factor = std::ldexp(1.0, -std::ilogb(largest));
  WorkVectors diagonal;
  together(a.comm(), [&] {
    parts.copy = a.single_precision_copy(parts.factor);
    parts.method = make_method(parts.copy->rows(), plan, false);
    diagonal = WorkVectors(parts.copy->rows(), 1);
  });
  if (request.kind == MPIMGR_PRECONDITIONER_JACOBI)
    a.rows().sweep(
        [&](Range range) { narrow(a.rows(), range, diagonal[0], parts.factor, request.diagonal); });
  request.diagonal = diagonal[0];
  parts.preconditioner = make_preconditioner(*parts.copy, request);
  Iteration made{plan, nullptr, make_preconditioner(a, {})};
  together(a.comm(), [&] { made.method = make_single_precision(a.rows(), std::move(parts)); });
  return made;
}

}  // namespace

std::unique_ptr<Preconditioner> make_planned_preconditioner(Operator& a, MatrixFacts& facts,
                                                            const mpimgr_solver_options& options,
                                                            const SolvePlan& plan) {
  return make_preconditioner(a, request_for(plan, facts, options));
}

Iteration make_iteration(Operator& a, MatrixFacts& facts, const mpimgr_solver_options& options,
                         SolvePlan plan, std::unique_ptr<Preconditioner> preconditioner) {
  const PreconditionerRequest request = request_for(plan, facts, options);
  if (plan.single_precision && plan.preconditioner != MPIMGR_PRECONDITIONER_MULTIGRID) {
    try {
      return make_on_copy(a, plan, request, facts.largest_diagonal);
    } catch (...) {
      // The solve can do without the copy, unless its bits may not depend on the memory at hand.
      if (current_failure().status != MPIMGR_ERR_MEMORY || a.reproducible()) throw;
      plan.single_precision = false;
    }
  }
  Iteration made{plan, nullptr, preconditioner ? std::move(preconditioner) : make_preconditioner(a, request)};
  together(a.comm(), [&] {
    const auto null_vectors = static_cast<int>(facts.hermitian ? 0 : options.null_count + options.null_space);
    made.method =
        plan.method == MPIMGR_METHOD_DIRECT
            ? make_refinement(a.rows(), null_vectors)
            : make_method(a.rows(), plan, options.flexible != 0 || !made.preconditioner->describe().linear);
    const bool minimises = plan.method == MPIMGR_METHOD_GMRES || plan.method == MPIMGR_METHOD_BICGSTAB;
    if (minimises && needs_equilibration(facts))
      made.method = make_equilibrated(a.rows(), std::move(made.method), facts.root_weights[0]);
  });
  return made;
}

}  // namespace mpimgr::core
