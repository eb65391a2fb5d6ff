// Files to distributed rows and vectors. Set-up calls, as in rows.hpp.
#pragma once

#include "io/file_info.hpp"
#include "matrix/build/placement.hpp"

namespace mpimgr::core {

// Checks the options. The rows are ready for place(comm, rows, options).
Rows load_rows(Comm& comm, const char* path, mpimgr_type value_type, const MatrixOptions& options,
               const io::ReadOptions& reading);

// Fills this rank's part of a vector, or of several that lie one after another, or on failure leaves it as it
// was.
void load_vector(Comm& comm, const char* path, mpimgr_type value_type, const Partition& owners,
                 io::ReadOptions reading, void* local, int64_t vectors = 1);

// mpimgr_file_convert.
void convert_file(Comm& comm, const char* from, const char* to, const io::ReadOptions& reading);

}  // namespace mpimgr::core
