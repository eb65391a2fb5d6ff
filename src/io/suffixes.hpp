// What a path's suffix asks to be written. A well-known suffix gets its format or a refusal, in any letter
// case.
#pragma once

#include "io/file_info.hpp"
#include "io/files/packed_output.hpp"

namespace mpimgr::core::io {

// Plain data, so that one rank can send it to the others.
struct OutputForm {
  Format format = Format::market;
  Packing packing = Packing::none;
  char separator = ' ';  // Of a table.
};

// These are MPIMGR_ERR_ARGUMENT for a suffix that names a format in which that content is not written. An
// unknown suffix gets Matrix Market.
OutputForm form_for_matrix(const std::string& path);
OutputForm form_for_vectors(const std::string& path);
// The same for calls that write one format, which an unknown suffix gets too.
void require_npy_suffix(const std::string& path);
void require_hdf5_suffix(const std::string& path);

}  // namespace mpimgr::core::io
