#include "kernels/slices.hpp"

#include <limits>

#include "base/scalar.hpp"
#include "kernels/slice_kernels.hpp"

namespace mpimgr::core {
namespace {

constexpr uint8_t full = 0xff;

// A mask's bits, one a lane.
constexpr auto lanes_of = [] {
  std::array<std::array<int32_t, slice_rows>, full + 1> table{};
  for (int mask = 0; mask <= full; ++mask) {
    for (int lane = 0; lane < slice_rows; ++lane) table[mask][lane] = mask >> lane & 1;
  }
  return table;
}();

// A diagonal must hold 5.5 entries of 8 on average: then it is never much larger than plain CSR.
int64_t most_diagonals(int64_t entries) { return entries * 2 / 11; }

// Finds the diagonals of slices, once for all slices that are shifts of each other.
class DiagonalFinder {
 public:
  DiagonalFinder(const BandRows& band, int32_t cols) : band_(band), cols_(cols) {}

  // Its count is 0 if the slice does not suit the format.
  Slice find(int32_t row) {
    if (entries(row) == 0) return {};
    Slice& known = known_[hash(row) % known_.size()];
    if (known.count == 0 || !is_shift(row, known.row)) {
      const Slice merged = merge(row);
      if (merged.count == 0) return {};
      known = merged;
    }
    const bool inside = row + shifts[known.first] >= 0 &&
                        int64_t{row} + shifts[known.first + known.count - 1] + slice_rows <= cols_;
    return inside ? Slice{row, known.first, known.count} : Slice{};
  }

  int64_t entries(int32_t row) const { return band_.offsets[row + slice_rows] - band_.offsets[row]; }

  Buffer<int32_t> shifts;
  Buffer<uint8_t> masks;

 private:
  uint32_t hash(int32_t row) const {
    const int32_t* columns = band_.columns + band_.offsets[row];
    uint32_t sum = 0;
    for (int64_t k = 0, count = entries(row); k < count; ++k) sum += static_cast<uint32_t>(columns[k] - row);
    for (int lane = 0; lane < slice_rows; ++lane)
      sum = sum * 33 + static_cast<uint32_t>(band_.length(row + lane));
    return (sum * 0x9e3779b1U) >> 16;
  }

  bool is_shift(int32_t row, int32_t other) const {
    for (int lane = 0; lane < slice_rows; ++lane) {
      if (band_.length(row + lane) != band_.length(other + lane)) return false;
    }
    const int32_t *ours = band_.columns + band_.offsets[row], *theirs = band_.columns + band_.offsets[other];
    int32_t differ = 0;
    for (int64_t k = 0, count = entries(row); k < count; ++k) differ |= (ours[k] - row) ^ (theirs[k] - other);
    return differ == 0;
  }

  // An 8-way merge of the rows by shift, without branches that depend on the data.
  Slice merge(int32_t row) {
    constexpr int32_t none = std::numeric_limits<int32_t>::max();
    const int64_t limit = most_diagonals(entries(row)), first = shifts.size();
    if (first + limit > none) return {};
    lists_.clear();
    int32_t* list = lists_.extend(entries(row) + slice_rows);
    std::array<const int32_t*, slice_rows> heads{};
    for (int lane = 0; lane < slice_rows; ++lane) {
      const int32_t* columns = band_.columns + band_.offsets[row + lane];
      const int64_t length = band_.length(row + lane);
      for (int64_t k = 0; k < length; ++k) list[k] = columns[k] - row - lane;
      list[length] = none;
      heads[lane] = std::exchange(list, list + length + 1);
    }
    int32_t* new_shifts = shifts.extend(limit);
    uint8_t* new_masks = masks.extend(limit);
    int64_t count = 0;
    for (;; ++count) {
      const auto least = [&](int a, int b) { return std::min(*heads[a], *heads[b]); };
      const int32_t shift = std::min(std::min(least(0, 1), least(2, 3)), std::min(least(4, 5), least(6, 7)));
      if (shift == none) break;
      if (count == limit) {
        count = 0;
        break;
      }
      unsigned mask = 0;
      for (int lane = 0; lane < slice_rows; ++lane) {
        const unsigned present = *heads[lane] == shift ? 1 : 0;
        mask |= present << lane;
        heads[lane] += present;
      }
      new_shifts[count] = shift;
      new_masks[count] = static_cast<uint8_t>(mask);
    }
    shifts.resize(first + count);
    masks.resize(first + count);
    return {row, static_cast<int32_t>(first), static_cast<int32_t>(count)};
  }

  const BandRows& band_;
  int32_t cols_;
  std::array<Slice, 256> known_{};  // A cache: a collision only costs a merge.
  Buffer<int32_t> lists_;
};

class Slices final : public Format {
 public:
  Slices(SlicePattern pattern, SliceKernels kernels, bool ordered)
      : pattern_(std::move(pattern)), kernels_(kernels), ordered_(ordered) {}

  void multiply(const Operands& operands) const override { kernels_.multiply(pattern_, values, operands); }

  void multiply_transposed(const Operands& operands, bool conjugate) const override {
    kernels_.multiply_transposed(pattern_, values, operands, conjugate);
  }

  std::unique_ptr<Format> copy_for(mpimgr_type type) const override {
    auto copy = std::make_unique<Slices>(*this);
    copy->kernels_ = slice_kernels(type, ordered_);
    return copy;
  }

  bool has_pattern_of(const Format& other) const override {
    const auto* alike = dynamic_cast<const Slices*>(&other);
    return alike != nullptr && renumbered == other.renumbered && pattern_ == alike->pattern_;
  }

  void count_entries(int64_t* lengths) const override {
    std::array<int32_t, slice_rows> counts{};
    int32_t counted = -1;
    for (const Slice& slice : pattern_.slices) {
      if (std::exchange(counted, slice.first) != slice.first) {
        counts = {};
        for (const uint8_t mask : std::span(&pattern_.masks[slice.first], slice.count)) {
          for (int lane = 0; lane < slice_rows; ++lane) counts[lane] += lanes_of[mask][lane];
        }
      }
      std::copy(counts.begin(), counts.end(), lengths + slice.row);
    }
  }

  void extract(const int64_t* offsets, const void* sequence, const int32_t* /*old_numbers*/, int32_t* columns,
               void* out) const override {
    with_bits(item_size / slice_rows, [&]<class B>(B) {
      const auto* item = static_cast<const B*>(sequence);
      auto* to = static_cast<B*>(out);
      for (const Slice slice : pattern_.slices) {
        const uint8_t* masks = &pattern_.masks[slice.first];
        const int32_t* shifts = &pattern_.shifts[slice.first];
        const int64_t first = offsets[slice.row], count = slice.count;
        if (offsets[slice.row + slice_rows] - first == count * slice_rows) {
          for (int64_t d = 0; d < count; ++d, item += slice_rows) {
            __builtin_prefetch(reinterpret_cast<const char*>(item) + 4096);
            const int32_t column = slice.row + shifts[d];
            for (int lane = 0; lane < slice_rows; ++lane) {
              columns[first + lane * count + d] = column + lane;
              to[first + lane * count + d] = item[lane];
            }
          }
          continue;
        }
        for (int lane = 0; lane < slice_rows; ++lane) {
          for (int64_t d = lane; d < count; d += slice_rows)
            __builtin_prefetch(reinterpret_cast<const char*>(item + d * slice_rows) + 4096);
          // Each diagonal is written, and a gap is then written over.
          for (int64_t d = 0, k = offsets[slice.row + lane], last = offsets[slice.row + lane + 1]; k < last;
               ++d) {
            columns[k] = slice.row + lane + shifts[d];
            to[k] = item[d * slice_rows + lane];
            k += masks[d] >> lane & 1;
          }
        }
        item += count * slice_rows;
      }
    });
  }

  void find_diagonal(int64_t first_row, const void* sequence, const int32_t* /*old_numbers*/,
                     void* out) const override {
    const auto* item = static_cast<const std::byte*>(sequence);
    for (const Slice slice : pattern_.slices) {
      const int32_t* shifts = &pattern_.shifts[slice.first];
      const int64_t d = std::find(shifts, shifts + slice.count, first_row) - shifts;
      if (d < slice.count)
        std::memcpy(static_cast<std::byte*>(out) + slice.row * (item_size / slice_rows), item + d * item_size,
                    item_size);
      item += slice.count * item_size;
    }
  }

  void find_marked(const uint8_t* rows, const uint8_t* columns, const int32_t* /*old_numbers*/,
                   Buffer<StoredEntry>& found) const override {
    const auto eight = [](const uint8_t* marks) {
      uint64_t word = 0;
      std::memcpy(&word, marks, sizeof word);
      return word;
    };
    int64_t place = 0;
    for (const Slice slice : pattern_.slices) {
      const uint64_t marked_rows = eight(rows + slice.row);
      for (int32_t d = slice.first; d < slice.first + slice.count; ++d, place += slice_rows) {
        const int32_t column = slice.row + pattern_.shifts[d];
        if ((marked_rows | eight(columns + column)) == 0) continue;
        for (int lane = 0; lane < slice_rows; ++lane) {
          if (((rows[slice.row + lane] | columns[column + lane]) & pattern_.masks[d] >> lane) != 0)
            found.push_back({slice.row + lane, column + lane, place + lane});
        }
      }
    }
  }

  void arrange(const int64_t* offsets, const void* given, void* sequence) const override {
    with_bits(item_size / slice_rows, [&]<class B>(B zero) {
      auto* item = static_cast<B*>(sequence);
      for (const Slice& slice : pattern_.slices) {
        std::array<const B*, slice_rows> rows{};
        for (int lane = 0; lane < slice_rows; ++lane) {
          rows[lane] = static_cast<const B*>(given) + offsets[slice.row + lane];
        }
        // The rows are read across, which the processor does not foresee.
        const B* ahead = rows[0] + 4096 / sizeof(B);
        for (const uint8_t mask : std::span(&pattern_.masks[slice.first], slice.count)) {
          __builtin_prefetch(std::exchange(ahead, ahead + slice_rows));
          if (mask == full) {
            for (int lane = 0; lane < slice_rows; ++lane) item[lane] = *rows[lane]++;
          } else {
            for (int lane = 0; lane < slice_rows; ++lane)
              item[lane] = (mask >> lane & 1) != 0 ? *rows[lane]++ : zero;
          }
          item += slice_rows;
        }
      }
    });
  }

  void note_repeats(Values& fresh, Arena& arena) const override {
    if (!fresh.coded()) return;
    const Stored<Slice>& slices = pattern_.slices;
    fresh.repeats = arena.allocate<uint8_t>(slices.size());
    const uint8_t* codes = fresh.codes.data();
    for (int64_t k = 0, alike = 0; k < slices.size(); codes += slices[k++].count) {
      const Slice slice = slices[k];
      const bool same = k > 0 && slice.first == slices[k - 1].first &&
                        slice.row == slices[k - 1].row + slice_rows &&
                        std::equal(codes, codes + slice.count, codes - slice.count);
      alike = same ? alike + 1 : 1;
      fresh.repeats[k] = 0;
      if (alike % repeated_slices == 0) fresh.repeats[k + 1 - repeated_slices] = 1;
    }
  }

  int layout() const override { return StorageKind::slices; }

  int64_t pattern_bytes() const override {
    return pattern_.slices.bytes() + pattern_.shifts.bytes() + pattern_.masks.bytes();
  }

 private:
  SlicePattern pattern_;
  SliceKernels kernels_;
  bool ordered_;
};

// A few slices tell whether the band is worth the search.
bool looks_regular(const BandRows& band, int32_t cols) {
  constexpr int samples = 5;
  const int32_t slices = band.rows / slice_rows;
  DiagonalFinder finder(band, cols);
  int suited = 0, empty = 0;
  for (int sample = 0; sample < samples; ++sample) {
    const int32_t row = slices * (2 * sample + 1) / (2 * samples) * slice_rows;
    suited += finder.find(row).count > 0 ? 1 : 0;
    empty += finder.entries(row) == 0 ? 1 : 0;
  }
  return 3 * suited >= samples - empty;
}

}  // namespace

std::unique_ptr<Format> make_slices(const BandRows& band, const MatrixProperties& properties, Arena& arena,
                                    RowSet& taken) {
  const SliceKernels kernels = slice_kernels(properties.type, properties.ordered);
  if (!properties.rising || kernels.multiply == nullptr || band.rows < slice_rows) return nullptr;
  if (!looks_regular(band, properties.cols)) return nullptr;

  DiagonalFinder finder(band, properties.cols);
  Buffer<Slice> slices;
  int64_t entries = 0, diagonals = 0;
  Range columns{properties.cols, 0};
  for (int32_t row = 0; row + slice_rows <= band.rows; row += slice_rows) {
    const Slice slice = finder.find(row);
    if (slice.count == 0) continue;
    slices.push_back(slice);
    entries += finder.entries(row);
    diagonals += slice.count;
    const int64_t least = row + finder.shifts[slice.first],
                  most = row + finder.shifts[slice.first + slice.count - 1];
    columns = {std::min(columns.first, least), std::max(columns.last, most + slice_rows)};
    for (int lane = 0; lane < slice_rows; ++lane) taken[row + lane] = true;
  }
  if (slices.empty()) return nullptr;

  auto format = std::make_unique<Slices>(
      SlicePattern{arena.copy(slices), arena.copy(finder.shifts), arena.copy(finder.masks), band.rows},
      kernels, properties.ordered);
  format->entries = entries;
  format->items = diagonals;
  format->item_size = slice_rows * value_size(properties.type);
  format->compression = {.codes = true, .real_size = properties.real_size()};
  format->column_range = columns;
  return format;
}

}  // namespace mpimgr::core
