// Random matrices in a plain form that owes nothing to the code under test.
#pragma once

#include <gtest/gtest.h>
#include <mpimgr/c/blocks.h>

#include <algorithm>
#include <array>
#include <map>
#include <mpimgr/cpp/partition.hpp>
#include <random>
#include <set>

namespace sample {

using Complex = std::complex<double>;
using Position = std::pair<int64_t, int64_t>;

class Dice {
 public:
  explicit Dice(unsigned seed) : engine_(seed) {}
  int64_t below(int64_t limit) { return static_cast<int64_t>(engine_() % limit); }

 private:
  std::mt19937_64 engine_;
};

struct Entry {
  int64_t row, column;
  Complex value;

  bool operator==(const Entry&) const = default;
  friend void PrintTo(const Entry& entry, std::ostream* out) {
    *out << entry.row << "," << entry.column << "=" << entry.value;
  }
};

// Entries by rising row. Values are small integers, so that every sum is exact in every type.
struct Matrix {
  int64_t rows = 0, cols = 0;
  std::vector<Entry> entries;

  // Unsorted rows with duplicates; some rows are empty, and now and then one is long.
  static Matrix random(Dice& dice, int64_t rows, int64_t cols) {
    Matrix matrix{rows, cols, {}};
    for (int64_t row = 0; row < rows && cols > 0; ++row) {
      const int64_t kind = dice.below(20), length = kind < 5 ? 0 : dice.below(kind == 19 ? 200 : 6);
      for (int64_t k = 0; k < length; ++k)
        matrix.entries.push_back({row, dice.below(cols), 1.0 + dice.below(9)});
    }
    return matrix;
  }
  // Of any shape up to `largest`, and square half the time.
  static Matrix random(Dice& dice, int64_t largest) {
    const int64_t rows = dice.below(largest + 1);
    return random(dice, rows, dice.below(2) == 0 ? rows : dice.below(largest + 1));
  }

  Matrix summed() const {
    std::map<Position, Complex> sums;
    for (const Entry& entry : entries) sums[{entry.row, entry.column}] += entry.value;
    Matrix matrix{rows, cols, {}};
    for (const auto& [at, value] : sums) matrix.entries.push_back({at.first, at.second, value});
    return matrix;
  }

  // The given rows and columns, which rise, numbered from 0.
  Matrix part(const std::vector<int64_t>& kept_rows, const std::vector<int64_t>& kept_cols) const {
    Matrix matrix{std::ssize(kept_rows), std::ssize(kept_cols), {}};
    for (const Entry& entry : entries) {
      const auto [row, row_end] = std::equal_range(kept_rows.begin(), kept_rows.end(), entry.row);
      if (row == row_end) continue;
      const auto [column, column_end] = std::equal_range(kept_cols.begin(), kept_cols.end(), entry.column);
      if (column != column_end)
        matrix.entries.push_back({row - kept_rows.begin(), column - kept_cols.begin(), entry.value});
    }
    return matrix;
  }

  bool operator==(const Matrix&) const = default;
  friend void PrintTo(const Matrix& matrix, std::ostream* out) {
    *out << matrix.rows << " x " << matrix.cols << " " << testing::PrintToString(matrix.entries);
  }
};

struct Format {
  mpimgr_type index = MPIMGR_INT32, value = MPIMGR_FLOAT64;
  int32_t base = 0;

  // Goes through all sixteen.
  static Format number(int n) {
    return {n % 2 == 0 ? MPIMGR_INT32 : MPIMGR_INT64, MPIMGR_FLOAT32 + n / 4 % 4, n / 2 % 2};
  }
  bool operator==(const Format&) const = default;
};

// An array of any index or value type.
struct Array {
  mpimgr_type type;
  const void* data;

  int64_t index(int64_t k) const { return type == MPIMGR_INT32 ? at<int32_t>(k) : at<int64_t>(k); }
  void set_index(int64_t k, int64_t index) const {
    if (type == MPIMGR_INT32) at<int32_t>(k) = static_cast<int32_t>(index);
    if (type == MPIMGR_INT64) at<int64_t>(k) = index;
  }
  Complex value(int64_t k) const {
    if (type == MPIMGR_FLOAT32) return at<float>(k);
    if (type == MPIMGR_FLOAT64) return at<double>(k);
    return type == MPIMGR_COMPLEX64 ? Complex(at<std::complex<float>>(k)) : at<Complex>(k);
  }
  void set_value(int64_t k, Complex value) const {
    if (type == MPIMGR_FLOAT32) at<float>(k) = static_cast<float>(value.real());
    if (type == MPIMGR_FLOAT64) at<double>(k) = value.real();
    if (type == MPIMGR_COMPLEX64) at<std::complex<float>>(k) = value;
    if (type == MPIMGR_COMPLEX128) at<Complex>(k) = value;
  }

  template <class T>
  T& at(int64_t k) const {
    return static_cast<T*>(const_cast<void*>(data))[k];
  }
};

using CsrHandle = mpimgr::detail::Owned<mpimgr_csr, mpimgr_csr_free>;
using mpimgr::check;
using mpimgr::detail::query;

// The same in a complex type has an imaginary part.
inline Matrix typed(Matrix matrix, const Format& format) {
  for (Entry& entry : matrix.entries) {
    if (format.value >= MPIMGR_COMPLEX64) entry.value *= Complex(1, -2);
  }
  return matrix;
}

inline CsrHandle to_csr(const Matrix& matrix, const Format& format = {}) {
  const int64_t count = std::ssize(matrix.entries);
  CsrHandle csr(
      query(mpimgr_csr_create, matrix.rows, matrix.cols, count, format.index, format.value, format.base));
  void *offsets = nullptr, *columns = nullptr, *values = nullptr;
  check(mpimgr_csr_writable_arrays(csr.get(), &offsets, &columns, &values));
  for (int64_t row = 0, k = 0; row < matrix.rows; ++row) {
    Array{format.index, offsets}.set_index(row, k + format.base);
    for (; k < count && matrix.entries[k].row == row; ++k) {
      Array{format.index, columns}.set_index(k, matrix.entries[k].column + format.base);
      Array{format.value, values}.set_value(k, matrix.entries[k].value);
    }
  }
  return csr;
}

inline Format format_of(const mpimgr_csr* csr) {
  Format format;
  check(mpimgr_csr_format(csr, &format.index, &format.value, &format.base));
  return format;
}

inline Matrix from_csr(const mpimgr_csr* csr) {
  Matrix matrix;
  const Format format = format_of(csr);
  Array offsets{format.index, nullptr}, columns = offsets, values{format.value, nullptr};
  check(mpimgr_csr_validate(csr));
  check(mpimgr_csr_shape(csr, &matrix.rows, &matrix.cols, nullptr));
  check(mpimgr_csr_arrays(csr, &offsets.data, &columns.data, &values.data));
  for (int64_t row = 0; row < matrix.rows; ++row) {
    for (int64_t k = offsets.index(row) - format.base; k < offsets.index(row + 1) - format.base; ++k) {
      matrix.entries.push_back({row, columns.index(k) - format.base, values.value(k)});
    }
  }
  return matrix;
}

// Contiguous half the time; parts may be empty.
inline std::vector<int32_t> random_owners(Dice& dice, int64_t size, int32_t parts) {
  std::vector<int32_t> owners(size);
  for (int32_t& owner : owners) owner = static_cast<int32_t>(dice.below(parts));
  if (dice.below(2) == 0) std::sort(owners.begin(), owners.end());
  return owners;
}

inline std::vector<int64_t> owned_by(const std::vector<int32_t>& owners, int32_t part) {
  std::vector<int64_t> indices;
  for (int64_t i = 0; i < std::ssize(owners); ++i) {
    if (owners[i] == part) indices.push_back(i);
  }
  return indices;
}

inline std::vector<int32_t> owners_of(const mpimgr::Partition& partition) {
  std::vector<int32_t> owners(partition.size());
  for (int64_t i = 0; i < std::ssize(owners); ++i) owners[i] = partition.owner(i);
  return owners;
}

inline mpimgr::Plan plan_of(const mpimgr_csr* csr, int32_t parts, int32_t strategy) {
  return mpimgr::detail::plan(csr, parts, mpimgr::Strategy{strategy});
}

inline mpimgr::Quality quality_of(const mpimgr_csr* csr, const mpimgr::Plan& plan) {
  return mpimgr::detail::measure(csr, plan.rows, plan.cols.handle(), plan.grid_cols);
}

inline bool have_metis() {
  mpimgr_partition* rows = nullptr;
  const mpimgr_status status = mpimgr_partition_plan(mpimgr::Csr<double>().handle(), 1,
                                                     MPIMGR_PARTITION_GRAPH, &rows, nullptr, nullptr);
  mpimgr_partition_free(&rows);
  return status != MPIMGR_ERR_UNSUPPORTED;
}

using BlocksHandle = mpimgr::detail::Owned<mpimgr_blocks, mpimgr_blocks_free>;

inline BlocksHandle split(const mpimgr_csr* csr, const mpimgr::Partition& rows,
                          const mpimgr::Partition& cols) {
  return BlocksHandle(query(mpimgr_csr_split, csr, rows.handle(), cols.handle()));
}

inline const mpimgr_csr* block_of(const BlocksHandle& blocks, int32_t i, int32_t j) {
  return query(mpimgr_blocks_get, blocks.get(), i, j);
}

inline Matrix joined(const BlocksHandle& blocks) {
  return from_csr(CsrHandle(query(mpimgr_blocks_join, blocks.get())).get());
}

// The message of a call that must fail with that status.
inline std::string refusal(mpimgr_status status, mpimgr_status expected = MPIMGR_ERR_ARGUMENT) {
  EXPECT_EQ(status, expected);
  return status == MPIMGR_OK ? "" : mpimgr_last_error();
}

}  // namespace sample
