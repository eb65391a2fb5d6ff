// A type and an op that fits it, as MPI takes them.
#pragma once

#include "registry/op.hpp"

namespace mpimgr::core {

// Keep it until MPI has finished with it. MPI gives a user function no context, so the datatype is what
// identifies the pair: pass it as it is, never type->datatype() or one derived from it.
struct Reduction {
  TypeRef type;
  OpRef op;
  MPI_Datatype datatype;
  MPI_Op mpi_op;
};

// Pairs of built-ins that have been used since MPI started.
extern std::array<std::array<std::atomic<const Reduction*>, builtin_op_limit - MPIMGR_SUM>,
                  builtin_type_limit>
    builtin_reductions;

Reduction make_reduction(mpimgr_type type, mpimgr_op op);

// Null unless it is one of those.
inline const Reduction* known_reduction(mpimgr_type type, mpimgr_op op) {
  if (type <= 0 || type >= builtin_type_limit || op < MPIMGR_SUM || op >= builtin_op_limit) return nullptr;
  return builtin_reductions[type][op - MPIMGR_SUM].load(std::memory_order_acquire);
}

// A copy that counts no references.
inline Reduction borrow(const Reduction& known) {
  return {{TypeRef(), known.type.get()}, {OpRef(), known.op.get()}, known.datatype, known.mpi_op};
}

// Validates both ids and their fit; needs MPI running. A pair of built-ins takes no lock after its first use.
inline Reduction find_reduction(mpimgr_type type, mpimgr_op op) {
  const Reduction* known = known_reduction(type, op);
  return known != nullptr ? borrow(*known) : make_reduction(type, op);
}

// For the last mpimgr_finalize, while no other thread is in the library: frees the registry's MPI objects, or
// forgets them if MPI has ended. They are made again on demand, so the start of MPI needs no call.
void release_registry_objects() noexcept;

}  // namespace mpimgr::core
