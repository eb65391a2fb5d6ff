// Adding whole arrays to an ExactSum, on this rank's threads. Real is float or double. Nothing here can fail.
#pragma once

#include <array>

#include "base/exact_sum.hpp"

namespace mpimgr::core {

// Room for the real and imaginary sums of terms that are each a product of so many Reals.
template <class Real, int Factors>
struct ExactTotals {
  static constexpr int lowest = Factors * Decoded<Real>::lowest;
  static constexpr int length = ExactSum::words_for(lowest, Factors* std::numeric_limits<Real>::max_exponent);

  ExactSum part(int which) { return {std::span(words).subspan(which * length, length), lowest}; }

  std::array<std::int64_t, 2 * length> words{};
};

// The arrays hold `count` numbers of `parts` Reals each: 1, or 2 if they are complex. The results are
// carried.
template <class Real>
ExactTotals<Real, 1> exact_total(const Real* values, std::int64_t count, int parts);
// Conjugates x.
template <class Real>
ExactTotals<Real, 2> exact_products(const Real* x, const Real* y, std::int64_t count, int parts);

}  // namespace mpimgr::core
