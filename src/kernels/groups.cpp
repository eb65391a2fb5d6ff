#include "kernels/groups.hpp"

#include <limits>
#include <numeric>

#include "base/scalar.hpp"
#include "base/tuning.hpp"

namespace mpimgr::core {
namespace {

constexpr int32_t tallest = 4;
// Rows this long are not sorted by length: a missed branch at the end of one costs little.
constexpr int32_t long_row = 64;
// A kernel prefetches between groups, so they are kept small.
constexpr int64_t most_group_entries = 256;

struct Unit {
  uint16_t row, height;
  int32_t length;

  int key() const { return (height - 1) * (long_row + 1) + std::min(length, long_row); }
};

// Whether two rows have the same columns, and enough of them that a block gains more than a bundle.
bool share_a_block(const BandRows& band, int32_t row, int32_t other) {
  constexpr int32_t shortest_block = 6;
  const int64_t length = band.length(row);
  const int32_t *ours = band.columns + band.offsets[row], *theirs = band.columns + band.offsets[other];
  return length >= shortest_block && band.length(other) == length && *ours == *theirs &&
         std::equal(ours, ours + length, theirs);
}

// The units of the rows not taken, in row order.
Buffer<Unit> find_units(const BandRows& band, const RowSet& taken) {
  Buffer<Unit> units;
  units.reserve(band.rows);
  for (int32_t row = 0, end = 0; row < band.rows; row = end) {
    end = row + 1;
    const int64_t length = band.length(row);
    if (length == 0 || taken[row]) continue;
    while (end < band.rows && share_a_block(band, row, end) && !taken[end]) ++end;
    for (int32_t height = 0; row < end; row += height) {
      const int32_t left = end - row;
      height = left <= tallest ? left : left < 2 * tallest - 1 ? tallest - 1 : tallest;
      units.push_back(
          {static_cast<uint16_t>(row), static_cast<uint16_t>(height), static_cast<int32_t>(length)});
    }
  }
  return units;
}

// Sorts a window at a time, no wider than gives long runs of each shape: each run is a pass over the window's
// part of x and y, which should stay in the L1 cache.
Buffer<Unit> sorted_by_shape(const Buffer<Unit>& units) {
  constexpr int keys = tallest * (long_row + 1), wanted_run = 64;
  std::bitset<keys> shapes;
  for (const Unit& unit : units) shapes[unit.key()] = true;
  const int64_t window = wanted_run * std::max<int64_t>(shapes.count(), 4);
  Buffer<Unit> sorted(units.size());
  for (int64_t first = 0; first < units.size(); first += window) {
    const std::span some(&units[first], std::min(window, units.size() - first));
    std::array<int32_t, keys + 1> starts{};
    for (const Unit& unit : some) ++starts[unit.key() + 1];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    for (const Unit& unit : some) sorted[first + starts[unit.key()]++] = unit;
  }
  return sorted;
}

// Whether most entries need a cache line of x that no entry shortly before them did, judged by a sample.
bool is_scattered(const BandRows& band, int64_t value_bytes) {
  constexpr int64_t line = 64;
  const int64_t sample = std::max<int64_t>(tuning().cache_bytes / (8 * line), 8);
  std::bitset<1 << 16> seen;
  const int64_t count = std::min(sample, band.entries());
  for (int64_t k = 0; k < count; ++k) seen[band.columns[k] * value_bytes / line % seen.size()] = true;
  return 2 * static_cast<int64_t>(seen.count()) > count;
}

// Fills the groups and the rows of a pattern.
void list_groups(const Buffer<Unit>& units, bool bundles, Arena& arena, GroupPattern& pattern) {
  Buffer<Group> groups;
  pattern.rows = arena.allocate<uint16_t>(units.size());
  uint16_t* rows = pattern.rows.data();
  for (const bool bundled : {true, false}) {
    for (const Unit *first = units.begin(), *last = first; first != units.end(); first = last) {
      last = std::find_if(first, units.end(), [&](Unit unit) {
        return unit.length != first->length || unit.height != first->height;
      });
      const Unit* middle = bundles && first->height == 1 ? last - (last - first) % bundle_rows : first;
      Group group{first->length, 0, static_cast<uint8_t>(bundled ? bundle_rows : first->height), bundled};
      const std::span chosen = bundled ? std::span(first, middle) : std::span(middle, last);
      for (const Unit unit : chosen) *rows++ = unit.row;
      for (int64_t left = std::ssize(chosen) / group.listed_rows(); left > 0; left -= group.units) {
        group.units = static_cast<uint16_t>(std::min(left, divide_up(most_group_entries, group.entries())));
        groups.push_back(group);
      }
    }
  }
  pattern.groups = arena.copy(groups);
}

// Where a row lies: its k-th entry is k steps after these places in the columns and the values.
struct Place {
  int32_t row, length;
  int64_t column, value, step;
};

template <class F>
void for_rows(const GroupPattern& pattern, F body) {
  const uint16_t* rows = pattern.rows.data();
  int64_t column = 0, value = 0;
  for (const Group group : pattern.groups) {
    for (int32_t unit = 0; unit < group.units; ++unit) {
      if (group.bundled) {
        for (int32_t i = 0; i < bundle_rows; ++i)
          body(Place{rows[i], group.length, column + i, value + i, bundle_rows});
      } else {
        for (int32_t i = 0; i < group.height; ++i)
          body(Place{*rows + i, group.length, column, value + i * int64_t{group.length}, 1});
      }
      rows += group.listed_rows();
      column += group.columns();
      value += group.entries();
    }
  }
}

class Groups final : public Format {
 public:
  Groups(GroupPattern pattern, mpimgr_type type) : pattern_(std::move(pattern)), type_(type) {}

  void multiply(const Operands& operands) const override {
    multiply_groups(pattern_, values, type_, operands);
  }

  void multiply_transposed(const Operands& operands, bool conjugate) const override {
    multiply_groups_transposed(pattern_, values, type_, operands, conjugate);
  }

  std::unique_ptr<Format> copy_for(mpimgr_type type) const override {
    auto copy = std::make_unique<Groups>(*this);
    copy->type_ = type;
    return copy;
  }

  void count_entries(int64_t* lengths) const override {
    for_rows(pattern_, [&](Place place) { lengths[place.row] = place.length; });
  }

  void extract(const int64_t* offsets, const void* sequence, const int32_t* old_numbers, int32_t* columns,
               void* out) const override {
    with_bits(value_size(type_), [&]<class B>(B) {
      with_columns(old_numbers, [&](auto column_at) {
        for_rows(pattern_, [=](Place place) {
          const B* from = static_cast<const B*>(sequence) + place.value;
          __builtin_prefetch(from + 512 + (place.value & (place.step - 1)) * place.length);
          for (int64_t k = 0, to = offsets[place.row]; k < place.length; ++k, ++to) {
            columns[to] = column_at(place.column + k * place.step);
            static_cast<B*>(out)[to] = from[k * place.step];
          }
        });
      });
    });
  }

  void find_diagonal(int64_t first_row, const void* sequence, const int32_t* old_numbers,
                     void* out) const override {
    with_bits(value_size(type_), [&]<class B>(B) {
      with_columns(old_numbers, [&](auto column_at) {
        for_rows(pattern_, [=](Place place) {
          // Where a row has it cannot be foreseen, so the search has no branch.
          int64_t found = 0;
          for (int64_t k = 0; k < place.length; ++k)
            found += (k + 1) * int64_t{column_at(place.column + k * place.step) == first_row + place.row};
          if (found > 0)
            static_cast<B*>(out)[place.row] =
                static_cast<const B*>(sequence)[place.value + (found - 1) * place.step];
        });
      });
    });
  }

  void find_marked(const uint8_t* rows, const uint8_t* columns, const int32_t* old_numbers,
                   Buffer<StoredEntry>& found) const override {
    with_columns(old_numbers, [&](auto column_at) {
      for_rows(pattern_, [&](Place place) {
        uint8_t any = rows[place.row];
        for (int64_t k = 0; k < place.length; ++k) any |= columns[column_at(place.column + k * place.step)];
        for (int64_t k = 0; any != 0 && k < place.length; ++k) {
          const int32_t column = column_at(place.column + k * place.step);
          if ((rows[place.row] | columns[column]) != 0)
            found.push_back({place.row, column, place.value + k * place.step});
        }
      });
    });
  }

  void arrange(const int64_t* offsets, const void* given, void* sequence) const override {
    with_bits(value_size(type_), [&]<class B>(B zero) {
      auto* all = static_cast<B*>(sequence);
      all[items * item_size / sizeof(B) - 1] = zero;  // The last pair may be half empty.
      // Rows are read out of order, so the values after these are fetched in order.
      const B* ahead = static_cast<const B*>(given) + entries;
      for_rows(pattern_, [&](Place place) {
        const B* from = static_cast<const B*>(given) + offsets[place.row];
        __builtin_prefetch(ahead + place.value + (place.value & (place.step - 1)) * place.length, 0, 2);
        if (place.step == 1) {
          std::copy_n(from, place.length, all + place.value);
        } else {
          for (int64_t k = 0; k < place.length; ++k) all[place.value + k * bundle_rows] = from[k];
        }
      });
    });
  }

  int layout() const override {
    return pattern_.wide.empty() ? StorageKind::groups16 : StorageKind::groups32;
  }

  int64_t pattern_bytes() const override {
    return pattern_.groups.bytes() + pattern_.rows.bytes() + pattern_.narrow.bytes() + pattern_.wide.bytes();
  }

  std::span<int32_t> free_columns() override {
    return {pattern_.wide.data(),
            static_cast<size_t>(std::max<int64_t>(pattern_.wide.size() - x_lookahead, 0))};
  }

  void note_renumbered() override {
    renumbered = !pattern_.wide.empty();
    pattern_.scattered = renumbered;  // The seldom used columns still miss the cache.
  }

 private:
  // Calls body(column_at), where column_at(k) is the k-th stored column as it was first numbered.
  template <class F>
  void with_columns(const int32_t* old_numbers, F body) const {
    const uint16_t* narrow = pattern_.narrow.data();
    const int32_t* wide = pattern_.wide.data();
    if (wide == nullptr)
      return body([narrow, first = pattern_.first_column](int64_t k) { return first + narrow[k]; });
    body([wide, old = renumbered ? old_numbers : nullptr](int64_t k) {
      return old != nullptr ? old[wide[k]] : wide[k];
    });
  }

  GroupPattern pattern_;
  mpimgr_type type_;
};

template <class C>
void copy_columns(const BandRows& band, const GroupPattern& pattern, C* to) {
  for_rows(pattern, [&, first_column = pattern.first_column](Place place) {
    const int32_t* from = band.columns + band.offsets[place.row];
    for (int64_t k = 0; k < place.length; ++k)
      to[place.column + k * place.step] = static_cast<C>(from[k] - first_column);
  });
}

}  // namespace

std::unique_ptr<Format> make_groups(const BandRows& band, const MatrixProperties& properties, Arena& arena,
                                    const RowSet& taken) {
  const Buffer<Unit> units = sorted_by_shape(find_units(band, taken));
  if (units.empty()) return nullptr;

  GroupPattern pattern;
  pattern.ordered = properties.ordered;
  const bool real = properties.type == MPIMGR_FLOAT32 || properties.type == MPIMGR_FLOAT64;
  list_groups(units, real, arena, pattern);
  int32_t least = std::numeric_limits<int32_t>::max(), most = 0;
  int64_t columns = 0, entries = 0;
  for (const Unit unit : units) {
    const std::span row(band.columns + band.offsets[unit.row], unit.length);
    const auto [low, high] = properties.rising ? std::ranges::minmax_result<int32_t>{row.front(), row.back()}
                                               : std::ranges::minmax(row);
    least = std::min(least, low);
    most = std::max(most, high);
    columns += unit.length;
    entries += int64_t{unit.length} * unit.height;
  }
  pattern.band_rows = properties.large ? band.rows : 0;
  pattern.last_column = most;

  const int64_t cached_bytes = tuning().cache_bytes;
  if (most - least < std::min<int64_t>(tuning().narrow_columns, 1 << 16)) {
    pattern.first_column = least;
    pattern.narrow = arena.allocate<uint16_t>(columns);
    copy_columns(band, pattern, pattern.narrow.data());
  } else {
    pattern.wide = arena.allocate<int32_t>(columns + x_lookahead);
    copy_columns(band, pattern, pattern.wide.data());
    std::fill_n(&pattern.wide[columns], x_lookahead, 0);
    const int64_t value_bytes = value_size(properties.type);
    pattern.scattered = (most - least) * value_bytes > cached_bytes && is_scattered(band, value_bytes);
  }

  const bool scattered = pattern.scattered;
  auto format = std::make_unique<Groups>(std::move(pattern), properties.type);
  format->scattered = scattered;
  format->fills_cache = (most - least) * value_size(properties.type) > cached_bytes / 4;
  format->entries = entries;
  format->items = real ? divide_up(entries, 2) : entries;
  format->item_size = value_size(properties.type) * (real ? 2 : 1);
  format->compression = {.codes = properties.large, .real_size = properties.real_size()};
  format->column_range = {least, int64_t{most} + 1};
  return format;
}

}  // namespace mpimgr::core
