// What a file of a matrix or a vector says of itself, in whichever format.
#pragma once

#include <string>

#include "base/scalar.hpp"
#include "base/traps.hpp"

namespace mpimgr::core::io {

// These are in the order of the C constants.
enum class Format : int32_t { market, petsc, npz, npy, table };
enum class Field : int32_t { real, complex, integer, pattern };
enum class Symmetry : int32_t { general, symmetric, skew, hermitian };

// Plain data, so that one rank can send it to the others.
struct FileInfo {
  Format format = Format::market;
  int64_t rows = 0, cols = 0;
  int64_t entries = 0;  // As listed, before any are mirrored or summed.
  int64_t file_size = 0;
  int64_t lines = 0;    // Of a text, up to and including its size line.
  int32_t vectors = 0;  // Those that follow in a PETSc file; only read_file_info() counts them.
  int32_t object = 0;   // Its number in a PETSc file.
  Field field = Field::real;
  Symmetry symmetry = Symmetry::general;
  bool dense = false;
  bool vector = false;   // It has one axis, and counts as one column.
  bool boolean = false;  // Its values are true or false, and so are the sums of duplicates.
  bool single = false;   // Its values are real or complex, in single precision.
};

struct Progress {
  void (*function)(int64_t done, int64_t total, void* context) = nullptr;
  void* context = nullptr;

  // `done` counts as all of the total only once the read has finished.
  void report(int64_t done, int64_t total, bool finished) const {
    if (function != nullptr)
      call_back(function, finished ? total : std::min(done, total - 1), total, context);
  }
};

// mpimgr_read_options, and what the call that reads adds to them.
struct ReadOptions {
  Progress progress;
  mpimgr_type file_type = 0;
  int32_t object = 0;
  mpimgr_type value_type = 0;  // What the file is read as. It decides what a PETSc file leaves open.
  bool wants_vector = false;
  int64_t vector_length = -1;  // If it is known. Fortran wraps a vector into lines that look like a table.
  int threads = 0;             // For tests; 0 chooses by the file's size.
};

}  // namespace mpimgr::core::io
