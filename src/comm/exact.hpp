// The collectives of c/exact.h, on arguments that are known to be valid. They are neither checked nor
// profiled: the public call that uses them is. None of them can fail on one rank alone.
#pragma once

#include <mpimgr/c/builtins.h>

#include "comm/comm.hpp"

namespace mpimgr::core {

void exact_sum(Comm& comm, const void* values, int64_t count, mpimgr_type type, void* sum);
// Conjugates x.
void exact_dot(Comm& comm, const void* x, const void* y, int64_t count, mpimgr_type type, void* dot);
// The square root of x's exact dot with itself, to within an ulp, even where that dot would overflow or
// underflow.
double exact_norm(Comm& comm, const void* x, int64_t count, mpimgr_type type);
void exact_allreduce(Comm& comm, const void* send, void* recv, int64_t count, mpimgr_type type);

}  // namespace mpimgr::core
