// How the kernels of the group format find a unit's values, and its elements of the two vectors.
#pragma once

#include <bit>

#include "base/scalar.hpp"
#include "kernels/groups.hpp"

namespace mpimgr::core {

// As many real numbers as every processor's SIMD registers hold.
template <class Real>
struct RealLanes {
  using Type [[gnu::vector_size(16)]] = Real;
  static constexpr int count = 16 / sizeof(Real);

  // Lane i is number(i).
  template <class F>
  static Type of(F number) {
    if constexpr (count == 2) {
      return Type{number(0), number(1)};
    } else {
      return Type{number(0), number(1), number(2), number(3)};
    }
  }
};

// Reads a sequence of values by their places in it. V is the matrix's type, and S the type that is stored,
// which is real if the imaginary parts were left out.
template <class V, class S, bool Coded>
class GroupValues {
 public:
  using Value = V;
  using Entry = S;
  using Lanes = RealLanes<RealOf<V>>;
  static constexpr bool coded = Coded;

  explicit GroupValues(const Values& values)
      : items_(reinterpret_cast<const S*>(values.items.data())), codes_(values.codes.data()) {}

  S at(uint64_t place) const {
    if constexpr (!Coded) return items_[place];
    const uint64_t item = codes_[place / values_an_item];
    return items_[item * values_an_item + place % values_an_item];
  }
  // Of a real matrix: the values from that place on, which must be even if they are `Paired`.
  template <bool Paired>
  typename Lanes::Type lanes_at(uint64_t place) const {
    typename Lanes::Type lanes;
    if constexpr (!Coded) {
      std::memcpy(&lanes, items_ + place, sizeof lanes);
    } else if constexpr (!Paired) {
      lanes = Lanes::of([&](int i) { return at(place + i); });
    } else if constexpr (Lanes::count == 2) {
      std::memcpy(&lanes, items_ + 2 * codes_[place / 2], sizeof lanes);
    } else {
      const auto pairs = RealLanes<double>::of([&](int i) {
        double pair = 0;
        std::memcpy(&pair, items_ + 2 * codes_[place / 2 + i], sizeof pair);
        return pair;
      });
      std::memcpy(&lanes, &pairs, sizeof lanes);
    }
    return lanes;
  }

  // The processor's own prefetch keeps up with neither values nor codes. A table stays in the cache.
  void prefetch_value_after(int64_t place) const {
    constexpr int64_t ahead = 4096 / sizeof(S);
    if constexpr (!Coded) __builtin_prefetch(items_ + place + ahead);
  }
  void prefetch_codes_after(int64_t place, int64_t count) const {
    constexpr int64_t ahead = 512;
    if constexpr (Coded) {
      for (int64_t k = 0; k < count; k += cache_line) {
        __builtin_prefetch(codes_ + (place + k) / int64_t{values_an_item} + ahead);
      }
    }
  }

 private:
  static constexpr uint64_t values_an_item = is_complex<V> ? 1 : 2;

  const S* items_;
  const uint8_t* codes_;
};

// A plain product gathers x by the columns into the rows of y, and a transposed one scatters the rows of x by
// the columns into y.
enum class Direction { plain, transposed };

// One product's place in the matrix. `k` counts from there.
template <class Reader, class Column, bool Scattered, Direction Way>
struct GroupCursor {
  using Value = typename Reader::Value;
  using Entry = typename Reader::Entry;
  using Lanes = typename Reader::Lanes;
  static constexpr bool gathers = Way == Direction::plain, scatters = !gathers, coded = Reader::coded;

  // Value k times an element of x.
  Value value_times(int64_t k, Value element) const {
    Entry entry = values.at(place + k);
    if constexpr (is_complex<Entry>) {
      if constexpr (scatters) entry.imag(sign * entry.imag());
      return times(entry, element);
    } else {
      return entry * element;
    }
  }
  int64_t column(int64_t k) const {
    if constexpr (Scattered)
      __builtin_prefetch((gathers ? x_by_column : y_by_column) + columns[k + x_lookahead]);
    return columns[k];
  }
  Value x_at(int64_t k) const { return x_by_column[column(k)]; }
  // These take the columns from k on.
  typename Lanes::Type gather(int64_t k) const {
    return Lanes::of([&](int i) { return x_at(k + i); });
  }
  // The same where the loads are the limit: one fetches all the columns.
  typename Lanes::Type gather_by_word(int64_t k) const {
    if constexpr (sizeof(Column) > 2 || std::endian::native != std::endian::little) return gather(k);
    std::conditional_t<Lanes::count == 4, uint64_t, uint32_t> word = 0;
    std::memcpy(&word, columns + k, sizeof word);
    return Lanes::of([&](int i) { return x_by_column[word >> 16 * i & 0xffff]; });
  }
  void scatter(int64_t k, typename Lanes::Type terms) const {
    for (int i = 0; i < Lanes::count; ++i) y_by_column[column(k + i)] += terms[i];
  }

  void prefetch_values(int64_t k) const { values.prefetch_value_after(place + k); }
  void prefetch_columns_and_codes(int64_t count) const {
    constexpr int64_t ahead = 1024;
    for (int64_t k = 0; k < count; k += cache_line / sizeof(Column)) __builtin_prefetch(columns + k + ahead);
    values.prefetch_codes_after(place, count);
  }

  Reader values;
  int64_t place;
  const Column* columns;
  Value alpha;
  RealOf<Value> sign;  // -1 conjugates, in a transposed product.
  const Value *x_by_column, *x_by_row;
  Value *y_by_column, *y_by_row;
};

}  // namespace mpimgr::core
