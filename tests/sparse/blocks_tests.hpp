// Splitting and joining.
#pragma once

#include <sys/resource.h>

#include "sample.hpp"

namespace sample {

TEST(Split, EachBlockIsItsPartOfTheMatrixAndJoiningGivesItBack) {
  Dice dice(9);
  for (int n = 0; n < 99; ++n) {
    const Format format = Format::number(n);
    // The last three are large enough for three threads, which then share block rows.
    Matrix matrix = typed(n < 96 ? Matrix::random(dice, 30) : Matrix::random(dice, 14000, 900), format);
    const auto down = static_cast<int32_t>(1 + n % 4),
               across = static_cast<int32_t>(1 + dice.below(n < 96 ? 6 : 3));
    const auto rows = random_owners(dice, matrix.rows, down), cols = random_owners(dice, matrix.cols, across);
    const BlocksHandle blocks =
        split(to_csr(matrix, format).get(), mpimgr::Partition::from_owners(rows, down),
              mpimgr::Partition::from_owners(cols, across));
    for (int32_t i = 0; i < down; ++i) {
      for (int32_t j = 0; j < across; ++j) {
        EXPECT_EQ(format_of(block_of(blocks, i, j)), format);
        EXPECT_EQ(from_csr(block_of(blocks, i, j)), matrix.part(owned_by(rows, i), owned_by(cols, j)));
      }
    }
    std::stable_sort(matrix.entries.begin(), matrix.entries.end(), [](const Entry& a, const Entry& b) {
      return a.row != b.row ? a.row < b.row : a.column < b.column;
    });
    const CsrHandle whole(query(mpimgr_blocks_join, blocks.get()));
    EXPECT_EQ(format_of(whole.get()), format);
    EXPECT_EQ(from_csr(whole.get()), matrix);
  }
}

TEST(Split, ThreadsThatShareABlockRowMayTouchDifferentBlocks) {
  const auto stencil = mpimgr::Csr<double>::generate("stencil", 17);
  const BlocksHandle blocks = split(stencil.handle(), mpimgr::Partition::uniform(stencil.rows(), 2),
                                    mpimgr::Partition::uniform(stencil.cols(), 30));
  for (int32_t k = 0; k < 60; ++k)
    EXPECT_EQ(mpimgr_csr_validate(block_of(blocks, k / 30, k % 30)), MPIMGR_OK);
  EXPECT_EQ(joined(blocks), from_csr(stencil.handle()));
}

TEST(Split, EmptyBlocksTakeNoMemory) {
  // A byte for each block of this grid would be 10 GB.
  constexpr int32_t size = 200000, parts = 100000;
  Matrix diagonal{size, size, {}};
  for (int64_t i = 0; i < size; ++i) diagonal.entries.push_back({i, i, 1});
  const auto cuts = mpimgr::Partition::uniform(size, parts);
  rusage before{}, after{};
  getrusage(RUSAGE_SELF, &before);
  const BlocksHandle blocks = split(to_csr(diagonal).get(), cuts, cuts);
  getrusage(RUSAGE_SELF, &after);
  EXPECT_LT(after.ru_maxrss - before.ru_maxrss, 200000);
  EXPECT_EQ(from_csr(block_of(blocks, 5, parts - 1)), (Matrix{2, 2, {}}));
  EXPECT_EQ(from_csr(block_of(blocks, 5, 5)), (Matrix{2, 2, {{0, 0, 1}, {1, 1, 1}}}));
}

TEST(Split, TakesColumnsPast32Bits) {
  const int64_t half = int64_t{1} << 40;
  const Matrix matrix{1, 2 * half, {{0, 1, 1}, {0, half + 7, 2}}};
  const BlocksHandle blocks =
      split(to_csr(matrix, {.index = MPIMGR_INT64}).get(), mpimgr::Partition::uniform(1, 1),
            mpimgr::Partition::uniform(2 * half, 2));
  EXPECT_EQ(from_csr(block_of(blocks, 0, 1)), (Matrix{1, half, {{0, 7, 2}}}));
}

TEST(Split, RefusesBadColumnsAndPartitionsOfTheWrongSize) {
  const auto two = mpimgr::Partition::uniform(2, 2), three = mpimgr::Partition::uniform(3, 2);
  mpimgr_blocks* blocks = nullptr;
  EXPECT_EQ(refusal(mpimgr_csr_split(to_csr({2, 3, {{0, 0, 1}, {1, -4, 1}}}).get(), two.handle(),
                                     three.handle(), &blocks)),
            "mpimgr_csr_split: columns[1] is -4, but the matrix has 3 columns (index base 0)");
  EXPECT_EQ(refusal(mpimgr_csr_split(to_csr({2, 3, {}}).get(), two.handle(), two.handle(), &blocks)),
            "mpimgr_csr_split: the column partition has 2 indices, but the matrix has 3 columns");
  EXPECT_THROW(block_of(split(to_csr({2, 3, {}}).get(), two, three), 0, 2), mpimgr::ArgumentError);
}

TEST(Split, ABlocksHandleEndsWithTheBlocksAndSurvivesBeingFreed) {
  const auto one = mpimgr::Partition::uniform(1, 1);
  BlocksHandle blocks = split(to_csr({1, 1, {{0, 0, 3}}}).get(), one, one);
  auto* lent = const_cast<mpimgr_csr*>(block_of(blocks, 0, 0));
  EXPECT_EQ(block_of(blocks, 0, 0), lent);
  EXPECT_EQ(mpimgr_csr_free(&lent), MPIMGR_OK);
  const mpimgr_csr* again = block_of(blocks, 0, 0);
  EXPECT_EQ(from_csr(again), (Matrix{1, 1, {{0, 0, 3}}}));
  blocks.reset();
  EXPECT_EQ(mpimgr_csr_validate(again), MPIMGR_ERR_HANDLE);
}

}  // namespace sample
