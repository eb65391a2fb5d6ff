#include "kernels/groups.hpp"

#include <limits>
#include <numeric>

#include "base/scalar.hpp"

namespace mpimgr::core {
namespace {

constexpr int32_t tallest = 4;
// Rows this long are not sorted by length: a missed branch at the end of one costs little.
constexpr int32_t long_row = 64;

struct Unit {
  uint16_t row, height;
  int32_t length;

  int key() const { return (height - 1) * (long_row + 1) + std::min(length, long_row); }
};

// The units of the rows not taken, in row order.
Buffer<Unit> find_units(const BandRows& band, const RowSet& taken) {
  Buffer<Unit> units;
  units.reserve(band.rows);
  for (int32_t row = 0, end = 0; row < band.rows; row = end) {
    end = row + 1;
    const int64_t length = band.length(row);
    if (length == 0 || taken[row]) continue;
    const int32_t* columns = band.columns + band.offsets[row];
    while (end < band.rows && band.length(end) == length && band.columns[band.offsets[end]] == columns[0] &&
           !taken[end] && std::equal(columns, columns + length, band.columns + band.offsets[end])) {
      ++end;
    }
    for (int32_t height = 0; row < end; row += height) {
      const int32_t left = end - row;
      height = left <= tallest ? left : left < 2 * tallest - 1 ? tallest - 1 : tallest;
      units.push_back(
          {static_cast<uint16_t>(row), static_cast<uint16_t>(height), static_cast<int32_t>(length)});
    }
  }
  return units;
}

Buffer<Unit> sorted_by_shape(const Buffer<Unit>& units) {
  std::array<int32_t, tallest*(long_row + 1) + 1> starts{};
  for (const Unit& unit : units) ++starts[unit.key() + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  Buffer<Unit> sorted(units.size());
  for (const Unit& unit : units) sorted[starts[unit.key()]++] = unit;
  return sorted;
}

// Whether most entries need a cache line of x that no entry shortly before them did, judged by a sample.
bool is_scattered(const BandRows& band, int64_t value_bytes) {
  constexpr int64_t sample = 2048, line = 64;
  std::bitset<1 << 16> seen;
  const int64_t count = std::min(sample, band.entries());
  for (int64_t k = 0; k < count; ++k) seen[band.columns[k] * value_bytes / line % seen.size()] = true;
  return 2 * static_cast<int64_t>(seen.count()) > count;
}

// Copies a row. Most are too short for memcpy to pay.
template <class T>
void copy_row(const T* from, int64_t length, T* to) {
  if (length > 8) {
    std::memcpy(to, from, length * sizeof(T));
    return;
  }
#pragma GCC unroll 8
  for (int64_t k = 0; k < 8; ++k) {
    if (k < length) to[k] = from[k];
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

  void count_entries(int64_t* lengths) const override {
    for_units(
        [&](const Group& group, int32_t row) { std::fill_n(lengths + row, group.height, group.length); });
  }

  void extract(const int64_t* offsets, const void* sequence, const int32_t* old_numbers, int32_t* columns,
               void* out) const override {
    int64_t first = 0;
    const auto* from = static_cast<const std::byte*>(sequence);
    for_units([&](const Group& group, int32_t row) {
      int32_t* to = columns + offsets[row];
      for (int32_t copy = 0; copy < group.height; ++copy) {
        for (int64_t k = first; k < first + group.length; ++k) {
          const int32_t column =
              pattern_.wide.empty() ? pattern_.first_column + pattern_.narrow[k] : pattern_.wide[k];
          *to++ = renumbered ? old_numbers[column] : column;
        }
      }
      first += group.length;
      const int64_t bytes = item_size * group.height * group.length;
      std::memcpy(static_cast<std::byte*>(out) + offsets[row] * item_size, from, bytes);
      from += bytes;
    });
  }

  void arrange(const int64_t* offsets, const void* given, void* sequence) const override {
    with_bits(item_size, [&]<class B>(B) {
      auto* to = static_cast<B*>(sequence);
      for_units([&](const Group& group, int32_t row) {
        const int64_t count = int64_t{group.height} * group.length;
        copy_row(static_cast<const B*>(given) + offsets[row], count, std::exchange(to, to + count));
      });
    });
  }

  std::string name() const override { return pattern_.wide.empty() ? "groups16" : "groups32"; }

  int64_t pattern_bytes() const override {
    return pattern_.groups.bytes() + pattern_.rows.bytes() + pattern_.narrow.bytes() + pattern_.wide.bytes();
  }

  std::span<int32_t> free_columns() override {
    return {pattern_.wide.data(),
            static_cast<size_t>(std::max<int64_t>(pattern_.wide.size() - x_lookahead, 0))};
  }

  void note_renumbered() override {
    renumbered = !pattern_.wide.empty();
    pattern_.scattered = false;
  }

 private:
  template <class F>
  void for_units(F unit) const {
    const uint16_t* row = pattern_.rows.data();
    for (const Group group : pattern_.groups) {
      for (int32_t i = 0; i < group.units; ++i) unit(group, *row++);
    }
  }

  GroupPattern pattern_;
  mpimgr_type type_;
};

template <class C>
void copy_columns(const BandRows& band, const Buffer<Unit>& units, int32_t first_column, C* to) {
  for (const Unit unit : units) {
    const int32_t* from = band.columns + band.offsets[unit.row];
    for (int32_t k = 0; k < unit.length; ++k) to[k] = static_cast<C>(from[k] - first_column);
    to += unit.length;
  }
}

}  // namespace

std::unique_ptr<Format> make_groups(const BandRows& band, const Traits& traits, Arena& arena,
                                    const RowSet& taken) {
  const Buffer<Unit> units = sorted_by_shape(find_units(band, taken));
  if (units.empty()) return nullptr;

  GroupPattern pattern;
  pattern.ordered = traits.ordered;
  pattern.rows = arena.allocate<uint16_t>(units.size());
  Buffer<Group> groups;
  int32_t least = std::numeric_limits<int32_t>::max(), most = 0;
  int64_t columns = 0, entries = 0;
  for (int64_t i = 0; i < units.size(); ++i) {
    const Unit unit = units[i];
    if (i == 0 || unit.height != units[i - 1].height || unit.length != units[i - 1].length ||
        groups[groups.size() - 1].units == most_units) {
      groups.push_back({unit.height, unit.length, 0});
    }
    ++groups[groups.size() - 1].units;
    pattern.rows[i] = unit.row;
    least = std::min(least, band.columns[band.offsets[unit.row]]);
    most = std::max(most, band.columns[band.offsets[unit.row + 1] - 1]);
    columns += unit.length;
    entries += int64_t{unit.length} * unit.height;
  }
  pattern.groups = arena.copy(groups);
  pattern.band_rows = traits.large ? band.rows : 0;
  pattern.last_column = most;

  if (most - least <= std::numeric_limits<uint16_t>::max()) {
    pattern.first_column = least;
    pattern.narrow = arena.allocate<uint16_t>(columns);
    copy_columns(band, units, least, pattern.narrow.data());
  } else {
    pattern.wide = arena.allocate<int32_t>(columns + x_lookahead);
    copy_columns(band, units, 0, pattern.wide.data());
    std::fill_n(&pattern.wide[columns], x_lookahead, 0);
    constexpr int64_t cached_bytes = int64_t{1} << 20;
    const int64_t value_bytes = value_size(traits.type);
    pattern.scattered = (most - least) * value_bytes > cached_bytes && is_scattered(band, value_bytes);
  }

  const bool scattered = pattern.scattered;
  auto format = std::make_unique<Groups>(std::move(pattern), traits.type);
  format->scattered = scattered;
  format->entries = format->items = entries;
  format->item_size = value_size(traits.type);
  format->worth_coding = traits.large;
  return format;
}

}  // namespace mpimgr::core
