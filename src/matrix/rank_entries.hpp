// One rank's entries of a distributed matrix, ready to multiply: those in the columns that it owns, and those
// in the others, its ghosts. Both parts have the same bands, and number their columns in rising global
// order.
#pragma once

#include "algebra/ghost_numbers.hpp"
#include "base/function_ref.hpp"
#include "kernels/local_storage.hpp"
#include "partition/layout.hpp"

namespace mpimgr::core {

// Which columns a rank reads straight from its part of x.
class OwnedColumns {
 public:
  OwnedColumns() = default;
  // With more than 32-bit local indices can count, even the rank's own columns are ghosts.
  OwnedColumns(const Partition& owners, int32_t rank)
      : owners_(owners),
        start_(owners.start(rank)),
        rank_(rank),
        count_(owners.size(rank) > INT32_MAX ? 0 : owners.size(rank)) {}

  const Partition& owners() const { return owners_; }
  int32_t rank() const { return rank_; }
  int64_t start() const { return start_; }
  int32_t count() const { return count_; }
  int64_t global(int32_t local) const { return owners_.global_at(start_ + local); }

 private:
  Partition owners_;
  int64_t start_ = 0;
  int32_t rank_ = 0, count_ = 0;
};

// Writes the values of some rows in CSR order, and cannot fail. It may be asked more than once, and by up to
// threads_for(entries, entries_a_thread) threads at a time.
using WriteValues = FunctionRef<void(Range, void*)>;

struct RankEntries {
  // With rising global columns.
  using Entries = RowsOfBand<int64_t>;

  int64_t entries() const { return owned->entries() + ghost->entries(); }
  // In CSR order.
  int64_t first_entry(int64_t band) const { return owned->first_entry(band) + ghost->first_entry(band); }
  int64_t bytes() const;
  StorageCounts counts() const { return owned->counts() += ghost->counts(); }
  // As in LocalStorage.
  RankEntries in_single_precision(double factor) const;

  void for_each_band(Range bands, FunctionRef<void(const Entries&)> visit) const;
  void for_each_band(FunctionRef<void(const Entries&)> visit) const {
    for_each_band({0, owned->bands()}, visit);
  }
  // With rising global columns.
  Csr to_csr(mpimgr_type index_type, int32_t base) const;
  // Its values alone.
  void copy_values(std::byte* out) const;

  mpimgr_type type = 0;
  OwnedColumns owned_columns;
  std::shared_ptr<const GhostNumbers> ghost_numbers;
  std::unique_ptr<LocalStorage> owned, ghost;
  // For each band, a bit for each entry in CSR order: set for a ghost. Empty unless both parts have entries.
  std::vector<Stored<uint64_t>> ghost_bits;
};

}  // namespace mpimgr::core
