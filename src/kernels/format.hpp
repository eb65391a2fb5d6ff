// A storage format holds some whole rows of one band of a local matrix. Every format is lossless.
#pragma once

#include <mpimgr/c/builtins.h>

#include "base/range.hpp"
#include "kernels/storage_counts.hpp"
#include "kernels/values.hpp"

namespace mpimgr::core {

// A band is a run of rows that fits in the L2 cache, so that converting it, or multiplying it by several
// vectors, reads it from memory once. It has about Tuning::band_entries entries, and at most so many rows.
inline constexpr int32_t band_rows = 4096;
inline constexpr int32_t slice_rows = 8;

// A typed view of a band as CSR, with offsets from 0.
template <class Column>
struct RowsOfBand {
  int64_t first_row = 0;
  int32_t rows = 0;
  const int64_t* offsets = nullptr;
  const Column* columns = nullptr;
  const std::byte* values = nullptr;

  int64_t entries() const { return offsets[rows]; }
  int64_t length(int32_t row) const { return offsets[row + 1] - offsets[row]; }
};
// With local columns. Unless the matrix is reordered, they rise strictly along a row.
using BandRows = RowsOfBand<int32_t>;

// Makes room for `count` elements, dropping what was there.
template <class T>
T* room(Buffer<T>& buffer, int64_t count) {
  buffer.clear();
  return buffer.extend(count);
}

// What is the same for all bands of a local matrix.
struct MatrixProperties {
  mpimgr_type type = 0;
  int32_t cols = 0;
  bool ordered = false;  // Each row is summed from left to right, rounding every product.
  bool large = false;    // The matrix does not stay in the L2 cache, so fewer bytes are worth more steps.
  bool rising = true;    // The columns of each row rise.

  // For Compression. Ordered sums keep their imaginary parts: a product with one of 0 may still be NaN or -0,
  // and their bits may not depend on how the rows fall into bands.
  int64_t real_size() const {
    if (ordered) return 0;
    return type == MPIMGR_COMPLEX64 ? sizeof(float) : type == MPIMGR_COMPLEX128 ? sizeof(double) : 0;
  }
};

// Real vectors that a product may take with their elements side by side.
inline constexpr int64_t interleaved_vectors = 8;

// Vector v starts v strides, in elements, after x and y.
struct Operands {
  const void* alpha;
  const void* x;
  void* y;
  int64_t vectors, x_stride, y_stride;
  const void* interleaved = nullptr;  // The same x, with that many values a column. Only groups use it.
};

// An entry of a band, and the number of its value in its format's sequence.
struct StoredEntry {
  int32_t row, column;
  int64_t place;
};

// Vectors are addressed from the band's first row and the matrix's first column. `offsets` are always those
// of the whole band; a format touches only its own rows' entries.
class Format {
 public:
  virtual ~Format() = default;

  // y += alpha A x
  virtual void multiply(const Operands& operands) const = 0;
  // y += alpha A^T x, or A^H if `conjugate`
  virtual void multiply_transposed(const Operands& operands, bool conjugate) const = 0;

  // A format that shares this one's pattern, for values of another precision, which the caller stores.
  virtual std::unique_ptr<Format> copy_for(mpimgr_type type) const = 0;
  virtual bool has_pattern_of(const Format& other) const = 0;

  // Sets the length of each of its rows.
  virtual void count_entries(int64_t* lengths) const = 0;
  // Writes its rows into a band's CSR arrays, taking the values from `sequence`. If it was renumbered,
  // `old_numbers` undoes that.
  virtual void extract(const int64_t* offsets, const void* sequence, const int32_t* old_numbers,
                       int32_t* columns, void* out) const = 0;
  // Writes the entries that it has in column `first_row` + i of its row i to out[i].
  virtual void find_diagonal(int64_t first_row, const void* sequence, const int32_t* old_numbers,
                             void* out) const = 0;
  // Adds its entries in the rows and the columns whose bytes are 1 to `found`.
  virtual void find_marked(const uint8_t* rows, const uint8_t* columns, const int32_t* old_numbers,
                           Buffer<StoredEntry>& found) const = 0;
  // Writes its rows' values, given in CSR order, as the sequence of items that it stores.
  virtual void arrange(const int64_t* offsets, const void* given, void* sequence) const = 0;

  // Completes values that are to become its own.
  virtual void note_repeats(Values& /*fresh*/, Arena& /*arena*/) const {}

  // As in StorageKind.
  virtual int layout() const = 0;
  virtual int64_t pattern_bytes() const = 0;
  // Columns that may be renumbered in place; none if the format depends on their values.
  virtual std::span<int32_t> free_columns() { return {}; }
  virtual void note_renumbered() {}

  int kind() const {
    return layout() | (values.coded() ? StorageKind::table : 0) | (renumbered ? StorageKind::packed : 0) |
           (values.real_parts_only() ? StorageKind::real : 0);
  }

  int64_t entries = 0;
  int64_t items = 0, item_size = 0;
  Compression compression;
  Range column_range;  // It reads and writes nothing outside these columns, as they were first numbered.
  bool fills_cache = false;  // It reads so much of x that several vectors would not stay in the cache.
  bool renumbered = false;   // Its columns index the packed x of hot_columns.hpp.
  bool scattered = false;    // Most of its entries read an element of x that is not in the cache.
  Values values;
};

}  // namespace mpimgr::core
