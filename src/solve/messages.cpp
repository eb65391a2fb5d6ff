#include "solve/messages.hpp"

namespace mpimgr::core {

std::string describe(const SolvePlan& plan) {
  if (plan.method == MPIMGR_METHOD_DIRECT) return "the direct method";
  constexpr std::array methods{"CG", "MINRES", "GMRES", "BiCGStab", "", "COCG"};
  constexpr std::array preconditioners{"no preconditioner",           "Jacobi",    "ILU",
                                       "the caller's preconditioner", "multigrid", "factors"};
  return text(methods.at(plan.method - 1),
              plan.method == MPIMGR_METHOD_GMRES ? text("(", plan.restart, ")") : "", " with ",
              preconditioners.at(plan.preconditioner - 1),
              plan.single_precision ? " in single precision" : "");
}

const char* explain(CycleEnd end, const SolvePlan& plan, bool named) {
  switch (end) {
    case CycleEnd::limit:
      return named && (plan.method == MPIMGR_METHOD_CG || plan.method == MPIMGR_METHOD_MINRES)
                 ? "it reached the limit of iterations; raise that, try another preconditioner, or try GMRES "
                   "if the matrix is not Hermitian"
                 : "it reached the limit of iterations; raise that, or try another preconditioner";
    case CycleEnd::stopped: return "the monitor stopped it";
    case CycleEnd::imprecise:
    case CycleEnd::reached:
      return "rounding errors keep the true residual from falling further; ask for a larger tolerance, or "
             "scale the matrix better";
    case CycleEnd::full:
      return "it has stalled; try a longer restart or another preconditioner, and check that the matrix is "
             "not singular";
    case CycleEnd::slow:
    case CycleEnd::stalled: return "it has stalled or diverged; try GMRES or another preconditioner";
    case CycleEnd::breakdown: return "it had a breakdown; try GMRES";
    case CycleEnd::singular:
      return "the matrix is singular to working precision, and b is outside its range; x is the best that "
             "was seen; a null space in the options would take that part out of b";
    case CycleEnd::indefinite_matrix:
      return "the matrix is not positive definite; try MINRES if it is Hermitian, and GMRES otherwise";
    case CycleEnd::indefinite_preconditioner:
      return "the preconditioner is not positive definite; try Jacobi, or GMRES";
    case CycleEnd::not_finite: break;
  }
  return "it met a NaN or an infinity; check the matrix's values, its scale and the preconditioner";
}

}  // namespace mpimgr::core
