#include "sparse/csr.hpp"

#include <limits>

#include "base/scalar.hpp"

namespace mpimgr::core {
namespace {

constexpr int64_t narrow_limit = std::numeric_limits<int32_t>::max();

Bytes array_of(int64_t count, int64_t size) {
  return Bytes(checked_multiply(count, size, "an array's size"));
}

// The first of `count` indices that is not in [base, base + size), or `count`.
int64_t first_outside(const void* array, int64_t count, int64_t size, const CsrFormat& format) {
  return with_index_type(format.index_type, [&]<class I>(I) -> int64_t {
    using U = std::make_unsigned_t<I>;
    const auto* indices = static_cast<const I*>(array);
    const U base = format.base;
    // No more than the indices that are not negative, so that none of those wraps round into the range.
    const U limit = std::min<std::uint64_t>(size, U(std::numeric_limits<I>::max()) + 1 - base);
    const auto outside = [=](I index) { return U(U(index) - base) >= limit; };
    U any = 0;  // A loop without an exit is vectorised.
    for (int64_t k = 0; k < count; ++k) any |= U{outside(indices[k])};
    return any == 0 ? count : std::find_if(indices, indices + count, outside) - indices;
  });
}

void require_inside(const void* array, const char* name, int64_t first, int64_t last, int64_t size,
                    const char* unit, const CsrFormat& format) {
  const auto* bytes = static_cast<const std::byte*>(array);
  const int64_t k =
      first + first_outside(bytes + first * index_size(format.index_type), last - first, size, format);
  if (k == last) return;
  const int64_t index = with_index_type(
      format.index_type, [&]<class I>(I) -> int64_t { return static_cast<const I*>(array)[k]; });
  fail(MPIMGR_ERR_ARGUMENT, name, "[", k, "] is ", index, ", but the matrix has ", size, " ", unit,
       " (index base ", format.base, ")");
}

void require_csr_array(const void* array, int64_t count, const char* name) {
  require(array != nullptr || count == 0, name, " is NULL");
}

}  // namespace

void CsrFormat::validate() const {
  index_size(index_type);
  value_size(value_type);
  require(base == 0 || base == 1, "index_base is ", base, ", but must be 0 or 1");
}

mpimgr_type narrowest_index(int64_t cols, int64_t entries) {
  return std::max(cols, entries) <= narrow_limit ? MPIMGR_INT32 : MPIMGR_INT64;
}

void convert_indices(const std::byte* from, const CsrFormat& old, std::byte* to, const CsrFormat& fresh,
                     int64_t count) {
  with_index_type(old.index_type, [&]<class From>(From) {
    with_index_type(fresh.index_type, [&]<class To>(To) {
      const int64_t shift = fresh.base - old.base;
      const auto* first = reinterpret_cast<const From*>(from);
      std::transform(first, first + count, reinterpret_cast<To*>(to), [=](From i) { return To(i + shift); });
    });
  });
}

void Csr::describe(int64_t rows, int64_t cols, int64_t entries, CsrFormat format) {
  // Arrays this long cannot exist, and below it no size in bytes overflows.
  constexpr int64_t longest = int64_t{1} << 56;
  format.validate();
  require(rows >= 0 && rows < longest, "rows is ", rows, ", but must be from 0 to 2^56");
  require(cols >= 0, "cols is ", cols, ", but cannot be negative");
  require(entries >= 0 && entries < longest, "entries is ", entries, ", but must be from 0 to 2^56");
  require(entries == 0 || (rows > 0 && cols > 0), "entries is ", entries, ", but the matrix is ", rows, " x ",
          cols);
  require(format.index_type == MPIMGR_INT64 || narrowest_index(cols, entries + format.base) == MPIMGR_INT32,
          "a matrix of ", cols, " columns and ", entries, " entries needs the index type MPIMGR_INT64");
  rows_ = rows;
  cols_ = cols;
  entries_ = entries;
  format_ = format;
}

void Csr::point_at(const void* offsets, const void* columns, const void* values) {
  const void* just_base = wide_bases + base();
  if (index_type() == MPIMGR_INT32) just_base = narrow_bases + base();
  offsets_ = offsets != nullptr ? offsets : just_base;
  columns_ = columns != nullptr ? columns : wide_bases;
  values_ = values != nullptr ? values : wide_bases;
}

Csr::Csr(int64_t rows, int64_t cols, int64_t entries, CsrFormat format) {
  describe(rows, cols, entries, format);
  owned_offsets_ = array_of(rows + 1, index_size(format.index_type));
  owned_columns_ = array_of(entries, index_size(format.index_type));
  owned_values_ = array_of(entries, value_size(format.value_type));
  point_at(owned_offsets_.data(), owned_columns_.data(), owned_values_.data());
}

Csr Csr::borrow(int64_t rows, int64_t cols, int64_t entries, const void* offsets, const void* columns,
                const void* values, CsrFormat format) {
  Csr csr;
  csr.describe(rows, cols, entries, format);
  require_csr_array(offsets, rows, "offsets");
  require_csr_array(columns, entries, "columns");
  require_csr_array(values, entries, "values");
  csr.point_at(offsets, columns, values);
  return csr;
}

Csr Csr::zeros(int64_t rows, int64_t cols, int64_t entries, CsrFormat format) {
  Csr csr(rows, cols, entries, format);
  with_index_type(format.index_type, [&]<class I>(I) {
    *std::fill_n(csr.writable_offsets<I>(), rows, I(format.base)) = I(entries + format.base);
    std::fill_n(csr.writable_columns<I>(), entries, I(format.base));
  });
  std::fill(csr.owned_values_.begin(), csr.owned_values_.end(), std::byte{0});
  return csr;
}

Csr Csr::copy(mpimgr_type index_type, int32_t base) const {
  Csr result(rows_, cols_, entries_, {index_type, value_type(), base});
  convert_indices(offsets(), format_, result.writable_offsets(), result.format_, rows_ + 1);
  convert_indices(columns(), format_, result.writable_columns(), result.format_, entries_);
  std::copy_n(values(), result.owned_values_.size(), result.writable_values());
  return result;
}

void Csr::truncate(int64_t entries) {
  entries_ = entries;
  owned_columns_.resize(entries * index_size(index_type()));
  owned_values_.resize(entries * value_size(value_type()));
  owned_columns_.shrink_to_fit();
  owned_values_.shrink_to_fit();
  point_at(owned_offsets_.data(), owned_columns_.data(), owned_values_.data());
}

void validate_offsets(const Csr& csr) {
  with_index_type(csr.index_type(), [&]<class I>(I) {
    const I* offsets = csr.offsets<I>();
    const int64_t rows = csr.rows();
    require(offsets[0] == csr.base(), "offsets[0] is ", offsets[0], ", but must be the index base, ",
            csr.base());
    const int64_t fall = std::is_sorted_until(offsets, offsets + rows + 1) - offsets;
    if (fall <= rows) {
      fail(MPIMGR_ERR_ARGUMENT, "offsets[", fall, "] is ", offsets[fall], ", but offsets[", fall - 1, "] is ",
           offsets[fall - 1], " and offsets cannot fall");
    }
    require(csr.offset(rows) == csr.entries(), "offsets[", rows, "] is ", offsets[rows],
            ", but the matrix has ", csr.entries(), " entries (index base ", csr.base(), ")");
  });
}

void validate_columns(const Csr& csr, int64_t first, int64_t last) {
  require_inside(csr.columns(), "columns", csr.offset(first), csr.offset(last), csr.cols(), "columns",
                 csr.format());
}

void validate(const Csr& csr) {
  validate_offsets(csr);
  for_row_shares(csr, threads_for(csr.entries(), 8 * entries_a_thread),
                 [&](Range rows) { validate_columns(csr, rows.first, rows.last); });
}

void validate(const Triplets& triplets, int64_t rows, int64_t cols) {
  triplets.format.validate();
  require(rows >= 0 && cols >= 0, "the matrix is ", rows, " x ", cols, ", but sizes cannot be negative");
  require(triplets.count >= 0 && triplets.count <= memory_limit(), "count is ", triplets.count,
          ", but must be from 0 to what memory can hold");
  require_csr_array(triplets.rows, triplets.count, "row_indices");
  require_csr_array(triplets.columns, triplets.count, "col_indices");
  require_csr_array(triplets.values, triplets.count, "values");
  require_inside(triplets.rows, "row_indices", 0, triplets.count, rows, "rows", triplets.format);
  require_inside(triplets.columns, "col_indices", 0, triplets.count, cols, "columns", triplets.format);
}

Range share_of_rows(const Csr& csr, int64_t share, int64_t shares) {
  return share_of(csr.rows(), static_cast<int>(share), static_cast<int>(shares),
                  [&](int64_t row) { return row + csr.offset(row); });
}

void for_row_shares(const Csr& csr, int threads, FunctionRef<void(Range)> body) {
  parallel_for(threads, threads, [&](int64_t share) { body(share_of_rows(csr, share, threads)); });
}

}  // namespace mpimgr::core
