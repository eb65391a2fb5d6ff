#include "matrix/converter.hpp"

#include <bit>

#include "base/scalar.hpp"
#include "base/tuning.hpp"

namespace mpimgr::core {
namespace {

// The least and the greatest column, and whether every row rises strictly.
struct Extent {
  int64_t least = INT64_MAX, most = INT64_MIN;
  bool sorted = true;
};

template <class I>
Extent extent_of(int32_t rows, const int64_t* offsets, const I* columns) {
  // Counting over all entries at once lets the compiler use SIMD.
  constexpr int64_t piece = 256;
  const int64_t entries = offsets[rows];
  int64_t falls = 0;
  for (int64_t first = 1; first < entries; first += piece) {
    for (size_t at = 0; at < piece; at += 64 / sizeof(I))
      __builtin_prefetch(columns + first + 4 * piece + at);
    int32_t some = 0;
    for (int64_t k = first; k < std::min(first + piece, entries); ++k)
      some += columns[k] <= columns[k - 1] ? 1 : 0;
    falls += some;
  }
  Extent extent;
  for (int32_t row = 0; row < rows; ++row) {
    const int64_t first = offsets[row], last = offsets[row + 1];
    if (first == last) continue;
    falls -= first > 0 && columns[first] <= columns[first - 1] ? 1 : 0;
    extent.least = std::min<int64_t>(extent.least, columns[first]);
    extent.most = std::max<int64_t>(extent.most, columns[last - 1]);
  }
  if (falls == 0) return extent;
  const auto [least, most] = std::minmax_element(columns, columns + entries);
  return {*least, *most, false};
}

}  // namespace

int64_t end_of_run(const Csr& piece, int64_t first, int64_t entries, int64_t most_rows, int64_t phase) {
  const int64_t aligned = first + (slice_rows - (phase + first) % slice_rows) % slice_rows;
  if (aligned > first) return std::min(aligned, piece.rows());
  const int64_t wanted = piece.offset(first) + entries;
  const int64_t end = first_where(first + 1, first + std::min(most_rows, piece.rows() - first),
                                  [&](int64_t row) { return piece.offset(row) >= wanted; });
  return std::min(first + divide_up(end - first, slice_rows) * slice_rows, piece.rows());
}

Converter::Converter(const Layout& layout, int32_t rank, mpimgr_type type, bool reproducible, int64_t entries)
    : owned_(layout.cols, rank),
      properties_{type, owned_.count(), reproducible, entries > tuning().cached_entries},
      first_position_(layout.first_held(rank)),
      builder_(properties_, layout.grid_cols == 1 ? layout.rows_held(rank) : -1, entries),
      workspaces_(threads_for(entries, entries_a_thread)) {}

void Converter::for_each(Range range, int64_t entries, FunctionRef<void(int64_t, Workspace&)> body) {
  const int threads = std::min(threads_for(entries, entries_a_thread), static_cast<int>(workspaces_.size()));
  for_shares(range.size(), threads, [&](Range mine) {
    for (int64_t i = mine.first; i < mine.last; ++i) body(range.first + i, workspaces_[mine.thread]);
  });
}

void Converter::add(const Csr& piece) {
  std::vector<int64_t> ends{0};
  while (ends.back() < piece.rows())
    ends.push_back(end_of_run(piece, ends.back(), tuning().band_entries, band_rows, first_position_ + rows_));
  const int64_t count = std::ssize(ends) - 1, done = std::ssize(bands_);
  bands_.resize(done + count);
  builder_.expect(done + count);
  const auto convert_band = [&](int64_t i, Workspace& workspace) {
    bands_[done + i] = with_index_type(piece.index_type(), [&]<class I>(I) {
      return convert<I>(done + i, rows_ + ends[i], piece, {ends[i], ends[i + 1]}, workspace);
    });
  };
  int64_t next = 0;
  while (next < count && builder_.may_halve()) convert_band(next++, workspaces_[0]);
  for_each({next, count}, piece.offset(piece.rows()) - piece.offset(ends[next]), convert_band);
  rows_ += piece.rows();
  entries_ += piece.entries();
}

template <class I>
Converter::Pending Converter::convert(int64_t number, int64_t first_row, const Csr& piece, Range range,
                                      Workspace& workspace) {
  const auto rows = static_cast<int32_t>(range.size());
  const int32_t base = piece.base();
  const int64_t skipped = piece.offset(range.first) - piece.offset(0), size = value_size(properties_.type);
  const I *given = piece.offsets<I>() + range.first, *columns = piece.columns<I>() + skipped;
  const std::byte* values = piece.values() + skipped * size;
  int64_t* offsets = room(workspace.offsets, rows + 1);
  for (int32_t row = 0; row <= rows; ++row) offsets[row] = given[row] - given[0];
  const int64_t entries = offsets[rows];

  const Extent extent = extent_of(rows, offsets, columns);
  require(entries == 0 || (extent.least >= base && extent.most - base < owned_.owners().size()),
          "a column is out of range");
  if (!extent.sorted) {
    Buffer<I> rebased(rows + 1);
    for (int32_t row = 0; row <= rows; ++row) rebased[row] = static_cast<I>(offsets[row] + base);
    const Csr sorted = sort_and_sum(
        Csr::borrow(rows, owned_.owners().size(), entries, rebased.data(), columns, values, piece.format()),
        properties_.ordered ? Summation::by_value : Summation::as_given);
    return convert<I>(number, first_row, sorted, {0, rows}, workspace);
  }

  Pending band;
  if (entries == 0 || (owned_.owners().contiguous() && extent.least - base >= owned_.start() &&
                       extent.most - base < owned_.start() + owned_.count())) {
    int32_t* local = room(workspace.columns, entries);
    const auto first = static_cast<I>(owned_.start() + base);
    for (int64_t k = 0; k < entries; ++k) local[k] = static_cast<int32_t>(columns[k] - first);
    builder_.store(number, {first_row, rows, offsets, local, values}, workspace.scratch);
  } else {
    with_bits(size, [&]<class B>(B) {
      band = split<I, B>(number, {first_row, rows, offsets, columns, values}, base, workspace);
    });
  }
  band.rows = rows;
  return band;
}

// Each entry is written to both parts and kept by one, which needs no branch.
template <class I, class B>
Converter::Pending Converter::split(int64_t number, const RowsOfBand<I>& whole, int32_t base,
                                    Workspace& workspace) {
  const int32_t rows = whole.rows;
  const int64_t* offsets = whole.offsets;
  const I* columns = whole.columns;
  const auto* values = reinterpret_cast<const B*>(whole.values);
  // An ordered row is summed whole, so it cannot be split.
  const int32_t own_columns = properties_.ordered ? 0 : owned_.count();
  const int64_t entries = offsets[rows], start = owned_.start();
  int32_t* owned_columns = room(workspace.columns, entries);
  int64_t* ghost_columns = room(workspace.ghost_columns, entries);
  auto* owned_values = reinterpret_cast<B*>(room(workspace.owned_values, entries * sizeof(B)));
  auto* ghost_values = reinterpret_cast<B*>(room(workspace.ghost_values, entries * sizeof(B)));
  Buffer<uint64_t> bits(entries / 64 + 1);
  Buffer<int64_t> ghosts_before(bits.size());

  int64_t ghosts = 0;
  const auto deal = [&, count = uint64_t(own_columns)](auto position) {
    int64_t taken = 0;
    for (int64_t w = 0; w < bits.size(); ++w) {
      ghosts_before[w] = taken;
      uint64_t word = 0;
      for (size_t at = 0; at < 64; at += 64 / sizeof(B)) __builtin_prefetch(values + 64 * w + 512 + at);
      for (int64_t k = 64 * w, last = std::min(k + 64, entries); k < last; ++k) {
        const int64_t column = columns[k] - base;
        const auto local = static_cast<uint64_t>(position(column) - start);
        const uint64_t ghost = local >= count ? 1 : 0;
        const B value = values[k];
        owned_columns[k - taken] = static_cast<int32_t>(local);
        owned_values[k - taken] = value;
        ghost_columns[taken] = column;
        ghost_values[taken] = value;
        taken += static_cast<int64_t>(ghost);
        word |= ghost << (k & 63);
      }
      bits[w] = word;
    }
    ghosts = taken;
  };
  if (owned_.owners().contiguous()) {
    deal([](int64_t column) { return column; });
  } else if (owned_.owners().distributed()) {
    deal([&](int64_t column) { return start + owned_.owners().find_local(owned_.rank(), column); });
  } else {
    deal([&](int64_t column) { return owned_.owners().position(column); });
  }

  int64_t* owned_offsets = room(workspace.owned_offsets, rows + 1);
  int64_t* ghost_offsets = room(workspace.ghost_offsets, rows + 1);
  for (int32_t row = 0; row <= rows; ++row) {
    const int64_t k = offsets[row];
    ghost_offsets[row] = ghosts_before[k / 64] + std::popcount(bits[k / 64] & ((uint64_t{1} << k % 64) - 1));
    owned_offsets[row] = k - ghost_offsets[row];
  }

  Pending band;
  builder_.store(number, {whole.first_row, rows, owned_offsets, owned_columns, workspace.owned_values.data()},
                 workspace.scratch);
  if (ghosts == 0) return band;
  if (ghosts < entries) band.ghost_bits = ghost_arenas_.patterns.copy(bits);
  band.offsets = pending_arena_->copy(workspace.ghost_offsets);
  band.columns = pending_arena_->copy(ghost_columns, ghosts);
  band.values = pending_arena_->copy(workspace.ghost_values.data(), ghosts * sizeof(B));
  return band;
}

RankEntries Converter::finish() && {
  pending_arena_.reset();
  std::vector<std::span<const int64_t>> lists;
  int64_t ghost_entries = 0;
  for (const Pending& band : bands_) ghost_entries += std::ssize(lists.emplace_back(band.columns));
  const auto numbers = std::make_shared<GhostNumbers>(lists);

  MatrixProperties ghost_properties = properties_;
  ghost_properties.cols = numbers->count();
  std::vector<Band> ghost(bands_.size());
  std::vector<Stored<uint64_t>> ghost_bits(bands_.size());
  const Buffer<int64_t> no_entries(band_rows + 1, 0);
  for_each({0, std::ssize(bands_)}, ghost_entries, [&](int64_t i, Workspace& workspace) {
    Pending band = std::move(bands_[i]);
    int32_t* columns = room(workspace.columns, band.columns.size());
    numbers->number(band.columns, columns);
    const int64_t* offsets = band.offsets.empty() ? no_entries.data() : band.offsets.data();
    ghost[i] = Band({0, band.rows, offsets, columns, band.values.data()}, ghost_properties, ghost_arenas_,
                    workspace.scratch);
    ghost_bits[i] = std::move(band.ghost_bits);
  });
  numbers->compact();
  // The entries in ghost columns would stay as scattered as they are.
  const bool may_reorder = entries_ >= 4 * ghost_entries;
  return {properties_.type,
          owned_,
          numbers,
          std::move(builder_).finish(may_reorder),
          std::make_unique<PlainStorage>(ghost_properties, std::move(ghost)),
          std::move(ghost_bits)};
}

}  // namespace mpimgr::core
