// The kernels of the group format. They load x element by element, because gather instructions are slower
// than that. In the cache they are bound by the number of loads, so they take real values two at a time.
#include "base/scalar.hpp"
#include "kernels/groups.hpp"

namespace mpimgr::core {
namespace {

// One product's place in the matrix, and its vectors: that which follows the columns, and that which follows
// the rows. `k` counts from that place.
template <class V, class C, bool Coded, bool Scattered, bool Transposed>
struct Cursor {
  using Value = V;
  using Pair [[gnu::vector_size(2 * sizeof(RealOf<V>))]] = RealOf<V>;
  static constexpr bool transposed = Transposed;

  V value(int64_t k) const {
    constexpr uint64_t item = is_complex<V> ? 1 : 2;
    const uint64_t at = done + k;
    V found = items[Coded ? codes[at / item] * item + at % item : at];
    if constexpr (is_complex<V> && Transposed) found.imag(sign * found.imag());
    return found;
  }
  // The values of a bundle, which lie in whole items.
  Pair item(int64_t number) const {
    return reinterpret_cast<const Pair*>(items)[Coded ? codes[number] : number];
  }
  auto& at_column(int64_t k) const {
    if constexpr (Scattered) __builtin_prefetch(by_column + columns[k + x_lookahead]);
    return by_column[columns[k]];
  }

  // The processor's own prefetch keeps up with neither the values nor the columns.
  void prefetch_values(int64_t k) const {
    constexpr int64_t ahead = 4096 / sizeof(V);
    if constexpr (!Coded) __builtin_prefetch(items + done + k + ahead);
  }
  void prefetch_indices(int64_t count) const {
    for (int64_t k = 0; k < count; k += cache_line / sizeof(C)) __builtin_prefetch(columns + k + 1024);
    for (int64_t k = 0; Coded && k < count; k += cache_line)
      __builtin_prefetch(codes + (done + k) / (is_complex<V> ? 1 : 2) + 512);
  }

  const C* columns;
  const V* items;
  const uint8_t* codes;
  int64_t done;  // Values.
  V alpha;
  RealOf<V> sign;  // -1 conjugates the matrix.
  std::conditional_t<Transposed, V, const V>* by_column;
  std::conditional_t<Transposed, const V, V>* by_row;
};

// Each row is summed from left to right.
template <class At>
void multiply_bundle(const At& at, const uint16_t* rows, int64_t length) {
  using Pair = typename At::Pair;
  const int64_t item = at.done / 2;
  if constexpr (At::transposed) {
    const Pair low = at.alpha * Pair{at.by_row[rows[0]], at.by_row[rows[1]]};
    const Pair high = at.alpha * Pair{at.by_row[rows[2]], at.by_row[rows[3]]};
    for (int64_t k = 0; k < length; ++k) {
      at.prefetch_values(4 * k);
      const Pair first = low * at.item(item + 2 * k), second = high * at.item(item + 2 * k + 1);
      at.at_column(4 * k) += first[0];
      at.at_column(4 * k + 1) += first[1];
      at.at_column(4 * k + 2) += second[0];
      at.at_column(4 * k + 3) += second[1];
    }
  } else {
    const auto products = [&](int64_t pair) {
      return Pair{at.at_column(2 * pair), at.at_column(2 * pair + 1)} * at.item(item + pair);
    };
    Pair low = products(0), high = products(1);
    at.prefetch_values(0);
    for (int64_t k = 1; k < length; ++k) {
      at.prefetch_values(4 * k);
      low += products(2 * k);
      high += products(2 * k + 1);
    }
    low *= at.alpha;
    high *= at.alpha;
    at.by_row[rows[0]] += low[0];
    at.by_row[rows[1]] += low[1];
    at.by_row[rows[2]] += high[0];
    at.by_row[rows[3]] += high[1];
  }
}

// Each row is summed from left to right.
template <int Height, class At, class V = typename At::Value>
void multiply_block(const At& at, int64_t row, int64_t length) {
  std::array<V, Height> kept;
  if constexpr (At::transposed) {
    for (int i = 0; i < Height; ++i) kept[i] = times(at.alpha, at.by_row[row + i]);
#pragma GCC unroll 2
    for (int64_t k = 0; k < length; ++k) {
      at.prefetch_values(k * Height);
      V sum = times(at.value(k), kept[0]);
      for (int i = 1; i < Height; ++i) sum += times(at.value(i * length + k), kept[i]);
      at.at_column(k) += sum;
    }
  } else {
    const V first = at.at_column(0);
    for (int i = 0; i < Height; ++i) kept[i] = times(at.value(i * length), first);
    for (int64_t k = 1; k < length; ++k) {
      at.prefetch_values(k * Height);
      const V x = at.at_column(k);
      for (int i = 0; i < Height; ++i) kept[i] += times(at.value(i * length + k), x);
    }
    for (int i = 0; i < Height; ++i) at.by_row[row + i] += times(at.alpha, kept[i]);
  }
}

// A long real row is summed in four strands, which do not wait for each other.
template <class At>
void multiply_in_strands(const At& at, int64_t row, int64_t length) {
  using Pair = typename At::Pair;
  const auto products = [&](int64_t k) {
    return Pair{at.at_column(k), at.at_column(k + 1)} * Pair{at.value(k), at.value(k + 1)};
  };
  Pair low{}, high{};
  int64_t k = 0;
  for (; k + 4 <= length; k += 4) {
    at.prefetch_values(k);
    low += products(k);
    high += products(k + 2);
  }
  low += high;
  auto sum = low[0] + low[1];
  for (; k < length; ++k) sum += at.value(k) * at.at_column(k);
  at.by_row[row] += at.alpha * sum;
}

template <class At>
void multiply(const GroupPattern& pattern, At at) {
  using V = typename At::Value;
  const uint16_t* rows = pattern.rows.data();
  const V* next_rows = at.by_row + pattern.band_rows;
  const V* next_columns = at.by_column + (pattern.last_column - pattern.first_column);
  // Rows of the next band for each listed row of this one, in 256ths.
  constexpr int64_t line = cache_line / sizeof(V);
  const int64_t pace = std::min(256 * int64_t{pattern.band_rows} / pattern.rows.size(), 256 * line);
  int64_t fetched = 0;
  for (const Group group : pattern.groups) {
    if (pace > 0) {
      for (; 256 * fetched <= pace * (rows - pattern.rows.data() + group.units * group.listed_rows());
           fetched += line) {
        __builtin_prefetch(next_rows + fetched, 0, 2);
        __builtin_prefetch(next_columns + 2 * fetched, 0, 2);
        __builtin_prefetch(next_columns + 2 * fetched + line, 0, 2);
      }
      at.prefetch_indices(std::min<int64_t>(group.columns() * group.units, 512));
    }
    const int64_t length = group.length;
    const auto for_units = [&](int64_t listed, int64_t columns, int64_t entries, auto body) {
      for (const uint16_t* last = rows + listed * group.units; rows != last; rows += listed) {
        body();
        at.columns += columns;
        at.done += entries;
      }
    };
    if constexpr (!is_complex<V>) {
      if (group.bundled) {
        for_units(bundle_rows, 4 * length, 4 * length, [&] { multiply_bundle(at, rows, length); });
        continue;
      }
      if constexpr (!At::transposed) {
        if (group.height == 1 && length >= 8 && !pattern.ordered) {
          for_units(1, length, length, [&] { multiply_in_strands(at, *rows, length); });
          continue;
        }
      }
    }
    switch (group.height) {
      case 1: for_units(1, length, length, [&] { multiply_block<1>(at, *rows, length); }); break;
      case 2: for_units(1, length, 2 * length, [&] { multiply_block<2>(at, *rows, length); }); break;
      case 3: for_units(1, length, 3 * length, [&] { multiply_block<3>(at, *rows, length); }); break;
      default: for_units(1, length, 4 * length, [&] { multiply_block<4>(at, *rows, length); });
    }
  }
}

template <class V, bool Transposed, bool Coded, bool Scattered, class C>
[[gnu::flatten, gnu::noinline]] void multiply_vectors(const GroupPattern& pattern, const C* columns,
                                                      const Values& values, const Operands& operands,
                                                      bool conjugate) {
  for (int64_t v = 0; v < operands.vectors; ++v) {
    const std::pair vectors{static_cast<const V*>(operands.x) + v * operands.x_stride,
                            static_cast<V*>(operands.y) + v * operands.y_stride};
    multiply(pattern,
             Cursor<V, C, Coded, Scattered, Transposed>{
                 columns, reinterpret_cast<const V*>(values.items.data()), values.codes.data(), 0,
                 *static_cast<const V*>(operands.alpha), RealOf<V>(conjugate ? -1 : 1),
                 std::get<Transposed>(vectors) + pattern.first_column, std::get<!Transposed>(vectors)});
  }
}

template <bool Transposed>
void dispatch(const GroupPattern& pattern, const Values& values, mpimgr_type type, const Operands& operands,
              bool conjugate) {
  with_value_type(type, [&]<class V>(V) {
    const auto over = [&]<bool Scattered>(const auto* columns, std::bool_constant<Scattered>) {
      values.coded()
          ? multiply_vectors<V, Transposed, true, Scattered>(pattern, columns, values, operands, conjugate)
          : multiply_vectors<V, Transposed, false, Scattered>(pattern, columns, values, operands, conjugate);
    };
    if (pattern.wide.empty()) {
      over(pattern.narrow.data(), std::false_type());
    } else if (pattern.scattered) {
      over(pattern.wide.data(), std::true_type());
    } else {
      over(pattern.wide.data(), std::false_type());
    }
  });
}

}  // namespace

void multiply_groups(const GroupPattern& pattern, const Values& values, mpimgr_type type,
                     const Operands& operands) {
  dispatch<false>(pattern, values, type, operands, false);
}

void multiply_groups_transposed(const GroupPattern& pattern, const Values& values, mpimgr_type type,
                                const Operands& operands, bool conjugate) {
  dispatch<true>(pattern, values, type, operands, conjugate);
}

}  // namespace mpimgr::core
