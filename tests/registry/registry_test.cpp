// One translation unit, so that GoogleTest is parsed once.
#include <cfenv>

#include "ops.hpp"
#include "types.hpp"

// test_exact.py has the rest of the exact sums.
TEST_F(Registry, ExactSumsIgnoreTheRoundingModeAndRefuseBadArguments) {
  const double values[] = {1e16, 1, -1e16, 0x1p-80};
  double sum = 0;
  std::fesetround(FE_UPWARD);
  const mpimgr_status status = mpimgr_exact_sum(world, values, 4, MPIMGR_FLOAT64, &sum);
  std::fesetround(FE_TONEAREST);
  ASSERT_OK(status);
  EXPECT_EQ(sum, size);
  EXPECT_TRUE(refused(mpimgr_exact_sum(world, values, 4, MPIMGR_INT64, &sum), "must be MPIMGR_FLOAT32"));
  EXPECT_TRUE(refused(mpimgr_exact_sum(world, values, -1, MPIMGR_FLOAT64, &sum), "count is -1"));
  EXPECT_TRUE(refused(mpimgr_exact_sum(world, values, INT64_MAX, MPIMGR_FLOAT64, &sum), "count"));
  EXPECT_TRUE(refused(mpimgr_exact_sum(world, values, 4, MPIMGR_FLOAT64, nullptr), "sum is NULL"));
  EXPECT_TRUE(refused(mpimgr_exact_dot(world, values, nullptr, 4, MPIMGR_FLOAT64, &sum), "y is NULL"));
  EXPECT_TRUE(refused(mpimgr_exact_allreduce(world, values, nullptr, 1, MPIMGR_FLOAT64), "recv is NULL"));
  EXPECT_EQ(mpimgr_exact_sum(nullptr, values, 4, MPIMGR_FLOAT64, &sum), MPIMGR_ERR_HANDLE);
}
