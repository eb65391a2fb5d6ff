// Shifting each term into an ExactSum is slow. So a long array's mantissas are first added up in bins, one
// for each sign and exponent, and only the bins are shifted.
#include "base/exact_arrays.hpp"

#include <algorithm>
#include <cmath>
#include <memory>
#include <mutex>
#include <utility>

#include "base/checked.hpp"
#include "base/threads.hpp"

namespace mpimgr::core {
namespace {

using std::uint64_t;
using Wide = unsigned __int128;

// Zeroed bins; null if there are too few terms to repay them, or no memory.
template <class Bins>
std::unique_ptr<Bins> bins_for(int64_t terms) {
  return std::unique_ptr<Bins>(terms > int64_t{sizeof(Bins)} / 64 ? new (std::nothrow) Bins() : nullptr);
}

// The sign and exponent field, which number the bins.
template <class Real>
constexpr std::size_t heads = 2 * (Decoded<Real>::special_field + 1);

template <class Real>
constexpr Decoded<Real> decode_head(std::size_t head) {
  return Decoded<Real>(static_cast<typename Decoded<Real>::Bits>(head << Decoded<Real>::fraction_bits));
}

// A value's bits less its head's entry are its mantissa, subnormal or not.
template <class Real>
constexpr auto head_bits = [] {
  std::array<uint64_t, heads<Real>> bits{};
  for (std::size_t head = 0; head < bits.size(); ++head) {
    bits[head] = (head << Decoded<Real>::fraction_bits) - decode_head<Real>(head).mantissa;
  }
  return bits;
}();

template <class Real>
struct Head {
  explicit Head(Real value)
      : bits(std::bit_cast<typename Decoded<Real>::Bits>(value)),
        head(bits >> Decoded<Real>::fraction_bits),
        mantissa(bits - head_bits<Real>[head]) {}
  uint64_t bits, head, mantissa;
};

template <class Real>
void add_values(const Real* values, int64_t count, int parts, ExactTotals<Real, 1>& totals) {
  // Neighbours, which often share an exponent, go to different lanes so as not to wait for each other.
  constexpr int lanes = 4, line = 64 / sizeof(Real), ahead = 32 * line;
  std::array sums{totals.part(0), totals.part(parts - 1)};
  int64_t binned = 0;
  if (const auto bins = bins_for<std::array<std::array<uint64_t, lanes>, heads<Real>>>(count)) {
    bool special = false;
    const auto empty = [&](std::size_t head, int lane) {
      const auto term = decode_head<Real>(head);
      special = special || !term.finite();
      sums[lane % 2].add(std::exchange((*bins)[head][lane], 0), term.exponent, term.negative);
    };
    for (; binned + line <= count; binned += line) {
      // Without this, values spread over many bins take twice as long.
      __builtin_prefetch(values + std::min(binned + ahead, count));
#pragma GCC unroll 16
      for (int k = 0; k < line; ++k) {
        const Head<Real> term(values[binned + k]);
        const uint64_t filled = (*bins)[term.head][k % lanes] += term.mantissa;
        if (static_cast<int64_t>(filled) < 0) [[unlikely]] {
          empty(term.head, k % lanes);
        }
      }
    }
    for (std::size_t head = 0; head < heads<Real>; ++head) {
      if (std::ranges::all_of((*bins)[head], [](uint64_t bin) { return bin == 0; })) continue;
      for (int lane = 0; lane < lanes; ++lane) empty(head, lane);
    }
    // A bin cannot tell Inf from NaN. What they added to the digits does not matter, as they override those.
    for (int64_t i = 0; special && i < binned; ++i) {
      if (!Decoded<Real>(values[i]).finite()) sums[i % 2].add(values[i]);
    }
  }
  for (int64_t i = binned; i < count; ++i) sums[i % 2].add(values[i]);
}

// Adding two heads' keys gives their product's bin: the exponent below `negative`, then the sign.
template <class Real>
struct ProductKeys {
  static constexpr std::uint32_t negative = heads<Real>, bins = 2 * negative, special = 4 * bins;
  static constexpr auto of_head = [] {
    std::array<std::uint16_t, heads<Real>> keys{};
    for (std::size_t head = 0; head < keys.size(); ++head) {
      const auto term = decode_head<Real>(head);
      keys[head] = term.finite() ? term.exponent - term.lowest + (term.negative ? negative : 0) : special;
    }
    return keys;
  }();
};

// Calls add(mantissa, bin) for each finite x[i] y[i], or with `cross` for the terms of the imaginary part:
// x[0] y[1] - x[1] y[0] + ... Zeros and signs take no branch.
template <class Real, class Add>
[[gnu::always_inline]] inline void for_each_product(const Real* x, const Real* y, int64_t count,
                                                    int64_t cross, ExactSum& sum, Add add) {
  using Keys = ProductKeys<Real>;
  for (int64_t i = 0; i < count; ++i) {
    const Head<Real> a(x[i]), b(y[i ^ cross]);
    const std::size_t key = Keys::of_head[a.head] + Keys::of_head[b.head] + (i & cross) * Keys::negative;
    if (key < Keys::special) [[likely]] {
      add(Wide{a.mantissa} * b.mantissa, key % Keys::bins);
    } else {
      const Decoded<Real> left(x[i]), right(y[i ^ cross]);
      sum.add_special(left.is_nan() || right.is_nan() || a.mantissa == 0 || b.mantissa == 0,
                      (left.negative != right.negative) != ((i & cross) != 0));
    }
  }
}

template <class Real>
void shift_product_in(Wide mantissa, std::size_t bin, ExactSum& sum) {
  using Keys = ProductKeys<Real>;
  const int exponent = ExactTotals<Real, 2>::lowest + static_cast<int>(bin % Keys::negative);
  sum.add(static_cast<uint64_t>(mantissa), exponent, bin >= Keys::negative);
  sum.add(static_cast<uint64_t>(mantissa >> 64), exponent + 64, bin >= Keys::negative);
}

// A bin has room for 2^22 products.
template <class Real>
void add_products(const void* x_reals, const void* y_reals, int64_t count, bool cross, ExactSum sum) {
  const auto *x = static_cast<const Real*>(x_reals), *y = static_cast<const Real*>(y_reals);
  using Keys = ProductKeys<Real>;
  const auto shift_in = [&](Wide mantissa, std::size_t bin) { shift_product_in<Real>(mantissa, bin, sum); };
  const auto bins = bins_for<std::array<Wide, Keys::bins>>(count > short_exact_run ? count : 0);
  if (!bins) return for_each_product(x, y, count, cross, sum, shift_in);
  constexpr int64_t line = 64 / sizeof(Real), ahead = 32 * line;
  const auto add_to_bin = [all = bins->data()](Wide mantissa, std::size_t bin) { all[bin] += mantissa; };
  int64_t done = 0;
  for (; done + ahead <= count; done += line) {
    for (const Real* factors : {x, y}) __builtin_prefetch(factors + done + ahead);
    cross ? for_each_product(x + done, y + done, line, 1, sum, add_to_bin)
          : for_each_product(x + done, y + done, line, 0, sum, add_to_bin);
  }
  for_each_product(x + done, y + done, count - done, cross, sum, add_to_bin);
  for (std::size_t bin = 0; bin < Keys::bins; ++bin) {
    if ((*bins)[bin] != 0) shift_in((*bins)[bin], bin);
  }
}

// Calls add(first, count, totals) on blocks of the `reals`, which overflow neither a digit nor a bin.
template <class Totals, class Add>
Totals in_blocks(int64_t reals, int parts, Add add) {
  constexpr int64_t longest = 1 << 21, grain = 1 << 17;
  const int threads = threads_for(reals, grain);
  const int64_t block = std::clamp<int64_t>(2 * divide_up(reals, 2 * threads), 2, longest);
  Totals totals;
  std::mutex mutex;
  parallel_for(divide_up(reals, block), threads, [&](int64_t task) {
    Totals partial;
    add(task * block, std::min(block, reals - task * block), partial);
    const std::lock_guard lock(mutex);
    for (int part = 0; part < parts; ++part) totals.part(part).add(partial.part(part));
  });
  return totals;
}

}  // namespace

template <class Real>
ExactTotals<Real, 1> exact_total(const Real* values, int64_t count, int parts) {
  return in_blocks<ExactTotals<Real, 1>>(
      count * parts, parts,
      [=](int64_t first, int64_t reals, auto& totals) { add_values(values + first, reals, parts, totals); });
}

template <class Real>
ExactTotals<double, 2> exact_products(const Real* x, const Real* y, int64_t count, int parts,
                                      AddExactProducts add) {
  return in_blocks<ExactTotals<double, 2>>(count * parts, parts,
                                           [=](int64_t first, int64_t reals, auto& totals) {
                                             for (int part = 0; part < parts; ++part)
                                               add(x + first, y + first, reals, part == 1, totals.part(part));
                                           });
}

template <class Real>
void add_exact_products(const void* x, const void* y, int64_t count, bool cross, ExactSum sum) {
  add_products<Real>(x, y, count, cross, sum);
  sum.carry();
}

template void add_exact_products<float>(const void*, const void*, int64_t, bool, ExactSum);
template void add_exact_products<double>(const void*, const void*, int64_t, bool, ExactSum);
template ExactTotals<float, 1> exact_total(const float*, int64_t, int);
template ExactTotals<double, 1> exact_total(const double*, int64_t, int);
template ExactTotals<double, 2> exact_products(const float*, const float*, int64_t, int, AddExactProducts);
template ExactTotals<double, 2> exact_products(const double*, const double*, int64_t, int, AddExactProducts);

}  // namespace mpimgr::core
