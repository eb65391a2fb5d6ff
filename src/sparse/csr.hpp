// A local sparse matrix in compressed rows, whose types are known only at run time.
//
//   [5 0 6]   offsets 0 2 2 3
//   [0 0 0]   columns 0 2 1      With base 1, every offset and column is one more.
//   [0 7 0]   values  5 6 7
#pragma once

#include <mpimgr/c/builtins.h>

#include <span>

#include "base/buffer.hpp"
#include "base/shares.hpp"

namespace mpimgr::core {

struct CsrFormat {
  mpimgr_type index_type = MPIMGR_INT64;  // Of both offsets and columns.
  mpimgr_type value_type = MPIMGR_FLOAT64;
  int32_t base = 0;

  bool operator==(const CsrFormat&) const = default;
  void validate() const;
};

// MPIMGR_INT32 if it can hold such a matrix's offsets and columns from base 0, and MPIMGR_INT64 otherwise.
mpimgr_type narrowest_index(int64_t cols, int64_t entries);

// Copies offsets or columns from one index type and base to another, which can hold them.
void convert_indices(const std::byte* from, const CsrFormat& old, std::byte* to, const CsrFormat& fresh,
                     int64_t count);

// Every way of making one checks the sizes and the format, and that the index type can hold the sizes. The
// arrays' contents are checked by validate(); every other function here trusts them unless it says otherwise.
class Csr {
 public:
  // 0 x 0.
  Csr() = default;
  // Owns arrays that are not initialised.
  Csr(int64_t rows, int64_t cols, int64_t entries, CsrFormat format);
  // The arrays must outlive the result. Those of no length may be null, and so may the offsets of no rows.
  static Csr borrow(int64_t rows, int64_t cols, int64_t entries, const void* offsets, const void* columns,
                    const void* values, CsrFormat format);
  // Owns a matrix without entries.
  static Csr empty(int64_t rows, int64_t cols, CsrFormat format) { return zeros(rows, cols, 0, format); }
  // Owns a valid matrix whose entries are all zero, in the last row and the first column.
  static Csr zeros(int64_t rows, int64_t cols, int64_t entries, CsrFormat format);

  Csr view() const { return borrow(rows_, cols_, entries_, offsets(), columns(), values(), format_); }
  // An owning copy, in the same or another index type and base.
  Csr copy() const { return copy(format_.index_type, format_.base); }
  Csr copy(mpimgr_type index_type, int32_t base) const;

  int64_t rows() const { return rows_; }
  int64_t cols() const { return cols_; }
  int64_t entries() const { return entries_; }
  const CsrFormat& format() const { return format_; }
  mpimgr_type index_type() const { return format_.index_type; }
  mpimgr_type value_type() const { return format_.value_type; }
  int32_t base() const { return format_.base; }
  bool owns() const { return !owned_offsets_.empty(); }

  // Never null: csr.columns<int32_t>(), or csr.columns() for the bytes.
  template <class I = std::byte>
  const I* offsets() const {
    return static_cast<const I*>(offsets_);
  }
  template <class I = std::byte>
  const I* columns() const {
    return static_cast<const I*>(columns_);
  }
  template <class V = std::byte>
  const V* values() const {
    return static_cast<const V*>(values_);
  }
  // Only for a matrix that owns its arrays.
  template <class I = std::byte>
  I* writable_offsets() {
    return const_cast<I*>(offsets<I>());
  }
  template <class I = std::byte>
  I* writable_columns() {
    return const_cast<I*>(columns<I>());
  }
  template <class V = std::byte>
  V* writable_values() {
    return const_cast<V*>(values<V>());
  }

  // Counted from 0 whatever the base, for code that is not hot. offset(rows()) is entries().
  int64_t offset(int64_t row) const { return index_at(offsets_, row); }
  int64_t column(int64_t entry) const { return index_at(columns_, entry); }

  // Keeps only the first entries, and gives back the others' memory. The caller has set the offsets to match.
  void truncate(int64_t entries);

 private:
  int64_t index_at(const void* array, int64_t i) const {
    const bool narrow = format_.index_type == MPIMGR_INT32;
    return (narrow ? static_cast<const int32_t*>(array)[i] : static_cast<const int64_t*>(array)[i]) - base();
  }
  void describe(int64_t rows, int64_t cols, int64_t entries, CsrFormat format);
  void point_at(const void* offsets, const void* columns, const void* values);

  // What stands in for an array of no length, and for the offsets of no rows in either width and base.
  alignas(16) static constexpr int64_t wide_bases[2] = {0, 1};
  static constexpr int32_t narrow_bases[2] = {0, 1};

  int64_t rows_ = 0, cols_ = 0, entries_ = 0;
  CsrFormat format_;
  const void *offsets_ = wide_bases, *columns_ = wide_bases, *values_ = wide_bases;
  Bytes owned_offsets_, owned_columns_, owned_values_;
};

// These throw MPIMGR_ERR_ARGUMENT for the first fault, such as
// "columns[7] is 12, but the matrix has 10 columns (index base 0)".
// That the offsets start at the base, never fall, and end at the number of entries.
void validate_offsets(const Csr& csr);
// That the columns of rows [first, last) are in range; the offsets are trusted.
void validate_columns(const Csr& csr, int64_t first, int64_t last);
// Both, on several threads.
void validate(const Csr& csr);

// The order in which entries at one position are added.
enum class Summation {
  as_given,
  by_value,  // One that depends only on their values, so the sum does not depend on how they were ordered.
  none       // They are kept, in their order.
};

// The same matrix with rising columns in each row, and entries at one position summed. A matrix that is
// already so comes back as it is, for one pass over its columns. Otherwise one that owns its arrays is
// changed in place, and one that borrows them is copied.
Csr sort_and_sum(Csr csr, Summation order = Summation::as_given);

// Borrowed arrays of (row, column, value).
struct Triplets {
  int64_t count = 0;
  const void *rows = nullptr, *columns = nullptr, *values = nullptr;
  CsrFormat format;
};

// That the count, the format and the pointers are usable and each index is in range; errors are such as
// "row_indices[3] is 9, but the matrix has 4 rows (index base 0)".
void validate(const Triplets& triplets, int64_t rows, int64_t cols);

// Rows [first_row, first_row + rows) of the matrix that is the sum of all the pieces, as sort_and_sum leaves
// it. The pieces are trusted to lie in those rows and to have the value type of `format`; their index types
// and bases are their own. Threaded, with a result that does not depend on the thread count.
Csr from_triplets(int64_t rows, int64_t cols, std::span<const Triplets> pieces, CsrFormat format,
                  Summation order = Summation::as_given, int64_t first_row = 0);
// Its first half: each row's entries in the order given, neither sorted nor summed.
Csr group_by_row(int64_t rows, int64_t cols, std::span<const Triplets> pieces, CsrFormat format,
                 int64_t first_row = 0);

// One of `shares` runs of rows, which have about equal rows plus entries; for threads.
using RowRange = Range;
Range share_of_rows(const Csr& csr, int64_t share, int64_t shares);
// Calls body(rows) with one of them on each thread.
void for_row_shares(const Csr& csr, int threads, FunctionRef<void(Range)> body);

}  // namespace mpimgr::core
