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
  void prefetch_values(int64_t k) const {
    if constexpr (!Coded) __builtin_prefetch(items + k + lookahead);
  }
  void prefetch_columns(int64_t k) const { __builtin_prefetch(columns + k + 2 * lookahead); }
  void skip(int64_t length, int64_t height) {
    columns += length;
    if constexpr (Coded) {
      codes += length * height;
    } else {
      items += length * height;
    }
  }
};

template <bool Scattered, class At, class V>
V element(const At& at, const V* x, int64_t k) {
  if constexpr (Scattered) __builtin_prefetch(x + at.columns[k + x_lookahead]);
  return x[at.columns[k]];
}

// Sums each row from left to right. A Length of 0 stands for the group's.
template <int Height, int Length, bool Scattered, class At, class V>
void multiply_in_order(Group group, const uint16_t* rows, At at, V alpha, const V* x, V* y) {
  const int64_t length = Length > 0 ? Length : group.length;
  for (int32_t unit = 0; unit < group.units; ++unit) {
    std::array<V, Height> sums;
    const V first = element<Scattered>(at, x, 0);
    for (int i = 0; i < Height; ++i) sums[i] = times(at.value(i * length), first);
    at.prefetch_values(0);
    if (Length == 0) at.prefetch_columns(0);
    for (int64_t k = 1; k < length; ++k) {
      if (Length == 0) at.prefetch_values(k * Height);
      const V next = element<Scattered>(at, x, k);
      for (int i = 0; i < Height; ++i) sums[i] += times(at.value(i * length + k), next);
    }
    for (int i = 0; i < Height; ++i) y[rows[unit] + i] += times(alpha, sums[i]);
    at.skip(length, Height);
  }
}

// Sums each row in four strands, which do not wait for each other.
template <bool Scattered, class At, class V>
void multiply_in_strands(Group group, const uint16_t* rows, At at, V alpha, const V* x, V* y) {
  const int64_t length = group.length;
  for (int32_t unit = 0; unit < group.units; ++unit) {
    std::array<V, 4> sums{};
    int64_t k = 0;
    for (; k + 4 <= length; k += 4) {
      at.prefetch_values(k);
      at.prefetch_columns(k);
      for (int i = 0; i < 4; ++i) sums[i] += times(at.value(k + i), element<Scattered>(at, x, k + i));
    }
    for (int i = 0; i < 3; ++i) {
      if (k + i < length) sums[i] += times(at.value(k + i), element<Scattered>(at, x, k + i));
    }
    y[rows[unit]] += times(alpha, (sums[0] + sums[1]) + (sums[2] + sums[3]));
    at.skip(length, 1);
  }
}

template <bool Scattered, class At, class V>
void multiply(const GroupPattern& pattern, At at, V alpha, const V* x, V* y) {
  const uint16_t* rows = pattern.rows.data();
  for (const Group group : pattern.groups) {
    switch (group.height > 1 ? -group.height : group.length) {
      case -4: multiply_in_order<4, 0, Scattered>(group, rows, at, alpha, x, y); break;
      case -3: multiply_in_order<3, 0, Scattered>(group, rows, at, alpha, x, y); break;
      case -2: multiply_in_order<2, 0, Scattered>(group, rows, at, alpha, x, y); break;
      case 1: multiply_in_order<1, 1, Scattered>(group, rows, at, alpha, x, y); break;
      case 2: multiply_in_order<1, 2, Scattered>(group, rows, at, alpha, x, y); break;
      case 3: multiply_in_order<1, 3, Scattered>(group, rows, at, alpha, x, y); break;
      default:
        if (pattern.ordered) {
          multiply_in_order<1, 0, Scattered>(group, rows, at, alpha, x, y);
        } else {
          multiply_in_strands<Scattered>(group, rows, at, alpha, x, y);
        }
    }
    rows += group.units;
    at.skip(int64_t{group.length} * group.units, group.height);
  }
}

template <bool Scattered, class At, class V>
void multiply_transposed(const GroupPattern& pattern, At at, V alpha, bool conjugated, const V* x, V* y) {
  const RealOf<V> sign = conjugated ? -1 : 1;
  const uint16_t* rows = pattern.rows.data();
  for (const Group group : pattern.groups) {
    for (int32_t unit = 0; unit < group.units; ++unit, ++rows) {
      for (int64_t i = 0, length = group.length; i < group.height; ++i) {
        const V factor = times(alpha, x[*rows + i]);
        for (int64_t k = 0; k < length; ++k) {
          at.prefetch_values(i * length + k);
          if constexpr (Scattered) __builtin_prefetch(y + at.columns[k + x_lookahead]);
          V value = at.value(i * length + k);
          if constexpr (is_complex<V>) value.imag(sign * value.imag());
          y[at.columns[k]] += times(value, factor);
        }
      }
      at.prefetch_columns(0);
      at.skip(group.length, group.height);
    }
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

void multiply_groups(const GroupPattern& pattern, const Values& values, mpimgr_type type, const void* alpha,
                     const void* x, void* y) {
  with_cursor(pattern, values, type, [&]<class At, bool Scattered>(At at, std::bool_constant<Scattered>) {
    using V = typename At::Value;
    multiply<Scattered>(pattern, at, *static_cast<const V*>(alpha),
                        static_cast<const V*>(x) + pattern.first_column, static_cast<V*>(y));
  });
}

void multiply_groups_transposed(const GroupPattern& pattern, const Values& values, mpimgr_type type,
                                const void* alpha, bool conjugate, const void* x, void* y) {
  with_cursor(pattern, values, type, [&]<class At, bool Scattered>(At at, std::bool_constant<Scattered>) {
    using V = typename At::Value;
    multiply_transposed<Scattered>(pattern, at, *static_cast<const V*>(alpha), conjugate,
                                   static_cast<const V*>(x), static_cast<V*>(y) + pattern.first_column);
  });
}

}  // namespace mpimgr::core
