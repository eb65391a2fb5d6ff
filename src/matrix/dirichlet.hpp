// Dirichlet conditions, by symmetric elimination. With the unknown x1 fixed at g:
//
//   [a b] [x0]   [f0]                [a 0] [x0]   [f0 - b g]                   [0 -b]
//   [c d] [x1] = [f1]    becomes     [0 d] [x1] = [     d g]    and it keeps   [0  d]
//
// What it keeps, times any values, corrects any right-hand side.
#pragma once

#include "matrix/stored_matrix.hpp"

namespace mpimgr::core {

// The unknowns that one rank names: any rank's, and perhaps more than once.
struct FixedValues {
  int64_t count;
  const int64_t* rows;
  int32_t base;
  const void* values;
};

// Collective set-up, as mpimgr_matrix_constrain. It validates `fixed` and the matrix. On failure nothing
// changes.
void constrain(StoredMatrix& matrix, const FixedValues& fixed, void* b, void* x);

}  // namespace mpimgr::core
