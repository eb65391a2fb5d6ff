// Local matrices: making, validating, sorting, and the generators.
#pragma once

#include "sample.hpp"
#include "sparse/csr.hpp"

namespace sample {

TEST(Csr, WrapBorrowsAndFromArraysCopies) {
  const std::vector<int32_t> offsets{1, 3, 3, 4}, columns{1, 3, 2};
  const std::vector<double> values{5, 6, 7};
  auto borrowed = mpimgr::Csr<double>::wrap(3, 3, offsets, columns, values, 1);
  auto owned = mpimgr::Csr<double>::from_arrays(3, 3, offsets, columns, values, 1);
  EXPECT_EQ(borrowed.values().data(), values.data());
  EXPECT_THROW(borrowed.writable_values(), mpimgr::ArgumentError);
  owned.writable_values()[2] = 8;
  EXPECT_EQ(from_csr(borrowed.handle()), (Matrix{3, 3, {{0, 0, 5}, {0, 2, 6}, {2, 1, 7}}}));
  EXPECT_EQ(from_csr(owned.copy<int64_t>(0).handle()), (Matrix{3, 3, {{0, 0, 5}, {0, 2, 6}, {2, 1, 8}}}));
  EXPECT_THROW(mpimgr::Csr<double>::wrap(4, 3, offsets, columns, values), mpimgr::ArgumentError);
  EXPECT_THROW(mpimgr::Csr<float>(to_csr({}).release()), mpimgr::ArgumentError);
}

TEST(Csr, EmptyAndSizedOnesAreValid) {
  EXPECT_EQ(from_csr(mpimgr::Csr<double>().handle()), Matrix());
  EXPECT_EQ(from_csr(mpimgr::Csr<double>(2, 3, 2, 1).handle()), (Matrix{2, 3, {{1, 0, 0}, {1, 0, 0}}}));
  for (int n = 0; n < 4; ++n) {
    const Format format = Format::number(n);
    const CsrHandle csr(
        query(mpimgr_csr_wrap, 0, 5, 0, nullptr, nullptr, nullptr, format.index, format.value, format.base));
    EXPECT_EQ(from_csr(csr.get()), (Matrix{0, 5, {}}));
  }
}

TEST(Csr, CopyConvertsBetweenAllWidthsAndBases) {
  Dice dice(1);
  for (int n = 0; n < 64; ++n) {
    const Format from = Format::number(n),
                 to{Format::number(n / 16).index, from.value, Format::number(n / 16).base};
    const Matrix matrix = typed(Matrix::random(dice, 12), from);
    const CsrHandle copy(query(mpimgr_csr_copy, to_csr(matrix, from).get(), to.index, to.base));
    EXPECT_EQ(format_of(copy.get()), to);
    EXPECT_EQ(from_csr(copy.get()), matrix);
  }
}

TEST(Csr, FaultsAreNamedByPositionAndValue) {
  const auto fault = [](const std::vector<int32_t>& offsets, const std::vector<int32_t>& columns,
                        int32_t base) {
    const std::vector<double> values(columns.size());
    return refusal(
        mpimgr_csr_validate(mpimgr::Csr<double>::wrap(2, 10, offsets, columns, values, base).handle()));
  };
  const std::string call = "mpimgr_csr_validate: ";
  EXPECT_EQ(fault({0, 1, 2}, {9, 10}, 0),
            call + "columns[1] is 10, but the matrix has 10 columns (index base 0)");
  EXPECT_EQ(fault({1, 2, 3}, {10, 0}, 1),
            call + "columns[1] is 0, but the matrix has 10 columns (index base 1)");
  EXPECT_EQ(fault({0, 1, 2}, {-1, 11}, 0),
            call + "columns[0] is -1, but the matrix has 10 columns (index base 0)");
  EXPECT_EQ(fault({1, 1, 2}, {1, 1}, 0), call + "offsets[0] is 1, but must be the index base, 0");
  EXPECT_EQ(fault({0, 3, 2}, {1, 1}, 0),
            call + "offsets[2] is 2, but offsets[1] is 3 and offsets cannot fall");
  EXPECT_EQ(fault({0, 1, 3}, {1, 1}, 0),
            call + "offsets[2] is 3, but the matrix has 2 entries (index base 0)");
}

TEST(Csr, ImpossibleSizesAndTypesAreRefused) {
  const auto create = [](int64_t rows, int64_t cols, int64_t entries, Format format = {}) {
    mpimgr_csr* csr = nullptr;
    return mpimgr_csr_create(rows, cols, entries, format.index, format.value, format.base, &csr);
  };
  for (const mpimgr_status status :
       {create(-1, 1, 0), create(1, -1, 0), create(1, 1, -1), create(0, 1, 1), create(1, 0, 1),
        create(INT64_MAX, 1, 0), create(1, int64_t{1} << 31, 0), create(1, 1, INT32_MAX, {.base = 1}),
        create(1, 1, 1, {.base = 2}), create(1, 1, 1, {.index = MPIMGR_INT16}),
        create(1, 1, 1, {.value = MPIMGR_INT32})}) {
    EXPECT_EQ(status, MPIMGR_ERR_ARGUMENT);
  }
  EXPECT_EQ(create(int64_t{1} << 50, 1, 0), MPIMGR_ERR_MEMORY);
}

TEST(Triplets, AreSortedAndSummedInEveryFormat) {
  Dice dice(2);
  for (int n = 0; n < 34; ++n) {
    const Format format = Format::number(n);
    // The last two are large enough for three threads.
    Matrix matrix = typed(n < 32 ? Matrix::random(dice, 60) : Matrix::random(dice, 16000, 300), format);
    std::shuffle(matrix.entries.begin(), matrix.entries.end(), std::mt19937_64(n));
    const int64_t count = std::ssize(matrix.entries);
    const std::vector<Complex> rows(count), columns(count), values(count);
    for (int64_t k = 0; k < count; ++k) {
      Array{format.index, rows.data()}.set_index(k, matrix.entries[k].row + format.base);
      Array{format.index, columns.data()}.set_index(k, matrix.entries[k].column + format.base);
      Array{format.value, values.data()}.set_value(k, matrix.entries[k].value);
    }
    const CsrHandle csr(query(mpimgr_csr_from_triplets, matrix.rows, matrix.cols, count, rows.data(),
                              columns.data(), values.data(), format.index, format.value, format.base));
    EXPECT_EQ(format_of(csr.get()), format);
    EXPECT_EQ(from_csr(csr.get()), matrix.summed());
  }
}

TEST(Triplets, AnIndexOutOfRangeIsNamed) {
  const std::array<int32_t, 2> good{1, 4}, bad{1, 5};
  const std::array<double, 2> values{};
  mpimgr_csr* csr = nullptr;
  EXPECT_EQ(refusal(mpimgr_csr_from_triplets(4, 4, 2, bad.data(), good.data(), values.data(), MPIMGR_INT32,
                                             MPIMGR_FLOAT64, 1, &csr)),
            "mpimgr_csr_from_triplets: row_indices[1] is 5, but the matrix has 4 rows (index base 1)");
  EXPECT_THROW(mpimgr::Csr<double>::from_triplets(4, 4, good, bad, values, 1), mpimgr::ArgumentError);
}

TEST(Triplets, PiecesOfDifferentFormatsMakeARunOfRows) {
  namespace core = mpimgr::core;
  const std::array<int32_t, 2> rows{12, 11}, columns{1, 3};
  const std::array<int64_t, 2> wide_rows{10, 11}, wide_columns{2, int64_t{1} << 40};
  const std::array<double, 2> values{1, 2};
  const std::array<core::Triplets, 2> pieces{
      {{2, rows.data(), columns.data(), values.data(), {MPIMGR_INT32, MPIMGR_FLOAT64, 1}},
       {2, wide_rows.data(), wide_columns.data(), values.data(), {}}}};
  const core::Csr csr = core::from_triplets(2, int64_t{1} << 41, pieces, {}, core::Summation::as_given, 10);
  EXPECT_EQ(std::vector(csr.offsets<int64_t>(), csr.offsets<int64_t>() + 3), (std::vector<int64_t>{0, 1, 3}));
  EXPECT_EQ(std::vector(csr.columns<int64_t>(), csr.columns<int64_t>() + 3),
            (std::vector<int64_t>{2, 0, int64_t{1} << 40}));
  EXPECT_EQ(std::vector(csr.values<double>(), csr.values<double>() + 3), (std::vector<double>{3, 1, 2}));
}

TEST(SortAndSum, LeavesSortedRowsBorrowedAndNeverWritesBorrowedOnes) {
  namespace core = mpimgr::core;
  const std::array<int64_t, 4> offsets{0, 2, 2, 4}, sorted{1, 2, 0, 2}, unsorted{1, 2, 2, 0};
  const std::array<double, 4> values{1, 2, 3, 4};
  EXPECT_FALSE(
      core::sort_and_sum(core::Csr::borrow(3, 3, 4, offsets.data(), sorted.data(), values.data(), {}))
          .owns());
  const core::Csr copy =
      core::sort_and_sum(core::Csr::borrow(3, 3, 4, offsets.data(), unsorted.data(), values.data(), {}));
  EXPECT_EQ(copy.values<double>()[2], 4);
  EXPECT_EQ(values[2], 3);
}

TEST(SortAndSum, ByValueGivesOneSumForEveryOrder) {
  namespace core = mpimgr::core;
  const std::array<int64_t, 4> offsets{0, 4}, columns{};
  std::array<double, 4> values{-1e16, 0.1, 1, 1e16};
  std::set<double> by_value, as_given;
  do {
    const core::Csr csr = core::Csr::borrow(1, 1, 4, offsets.data(), columns.data(), values.data(), {});
    const double sum = *core::sort_and_sum(csr.view()).values<double>();
    EXPECT_EQ(sum, values[0] + values[1] + values[2] + values[3]);
    as_given.insert(sum);
    by_value.insert(*core::sort_and_sum(csr.view(), core::Summation::by_value).values<double>());
  } while (std::next_permutation(values.begin(), values.end()));
  EXPECT_GT(as_given.size(), 1U);
  EXPECT_EQ(by_value.size(), 1U);
}

inline Matrix generated(const char* kind, int64_t size, const Format& format = {}) {
  return from_csr(
      CsrHandle(query(mpimgr_csr_generate, kind, size, format.index, format.value, format.base)).get());
}

TEST(Generate, StencilJoinsPointsAtMostOneStepApart) {
  for (const int64_t n : {1, 2, 4}) {
    Matrix expected{n * n * n, n * n * n, {}};
    for (int64_t i = 0; i < expected.rows; ++i) {
      for (int64_t j = 0; j < expected.rows; ++j) {
        const auto near = [&](int64_t unit) { return std::abs(i / unit % n - j / unit % n) <= 1; };
        if (near(1) && near(n) && near(n * n)) expected.entries.push_back({i, j, i == j ? 26 : -1});
      }
    }
    for (int format = 0; format < 16; ++format)
      EXPECT_EQ(generated("stencil", n, Format::number(format)), expected);
  }
}

TEST(Generate, FemHasTheStencilsPatternAndUniformValues) {
  const Matrix fem = generated("fem", 8, {.value = MPIMGR_COMPLEX128}), stencil = generated("stencil", 8);
  ASSERT_EQ(fem.entries.size(), stencil.entries.size());
  Complex mean = 0;
  double square = 0;
  for (size_t k = 0; k < fem.entries.size(); ++k) {
    ASSERT_EQ(fem.entries[k].column, stencil.entries[k].column);
    mean += fem.entries[k].value / static_cast<double>(fem.entries.size());
    square += std::norm(fem.entries[k].value) / static_cast<double>(fem.entries.size());
  }
  EXPECT_LT(std::abs(mean), 0.03);
  EXPECT_NEAR(square, 2.0 / 3, 0.02);
}

TEST(Generate, SpinIsTheSumOfItsPauliTerms) {
  for (const int64_t qubits : {2, 3, 6}) {
    Matrix terms{1 << qubits, 1 << qubits, {}};
    for (int64_t state = 0; state < terms.rows; ++state) {
      for (int64_t a = 0; a < qubits; ++a) {
        const int64_t b = (a + 1) % qubits;
        const double zz = (1 - 2 * (state >> a & 1)) * (1 - 2 * (state >> b & 1)), xx_plus_yy = 1 - zz;
        terms.entries.push_back({state, state, zz / 4});
        if (xx_plus_yy != 0) terms.entries.push_back({state, state ^ (1 << a) ^ (1 << b), xx_plus_yy / 4});
        terms.entries.push_back({state, state ^ (1 << a), 0.3});
      }
    }
    EXPECT_EQ(generated("spin", qubits), terms.summed());
  }
  EXPECT_EQ(generated("spin", 1), (Matrix{2, 2, {{0, 0, 0.25}, {0, 1, 0.3}, {1, 0, 0.3}, {1, 1, 0.25}}}));
}

TEST(Generate, RmatHasTheEntriesThatItsOddsPredict) {
  constexpr int levels = 9;
  constexpr std::array odds{0.57, 0.19, 0.19, 0.05};
  const Matrix rmat = generated("rmat", levels);
  EXPECT_EQ(rmat, rmat.summed());
  // By the quadrant of the last level. A position has an entry unless every draw misses it.
  std::array<double, 4> found{}, expected{};
  for (const Entry& entry : rmat.entries) ++found[entry.row % 2 * 2 + entry.column % 2];
  for (int path = 0; path < 1 << 2 * levels; ++path) {
    double chance = 1;
    for (int level = 0; level < levels; ++level) chance *= odds[path >> 2 * level & 3];
    expected[path & 3] += 1 - std::pow(1 - chance, 14 << levels);
  }
  for (int k = 0; k < 4; ++k) EXPECT_NEAR(found[k], expected[k], 3 * std::sqrt(expected[k]));
}

TEST(Generate, RefusesUnknownKindsAndImpossibleSizesAtOnce) {
  using Csr = mpimgr::Csr<double, int64_t>;
  EXPECT_THROW(Csr::generate("laplace", 3), mpimgr::ArgumentError);
  for (const char* kind : {"stencil", "fem", "spin", "rmat"}) {
    EXPECT_THROW(Csr::generate(kind, 0), mpimgr::ArgumentError);
    EXPECT_THROW(Csr::generate(kind, INT64_MAX), mpimgr::ArgumentError);
  }
  EXPECT_THROW(Csr::generate("stencil", 20000), mpimgr::MemoryError);
  EXPECT_THROW(Csr::generate("rmat", 45), mpimgr::MemoryError);
}

}  // namespace sample
