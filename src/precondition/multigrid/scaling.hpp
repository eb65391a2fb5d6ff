// Aggregation takes the smooth errors to be constant, which they are only in the right units. So the finest
// level is coarsened as L A V, for diagonal L and V. The calls are collective set-up calls.
#pragma once

#include "precondition/multigrid/level_rows.hpp"

namespace mpimgr::core {

// An element for each column of the finest LevelRows; none where all would be 1.
struct Scaling {
  Buffer<double> left, right;
};

// `unit` is a typical size of the diagonal, which both keep.
// L and V that make the columns and the rows add up to nearly zero.
Scaling scaling_to_zero_sums(Comm& comm, const LevelRows& rows, bool hermitian, double unit);
// L = V, which makes all of the diagonal as large.
Scaling scaling_to_equal_diagonal(Comm& comm, const LevelRows& rows, double unit);

// Local. Entry (i, j) is multiplied by left[i] right[j].
void scale_entries(LevelRows& rows, const Scaling& scaling);

}  // namespace mpimgr::core
