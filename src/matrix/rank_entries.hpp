// One rank's entries of a distributed matrix, ready to multiply: those in the columns that it owns, and those
// in the others, its ghosts. Both parts have the same bands, and number their columns in rising global
// order.
#pragma once

#include "algebra/ghost_numbers.hpp"
#include "base/function_ref.hpp"
#include "kernels/local_matrix.hpp"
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

struct RankEntries {
  // A band as CSR, with offsets from 0 and rising global columns.
  struct Entries {
    int64_t first_row;
    int32_t rows;
    const int64_t *offsets, *columns;
    const std::byte* values;
  };

  int64_t entries() const { return owned.entries() + ghost.entries(); }
  int64_t bytes() const;
  // Such as "slices+table 98%, groups16 2%". `by_name` has entries to add to each storage_name().
  std::string describe(std::map<std::string, int64_t> by_name = {}) const;
  // With `diagonal_only` it is faster, and may leave out entries that are not on the diagonal.
  void for_each_band(FunctionRef<void(const Entries&)> visit, bool diagonal_only = false) const;

  mpimgr_type type = 0;
  OwnedColumns owned_columns;
  GhostNumbers ghost_numbers;
  LocalMatrix owned, ghost;
  // For each band, a bit for each entry in CSR order: set for a ghost. Empty unless both parts have entries.
  std::vector<Stored<uint64_t>> ghost_bits;
};

}  // namespace mpimgr::core
