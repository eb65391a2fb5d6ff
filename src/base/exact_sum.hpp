// Sums without rounding, in a fixed-point number wide enough for any of them (R. Neal's superaccumulator,
// arXiv:1505.05571). Only integer instructions are used, so the rounding mode and flush-to-zero do not
// matter.
#pragma once

#include <bit>
#include <cstdint>
#include <limits>
#include <span>
#include <type_traits>

namespace mpimgr::core {

// A float or double as sign x mantissa x 2^exponent.
template <class Real>
struct Decoded {
  using Limits = std::numeric_limits<Real>;
  using Bits = std::conditional_t<sizeof(Real) == 8, std::uint64_t, std::uint32_t>;
  static constexpr int fraction_bits = Limits::digits - 1, sign_bit = 8 * sizeof(Real) - 1;
  static constexpr int special_field = 2 * Limits::max_exponent - 1;    // The exponent field of Inf and NaN.
  static constexpr int lowest = Limits::min_exponent - Limits::digits;  // The exponent of the subnormals.

  constexpr explicit Decoded(Real value) : Decoded(std::bit_cast<Bits>(value)) {}
  constexpr explicit Decoded(Bits bits)
      : field(static_cast<int>(bits >> fraction_bits) & special_field),
        exponent(lowest + field - (field != 0 ? 1 : 0)),
        mantissa((bits & ((Bits{1} << fraction_bits) - 1)) | (Bits{field != 0} << fraction_bits)),
        negative((bits >> sign_bit) != 0) {}
  constexpr bool finite() const { return field != special_field; }
  bool is_nan() const { return !finite() && mantissa != std::uint64_t{1} << fraction_bits; }

  int field, exponent;
  std::uint64_t mantissa;
  bool negative;
};

// A view of words that start as zeros. The first counts the infinities, positive in its low half and negative
// in its high half; a NaN is one of each. The others are digits of 32 bits, lowest first, with room for 2^30
// carries. So after carry(), the words of several sums may be added as integers.
class ExactSum {
 public:
  // The words that hold any sum of 2^63 terms from 2^lowest up to 2^highest.
  static constexpr int words_for(int lowest, int highest) { return (highest - lowest) / 32 + 5; }

  // The lowest digit counts in units of 2^lowest.
  ExactSum(std::span<std::int64_t> words, int lowest) : words_(words), lowest_(lowest) {}

  void add(std::uint64_t mantissa, int exponent, bool negative) {
    const int position = exponent - lowest_;
    const auto shifted = static_cast<unsigned __int128>(mantissa) << (position % 32);
    std::int64_t* digits = &words_[1 + position / 32];
    const std::int64_t sign = negative ? -1 : 1;
    for (int k = 0; k < 3; ++k) digits[k] += sign * static_cast<std::uint32_t>(shifted >> (32 * k));
  }
  void add_special(bool is_nan, bool negative) {
    if (is_nan || !negative) words_[0] |= 1;
    if (is_nan || negative) words_[0] |= std::int64_t{1} << 32;
  }
  template <class Real>
  void add(Real value) {
    const Decoded<Real> term(value);
    if (!term.finite()) return add_special(term.is_nan(), term.negative);
    if (term.mantissa != 0) add(term.mantissa, term.exponent, term.negative);
  }
  // Adds a sum of the same shape, and carries.
  void add(const ExactSum& other);

  // Brings every digit but the highest into [0, 2^32).
  void carry();

  // These two end the sum. The nearest Real, with ties to even.
  template <class Real>
  Real round();
  // Of a sum that is not negative, to within an ulp.
  double square_root();

 private:
  // Makes the digits those of the magnitude, and returns whether the sum was negative.
  bool take_sign();
  // The place of the highest digit that is not zero, counted from one; zero if there is none.
  int top() const;

  std::span<std::int64_t> words_;
  int lowest_;
};

}  // namespace mpimgr::core
