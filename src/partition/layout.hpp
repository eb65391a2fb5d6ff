// Where a matrix's entries and vectors lie on P ranks.
//
// y follows `rows` and x follows `cols`, each with one part a rank. The ranks form a grid, with rank r at
// (r / grid_cols, r % grid_cols). Entry (i, j) lies in the grid row of row i's owner, and in the grid column
// of column j's owner. So with one grid column, an entry lies with its row.
#pragma once

#include "partition/partition.hpp"
#include "sparse/csr.hpp"

namespace mpimgr::core {

struct Layout {
  Partition rows, cols;
  int32_t grid_cols = 1;   // Divides the number of parts.
  int32_t block_size = 1;  // So many consecutive rows are a node, which has one owner.

  int32_t parts() const { return rows.parts(); }
  // The first rank in a rank's grid row.
  int32_t leader(int32_t rank) const { return rank - rank % grid_cols; }
  // A rank holds entries of the rows at positions [first_held(rank), first_held(rank) + rows_held(rank)) of
  // `rows`: those that its grid row owns, rank after rank.
  int64_t first_held(int32_t rank) const { return rows.start(leader(rank)); }
  int64_t rows_held(int32_t rank) const { return rows.start(leader(rank) + grid_cols) - first_held(rank); }
};

// The owners of the columns when only the rows' are chosen: the same if the matrix is square, else uniform.
Partition default_cols(const Partition& rows, int64_t cols);

// That the layout holds together, and is one for a matrix of these sizes.
void validate(const Layout& layout, int64_t rows, int64_t cols);

}  // namespace mpimgr::core
