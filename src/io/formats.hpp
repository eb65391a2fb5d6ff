// Choosing a format: by a file's content to read it, and by its suffix to write it.
#pragma once

#include "io/reader.hpp"
#include "io/section.hpp"
#include "io/suffixes.hpp"

namespace mpimgr::core::io {

// Local. It reads only the headers, but all of a table, which has none.
FileInfo read_file_info(const std::string& path, const ReadOptions& options = {});

// Collective over the team. The reader has been started.
std::unique_ptr<Reader> open_reader(Team& team, const char* path, mpimgr_type value_type,
                                    ReadOptions options);

// The whole file in one process, with sorted rows.
Csr read_csr(const char* path, CsrFormat format, const ReadOptions& options = {});

// The file of a matrix or a vector, as far as this process holds it. The sections borrow the arrays.
std::vector<Section> matrix_sections(Format format, const Csr& local, const RowsPlace& place);
std::vector<Section> vector_sections(OutputForm form, const VectorPiece& piece);

// Validates the matrix first.
void write_csr(const Csr& csr, const std::string& path);

}  // namespace mpimgr::core::io
