// Turns a rank's rows, with global columns, into its RankEntries. The rows may come a piece at a time, and
// each band is checked, split and stored while it is in the cache. Only the ghost entries wait for the end,
// since their columns cannot be numbered before all are known.
#pragma once

#include "kernels/storage_builder.hpp"
#include "matrix/build/placement.hpp"
#include "matrix/rank_entries.hpp"

namespace mpimgr::core {

// Where to end a run of rows that starts at `first`: after about that many entries, or `most_rows` rows. Runs
// end where `phase` plus the row is a multiple of slice_rows, so that slices see a matrix's own periods.
int64_t end_of_run(const Csr& piece, int64_t first, int64_t entries, int64_t most_rows, int64_t phase);

class Converter {
 public:
  // `entries` is about how many will come.
  Converter(const Layout& layout, int32_t rank, mpimgr_type type, bool reproducible, int64_t entries);

  // The next rows, which may be unsorted. A column out of range is MPIMGR_ERR_ARGUMENT, without its position.
  // They may be cut out of a larger matrix: the offsets may start anywhere, and the columns and the values
  // start with the first row's.
  void add(const Csr& piece);
  RankEntries finish() &&;

 private:
  struct Workspace {
    Buffer<int64_t> offsets, owned_offsets, ghost_offsets, ghost_columns;
    Buffer<int32_t> columns;
    Bytes owned_values, ghost_values, scratch;
  };
  // A band whose ghost entries are still plain CSR, with global columns.
  struct Pending {
    int32_t rows = 0;
    Stored<uint64_t> ghost_bits;
    Stored<int64_t> offsets, columns;
    Stored<std::byte> values;
  };

  // These store the band's entries in the owned columns.
  template <class I>
  Pending convert(int64_t number, int64_t first_row, const Csr& piece, Range rows, Workspace& workspace);
  template <class I, class B>
  Pending split(int64_t number, const RowsOfBand<I>& band, int32_t base, Workspace& workspace);
  // Runs body(i, workspace) for each i in the range, on threads if there are that many entries.
  void for_each(Range range, int64_t entries, FunctionRef<void(int64_t, Workspace&)> body);

  OwnedColumns owned_;
  MatrixProperties properties_;
  int64_t first_position_;
  int64_t rows_ = 0, entries_ = 0;  // So far.
  StorageBuilder builder_;
  Arenas ghost_arenas_;
  std::unique_ptr<Arena> pending_arena_ = std::make_unique<Arena>();
  std::vector<Workspace> workspaces_;
  std::vector<Pending> bands_;
};

}  // namespace mpimgr::core
