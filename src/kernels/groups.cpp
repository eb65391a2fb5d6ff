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
  // On an irregular matrix each of these tests is hard to foresee, but all together nearly always fail.
  const bool likely = (length >= shortest_block) & (band.length(other) == length);
  const int64_t skip = (theirs - ours) & -int64_t{likely};
  const int32_t differ =
      (ours[0] ^ ours[skip]) | (ours[length - 1] ^ ours[length - 1 + skip]) | int32_t{!likely};
  return differ == 0 && std::equal(ours, ours + length, theirs);
}

// The units of the rows not taken, in row order.
Buffer<Unit> find_units(const BandRows& band, const RowSet& taken) {
  Buffer<Unit> units(band.rows);
  Unit* next = units.data();
  for (int32_t row = 0, end = 0; row < band.rows; row = end) {
    end = row + 1;
    const auto length = static_cast<int32_t>(band.length(row));
    if (length == 0 || taken[row]) continue;
    while (end < band.rows && share_a_block(band, row, end) && !taken[end]) ++end;
    for (int32_t height = 0; row < end; row += height) {
      const int32_t left = end - row;
      height = left <= tallest ? left : left < 2 * tallest - 1 ? tallest - 1 : tallest;
      *next++ = {static_cast<uint16_t>(row), static_cast<uint16_t>(height), length};
    }
  }
  units.resize(next - units.data());
  return units;
}

// Sorts a window at a time, no wider than gives long runs of each shape: each run is a pass over the window's
// part of x and y, which should stay in the L1 cache.
Buffer<Unit> sorted_by_shape(const Buffer<Unit>& units) {
  constexpr int keys = tallest * (long_row + 1), wanted_run = 64;
  std::array<bool, keys> shapes{};
  for (const Unit& unit : units) shapes[unit.key()] = true;
  const int64_t window = wanted_run * std::max<int64_t>(std::ranges::count(shapes, true), 4);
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

// A bundle, or one row. The k-th entry of its row i lies k * Rows + i after these places in the columns and
// the values.
template <int Rows>
struct Place {
  std::array<int32_t, Rows> rows;
  int64_t length, column, value;
};

template <class F>
void for_places(const GroupPattern& pattern, F body) {
  const uint16_t* rows = pattern.rows.data();
  int64_t column = 0, value = 0;
  for (const Group group : pattern.groups) {
    const int64_t length = group.length;
    for (int32_t unit = 0; unit < group.units; ++unit) {
      if (group.bundled) {
        body(Place<bundle_rows>{{rows[0], rows[1], rows[2], rows[3]}, length, column, value});
      } else {
        for (int32_t i = 0; i < group.height; ++i)
          body(Place<1>{{*rows + i}, length, column, value + i * length});
      }
      rows += group.listed_rows();
      column += group.columns();
      value += group.entries();
    }
  }
}

// Where each of its rows starts in a band's CSR array.
template <class T, int Rows>
std::array<T*, Rows> starts_of(const Place<Rows>& place, T* array, const int64_t* offsets) {
  std::array<T*, Rows> starts{};
  for (int i = 0; i < Rows; ++i) starts[i] = array + offsets[place.rows[i]];
  return starts;
}

// For a pass over the values, in which the processor would not get ahead by itself.
template <class B, int Rows>
void prefetch_beside(const Place<Rows>& place, const B* ahead) {
  for (int64_t k = 0; k < place.length * Rows; k += cache_line / sizeof(B))
    __builtin_prefetch(ahead + place.value + k, 0, 2);
}

class Groups final : public Format {
 public:
  Groups(GroupPattern pattern, mpimgr_type type) : pattern_(std::move(pattern)), type_(type) {}

  void multiply(const Operands& operands) const override {
    if (operands.interleaved != nullptr) return interleaved_kernel(type_)(pattern_, values, operands);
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

  bool has_pattern_of(const Format& other) const override {
    const auto* alike = dynamic_cast<const Groups*>(&other);
    return alike != nullptr && renumbered == other.renumbered && pattern_ == alike->pattern_;
  }

  void count_entries(int64_t* lengths) const override {
    for_places(pattern_, [=](auto place) {
      for (const int32_t row : place.rows) lengths[row] = place.length;
    });
  }

  void extract(const int64_t* offsets, const void* sequence, const int32_t* old_numbers, int32_t* columns,
               void* out) const override {
    with_bits(value_size(type_), [&]<class B>(B) {
      const auto* stored = static_cast<const B*>(sequence);
      with_columns(old_numbers, [&](auto column_at) {
        for_places(pattern_, [=]<int Rows>(Place<Rows> place) {
          prefetch_beside(place, stored + 512);
          const auto to_columns = starts_of(place, columns, offsets);
          const auto to_values = starts_of(place, static_cast<B*>(out), offsets);
          for (int64_t k = 0; k < place.length; ++k) {
            for (int i = 0; i < Rows; ++i) {
              to_columns[i][k] = column_at(place.column + k * Rows + i);
              to_values[i][k] = stored[place.value + k * Rows + i];
            }
          }
        });
      });
    });
  }

  void find_diagonal(int64_t first_row, const void* sequence, const int32_t* old_numbers,
                     void* out) const override {
    with_bits(value_size(type_), [&]<class B>(B) {
      const auto* stored = static_cast<const B*>(sequence);
      with_columns(old_numbers, [&](auto column_at) {
        for_places(pattern_, [=]<int Rows>(Place<Rows> place) {
          prefetch_beside(place, stored + 512);
          // Where a row has it cannot be foreseen, so the search has no branch.
          std::array<int32_t, Rows> found{};
          for (int32_t k = 0; k < place.length; ++k) {
            for (int i = 0; i < Rows; ++i) {
              const bool here = column_at(place.column + int64_t{k} * Rows + i) - place.rows[i] ==
                                static_cast<int32_t>(first_row);
              found[i] |= (k + 1) & -int32_t{here};
            }
          }
          for (int i = 0; i < Rows; ++i) {
            if (found[i] > 0)
              static_cast<B*>(out)[place.rows[i]] = stored[place.value + int64_t{found[i] - 1} * Rows + i];
          }
        });
      });
    });
  }

  void find_marked(const uint8_t* rows, const uint8_t* columns, const int32_t* old_numbers,
                   Buffer<StoredEntry>& found) const override {
    with_columns(old_numbers, [&](auto column_at) {
      int64_t scanned = -1;  // The rows of a block share their columns.
      unsigned any_column = 0;
      for_places(pattern_, [&]<int Rows>(Place<Rows> place) {
        if (std::exchange(scanned, place.column) != place.column) {
          unsigned any = 0;
#pragma GCC unroll 4
          for (int64_t k = 0; k < place.length * Rows; ++k) any |= columns[column_at(place.column + k)];
          any_column = any;
        }
        unsigned any = any_column;
        for (const int32_t row : place.rows) any |= rows[row];
        for (int64_t k = 0; any != 0 && k < place.length * Rows; ++k) {
          const int32_t row = place.rows[k % Rows], column = column_at(place.column + k);
          if ((rows[row] | columns[column]) != 0) found.push_back({row, column, place.value + k});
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
      for_places(pattern_, [=]<int Rows>(Place<Rows> place) {
        prefetch_beside(place, ahead);
        const auto from = starts_of(place, static_cast<const B*>(given), offsets);
        if constexpr (Rows == 1) {
          std::copy_n(from[0], place.length, all + place.value);
        } else {
          for (int64_t k = 0; k < place.length; ++k) {
            for (int i = 0; i < Rows; ++i) all[place.value + k * Rows + i] = from[i][k];
          }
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
Stored<C> stored_columns(const BandRows& band, const GroupPattern& pattern, int64_t count, Arena& arena) {
  Stored<C> stored = arena.allocate<C>(count + x_lookahead);
  std::fill_n(&stored[count], x_lookahead, 0);
  int64_t copied = -1;  // The rows of a block share their columns.
  for_places(pattern, [&, to = stored.data(), first = pattern.first_column]<int Rows>(Place<Rows> place) {
    if (std::exchange(copied, place.column) == place.column) return;
    const auto from = starts_of(place, band.columns, band.offsets);
    for (int64_t k = 0; k < place.length; ++k) {
      for (int i = 0; i < Rows; ++i) to[place.column + k * Rows + i] = static_cast<C>(from[i][k] - first);
    }
  });
  return stored;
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
    pattern.narrow = stored_columns<uint16_t>(band, pattern, columns, arena);
  } else {
    pattern.wide = stored_columns<int32_t>(band, pattern, columns, arena);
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
