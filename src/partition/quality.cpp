#include "partition/quality.hpp"

#include "base/shares.hpp"
#include "sparse/pattern.hpp"

namespace mpimgr::core {
namespace {

// Counts one grid row at a time; all that its entries cost falls on its own ranks.
class CostCounter {
 public:
  CostCounter(const Csr& csr, const Layout& layout, Quality& quality, Buffer<int32_t>& neighbours)
      : reader_(csr),
        layout_(layout),
        quality_(quality),
        neighbours_(neighbours),
        last_row_(layout.grid_cols, -1),
        last_owner_(layout.grid_cols, -1) {}

  void count(int32_t leader) {
    ghosts_.clear();
    for (int32_t owner = leader; owner < leader + layout_.grid_cols; ++owner) {
      for (int64_t local = 0; local < layout_.rows.size(owner); ++local) {
        count_row(layout_.rows.global(owner, local), owner, leader);
      }
    }
    // A column has one holder in a grid row, and sorting by position groups the columns by owner.
    std::sort(ghosts_.begin(), ghosts_.end());
    ghosts_.resize(std::unique(ghosts_.begin(), ghosts_.end()) - ghosts_.begin());
    int32_t last_sender = -1;
    for (const int64_t position : ghosts_) {
      const int32_t sender = layout_.cols.part_at(position), holder = leader + sender % layout_.grid_cols;
      ++quality_.halos[holder];
      if (std::exchange(last_sender, sender) != sender) ++neighbours_[holder];
    }
  }

 private:
  void count_row(int64_t row, int32_t owner, int32_t leader) {
    for (const int64_t column : reader_.row(row)) {
      const int32_t sender = layout_.cols.owner(column), grid_col = sender % layout_.grid_cols;
      const int32_t holder = leader + grid_col;
      ++quality_.entries[holder];
      if (holder != sender) ghosts_.push_back(layout_.cols.position(column));
      if (holder == owner || std::exchange(last_row_[grid_col], row) == row) continue;
      ++quality_.halos[owner];
      if (std::exchange(last_owner_[grid_col], owner) != owner) ++neighbours_[owner];
    }
  }

  PatternReader reader_;
  const Layout& layout_;
  Quality& quality_;
  Buffer<int32_t>& neighbours_;
  Buffer<int64_t> ghosts_;
  // The latest row for which each grid column sends a partial y, and its owner.
  Buffer<int64_t> last_row_;
  Buffer<int32_t> last_owner_;
};

}  // namespace

Quality measure(const Csr& csr, const Layout& layout) {
  const int32_t parts = layout.parts(), grid_rows = parts / layout.grid_cols;
  Quality quality{Buffer<int64_t>(parts, 0), Buffer<int64_t>(parts, 0)};
  Buffer<int32_t> neighbours(parts, 0);
  for_shares(grid_rows, std::min(threads_for(csr.entries(), entries_a_thread), grid_rows), [&](Range mine) {
    CostCounter counter(csr, layout, quality, neighbours);
    for (int64_t row = mine.first; row < mine.last; ++row) counter.count(row * layout.grid_cols);
  });
  int64_t largest = 0;
  for (int32_t part = 0; part < parts; ++part) {
    largest = std::max(largest, quality.entries[part]);
    quality.total_entries += quality.entries[part];
    quality.volume += quality.halos[part];
    quality.largest_halo = std::max(quality.largest_halo, quality.halos[part]);
    quality.most_neighbours = std::max(quality.most_neighbours, neighbours[part]);
  }
  quality.imbalance = imbalance_of(largest, quality.total_entries, parts);
  return quality;
}

}  // namespace mpimgr::core
