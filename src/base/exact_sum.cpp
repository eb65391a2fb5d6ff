#include "base/exact_sum.hpp"

#include <algorithm>
#include <cmath>

namespace mpimgr::core {

void ExactSum::add(const ExactSum& other) {
  words_[0] |= other.words_[0];
  for (std::size_t k = 1; k < words_.size(); ++k) words_[k] += other.words_[k];
  carry();
}

void ExactSum::carry() {
  for (std::size_t k = 1; k + 1 < words_.size(); ++k) {
    words_[k + 1] += words_[k] >> 32;
    words_[k] &= 0xFFFFFFFF;
  }
}

bool ExactSum::take_sign() {
  carry();
  if (words_.back() >= 0) return false;
  for (std::int64_t& digit : words_.subspan(1)) digit = -digit;
  carry();
  return true;
}

int ExactSum::top() const {
  int place = static_cast<int>(words_.size()) - 1;
  while (place > 0 && words_[place] == 0) --place;
  return place;
}

template <class Real>
Real ExactSum::round() {
  using Format = Decoded<Real>;
  using Bits = typename Format::Bits;
  using Wide = unsigned __int128;
  constexpr Real infinity = Format::Limits::infinity();
  const bool up = (words_[0] & 0xFFFFFFFF) != 0, down = (words_[0] >> 32) != 0;
  if (up || down) return up && down ? Format::Limits::quiet_NaN() : (up ? infinity : -infinity);

  const bool negative = take_sign();
  const int place = top();
  if (place == 0) return 0;
  // The three highest digits have at least 65 bits, so the lowest of those can stand for all the rest.
  Wide leading = 0;
  for (int k = place; k > place - 3; --k) leading = leading << 32 | (k > 0 ? words_[k] : 0);
  for (int k = place - 3; k > 0; --k) leading |= words_[k] != 0 ? 1 : 0;
  const int exponent = lowest_ + 32 * (place - 3);
  const int width = 64 + static_cast<int>(std::bit_width(static_cast<std::uint64_t>(words_[place])));

  const int ulp = std::max(exponent + width - Format::Limits::digits, Format::lowest);
  const int dropped = std::min(ulp - exponent, width + 1);
  const Wide below_half = (Wide{1} << (dropped - 1)) - 1;
  const auto mantissa = static_cast<Bits>((leading + below_half + ((leading >> dropped) & 1)) >> dropped);
  // The mantissa's leading bit, and any carry out of it, add themselves to the exponent field.
  const auto field = static_cast<Bits>(std::min(ulp - Format::lowest, Format::special_field));
  const Bits bits =
      std::min<Bits>((field << Format::fraction_bits) + mantissa, std::bit_cast<Bits>(infinity));
  return std::bit_cast<Real>(bits | Bits{negative} << Format::sign_bit);
}

template float ExactSum::round<float>();
template double ExactSum::round<double>();

double ExactSum::square_root() {
  carry();
  const int half = (lowest_ + 32 * top()) / 2;
  return std::ldexp(std::sqrt(ExactSum(words_, lowest_ - 2 * half).round<double>()), half);
}

}  // namespace mpimgr::core
