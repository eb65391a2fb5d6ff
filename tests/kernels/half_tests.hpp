// Half storage and reordering, on small matrices under lowered thresholds.
#pragma once

#include <numeric>

#include "base/tuning.hpp"
#include "kernels/storage_builder.hpp"

namespace mpimgr::core {
namespace {

class LargeStorage : public testing::Test {
 protected:
  LargeStorage() { tuning() = Tuning::from_text("small"); }
  ~LargeStorage() override {
    tuning() = {};
    unsetenv("MPIMGR_SIMD");
  }
};

// Which rows i <= j are linked.
struct SymmetricKind {
  std::vector<int32_t> distances;
  std::function<bool(int32_t, int32_t)> linked;
};

const SymmetricKind symmetric_kinds[] = {
    {{0, 1, 2, 99, 100, 101}, [](int32_t i, int32_t j) { return j - i > 2 || j % 50 > 1 || i == j; }},
    {{0, 1, 5, 17, 60, 700}, [](int32_t i, int32_t j) { return (i * 31 + j * 17) % 23 > 0; }},
};

class BuiltCase : public Case {
 public:
  static constexpr int32_t size = 1501, rows_a_band = 104;
  using Case::Case;

  void build(int32_t band_length = rows_a_band) {
    const Array stored(type_, values);
    StorageBuilder builder({type_, cols, false, true}, rows, std::ssize(values));
    builder.expect(divide_up(rows, band_length));
    Bytes scratch;
    for (int32_t first = 0; first < rows; first += band_length) {
      std::vector<int64_t> own;
      builder.store(first / band_length, band_from(first, band_length, stored, own), scratch);
    }
    matrix = std::move(builder).finish(true);
  }

  void make_symmetric(Symmetry symmetry, int seed = 0) {
    for (int32_t row = 0; row < rows; ++row) {
      for (int64_t k = offsets[row]; k < offsets[row + 1]; ++k) {
        const int32_t pair = std::min(row, columns[k]) * 37 + std::max(row, columns[k]) + seed;
        const Number upper(1 + pair % 601, has_imaginary(type_) ? pair % 3 : 0);
        values[k] = row > columns[k] ? image_of(upper, symmetry) : upper;
      }
    }
  }

  void expect_to_be_held() {
    EXPECT_TRUE(gives_back_its_entries());
    EXPECT_TRUE(multiplies_right('N', 5));
    EXPECT_TRUE(multiplies_right('T', 1));
    EXPECT_TRUE(!has_imaginary(type_) || multiplies_right('H', 1));
    EXPECT_TRUE(finishes_each_band_once());
  }

 private:
  // Also that y is not read when beta is 0.
  bool finishes_each_band_once() {
    const Numbers x = numbers(cols);
    const Array in(type_, x), out(type_, Numbers(rows, NAN));
    Numbers seen(rows);
    const auto add_to_seen = [&](int64_t, Range range) {
      const Numbers part =
          decode(type_, static_cast<char*>(out.data()) + range.first * value_size(type_), range.size());
      for (int64_t i = 0; i < range.size(); ++i) seen[range.first + i] += part[i];
    };
    const BandWork after = add_to_seen;
    matrix->multiply({1, one_of(type_), in.data(), out.data()}, &any_zero, &after);
    return seen == expected('N', 1, 1, x, Numbers(rows));
  }
};

BuiltCase symmetric_case(const SymmetricKind& kind, mpimgr_type type, Symmetry symmetry) {
  const auto columns_of = [&](int32_t row, auto&) {
    std::set<int32_t> found;
    for (const int32_t distance : kind.distances) {
      for (const int32_t other : {row - distance, row + distance}) {
        if (other >= 0 && kind.linked(std::min(row, other), std::max(row, other))) found.insert(other);
      }
    }
    return found;
  };
  BuiltCase sample({"", "", BuiltCase::size, BuiltCase::size, 1, columns_of}, type);
  sample.make_symmetric(symmetry);
  sample.build();
  return sample;
}

TEST_F(LargeStorage, HalfStorageHoldsTheEntriesThroughEveryChange) {
  if (simd_target() == std::string("none")) GTEST_SKIP() << "there is no SIMD target";
  const std::pair<mpimgr_type, Symmetry> forms[] = {{MPIMGR_FLOAT32, Symmetry::symmetric},
                                                    {MPIMGR_FLOAT64, Symmetry::symmetric},
                                                    {MPIMGR_COMPLEX64, Symmetry::hermitian_with_equal_zeros},
                                                    {MPIMGR_COMPLEX128, Symmetry::hermitian},
                                                    {MPIMGR_COMPLEX128, Symmetry::symmetric}};
  // The targets and the forms take turns, since all their combinations would be slow.
  int turn = 0;
  for (const SymmetricKind& kind : symmetric_kinds) {
    for (const auto& [type, symmetry] : forms) {
      setenv("MPIMGR_SIMD", ++turn % 2 == 0 ? "avx2" : "avx512", 1);
      SCOPED_TRACE(text("turn ", turn, ", type ", type, ", ", simd_target()));
      BuiltCase sample = symmetric_case(kind, type, symmetry);
      EXPECT_EQ(sample.entries_in("+half"), sample.matrix->entries());
      sample.expect_to_be_held();
      EXPECT_EQ(sample.wrong_with_infinities('N'), 0);
      EXPECT_TRUE(sample.finds_its_diagonal());

      sample.make_symmetric(symmetry, 5);
      EXPECT_TRUE(sample.takes_its_values());
      EXPECT_TRUE(sample.gives_back_its_entries());
      EXPECT_TRUE(sample.clears_rows_and_columns());
      if (real_size(type) == sizeof(double)) sample.round_to_single_precision();
      EXPECT_TRUE(sample.multiplies_right('N', 1));
    }
  }
}

// Row 520 is the first of a thread's, whose images are compared in a second round.
TEST_F(LargeStorage, OneEntryWithoutItsImageKeepsTheMatrixWhole) {
  if (simd_target() == std::string("none")) GTEST_SKIP() << "there is no SIMD target";
  BuiltCase sample = symmetric_case(symmetric_kinds[0], MPIMGR_FLOAT64, Symmetry::symmetric);
  const auto original = std::tuple(sample.offsets, sample.columns, sample.values);
  const std::vector<int64_t>& offsets = std::get<0>(original);
  for (const int32_t row : {3, 520, BuiltCase::size - 5}) {
    for (const int64_t k : {offsets[row], offsets[row + 1] - 1}) {
      for (const bool missing : {false, true}) {
        SCOPED_TRACE(text("row ", row, ", entry ", k, missing ? " missing" : " changed"));
        std::tie(sample.offsets, sample.columns, sample.values) = original;
        if (missing) {
          sample.columns.erase(sample.columns.begin() + k);
          sample.values.erase(sample.values.begin() + k);
          for (int32_t later = row + 1; later <= sample.rows; ++later) --sample.offsets[later];
        } else {
          sample.build();
          sample.values[k] = std::nextafter(sample.values[k].real(), 0.0);
          EXPECT_FALSE(sample.takes_its_values());
        }
        sample.build();
        EXPECT_EQ(sample.entries_in("+half"), 0);
        EXPECT_TRUE(sample.gives_back_its_entries());
      }
    }
  }
}

TEST_F(LargeStorage, AShuffledChainIsReorderedUnseen) {
  constexpr int32_t size = 601;
  std::vector<int32_t> numbers(size);
  std::iota(numbers.begin(), numbers.end(), 0);
  std::shuffle(numbers.begin(), numbers.end(), std::minstd_rand(1));
  const auto columns_of = [&](int32_t row, auto&) {
    std::set<int32_t> found;
    for (int64_t node = std::ranges::find(numbers, row) - numbers.begin() - 3, k = 0; k < 7; ++k, ++node) {
      if (node >= 0 && node < size) found.insert(numbers[node]);
    }
    return found;
  };
  for (const mpimgr_type type : {MPIMGR_FLOAT64, MPIMGR_COMPLEX128}) {
    BuiltCase sample({"", "", size, size, 1000, columns_of}, type);
    sample.build(16);
    EXPECT_EQ(sample.entries_in("+reordered"), sample.matrix->entries());
    sample.expect_to_be_held();
    EXPECT_TRUE(sample.finds_its_diagonal());
    sample.values = sample.numbers(sample.values.size(), 999);
    EXPECT_TRUE(sample.takes_its_values());
    EXPECT_TRUE(sample.clears_rows_and_columns());
    sample.round_to_single_precision();
    sample.expect_to_be_held();
  }
}

}  // namespace
}  // namespace mpimgr::core
