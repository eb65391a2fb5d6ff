// The kernels of the group format. They are scalar, because gather instructions are slower than plain loads.
#include "base/scalar.hpp"
#include "kernels/groups.hpp"

namespace mpimgr::core {
namespace {

// A position in the columns and values. The processor's own prefetch does not keep up with either.
template <class V, class C, bool Coded>
struct Cursor {
  using Value = V;
  static constexpr int64_t lookahead = 256;

  const C* columns;
  const V* items;
  const uint8_t* codes;

  V value(int64_t k) const { return items[Coded ? codes[k] : k]; }
  void prefetch(int64_t k, int64_t height) const {
    if constexpr (Coded) {
      __builtin_prefetch(codes + k * height + 4 * lookahead);
    } else {
      __builtin_prefetch(items + k * height + lookahead);
    }
    __builtin_prefetch(columns + k + 2 * lookahead);
  }
  void skip(int64_t length, int64_t height) {
    columns += length;
    if constexpr (Coded) {
      codes += length * height;
    } else {
      items += length * height;
    }
  }
};

// The vector that follows the columns, and the one that follows the rows.
template <class V, bool Scattered, bool Transposed>
struct Vectors {
  template <class At>
  auto& at_column(const At& at, int64_t k) const {
    if constexpr (Scattered) __builtin_prefetch(by_column + at.columns[k + x_lookahead]);
    return by_column[at.columns[k]];
  }

  V alpha;
  RealOf<V> sign;  // -1 conjugates the matrix.
  std::conditional_t<Transposed, V, const V>* by_column;
  std::conditional_t<Transposed, const V, V>* by_row;
};

// Sums each row from left to right. A Length of 0 stands for the group's.
template <int Height, int Length, class At, class V, bool Scattered>
void multiply_units(Group group, const uint16_t* rows, At at, Vectors<V, Scattered, false> vectors) {
  const int64_t length = Length > 0 ? Length : group.length;
  for (int32_t unit = 0; unit < group.units; ++unit) {
    std::array<V, Height> sums;
    const V first = vectors.at_column(at, 0);
    for (int i = 0; i < Height; ++i) sums[i] = times(at.value(i * length), first);
    at.prefetch(0, Height);
    for (int64_t k = 1; k < length; ++k) {
      if (Length == 0) at.prefetch(k, Height);
      const V next = vectors.at_column(at, k);
      for (int i = 0; i < Height; ++i) sums[i] += times(at.value(i * length + k), next);
    }
    for (int i = 0; i < Height; ++i) vectors.by_row[rows[unit] + i] += times(vectors.alpha, sums[i]);
    at.skip(length, Height);
  }
}

template <int Height, int Length, class At, class V, bool Scattered>
void multiply_units(Group group, const uint16_t* rows, At at, Vectors<V, Scattered, true> vectors) {
  const int64_t length = Length > 0 ? Length : group.length;
  for (int32_t unit = 0; unit < group.units; ++unit) {
    std::array<V, Height> factors;
    for (int i = 0; i < Height; ++i) factors[i] = times(vectors.alpha, vectors.by_row[rows[unit] + i]);
    const auto add = [&](int64_t k) {
      V sum{};
      for (int i = 0; i < Height; ++i) {
        V value = at.value(i * length + k);
        if constexpr (is_complex<V>) value.imag(vectors.sign * value.imag());
        sum = i == 0 ? times(value, factors[i]) : sum + times(value, factors[i]);
      }
      vectors.at_column(at, k) += sum;
    };
    constexpr int step = Length > 0 ? Length : Height == 1 && !is_complex<V> ? 4 : 1;
    int64_t k = 0;
    for (; k + step <= length; k += step) {
      at.prefetch(k, Height);
      for (int i = 0; i < step; ++i) add(k + i);
    }
    for (int i = 0; i < step - 1; ++i) {
      if (k + i < length) add(k + i);
    }
    at.skip(length, Height);
  }
}

// Sums each row in four strands, which do not wait for each other.
template <class At, class V, bool Scattered>
void multiply_in_strands(Group group, const uint16_t* rows, At at, Vectors<V, Scattered, false> vectors) {
  const int64_t length = group.length;
  for (int32_t unit = 0; unit < group.units; ++unit) {
    std::array<V, 4> sums{};
    int64_t k = 0;
    for (; k + 4 <= length; k += 4) {
      at.prefetch(k, 1);
      for (int i = 0; i < 4; ++i) sums[i] += times(at.value(k + i), vectors.at_column(at, k + i));
    }
    for (int i = 0; i < 3; ++i) {
      if (k + i < length) sums[i] += times(at.value(k + i), vectors.at_column(at, k + i));
    }
    vectors.by_row[rows[unit]] += times(vectors.alpha, (sums[0] + sums[1]) + (sums[2] + sums[3]));
    at.skip(length, 1);
  }
}

// Short real rows get loops of fixed length; complex arithmetic outweighs the loop's own cost.
template <class V, bool Transposed>
constexpr int longest_fixed = is_complex<V> ? 0
                              : Transposed  ? 3
                                            : 8;

template <int Length, class At, class V, bool Scattered, bool Transposed>
void multiply_single_rows(Group group, const uint16_t* rows, At at, Vectors<V, Scattered, Transposed> vectors,
                          bool ordered) {
  if constexpr (Length <= longest_fixed<V, Transposed>) {
    if (group.length == Length) return multiply_units<1, Length>(group, rows, at, vectors);
    return multiply_single_rows<Length + 1>(group, rows, at, vectors, ordered);
  } else {
    if constexpr (!Transposed && !is_complex<V>) {
      if (!ordered) return multiply_in_strands(group, rows, at, vectors);
    }
    multiply_units<1, 0>(group, rows, at, vectors);
  }
}

template <class At, class V, bool Scattered, bool Transposed>
void multiply(const GroupPattern& pattern, At at, Vectors<V, Scattered, Transposed> vectors) {
  const uint16_t* rows = pattern.rows.data();
  const V* next_rows = vectors.by_row + pattern.band_rows;
  const V* next_columns = vectors.by_column + (pattern.last_column - pattern.first_column);
  // Rows of the next band for each unit of this one, in 256ths.
  const int64_t pace = 256 * int64_t{pattern.band_rows} / pattern.rows.size();
  constexpr int64_t line = 64 / sizeof(V);
  int64_t fetched = 0, due = 0;
  for (const Group group : pattern.groups) {
    for (due += std::min<int64_t>(pace, 256 * line) * group.units; 256 * fetched < due; fetched += line) {
      __builtin_prefetch(next_rows + fetched, 0, 2);
      __builtin_prefetch(next_columns + 2 * fetched, 0, 2);
      __builtin_prefetch(next_columns + 2 * fetched + line, 0, 2);
    }
    switch (group.height) {
      case 1: multiply_single_rows<1>(group, rows, at, vectors, pattern.ordered); break;
      case 2: multiply_units<2, 0>(group, rows, at, vectors); break;
      case 3: multiply_units<3, 0>(group, rows, at, vectors); break;
      default: multiply_units<4, 0>(group, rows, at, vectors);
    }
    rows += group.units;
    at.skip(int64_t{group.length} * group.units, group.height);
  }
}

// Calls body(cursor, scattered), the second a compile-time truth value.
template <class F>
void with_cursor(const GroupPattern& pattern, const Values& values, mpimgr_type type, F body) {
  with_value_type(type, [&]<class V>(V) {
    const auto over = [&]<class C>(const C* columns, auto scattered) {
      const auto* items = reinterpret_cast<const V*>(values.items.data());
      if (values.coded()) {
        body(Cursor<V, C, true>{columns, items, values.codes.data()}, scattered);
      } else {
        body(Cursor<V, C, false>{columns, items, nullptr}, scattered);
      }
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
  with_cursor(pattern, values, type, [&]<class At, bool Scattered>(At at, std::bool_constant<Scattered>) {
    using V = typename At::Value;
    for (int64_t v = 0; v < operands.vectors; ++v) {
      multiply(pattern, at,
               Vectors<V, Scattered, false>{
                   *static_cast<const V*>(operands.alpha), 1,
                   static_cast<const V*>(operands.x) + v * operands.x_stride + pattern.first_column,
                   static_cast<V*>(operands.y) + v * operands.y_stride});
    }
  });
}

void multiply_groups_transposed(const GroupPattern& pattern, const Values& values, mpimgr_type type,
                                const Operands& operands, bool conjugate) {
  with_cursor(pattern, values, type, [&]<class At, bool Scattered>(At at, std::bool_constant<Scattered>) {
    using V = typename At::Value;
    for (int64_t v = 0; v < operands.vectors; ++v) {
      multiply(pattern, at,
               Vectors<V, Scattered, true>{
                   *static_cast<const V*>(operands.alpha), RealOf<V>(conjugate ? -1 : 1),
                   static_cast<V*>(operands.y) + v * operands.y_stride + pattern.first_column,
                   static_cast<const V*>(operands.x) + v * operands.x_stride});
    }
  });
}

}  // namespace mpimgr::core
