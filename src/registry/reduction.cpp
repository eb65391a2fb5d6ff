#include "registry/reduction.hpp"

#include <tuple>

#include "registry/builtin_ops.hpp"
#include "registry/mpi_objects.hpp"

namespace mpimgr::core {

std::array<std::array<std::atomic<const Reduction*>, builtin_op_limit - MPIMGR_SUM>, builtin_type_limit>
    builtin_reductions{};

Reduction make_reduction(mpimgr_type type_id, mpimgr_op op_id) {
  Reduction made{find_type(type_id), find_op(op_id), MPI_DATATYPE_NULL, MPI_OP_NULL};
  const Type& type = *made.type;
  const Op& op = *made.op;
  require_fit(type, op);
  if (op.native != MPI_OP_NULL || (op.builtin != 0 && is_builtin(type) && mpi_reduces(type.id, op.builtin))) {
    made.datatype = type.datatype();
    made.mpi_op = op.builtin != 0 ? predefined_op(op.builtin) : op.native;
  } else {
    std::tie(made.datatype, made.mpi_op) = callback_for(type, op);
  }
  if (is_builtin(type) && op_id < builtin_op_limit) {
    const auto* kept = new (std::nothrow) Reduction(made);  // So a predefined pair cannot fail.
    const Reduction* none = nullptr;
    if (!builtin_reductions[type_id][op_id - MPIMGR_SUM].compare_exchange_strong(none, kept)) delete kept;
  }
  return made;
}

void release_registry_objects() noexcept {
  for (auto& of_type : builtin_reductions) {
    for (auto& reduction : of_type) delete reduction.exchange(nullptr);
  }
  free_mpi_objects();
}

}  // namespace mpimgr::core
