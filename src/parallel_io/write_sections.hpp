// Writing a file whose sections lie in rank order.
#pragma once

#include <span>

#include "comm/comm.hpp"
#include "io/section.hpp"
#include "io/suffixes.hpp"

namespace mpimgr::core {

// Collective set-up. All ranks write PETSc and .npy files at once. For a text or a zip file they take turns
// to send their pieces to rank 0. `path` is read there alone, and is not null.
void write_sections(Comm& comm, const char* path, io::OutputForm form, std::span<const io::Section> sections);

}  // namespace mpimgr::core
