// Distributed rows and vectors to files, in global order. Set-up calls, as in rows.hpp. `path` is read on
// rank 0 alone, and its suffix chooses the format.
#pragma once

#include "algebra/rows.hpp"

namespace mpimgr::core {

// The rows are sorted.
void write_rows(Comm& comm, Rows rows, const char* path);

// Several vectors lie one after another.
void write_vector(Comm& comm, const Partition& owners, mpimgr_type value_type, const void* local,
                  const char* path, int64_t vectors = 1);

}  // namespace mpimgr::core
