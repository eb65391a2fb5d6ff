#include "solve/options.hpp"

#include <cmath>

#include "base/scalar.hpp"
#include "comm/together.hpp"
#include "precondition/direct/factors.hpp"

namespace mpimgr::core {
namespace {

void validate_solver_options(const mpimgr_solver_options& options) {
  constexpr int64_t longest_restart = 10000;
  require(options.method >= 0 && options.method <= MPIMGR_METHOD_COCG, "options->method is ", options.method,
          ", but must be 0, MPIMGR_METHOD_CG, _MINRES, _GMRES, _BICGSTAB, _DIRECT or _COCG");
  require(options.preconditioner >= 0 && options.preconditioner <= MPIMGR_PRECONDITIONER_FACTORS,
          "options->preconditioner is ", options.preconditioner,
          ", but must be 0, MPIMGR_PRECONDITIONER_NONE, _JACOBI, _ILU, _FUNCTION, _MULTIGRID or _FACTORS");
  for (const auto& [name, value] : {std::pair{"tolerance", options.tolerance},
                                    {"absolute_tolerance", options.absolute_tolerance},
                                    {"reduction", options.reduction}}) {
    require(value >= 0 && std::isfinite(value), "options->", name, " is ", value,
            ", but must be finite and not negative");
  }
  require(options.fixed_iterations >= 0, "options->fixed_iterations is ", options.fixed_iterations,
          ", but may not be negative");
  require(options.max_iterations >= 0, "options->max_iterations is ", options.max_iterations,
          ", but may not be negative");
  require(options.restart >= 0 && options.restart <= longest_restart, "options->restart is ", options.restart,
          ", but must be from 0 to ", longest_restart);
  const bool callers = options.preconditioner == MPIMGR_PRECONDITIONER_FUNCTION;
  require(callers == (options.precondition != nullptr), "options->precondition is ",
          callers ? "NULL" : "given", ", but options->preconditioner is ", callers ? "" : "not ",
          "MPIMGR_PRECONDITIONER_FUNCTION");
}

void validate_null_space(const mpimgr_solver_options& options, const Operator& a) {
  constexpr int64_t most = 1000;
  require(options.null_space == 0 || options.null_space == MPIMGR_NULL_SPACE_CONSTANT,
          "options->null_space is ", options.null_space, ", but must be 0 or MPIMGR_NULL_SPACE_CONSTANT");
  require(options.null_count >= 0 && options.null_count <= most, "options->null_count is ",
          options.null_count, ", but must be from 0 to ", most);
  require(options.null_count == 0 || a.local_rows() == 0 || options.null_vectors != nullptr,
          "options->null_vectors is NULL, but options->null_count is ", options.null_count);
  require(options.null_count > 0 || options.null_vectors == nullptr,
          "options->null_vectors is given, but options->null_count is 0");
}

void validate_preconditioner(const mpimgr_solver_options& options, Operator& a, Operator* other) {
  const bool factors = options.preconditioner == MPIMGR_PRECONDITIONER_FACTORS;
  require(options.method != MPIMGR_METHOD_DIRECT || (factors && other == nullptr),
          "the direct method takes no preconditioner, and no matrix for one");
  if (other != nullptr) {
    require(options.precondition == nullptr,
            "the options have both a function and a matrix for the preconditioner");
    require(&other->comm() == &a.comm(), "options->preconditioner_matrix is on another communicator");
    require(other->value_type() == a.value_type(), "options->preconditioner_matrix is ",
            type_name(other->value_type()), ", but the matrix is ", type_name(a.value_type()));
    other->require_same_sides();
    require(other->rows().owners().fingerprint() == a.rows().owners().fingerprint(),
            "options->preconditioner_matrix does not have the matrix's size and owners");
  }
  Operator& source = other != nullptr ? *other : a;
  factors ? require_factorable(source) : require_possible(source, options.preconditioner);
}

}  // namespace

mpimgr_solver_options checked_solver_options(mpimgr_solver_options options, Operator& a, Operator* other) {
  if (options.tolerance == 0 && options.absolute_tolerance == 0 && options.reduction == 0)
    options.tolerance = a.rows().is_single() ? 1e-5 : 1e-8;
  if (options.fixed_iterations > 0) options.max_iterations = options.fixed_iterations;
  if (options.max_iterations == 0) options.max_iterations = 10000;
  if (options.preconditioner == 0 && options.precondition != nullptr)
    options.preconditioner = MPIMGR_PRECONDITIONER_FUNCTION;
  if (options.preconditioner == 0 && options.method == MPIMGR_METHOD_DIRECT)
    options.preconditioner = MPIMGR_PRECONDITIONER_FACTORS;
  if (options.method == 0 && options.preconditioner == MPIMGR_PRECONDITIONER_FACTORS && other == nullptr)
    options.method = MPIMGR_METHOD_DIRECT;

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
    validate_null_space(options, a);
    validate_preconditioner(options, a, other);
  });
  const std::array further{
      Agreed{"options->null_space", options.null_space}, Agreed{"options->null_count", options.null_count},
      Agreed{"options->fixed_iterations", options.fixed_iterations},
      Agreed{"options->flexible", options.flexible != 0 ? 1 : 0},
      Agreed{"the number of options->preconditioner_matrix", other ? other->serial() : -1}};
  together(a.comm(), further, [] {});
  return options;
}

}  // namespace mpimgr::core
