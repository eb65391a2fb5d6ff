// The kernels of the group format. They load x element by element, because gather instructions are slower
// than that. In the cache they are bound by the number of loads, so they take real values a register at a
// time.
#include "kernels/group_cursor.hpp"

namespace mpimgr::core {
namespace {

// Each row is summed from left to right, in a lane of its own.
template <class Cursor>
void multiply_bundle(const Cursor& at, const uint16_t* rows, int64_t length) {
  using Lanes = typename Cursor::Lanes;
  constexpr int lanes = Lanes::count, parts = bundle_rows / lanes;
  const auto values = [&](int64_t k) { return at.values.template lanes_at<true>(at.place + k); };
  typename Lanes::Type by_row[parts];
  if constexpr (Cursor::gathers) {
    for (int p = 0; p < parts; ++p) by_row[p] = at.gather_by_word(p * lanes) * values(p * lanes);
    at.prefetch_values(0);
    for (int64_t k = bundle_rows; k < length * bundle_rows; k += bundle_rows) {
      at.prefetch_values(k);
      for (int p = 0; p < parts; ++p) by_row[p] += at.gather_by_word(k + p * lanes) * values(k + p * lanes);
    }
    for (int p = 0; p < parts; ++p) by_row[p] *= at.alpha;
    // The rows rise, and where all have one length they are neighbours.
    if (rows[bundle_rows - 1] - rows[0] == bundle_rows - 1) {
      for (int p = 0; p < parts; ++p) {
        typename Lanes::Type old;
        std::memcpy(&old, at.y_by_row + rows[0] + p * lanes, sizeof old);
        old += by_row[p];
        std::memcpy(at.y_by_row + rows[0] + p * lanes, &old, sizeof old);
      }
      return;
    }
    for (int p = 0; p < parts; ++p) {
      for (int i = 0; i < lanes; ++i) at.y_by_row[rows[p * lanes + i]] += by_row[p][i];
    }
  } else {
    for (int p = 0; p < parts; ++p)
      by_row[p] = at.alpha * Lanes::of([&](int i) { return at.x_by_row[rows[p * lanes + i]]; });
    for (int64_t k = 0; k < length * bundle_rows; k += bundle_rows) {
      at.prefetch_values(k);
      for (int p = 0; p < parts; ++p) at.scatter(k + p * lanes, by_row[p] * values(k + p * lanes));
    }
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

// Long real rows are taken four columns at a time, and summed in strands that do not wait for each other.
template <int Height, class Cursor, class V = typename Cursor::Value>
void multiply_in_strands(const Cursor& at, int64_t row, int64_t length) {
  using Lanes = typename Cursor::Lanes;
  using Register = typename Lanes::Type;
  constexpr int lanes = Lanes::count, parts = 4 / lanes;
  const auto values = [&](int i, int64_t k) {
    return at.values.template lanes_at<false>(at.place + i * length + k);
  };
  const int64_t whole = length / 4 * 4;
  const auto prefetch = [&](int64_t k) {
    for (size_t i = 0; i < 4 * Height; i += cache_line / sizeof(V)) at.prefetch_values(k * Height + i);
  };
  if constexpr (Cursor::gathers) {
    Register strands[Height][parts] = {};
    for (int64_t k = 0; k < whole; k += 4) {
      prefetch(k);
      for (int p = 0; p < parts; ++p) {
        const Register xs = at.gather(k + p * lanes);
        for (int i = 0; i < Height; ++i) strands[i][p] += xs * values(i, k + p * lanes);
      }
    }
    V sums[Height];
    for (int i = 0; i < Height; ++i) {
      const auto strand = [&](int s) { return strands[i][s / lanes][s % lanes]; };
      sums[i] = (strand(0) + strand(2)) + (strand(1) + strand(3));
    }
    for (int64_t k = whole; k < length; ++k) {
      const V x = at.x_at(k);
      for (int i = 0; i < Height; ++i) sums[i] += at.value_times(i * length + k, x);
    }
    for (int i = 0; i < Height; ++i) at.y_by_row[row + i] += at.alpha * sums[i];
  } else {
    V row_x[Height];
    for (int i = 0; i < Height; ++i) row_x[i] = at.alpha * at.x_by_row[row + i];
    for (int64_t k = 0; k < whole; k += 4) {
      prefetch(k);
      for (int p = 0; p < parts; ++p) {
        Register sum = row_x[0] * values(0, k + p * lanes);
        for (int i = 1; i < Height; ++i) sum += row_x[i] * values(i, k + p * lanes);
        at.scatter(k + p * lanes, sum);
      }
    }
    for (int64_t k = whole; k < length; ++k) {
      V sum = at.value_times(k, row_x[0]);
      for (int i = 1; i < Height; ++i) sum += at.value_times(i * length + k, row_x[i]);
      at.y_by_column[at.column(k)] += sum;
    }
  }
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
  }
  const auto for_blocks = [&]<int Height>(std::integral_constant<int, Height>) {
    // Values in a table come one at a time anyway, so only a lone row gains, by its strands.
    if constexpr (!is_complex<typename Cursor::Value> &&
                  (!Cursor::coded || (Height == 1 && Cursor::gathers))) {
      if (length >= shortest_stranded && !ordered)
        return for_units(1, length, Height * length, [&] { multiply_in_strands<Height>(at, *rows, length); });
    }
    for_units(1, length, Height * length, [&] { multiply_block<Height>(at, *rows, length); });
  };
  switch (group.height) {
    case 1: return for_blocks(std::integral_constant<int, 1>());
    case 2: return for_blocks(std::integral_constant<int, 2>());
    case 3: return for_blocks(std::integral_constant<int, 3>());
    default: return for_blocks(std::integral_constant<int, 4>());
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
