#include <gtest/gtest.h>

#include <limits>

#include "base/buffer.hpp"
#include "base/pages.hpp"
#include "base/threads.hpp"
#include "base/tuning.hpp"
#include "node_shares.hpp"

using namespace mpimgr::core;

TEST(Text, JoinsWordsAndNumbers) {
  EXPECT_EQ(text("a", -3, std::string(" "), std::numeric_limits<uint64_t>::max(), " ", 0.1),
            "a-3 18446744073709551615 0.1");
}

TEST(Checked, RefusesOverflow) {
  EXPECT_EQ(checked_multiply(1 << 30, 1 << 30, "x"), int64_t{1} << 60);
  EXPECT_THROW(checked_multiply(int64_t{1} << 62, 2, "x"), Error);
  EXPECT_THROW(checked_add(std::numeric_limits<int64_t>::max(), 1, "x"), Error);
}

TEST(Buffer, KeepsItsElementsWhileItGrowsAndShrinks) {
  Buffer<int64_t> buffer;
  for (int64_t i = 0; i < 600000; ++i) buffer.push_back(i);
  for (const int64_t size : {300000, 100}) {
    buffer.resize(size);
    buffer.shrink_to_fit();
    EXPECT_EQ(buffer.capacity(), size);
    for (int64_t i = 0; i < size; ++i) ASSERT_EQ(buffer[i], i);
  }
}

TEST(Buffer, FreedArraysAreUsedAgainWhileThatIsAskedFor) {
  constexpr int64_t million = 1'000'000;
  const MemoryReuse reuse;
  const auto address_of_freed = [](int64_t count) {
    return reinterpret_cast<uintptr_t>(Buffer<int32_t>(count, 7).data());
  };
  const uintptr_t start = address_of_freed(4 * million);
  Buffer<int32_t> first(million), second(million);
  EXPECT_EQ(reinterpret_cast<uintptr_t>(first.data()), start);
  EXPECT_EQ(second[million - 1], 7);
  EXPECT_EQ(std::ranges::count(zeroed_bytes(2 * million), std::byte{0}), 2 * million);

  // Growing one, or the rest of the freed array, leaves its neighbour alone.
  first.resize(2 * million);
  std::ranges::fill(first, 1);
  const Buffer<int32_t> third(2 * million, 3);
  EXPECT_EQ(std::ranges::count(second, 7), million);
  EXPECT_EQ(std::ranges::count(first, 1), 2 * million);
}

TEST(Buffer, RefusesMoreThanMemoryHolds) {
  try {
    const Bytes bytes(int64_t{1} << 50);
    FAIL();
  } catch (const Error& error) {
    EXPECT_EQ(error.status(), MPIMGR_ERR_MEMORY);
  }
}

TEST(ParallelFor, ReportsTheLowestFailingTask) {
  try {
    parallel_for(20, 3, [](int64_t task) { require(task < 7, "task ", task); });
    FAIL();
  } catch (const Error& error) {
    EXPECT_STREQ(error.what(), "task 7");
  }
}

TEST(Tuning, ReadsSettingsFromLeftToRight) {
  const Tuning sizes = Tuning::from_text("multigrid_rows=7,small,coarsest_rows=50");
  EXPECT_EQ(sizes.coarsest_rows, 50);
  EXPECT_GT(sizes.multigrid_rows, 7);
  EXPECT_LT(sizes.multigrid_rows, Tuning().multigrid_rows);
  EXPECT_EQ(Tuning::from_text("").multigrid_rows, Tuning().multigrid_rows);
  for (const char* bad : {"rows=1", "coarsest_rows", "coarsest_rows=0", "coarsest_rows=1e3"})
    EXPECT_THROW(Tuning::from_text(bad), Error) << bad;
}
