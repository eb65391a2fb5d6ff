// Highway compiles this file once for each instruction set.
//
// A fused multiply-add gives a product as two doubles without error: the rounded product, and what rounding
// took off. Within a piece of the run, each of the two is cut at fixed binary places into two integers of 52
// bits, and those are summed as integers. That is exact for products within 2^51 of the piece's largest. The
// few others are added one by one.
#include "kernels/exact_products.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "config.hpp"

#if MPIMGR_HAVE_SIMD
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/exact_products.cpp"
#include "kernels/simd.hpp"

HWY_BEFORE_NAMESPACE();
namespace mpimgr::core::HWY_NAMESPACE::exact {

#if HWY_NATIVE_FMA && HWY_HAVE_FLOAT64 && !HWY_HAVE_SCALABLE && HWY_TARGET != HWY_SCALAR && \
    HWY_TARGET != HWY_EMU128

namespace hn = hwy::HWY_NAMESPACE;
using Doubles = hn::ScalableTag<double>;
using Integers = hn::ScalableTag<std::uint64_t>;
using Register = hn::Vec<Doubles>;
constexpr std::int64_t lanes = hn::MaxLanes(Doubles()), piece = 1024;

HWY_INLINE Register load(const double* from) { return hn::LoadU(Doubles(), from); }
HWY_INLINE Register load(const float* from) {
  return hn::PromoteTo(Doubles(), hn::LoadU(hn::Rebind<float, Doubles>(), from));
}

// The factors that meet x: y itself, or (y[1], -y[0], ...).
template <bool Cross, class Real>
HWY_INLINE Register partner(const Real* y) {
  if (!Cross) return load(y);
  const Register swapped = hn::Reverse2(Doubles(), load(y));
  return hn::OddEven(hn::Neg(swapped), swapped);
}

// In the normal range.
HWY_INLINE double power_of_two(int exponent) {
  return std::bit_cast<double>(static_cast<std::uint64_t>(exponent + 1023) << 52U);
}

// A sum of multiples of 2^exponent, each at most 2^51 of them. Adding the offset rounds a number to such a
// multiple, and leaves that in the low bits.
class FixedPlace {
 public:
  HWY_INLINE explicit FixedPlace(int exponent)
      : exponent_(exponent),
        offset_(hn::Set(Doubles(), 1.5 * power_of_two(exponent + 52))),
        bits_(hn::Zero(Integers())) {}

  // Returns what is left of the values.
  HWY_INLINE Register add(Register values) {
    const Register shifted = hn::Add(values, offset_);
    bits_ = hn::Add(bits_, hn::BitCast(Integers(), shifted));
    return hn::Sub(values, hn::Sub(shifted, offset_));
  }
  HWY_INLINE void move_to(ExactSum& sum, std::int64_t terms) const {
    // The offsets go first, because GCC adds the lanes as signed numbers, which may not wrap.
    const std::uint64_t offsets = terms / lanes * hn::GetLane(hn::BitCast(Integers(), offset_));
    const auto multiples = hn::Sub(bits_, hn::Set(Integers(), offsets));
    const auto total = static_cast<std::int64_t>(hn::GetLane(hn::SumOfLanes(Integers(), multiples)));
    sum.add(std::abs(total), exponent_, total < 0);
  }

 private:
  int exponent_;
  Register offset_;
  hn::Vec<Integers> bits_;
};

// The largest product in size, rounded down to a power of two. A NaN counts as infinite.
template <bool Cross, class Real>
HWY_INLINE double largest_binade(const Real* x, const Real* y, std::int64_t count) {
  // Comparing the halves that hold the exponents, as integers, takes a fraction of the time.
  const hn::Repartition<std::uint32_t, Doubles> halves;
  // Below this floor, what rounding takes off a product could underflow.
  auto most = hn::BitCast(halves, hn::Set(Doubles(), 0x1p-800));
  for (std::int64_t i = 0; i < count; i += lanes)
    most = hn::Max(most, hn::BitCast(halves, hn::Abs(hn::Mul(load(x + i), partner<Cross>(y + i)))));
  const Register exponent_bits = hn::Set(Doubles(), std::numeric_limits<double>::infinity());
  return hn::GetLane(hn::MaxOfLanes(Doubles(), hn::And(hn::BitCast(Doubles(), most), exponent_bits)));
}

// `count` is whole registers, and at most a piece. False, with nothing added, if a product is near overflow
// or a NaN.
template <bool Cross, class Real>
bool add_piece(const Real* x, const Real* y, std::int64_t count, ExactSum& sum) {
  constexpr bool inexact = std::is_same_v<Real, double>;  // A double holds the product of two floats.
  const double largest = largest_binade<Cross>(x, y, count);
  if (largest > 0x1p900) return false;
  const int top = std::ilogb(largest) + 1;

  const Register zero = hn::Zero(Doubles()), least = hn::Set(Doubles(), power_of_two(top - 51));
  FixedPlace first(top - 51), second(top - 103), third(top - 105), fourth(top - 157);
  std::array<double, piece + lanes> other_x, other_y;
  std::int64_t others = 0;
  for (std::int64_t i = 0; i < count; i += lanes) {
    for (const Real* factors : {x, y}) __builtin_prefetch(factors + i + piece, 0, 2);
    const Register a = load(x + i), b = partner<Cross>(y + i);
    Register product = hn::Mul(a, b), error = hn::MulSub(a, b, product);
    const auto near_top = hn::Ge(hn::Abs(product), least);
    if (HWY_UNLIKELY(!hn::AllTrue(Doubles(), near_top))) {
      const auto is_zero = hn::And(hn::Eq(product, zero), hn::Or(hn::Eq(a, zero), hn::Eq(b, zero)));
      const auto other = hn::Not(hn::Or(near_top, is_zero));
      if (!hn::AllFalse(Doubles(), other)) {
        hn::StoreU(hn::Compress(a, other), Doubles(), &other_x[others]);
        hn::StoreU(hn::Compress(b, other), Doubles(), &other_y[others]);
        others += hn::CountTrue(Doubles(), other);
      }
      product = hn::IfThenElseZero(near_top, product);
      error = hn::IfThenElseZero(near_top, error);
    }
    second.add(first.add(product));
    if (inexact) fourth.add(third.add(error));
  }
  first.move_to(sum, count);
  second.move_to(sum, count);
  if (inexact) {
    third.move_to(sum, count);
    fourth.move_to(sum, count);
  }
  if (others > 0) add_exact_products<double>(other_x.data(), other_y.data(), others, false, sum);
  return true;
}

// The cuts are exact only if arithmetic rounds to nearest, and keeps subnormals. On x86, fegetround() does
// not see a mode that was set for the vector unit alone.
bool arithmetic_is_standard() {
  volatile double small = 0x1p-60, tiny = 0x1p-1074;
  return 1 + small == 1 && 1 - small == 1 && tiny + tiny != 0;
}

// Whether few products are far smaller than their neighbours, judged by some short runs.
template <class Real>
bool have_like_sizes(const Real* x, const Real* y, int64_t count) {
  constexpr int64_t apart = 1 << 14, run = 16;
  int64_t sampled = 0, small = 0;
  for (int64_t first = 0; first + run <= count; first += apart, sampled += run) {
    std::array<double, run> sizes{};
    for (int64_t k = 0; k < run; ++k) sizes[k] = std::abs(double{x[first + k]} * y[first + k]);
    const double least_alike = *std::max_element(sizes.begin(), sizes.end()) * 0x1p-40;
    small += std::ranges::count_if(sizes, [&](double size) { return size > 0 && size < least_alike; });
  }
  return 8 * small < sampled;
}

template <class Real>
void add_products(const void* x_reals, const void* y_reals, std::int64_t count, bool cross, ExactSum sum) {
  const auto *x = static_cast<const Real*>(x_reals), *y = static_cast<const Real*>(y_reals);
  const bool suits = arithmetic_is_standard() && (count <= short_exact_run || have_like_sizes(x, y, count));
  const std::int64_t whole = suits ? count - count % lanes : 0;
  for (std::int64_t first = 0; first < whole; first += piece) {
    const std::int64_t some = std::min(piece, whole - first);
    if (!(cross ? add_piece<true, Real> : add_piece<false, Real>)(x + first, y + first, some, sum))
      add_exact_products<Real>(x + first, y + first, some, cross, sum);
  }
  add_exact_products<Real>(x + whole, y + whole, count - whole, cross, sum);
}

AddExactProducts for_precision(bool single) { return single ? add_products<float> : add_products<double>; }

#else

AddExactProducts for_precision(bool /*single*/) { return nullptr; }

#endif

}  // namespace mpimgr::core::HWY_NAMESPACE::exact
HWY_AFTER_NAMESPACE();
#endif

#if !MPIMGR_HAVE_SIMD || HWY_ONCE
namespace mpimgr::core {

AddExactProducts exact_products_for(mpimgr_type type) {
  const bool single = type == MPIMGR_FLOAT32 || type == MPIMGR_COMPLEX64;
#if MPIMGR_HAVE_SIMD
  if (const AddExactProducts in_simd = MPIMGR_FOR_TARGET(exact::for_precision)(single)) return in_simd;
#endif
  return single ? add_exact_products<float> : add_exact_products<double>;
}

}  // namespace mpimgr::core
#endif
