// The kernels of the group format. They load x element by element, because gather instructions are slower
// than that. In the cache they are bound by the number of loads, so they take real values two at a time.
#include "kernels/group_cursor.hpp"

namespace mpimgr::core {
namespace {

// Each row is summed from left to right. The four rows' values alternate, so each step takes two pairs.
template <class Cursor>
void multiply_bundle(const Cursor& at, const uint16_t* rows, int64_t length) {
  using Pair = typename Cursor::Pair;
  const int64_t first_pair = at.place / 2;
  Pair low_x{}, high_x{};
  if constexpr (Cursor::scatters) {
    low_x = at.alpha * Pair{at.x_by_row[rows[0]], at.x_by_row[rows[1]]};
    high_x = at.alpha * Pair{at.x_by_row[rows[2]], at.x_by_row[rows[3]]};
  }
  const auto take_pair = [&](int64_t pair, Pair row_x) {
    const int64_t first = at.column(2 * pair), second = at.column(2 * pair + 1);
    const Pair values = at.values.pair(first_pair + pair);
    if constexpr (Cursor::scatters) {
      const Pair images = row_x * values;
      at.y_by_column[first] += images[0];
      at.y_by_column[second] += images[1];
    }
    return Cursor::gathers ? Pair{at.x_by_column[first], at.x_by_column[second]} * values : Pair{};
  };
  Pair low = take_pair(0, low_x), high = take_pair(1, high_x);
  at.prefetch_values(0);
  for (int64_t k = 1; k < length; ++k) {
    at.prefetch_values(4 * k);
    low += take_pair(2 * k, low_x);
    high += take_pair(2 * k + 1, high_x);
  }
  if constexpr (Cursor::gathers) {
    low *= at.alpha;
    high *= at.alpha;
    at.y_by_row[rows[0]] += low[0];
    at.y_by_row[rows[1]] += low[1];
    at.y_by_row[rows[2]] += high[0];
    at.y_by_row[rows[3]] += high[1];
  }
}

// Each row is summed from left to right. The rows' values lie one row after another.
template <int Height, class Cursor, class V = typename Cursor::Value>
void multiply_block(const Cursor& at, int64_t row, int64_t length) {
  std::array<V, Height> sums{}, row_x{};
  for (int i = 0; Cursor::scatters && i < Height; ++i) row_x[i] = times(at.alpha, at.x_by_row[row + i]);
  const auto take_column = [&](int64_t k, bool first) {
    const int64_t column = at.column(k);
    if constexpr (Cursor::gathers) {
      const V x = at.x_by_column[column];
      for (int i = 0; i < Height; ++i) {
        const V term = at.value_times(i * length + k, x);
        sums[i] = first ? term : sums[i] + term;
      }
    }
    if constexpr (Cursor::scatters) {
      V sum = at.value_times(k, row_x[0]);
      for (int i = 1; i < Height; ++i) sum += at.value_times(i * length + k, row_x[i]);
      at.y_by_column[column] += sum;
    }
  };
  take_column(0, true);
  for (int64_t k = 1; k < length; ++k) {
    at.prefetch_values(k * Height);
    take_column(k, false);
  }
  for (int i = 0; Cursor::gathers && i < Height; ++i) at.y_by_row[row + i] += times(at.alpha, sums[i]);
}

// A long real row is summed in four strands, which do not wait for each other.
template <class Cursor>
void multiply_in_strands(const Cursor& at, int64_t row, int64_t length) {
  using Pair = typename Cursor::Pair;
  const auto products = [&](int64_t k) {
    const Pair xs{at.x_at(k), at.x_at(k + 1)};
    return xs * Pair{at.values.at(at.place + k), at.values.at(at.place + k + 1)};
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
  for (; k < length; ++k) sum += at.value_times(k, at.x_at(k));
  at.y_by_row[row] += at.alpha * sum;
}

// Multiplies by one group's units, and moves `at` and `rows` past them.
template <class Cursor>
void multiply_group(Group group, bool ordered, Cursor& at, const uint16_t*& rows) {
  constexpr int64_t shortest_stranded = 8;
  const int64_t length = group.length;
  const auto for_units = [&](int64_t listed_rows, int64_t columns, int64_t entries, auto multiply_unit) {
    for (const uint16_t* last = rows + listed_rows * group.units; rows != last; rows += listed_rows) {
      multiply_unit();
      at.columns += columns;
      at.place += entries;
    }
  };
  if constexpr (!is_complex<typename Cursor::Value>) {
    if (group.bundled) {
      const int64_t entries = bundle_rows * length;
      return for_units(bundle_rows, entries, entries, [&] { multiply_bundle(at, rows, length); });
    }
    if constexpr (!Cursor::scatters) {
      if (group.height == 1 && length >= shortest_stranded && !ordered) {
        return for_units(1, length, length, [&] { multiply_in_strands(at, *rows, length); });
      }
    }
  }
  switch (group.height) {
    case 1: return for_units(1, length, length, [&] { multiply_block<1>(at, *rows, length); });
    case 2: return for_units(1, length, 2 * length, [&] { multiply_block<2>(at, *rows, length); });
    case 3: return for_units(1, length, 3 * length, [&] { multiply_block<3>(at, *rows, length); });
    default: return for_units(1, length, 4 * length, [&] { multiply_block<4>(at, *rows, length); });
  }
}

// Fetches the parts of the vectors that the next band will need, in step with the work on this one.
template <class V>
class NextBandPrefetch {
 public:
  NextBandPrefetch(const GroupPattern& pattern, const V* by_row, const V* by_column)
      : rows_(by_row + pattern.band_rows),
        columns_(by_column + (pattern.last_column - pattern.first_column)),
        pace_(std::min(unit * pattern.band_rows / pattern.rows.size(), unit * line)) {}

  // False for a matrix that stays in the cache.
  bool active() const { return pace_ > 0; }
  void keep_up_with(int64_t listed_rows) {
    for (; unit * fetched_ <= pace_ * listed_rows; fetched_ += line) {
      __builtin_prefetch(rows_ + fetched_, 0, 2);
      __builtin_prefetch(columns_ + 2 * fetched_, 0, 2);
      __builtin_prefetch(columns_ + 2 * fetched_ + line, 0, 2);
    }
  }

 private:
  static constexpr int64_t unit = 256, line = cache_line / sizeof(V);

  const V *rows_, *columns_;
  int64_t pace_;  // Rows of the next band for each `unit` listed rows of this one.
  int64_t fetched_ = 0;
};

// What a kernel takes beside the operands.
struct GroupProduct {
  const GroupPattern& pattern;
  const Values& values;
  const Operands& operands;
  bool conjugate = false;
};

// One kernel, for one way of storing the values and the columns.
template <class Reader, bool Scattered, Direction Way, class Column>
[[gnu::flatten, gnu::noinline]] void multiply_all_groups(const GroupProduct& product, const Column* columns) {
  using V = typename Reader::Value;
  using Cursor = GroupCursor<Reader, Column, Scattered, Way>;
  constexpr int64_t most_prefetched = 512;
  const GroupPattern& pattern = product.pattern;
  const Operands& operands = product.operands;
  for (int64_t v = 0; v < operands.vectors; ++v) {
    const V* x = static_cast<const V*>(operands.x) + v * operands.x_stride;
    V* y = static_cast<V*>(operands.y) + v * operands.y_stride;
    Cursor at{.values = Reader(product.values),
              .place = 0,
              .columns = columns,
              .alpha = *static_cast<const V*>(operands.alpha),
              .sign = RealOf<V>(product.conjugate ? -1 : 1),
              .x_by_column = x + pattern.first_column,
              .x_by_row = x,
              .y_by_column = y + pattern.first_column,
              .y_by_row = y};
    NextBandPrefetch<V> next_band(pattern, Cursor::gathers ? at.y_by_row : at.x_by_row,
                                  Cursor::gathers ? at.x_by_column : at.y_by_column);
    const uint16_t* rows = pattern.rows.data();
    for (const Group group : pattern.groups) {
      if (next_band.active()) {
        next_band.keep_up_with(rows - pattern.rows.data() + group.units * group.listed_rows());
        at.prefetch_columns_and_codes(std::min(group.columns() * group.units, most_prefetched));
      }
      multiply_group(group, pattern.ordered, at, rows);
    }
  }
}

// Calls body(reader) with a GroupValues that suits the values.
template <class F>
void with_group_values(const Values& values, mpimgr_type type, F body) {
  with_value_type(type, [&]<class V>(V) {
    const auto stored_as = [&]<class S>(S) {
      values.coded() ? body(GroupValues<V, S, true>(values)) : body(GroupValues<V, S, false>(values));
    };
    values.real_parts_only() ? stored_as(RealOf<V>{}) : stored_as(V{});
  });
}

template <Direction Way>
void run_group_kernel(mpimgr_type type, const GroupProduct& product) {
  const GroupPattern& pattern = product.pattern;
  with_group_values(product.values, type, [&]<class Reader>(Reader) {
    if (pattern.wide.empty()) {
      multiply_all_groups<Reader, false, Way>(product, pattern.narrow.data());
    } else if (pattern.scattered) {
      multiply_all_groups<Reader, true, Way>(product, pattern.wide.data());
    } else {
      multiply_all_groups<Reader, false, Way>(product, pattern.wide.data());
    }
  });
}

}  // namespace

void multiply_groups(const GroupPattern& pattern, const Values& values, mpimgr_type type,
                     const Operands& operands) {
  run_group_kernel<Direction::plain>(type, {pattern, values, operands});
}

void multiply_groups_transposed(const GroupPattern& pattern, const Values& values, mpimgr_type type,
                                const Operands& operands, bool conjugate) {
  run_group_kernel<Direction::transposed>(type, {pattern, values, operands, conjugate});
}

}  // namespace mpimgr::core
