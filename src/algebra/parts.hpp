// Submatrices and scaling, which need a vector's elements for each row and column that a rank has entries in.
// The calls are collective set-up calls, as in rows.hpp.
#pragma once

#include "algebra/rows.hpp"

namespace mpimgr::core {

// The rows and the columns whose flags are not zero, in their order and with their owners. A mask is this
// rank's part of a vector; null chooses all. The layout has one grid column.
Placed submatrix(Comm& comm, const Rows& rows, const Partition& col_owners, const int32_t* row_mask,
                 const int32_t* col_mask);

// Multiplies entry (i, j) by left[i] and right[j], which are this rank's parts of vectors, or null for ones.
// The entries own their arrays.
void scale_entries(Comm& comm, Placed& entries, const void* left, const void* right);

// The square matrix that has this vector on its diagonal, placed by the layout.
Csr diagonal_entries(Comm& comm, const Layout& layout, mpimgr_type value_type, const void* diagonal);

}  // namespace mpimgr::core
