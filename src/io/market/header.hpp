// The banner and the size line of a Matrix Market file.
#pragma once

#include <string>

#include "io/file_info.hpp"
#include "io/market/lines.hpp"

namespace mpimgr::core::io {

// `entries` are the data lines promised. `dense` is the array format, and a vector's lines have no column.
struct Header : FileInfo {
  int64_t data_begin = 0;  // The byte of the text that follows the size line.
  bool stream = false;     // Compressed or archived.

  // What a data line holds.
  int indices() const { return dense ? 0 : vector ? 1 : 2; }
  int numbers() const { return field == Field::pattern ? 0 : field == Field::complex ? 2 : 1; }
};

// Whether one of the first lines starts as a banner does.
bool has_banner(Lines lines);

// Leaves `lines` at the first line after the size line.
Header read_header(const std::string& path, Lines& lines);

// MPIMGR_ERR_FORMAT, as "PATH: line N: CAUSE".
[[noreturn]] void fail_at_line(const std::string& path, int64_t line, const std::string& cause);

// MPIMGR_ERR_FORMAT for a file whose entries are not as many as promised; `found` says what there is instead.
[[noreturn]] void fail_entry_count(const std::string& path, const Header& header, const std::string& found);

}  // namespace mpimgr::core::io
