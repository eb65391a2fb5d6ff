// Failing on all ranks alike. A set-up call alternates local work, inside together(), with communication:
//
//   Buffer<double> mine;
//   together(comm, [&] { mine.resize(count); });
//   scatterv(comm, all, counts, mine, root);
#pragma once

#include "comm/comm.hpp"

namespace mpimgr::core {

// Collective: one allreduce. Runs `local`, which does not communicate. If it throws on any rank, every rank
// throws the lowest such rank's status and message, even when memory has run out.
void together(Comm& comm, FunctionRef<void()> local);

// Collective. MPIMGR_ERR_MISMATCH on all ranks unless all give the same value, which `name` describes.
void require_same(Comm& comm, int64_t value, const char* name);

// Throws a failure that all ranks share; without its message if there is no memory for that.
[[noreturn]] void throw_shared(mpimgr_status status, const char* message);

}  // namespace mpimgr::core
