#include "solve/options.hpp"

#include <cmath>

#include "comm/together.hpp"
#include "precondition/preconditioner.hpp"

namespace mpimgr::core {
namespace {

void validate_solver_options(const mpimgr_solver_options& options) {
  constexpr int64_t longest_restart = 10000;
  require(options.method >= 0 && options.method <= MPIMGR_METHOD_BICGSTAB, "options->method is ",
          options.method, ", but must be 0, MPIMGR_METHOD_CG, _MINRES, _GMRES or _BICGSTAB");
  require(options.preconditioner >= 0 && options.preconditioner <= MPIMGR_PRECONDITIONER_MULTIGRID,
          "options->preconditioner is ", options.preconditioner,
          ", but must be 0, MPIMGR_PRECONDITIONER_NONE, _JACOBI, _ILU, _FUNCTION or _MULTIGRID");
  for (const auto& [name, value] : {std::pair{"tolerance", options.tolerance},
                                    {"absolute_tolerance", options.absolute_tolerance},
                                    {"reduction", options.reduction}}) {
    require(value >= 0 && std::isfinite(value), "options->", name, " is ", value,
            ", but must be finite and not negative");
  }
  require(options.max_iterations >= 0, "options->max_iterations is ", options.max_iterations,
          ", but may not be negative");
  require(options.restart >= 0 && options.restart <= longest_restart, "options->restart is ", options.restart,
          ", but must be from 0 to ", longest_restart);
  const bool callers = options.preconditioner == MPIMGR_PRECONDITIONER_FUNCTION;
  require(callers == (options.precondition != nullptr), "options->precondition is ",
          callers ? "NULL" : "given", ", but options->preconditioner is ", callers ? "" : "not ",
          "MPIMGR_PRECONDITIONER_FUNCTION");
}

}  // namespace

mpimgr_solver_options checked_solver_options(mpimgr_solver_options options, Operator& a) {
  if (options.tolerance == 0 && options.absolute_tolerance == 0 && options.reduction == 0)
    options.tolerance = a.rows().is_single() ? 1e-5 : 1e-8;
  if (options.max_iterations == 0) options.max_iterations = 10000;
  if (options.preconditioner == 0 && options.precondition != nullptr)
    options.preconditioner = MPIMGR_PRECONDITIONER_FUNCTION;

  const std::array agreed{Agreed{"options->method", options.method},
                          Agreed{"options->preconditioner", options.preconditioner},
                          agreed_real("options->tolerance", options.tolerance),
                          agreed_real("options->absolute_tolerance", options.absolute_tolerance),
                          agreed_real("options->reduction", options.reduction),
                          Agreed{"options->max_iterations", options.max_iterations},
                          Agreed{"options->restart", options.restart},
                          Agreed{"options->full_precision", options.full_precision != 0 ? 1 : 0}};
  together(a.comm(), agreed, [&] {
    a.require_same_sides();
    validate_solver_options(options);
    require_possible(a, options.preconditioner);
  });
  return options;
}

}  // namespace mpimgr::core
