// What the built-in ops do to the built-in types. All but builtin_fits need a pair that fits.
#pragma once

#include <mpi.h>
#include <mpimgr/c/builtins.h>

namespace mpimgr::core {

bool builtin_fits(mpimgr_type type, mpimgr_op op);

// The types that an op fits, in words.
const char* builtin_domain(mpimgr_op op);

MPI_Op predefined_op(mpimgr_op op);

// Whether every MPI can be left to reduce the pair by its predefined op.
bool mpi_reduces(mpimgr_type type, mpimgr_op op);

// inout[i] = in[i] op inout[i]. Not for MPIMGR_REPLACE, which changes nothing.
void builtin_combine(mpimgr_type type, mpimgr_op op, const void* in, void* inout, int64_t count);

// Not for MPIMGR_REPLACE, which has no identity.
void builtin_identity(mpimgr_type type, mpimgr_op op, void* array, int64_t count);

}  // namespace mpimgr::core
