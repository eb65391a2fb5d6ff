// PETSc's binary files. Objects lie end to end, big-endian, and each starts with its class id.
//
//   matrix     id, rows, columns, entries; each row's length; the columns; the values
//   dense      id, rows, columns, -1; the values, by rows
//   vector     id, length; the values
//   index set  id, length; the indices
//
// Every integer has 4 bytes, or 8 in a 64-bit build. The values' type is not stored, so it is worked out from
// where the next object starts or the file ends.
#pragma once

#include "io/binary/row_reader.hpp"

namespace mpimgr::core::io {

constexpr int64_t petsc_vector_id = 1211214, petsc_matrix_id = 1211216, petsc_index_set_id = 1211218;

// By a file's first 8 bytes.
bool is_petsc(std::string_view start);

// The numbers that mpimgr_read_options' file_type stands for. MPIMGR_ERR_ARGUMENT if PETSc has no such
// scalar.
NumberType petsc_scalar_type(mpimgr_type file_type);

// Of the object that the options choose.
RowLayout petsc_layout(const std::string& path, const ReadOptions& options);
// The same, with the vectors that follow it counted. Where the type is in doubt, it gives a complex one of
// double precision, in which a read is refused until the type is named.
FileInfo petsc_info(const std::string& path, const ReadOptions& options);

// PETSc keeps options for loading a file, such as its block size, in PATH.info. They do not suit a new file.
void remove_petsc_options(const std::string& path);

}  // namespace mpimgr::core::io
