// The weights and the steps of a level's smoother. The calls with a communicator are collective set-up calls.
#pragma once

#include "precondition/multigrid/level.hpp"

namespace mpimgr::core {

struct RowExamination {
  bool finest;       // The rows have no masses yet.
  bool by_diagonal;  // Weigh a row by its diagonal, and not by the sum of its entries' sizes.
  // The relative rounding error of the finest level's entries. A row whose diagonal it can explain stands for
  // a whole null vector, and gets no weight.
  double noise;
};

// Sets the rows' masses, and returns their weights, which have their value type and undo the diagonal's sign
// or phase. MPIMGR_ERR_UNSUPPORTED if the level shows that multigrid does not suit the matrix.
Bytes examine_rows(Comm& comm, LevelRows& rows, const RowExamination& how);

// A little more than the largest eigenvalue of W A, where that is Hermitian and definite.
double largest_smoothed_eigenvalue(Level& level);

// The factors of so many steps: for a Hermitian matrix those that make a Chebyshev polynomial of the fourth
// kind (Lottes, 2023), which needs no lower bound on the eigenvalues. Those of any other matrix may fill a
// disc, so it gets equal steps that are safe there.
std::vector<double> smoothing_factors(int steps, bool hermitian);

}  // namespace mpimgr::core
