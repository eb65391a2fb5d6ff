// Every format, on every SIMD target of this processor, against a plain loop. Values are small whole numbers,
// so every order of summation gives the same result.
#include <gtest/gtest.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cmath>
#include <functional>
#include <map>
#include <random>
#include <set>

#include "base/scalar.hpp"
#include "base/threads.hpp"
#include "kernels/plain_storage.hpp"
#include "kernels/target.hpp"
#include "support/numbers.hpp"

namespace mpimgr::core {
namespace {

using namespace numbers;

// An array of any value type, which ends where an unreadable page begins.
class Array {
 public:
  Array(mpimgr_type type, const Numbers& numbers)
      : type_(type),
        count_(numbers.size()),
        page_(sysconf(_SC_PAGESIZE)),
        room_(divide_up(count_ * value_size(type), page_) * page_),
        pages_(static_cast<char*>(
            mmap(nullptr, room_ + page_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0))) {
    mprotect(pages_ + room_, page_, PROT_NONE);
    std::ranges::copy(encode(type, numbers), static_cast<char*>(data()));
  }
  Array(const Array&) = delete;
  ~Array() { munmap(pages_, room_ + page_); }

  void* data() const { return pages_ + room_ - count_ * value_size(type_); }
  Numbers numbers() const { return decode(type_, data(), count_); }

 private:
  mpimgr_type type_;
  int64_t count_, page_, room_;
  char* pages_;
};

// A kind of matrix, and the format that suits it.
struct Kind {
  const char* name;
  const char* format;  // What must hold some of its entries.
  int32_t rows, cols;
  int distinct;  // Values.
  std::function<std::set<int32_t>(int32_t row, std::minstd_rand&)> columns;
};

std::set<int32_t> anywhere(std::minstd_rand& random, size_t count, int32_t cols) {
  std::set<int32_t> columns;
  while (columns.size() < count) columns.insert(random() % cols);
  return columns;
}

std::set<int32_t> stencil(int32_t row, std::minstd_rand& /*random*/) {
  std::set<int32_t> columns{row - 21, row, row + 21};
  if (row % 21 > 0) columns.insert(row - 1);
  if (row % 21 < 20) columns.insert(row + 1);
  return columns;
}

// Its columns are packed once x is larger than 1 MiB.
Kind power_law(int32_t cols) {
  return {"power law", "groups32+packed", cols / 8, cols, 1000, [cols](int32_t, auto& random) {
            std::set<int32_t> columns{0, cols - 1};
            for (const int32_t column : anywhere(random, 9, 1000)) columns.insert(cols / 1000 * column);
            return columns;
          }};
}

const Kind kinds[] = {
    {"stencil", "slices", 445, 445, 1000, stencil},
    {"wide band", "slices", 203, 220, 1000,
     [](int32_t row, auto&) {
       std::set<int32_t> columns;
       for (int32_t shift = 0; shift < 13; ++shift) columns.insert(row + shift);
       return columns;
     }},
    {"constant stencil", "slices+table", 4301, 4290, 1, stencil},
    {"constant band", "slices+table", 407, 407, 1,
     [](int32_t row, auto&) {
       return row % 100 == 0 ? std::set<int32_t>{row} : std::set<int32_t>{row - 9, row, row + 1};
     }},
    {"flipped bits", "slices+table", 256, 256, 1,
     [](int32_t row, auto&) {
       return std::set<int32_t>{row, row ^ 1, row ^ 8, row ^ 16, row ^ 32, row ^ 64, row ^ 128};
     }},
    {"every length", "groups16", 450, 97, 1000,
     [](int32_t row, auto& random) { return anywhere(random, row % 75, 97); }},
    {"few values", "groups16+table", 90, 300, 3,
     [](int32_t row, auto& random) { return anywhere(random, row % 9, 300); }},
    {"dense blocks", "groups16", 120, 60, 1000,
     [](int32_t row, auto&) {
       std::minstd_rand same(static_cast<int>(std::sqrt(2 * row)) + 1);
       return anywhere(same, 7, 60);
     }},
    {"far columns", "groups32", 70, 70'000, 1000,
     [](int32_t row, auto& random) { return anywhere(random, row % 7, 70'000); }},
    {"far columns and few values", "groups32+table", 70, 70'000, 2,
     [](int32_t row, auto& random) { return anywhere(random, row % 7, 70'000); }},
    {"no entries", "", 9, 4, 1, [](int32_t, auto&) { return std::set<int32_t>(); }},
};

// These need vectors larger than the cache.
const Kind large_kinds[] = {
    {"scattered", "groups32", 300, 270'000, 1000,
     [](int32_t row, auto& random) { return anywhere(random, row % 6, 270'000); }},
    power_law(70'001),
};

// Leaves zeros of both signs, as negating a matrix does.
void make_real(Numbers& values) {
  for (Number& value : values) value.imag(std::copysign(0.0, value.real()));
}

class Case {
 public:
  Case(const Kind& kind, mpimgr_type type, bool real_values = false)
      : rows(kind.rows), cols(kind.cols), type_(type) {
    for (int32_t row = 0; row < rows; ++row) {
      for (const int32_t column : kind.columns(row, random_)) {
        if (column >= 0 && column < cols) columns.push_back(column);
      }
      offsets.push_back(std::ssize(columns));
    }
    values = numbers(columns.size(), kind.distinct);
    if (real_values) make_real(values);
    store(false);
  }

  void store(bool ordered) {
    const MatrixProperties properties{type_, cols, ordered, true};
    const Array stored(type_, values);
    Arenas arenas;
    Bytes scratch;
    std::vector<Band> bands;
    for (int32_t first = 0; first < rows; first += band_rows) {
      std::vector<int64_t> own;
      bands.emplace_back(band_from(first, band_rows, stored, own), properties, arenas, scratch);
    }
    matrix = std::make_unique<PlainStorage>(properties, std::move(bands));
  }

  BandRows band_from(int32_t first, int32_t most_rows, const Array& stored, std::vector<int64_t>& own) const {
    own.assign(&offsets[first], &offsets[std::min(first + most_rows, rows)] + 1);
    for (int64_t& offset : own) offset -= offsets[first];
    return {first, int32_t(own.size() - 1), own.data(), columns.data() + offsets[first],
            static_cast<std::byte*>(stored.data()) + offsets[first] * value_size(type_)};
  }

  // Never zero.
  Numbers numbers(size_t count, int distinct = 4) {
    Numbers result(count);
    for (Number& number : result) {
      const auto draw = static_cast<int>(random_() % distinct);
      number = {draw % 2 == 0 ? draw + 1.0 : -draw, has_imaginary(type_) ? draw % 3 + 1.0 : 0};
    }
    return result;
  }

  // op is 'N', 'T' or 'H'.
  Numbers product(char op, int64_t vectors, Number alpha, const Numbers& x, const Numbers& y) {
    const Array in(type_, x), out(type_, y), factor(type_, {alpha});
    const MultiplyArguments product{vectors, factor.data(), in.data(), out.data()};
    op == 'N' ? matrix->multiply(product, nullptr, nullptr) : matrix->multiply_transposed(product, op == 'H');
    return out.numbers();
  }

  Numbers expected(char op, int64_t vectors, Number alpha, const Numbers& x, Numbers y) const {
    for (int64_t v = 0; v < vectors; ++v) {
      for (int32_t row = 0; row < rows; ++row) {
        for (int64_t k = offsets[row]; k < offsets[row + 1]; ++k) {
          const int64_t i = v * rows + row, j = v * cols + columns[k];
          y[op == 'N' ? i : j] +=
              alpha * (op == 'H' ? std::conj(values[k]) : values[k]) * x[op == 'N' ? j : i];
        }
      }
    }
    return y;
  }

  bool multiplies_right(char op, int64_t vectors) {
    const Number alpha = numbers(1)[0];
    const Numbers x = numbers(vectors * (op == 'N' ? cols : rows));
    const Numbers y = numbers(vectors * (op == 'N' ? rows : cols));
    return product(op, vectors, alpha, x, y) == expected(op, vectors, alpha, x, y);
  }

  // The elements of y that are wrong, or wrongly finite or not, when some of x are infinite or NaN.
  int wrong_with_infinities(char op) {
    Numbers x = numbers(op == 'N' ? cols : rows);
    const Numbers y(op == 'N' ? rows : cols);
    for (size_t i = 0; i < x.size(); i += 29) x[i].real(i % 2 == 0 ? INFINITY : NAN);
    const Numbers ours = product(op, 1, 1, x, y), theirs = expected(op, 1, 1, x, y);
    const bool real = !has_imaginary(type_);
    int wrong = 0;
    for (size_t i = 0; i < y.size(); ++i) {
      const bool finite = std::isfinite(theirs[i].real()) && (real || std::isfinite(theirs[i].imag()));
      wrong += (finite ? ours[i] != theirs[i] : std::isfinite(ours[i].real())) ? 1 : 0;
    }
    return wrong;
  }

  void round_to_single_precision() {
    matrix = matrix->in_single_precision(0.5);
    type_ = single_precision_of(type_);
    for (Number& value : values) value /= 2;
  }

  // Bit for bit.
  bool gives_back_its_entries() const {
    const Csr csr = matrix->to_csr();
    return std::ranges::equal(std::span(csr.offsets<int32_t>(), rows + 1), offsets) &&
           std::ranges::equal(std::span(csr.columns<int32_t>(), csr.entries()), columns) &&
           std::ranges::equal(std::span(csr.values<char>(), csr.entries() * value_size(type_)),
                              encode(type_, values));
  }

  bool finds_its_diagonal() const {
    Numbers diagonal(rows);
    const Array found(type_, diagonal);
    for (int32_t row = 0; row < rows; ++row) {
      for (int64_t k = offsets[row]; k < offsets[row + 1]; ++k)
        diagonal[row] += columns[k] == row ? values[k] : 0;
    }
    matrix->find_diagonal(found.data());
    return found.numbers() == diagonal;
  }

  // False if the storage cannot hold them.
  bool takes_its_values() const {
    const Array given(type_, values);
    const auto of_band = [&](int64_t band, int) -> const void* {
      return static_cast<char*>(given.data()) + matrix->first_entry(band) * value_size(type_);
    };
    const Commit commit = matrix->prepare_values({thread_count(), of_band});
    if (commit) commit();
    return commit != nullptr;
  }

  // Every 13th of each, but for the diagonal. The entries in other rows must be shown once, with their
  // values.
  bool clears_rows_and_columns() {
    std::vector<uint8_t> marks(std::max(rows, cols));
    for (size_t i = 0; i < marks.size(); i += 13) marks[i] = 1;
    std::multimap<std::pair<int64_t, int32_t>, Number> shown, wanted;
    for (int32_t row = 0; row < rows; ++row) {
      for (int64_t k = offsets[row]; k < offsets[row + 1]; ++k) {
        if (marks[row] < marks[columns[k]]) wanted.emplace(std::pair(row, columns[k]), values[k]);
        if (marks[row] + marks[columns[k]] > 0 && row != columns[k]) values[k] = 0;
      }
    }
    const auto replace = [&](int64_t row, int32_t column, const void* value) -> const void* {
      if (marks[row] == 0) shown.emplace(std::pair(row, column), decode(type_, value, 1)[0]);
      return row == column ? nullptr : &any_zero;
    };
    matrix->prepare_clearing({marks.data(), marks.data(), replace})();
    return shown == wanted && decode(type_, matrix->to_csr().values(), values.size()) == values;
  }

  // The entries in the kinds of storage whose names, with a space at the end, contain this.
  int64_t entries_in(const std::string& name) const {
    const StorageCounts counts = matrix->counts();
    int64_t total = 0;
    for (int kind = 0; kind < StorageKind::count; ++kind) {
      StorageCounts one;
      one.entries[kind] = 1;
      total += std::strstr(one.describe().data(), name.c_str()) != nullptr ? counts.entries[kind] : 0;
    }
    return total;
  }

  int32_t rows, cols;
  std::vector<int64_t> offsets{0};
  std::vector<int32_t> columns;
  Numbers values;
  std::unique_ptr<LocalStorage> matrix;

 protected:
  mpimgr_type type_;
  std::minstd_rand random_{7};
};

void for_each_case(const std::function<void(const Kind&, mpimgr_type, Case&)>& check) {
  std::set<std::string> done;
  for (const char* limit : {"avx512", "avx2", "none"}) {
    setenv("MPIMGR_SIMD", limit, 1);
    if (!done.insert(simd_target()).second) continue;
    const auto run = [&](const Kind& kind, mpimgr_type type, bool real_values = false) {
      SCOPED_TRACE(text(kind.name, ", type ", type, ", ", simd_target(), real_values ? ", real values" : ""));
      Case sample(kind, type, real_values);
      check(kind, type, sample);
    };
    for (const Kind& kind : kinds) {
      if (done.size() > 1 && !std::string_view(kind.format).starts_with("slices")) continue;
      for (const mpimgr_type type : value_types) run(kind, type);
      for (const mpimgr_type type : {MPIMGR_COMPLEX64, MPIMGR_COMPLEX128}) run(kind, type, true);
    }
    for (const Kind& kind : large_kinds) {
      if (done.size() == 1) run(kind, MPIMGR_COMPLEX128);
    }
  }
  unsetenv("MPIMGR_SIMD");
}

TEST(Formats, EachKindOfMatrixGetsItsFormat) {
  for_each_case([](const Kind& kind, mpimgr_type type, Case& sample) {
    const bool real_values = has_imaginary(type) && !sample.values.empty() && sample.values[0].imag() == 0;
    const bool impossible = simd_target() == std::string("none") && kind.format[0] == 's';
    EXPECT_EQ(
        2 * sample.entries_in(text(kind.format, real_values ? "+real " : " ")) >= sample.matrix->entries(),
        !impossible)
        << sample.matrix->counts().describe().data();
  });
}

TEST(Formats, ProductsEqualAPlainLoop) {
  for_each_case([](const Kind&, mpimgr_type, Case& sample) {
    for (const char op : {'N', 'T', 'H'}) {
      EXPECT_TRUE(sample.multiplies_right(op, op == 'T' ? 1 : 2)) << op;
    }
  });
}

// Only real slices have that kernel, and only a matrix that outweighs its vectors or has long rows uses it.
TEST(Formats, VectorsGoThroughSlicesFourAtATime) {
  if (simd_target() == std::string("none")) GTEST_SKIP() << "there is no SIMD target";
  for_each_case([](const Kind& kind, mpimgr_type, Case& sample) {
    if (kind.name != std::string("wide band")) return;
    EXPECT_TRUE(sample.matrix->gains_from_several_vectors() || sample.entries_in("+real") > 0);
    for (const int64_t vectors : {4, 7, 9}) EXPECT_TRUE(sample.multiplies_right('N', vectors)) << vectors;
  });
  Kind in_table = kinds[1];
  in_table.distinct = 1;
  Case coded(in_table, MPIMGR_FLOAT32);
  EXPECT_TRUE(coded.entries_in("slices+table") > 0 && coded.matrix->gains_from_several_vectors());
  EXPECT_TRUE(coded.multiplies_right('N', 5));
  // A value that is not finite sends its slice, for that vector alone, to the plain loop.
  Case sample(kinds[1], MPIMGR_FLOAT64);
  Numbers x = sample.numbers(4 * sample.cols);
  const Numbers y(4 * sample.rows);
  x[2 * sample.cols + 100] = INFINITY;
  const Numbers ours = sample.product('N', 4, 1, x, y), theirs = sample.expected('N', 4, 1, x, y);
  for (size_t i = 0; i < y.size(); ++i) {
    EXPECT_TRUE(std::isfinite(theirs[i].real()) ? ours[i] == theirs[i] : std::isinf(ours[i].real())) << i;
  }
}

// The room for the interleaved vectors shows in the matrix's bytes.
TEST(Formats, VectorsGoThroughGroupsInterleaved) {
  const Kind few_values{
      "few values", "", 90, 50, 3, [](int32_t row, auto& random) { return anywhere(random, row % 19, 50); }};
  int turn = 0;
  for (const Kind& kind : {kinds[5], kinds[7], few_values}) {
    for (const mpimgr_type type : {MPIMGR_FLOAT32, MPIMGR_FLOAT64}) {
      setenv("MPIMGR_SIMD", std::array{"avx512", "avx2", "none"}[turn++ % 3], 1);
      Case sample(kind, type);
      const int64_t bytes = sample.matrix->bytes();
      EXPECT_TRUE(sample.multiplies_right('N', turn % 2 == 0 ? 13 : 10)) << kind.name;
      EXPECT_GT(sample.matrix->bytes(), bytes) << kind.name;
    }
  }
  unsetenv("MPIMGR_SIMD");
}

TEST(Formats, RealMatricesWithHotColumnsArePacked) {
  for (const auto& [type, cols] : {std::pair{MPIMGR_FLOAT64, 140'001}, std::pair{MPIMGR_FLOAT32, 270'001}}) {
    Case sample(power_law(cols), type);
    EXPECT_EQ(sample.entries_in("+packed"), sample.matrix->entries());
    EXPECT_TRUE(sample.multiplies_right('N', type == MPIMGR_FLOAT64 ? 4 : 2)) << type;
    EXPECT_TRUE(sample.multiplies_right('T', 2)) << type;
  }
}

TEST(Formats, ComplexValuesThatAreAllRealTakeTheMemoryOfRealOnes) {
  for (const Kind& kind : kinds) {
    if (kind.distinct < 1000) continue;
    const Case real(kind, MPIMGR_FLOAT64), complex(kind, MPIMGR_COMPLEX128, true);
    EXPECT_LE(complex.matrix->bytes(), 1.1 * real.matrix->bytes()) << kind.name;
  }
}

// The partial sums show in the matrix's bytes. The second product finds what the first has left in them.
TEST(Formats, TransposedProductsRunOnThreads) {
  if (thread_count() < 3) GTEST_SKIP() << "it needs three threads";
  const Kind threaded[] = {
      {"near the diagonal", "", 30'001, 30'005, 1000, stencil},
      {"anywhere", "", 13'000, 5000, 1000, [](int32_t, auto& random) { return anywhere(random, 10, 5000); }},
      power_law(100'001)};
  for (const Kind& kind : threaded) {
    Case sample(kind, MPIMGR_COMPLEX128);
    const int64_t bytes = sample.matrix->bytes();
    EXPECT_TRUE(sample.multiplies_right('H', 2)) << kind.name;
    EXPECT_GT(sample.matrix->bytes(), bytes) << kind.name;
  }
}

TEST(Formats, InfinityAndNaNReachOnlyTheRowsThatTouchThem) {
  for_each_case([](const Kind&, mpimgr_type, Case& sample) {
    for (const char op : {'N', 'H'}) EXPECT_EQ(sample.wrong_with_infinities(op), 0) << op;
  });
}

TEST(Formats, ACopyInSinglePrecisionMultipliesAlike) {
  for_each_case([](const Kind&, mpimgr_type type, Case& sample) {
    if (real_size(type) < sizeof(double)) return;
    sample.round_to_single_precision();
    EXPECT_TRUE(sample.multiplies_right('N', 1));
  });
}

TEST(Formats, GiveBackTheEntriesAndTakeNewValues) {
  for_each_case([](const Kind&, mpimgr_type, Case& sample) {
    EXPECT_TRUE(sample.gives_back_its_entries());
    EXPECT_TRUE(sample.finds_its_diagonal());
    EXPECT_TRUE(sample.clears_rows_and_columns());
    // To many values, in place to many others, and to few, which are then not coded again.
    for (const int distinct : {1000, 999, 1}) {
      sample.values = sample.numbers(sample.columns.size(), distinct);
      EXPECT_TRUE(sample.takes_its_values());
      EXPECT_TRUE(sample.gives_back_its_entries()) << distinct;
      EXPECT_TRUE(distinct != 1000 || sample.multiplies_right('N', 1));
    }
  });
}

TEST(Formats, OrderedRowsAreSummedFromLeftToRight) {
  for (const Kind& kind : kinds) {
    Case sample(kind, MPIMGR_FLOAT64);
    for (size_t k = 0; k < sample.values.size(); ++k) sample.values[k] *= std::exp(double(k % 23));
    sample.store(true);
    const Numbers x = sample.numbers(sample.cols), y(sample.rows);
    EXPECT_TRUE(sample.product('N', 1, 1, x, y) == sample.expected('N', 1, 1, x, y)) << kind.name;
  }
}

// A row's format depends on its neighbours, and so on the number of ranks.
TEST(Formats, GapsInOrderedSlicesLeaveNoTrace) {
  Case sample(kinds[0], MPIMGR_FLOAT64);
  for (Number& value : sample.values) value = std::abs(value);
  sample.store(true);
  EXPECT_EQ(sample.entries_in("slices") > 0, simd_target() != std::string("none"));
  EXPECT_EQ(sample.wrong_with_infinities('N'), 0);
  // The gap in row 42 lies in column 41.
  Numbers x(sample.cols, -0.0);
  x[41] = 1;
  EXPECT_TRUE(std::signbit(sample.product('N', 1, 1, x, Numbers(sample.rows, -0.0))[42].real()));
}

TEST(Values, TheTableTellsValuesApartByTheirBits) {
  Buffer<double> sequence;
  for (int i = 0; i < 100; ++i)
    sequence.push_back(std::array{0.0, -0.0, std::nan("1"), std::nan("2")}[i % 4]);
  Bytes bytes(std::move(sequence)), scratch;
  ValueArenas arenas;
  const Values values = store_values(bytes, sizeof(double), {.codes = true}, arenas);
  EXPECT_EQ(values.items.size(), 4 * sizeof(double));
  EXPECT_EQ(std::memcmp(values.sequence(sizeof(double), scratch), bytes.data(), bytes.size()), 0);
}

TEST(Target, AnUnknownNameIsRefused) {
  setenv("MPIMGR_SIMD", "mmx", 1);
  EXPECT_THROW(simd_target(), Error);
  unsetenv("MPIMGR_SIMD");
}

}  // namespace
}  // namespace mpimgr::core

#include "half_tests.hpp"
