// Equilibration: powers of two for the rows and the columns of a wide matrix, which bring the largest entry
// of each near 1. Pivots are then chosen, and singularity is judged, whatever the units.
#pragma once

#include "sparse/csr.hpp"

namespace mpimgr::core {

struct FactorScaling {
  Buffer<double> rows, cols;
  bool hermitian = false;  // The matrix is, to within rounding; the two are then equal.
};

// Scales a square matrix with sorted rows, which owns its arrays, in place.
FactorScaling equilibrate(Csr& a);

}  // namespace mpimgr::core
