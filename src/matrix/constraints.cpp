#include "matrix/constraints.hpp"

#include "base/scalar.hpp"
#include "comm/together.hpp"
#include "comm/typed.hpp"
#include "matrix/stored_matrix.hpp"

namespace mpimgr::core {

Constraints::NewValues Constraints::classify(const StoredMatrix& matrix, const void* values) const {
  const RankEntries& mine = matrix.rank_entries();
  const int64_t size = matrix.value_bytes();
  // Counts of ranks.
  std::array<int64_t, 3> found{};
  auto& [with_removed, restored, changed] = found;
  const auto look_at = [&](Range bands, std::span<const Entry> watched) {
    together(matrix.comm(), [&] {
      std::vector<Entry> sorted(watched.begin(), watched.end());
      std::ranges::sort(sorted, {}, &Entry::row);
      const Buffer<int64_t> ghosts = mine.ghost_numbers->columns();
      auto next = sorted.begin();
      const auto* given = static_cast<const std::byte*>(values) + mine.first_entry(bands.first) * size;
      found = {removed.empty() ? 0 : 1, 0, 0};
      mine.for_each_band(bands, [&](const RankEntries::Entries& band) {
        for (; next != sorted.end() && next->row < band.first_row + band.rows; ++next) {
          const int64_t* offsets = band.offsets + (next->row - band.first_row);
          const int64_t column =
              next->is_ghost ? ghosts[next->column] : mine.owned_columns.global(next->column);
          const int64_t* at = std::lower_bound(band.columns + offsets[0], band.columns + offsets[1], column);
          if (matrix.rows().load(given + (at - band.columns) * size) != 0.0) restored = 1;
        }
        if (!std::equal(band.values, band.values + band.entries() * size, given)) changed = 1;
        given += band.entries() * size;
      });
    });
    allreduce(matrix.comm(), found.data(), std::ssize(found), MPIMGR_SUM);
  };

  // One entry of each rank nearly always settles it.
  const auto sample = std::span(removed).first(removed.empty() ? 0 : 1);
  const int64_t band = sample.empty() ? 0 : mine.owned->band_of(sample[0].row);
  look_at({band, band + std::ssize(sample)}, sample);
  if (restored == 0) look_at({0, mine.owned->bands()}, removed);
  if (restored > 0 || (changed > 0 && with_removed == 0)) return NewValues::unconstrained;
  return changed > 0 ? NewValues::changed : NewValues::same;
}

void Constraints::keep_through(NewValues values) {
  is_current = false;
  if (values == NewValues::same) return;
  std::ranges::copy(is_fixed, is_lost.begin());
  for (Entry& entry : removed) entry.value = 0;
}

int64_t Constraints::bytes() const { return 3 * is_fixed.bytes() + removed.bytes() + diagonal.bytes(); }

}  // namespace mpimgr::core
