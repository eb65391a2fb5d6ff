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

// Adds x[i] y[i] over a run of at most 2^21 Reals to a sum that is shaped as for products of doubles, and
// carries. With `cross`, it adds the imaginary part's terms: x[0] y[1] - x[1] y[0] + ... It uses one thread,
// and for a run of at most short_exact_run no memory.
using AddExactProducts = void (*)(const void* x, const void* y, std::int64_t count, bool cross, ExactSum sum);
inline constexpr std::int64_t short_exact_run = 4096;
// The one without SIMD.
template <class Real>
void add_exact_products(const void* x, const void* y, std::int64_t count, bool cross, ExactSum sum);

// Conjugates x.
template <class Real>
ExactTotals<double, 2> exact_products(const Real* x, const Real* y, std::int64_t count, int parts,
                                      AddExactProducts add = add_exact_products<Real>);

}  // namespace mpimgr::core
