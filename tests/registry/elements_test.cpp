// The registry's local work, which needs no MPI.
#include "registry/elements.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "base/exact_arrays.hpp"
#include "registry/layouts.hpp"

namespace mpimgr::core {
namespace {

using Ints = std::vector<int32_t>;

// Of each three int32s, the first and the last.
TypeRef ends() { return make_strided(find_type(MPIMGR_INT32), 2, 1, 2, 0); }

std::byte* bytes(Ints& values) { return reinterpret_cast<std::byte*>(values.data()); }

TEST(Elements, IndexedCopiesLeaveTheGapsAlone) {
  const Ints array{1, 2, 3, 4, 5, 6, 7, 8, 9}, indices{2, 0};
  Ints packed(4), target(9, -1);
  pack_indexed<int32_t>(*ends(), array.data(), indices, bytes(packed));
  EXPECT_EQ(packed, Ints({7, 9, 1, 3}));
  unpack_indexed<int32_t>(*ends(), bytes(packed), indices, target.data());
  EXPECT_EQ(target, Ints({1, -1, 3, -1, -1, -1, 7, -1, 9}));
  pack_indexed<int32_t>(*find_type(MPIMGR_INT64), array.data(), indices, bytes(packed));
  EXPECT_EQ(packed, Ints({5, 6, 1, 2}));
}

TEST(Elements, IndexedCombinationsPutTheArraysValueFirst) {
  const std::vector<int64_t> indices{1, 0, 1};
  Ints packed{1, 2, 3, 4, 5, 6};
  const auto combined = [&](const Op& op) {
    Ints array{7, -1, 7, 8, -1, 8};
    combine_indexed<int64_t>(*ends(), op, bytes(packed), indices, array.data());
    return array;
  };
  EXPECT_EQ(combined(*find_op(MPIMGR_SUM)), Ints({10, -1, 11, 14, -1, 16}));
  EXPECT_EQ(combined(*find_op(MPIMGR_REPLACE)), Ints({3, -1, 4, 5, -1, 6}));
  Op append_digit;
  append_digit.function = [](const void* in, void* inout, int64_t count, mpimgr_type, void*) {
    for (int64_t i = 0; i < 3 * count; ++i)
      static_cast<int32_t*>(inout)[i] += 10 * static_cast<const int32_t*>(in)[i];
  };
  EXPECT_EQ(combined(append_digit), Ints({73, -1, 74, 815, -1, 826}));
}

TEST(Elements, EqualityIsTheScalarsOwn) {
  const TypeRef type = make_strided(find_type(MPIMGR_FLOAT64), 2, 1, 2, 0);
  const double a[] = {0.0, NAN, 1}, b[] = {-0.0, 5, 1}, c[] = {0, 0, NAN};
  EXPECT_TRUE(equal_elements(*type, a, b, 1));
  EXPECT_FALSE(equal_elements(*type, a, c, 1));
  EXPECT_FALSE(equal_elements(*type, c, c, 1));
}

TEST(Signature, FollowsTheSequenceOfScalarsAndNotTheirPlaces) {
  const auto of_struct = [](mpimgr_type first, mpimgr_type second, int64_t offset) {
    const std::array types{first, second};
    const int64_t offsets[] = {0, offset};
    return make_struct(types, offsets, nullptr, 32)->signature;
  };
  const Signature one = find_type(MPIMGR_INT32)->signature;
  EXPECT_EQ(ends()->signature.repeated(3), one.repeated(6));
  EXPECT_NE(one.repeated(6).hash, one.repeated(6 + (int64_t{1} << 32)).hash);
  EXPECT_EQ(of_struct(MPIMGR_INT32, MPIMGR_FLOAT32, 4), of_struct(MPIMGR_INT32, MPIMGR_FLOAT32, 8));
  EXPECT_NE(of_struct(MPIMGR_INT32, MPIMGR_FLOAT32, 4).hash, of_struct(MPIMGR_FLOAT32, MPIMGR_INT32, 4).hash);
}

TEST(ExactSum, TheSquareRootSurvivesSquaresThatOverflowOrUnderflow) {
  for (const double scale : {0.0, 0x1p-1074, 0x1p-600, 1.0, 0x1p1020}) {
    const double sides[] = {3 * scale, -4 * scale};
    EXPECT_EQ(exact_products(sides, sides, 2, 1).part(0).square_root(), 5 * scale);
  }
}

}  // namespace
}  // namespace mpimgr::core
