// The weights and the steps of a level's smoother. The calls with a communicator are collective set-up calls.
#pragma once

#include "precondition/multigrid/level.hpp"

namespace mpimgr::core {

// One over the sum of the sizes of each row's entries, with the diagonal's sign or phase undone. The result
// has the rows' value type. It also sets the rows' masses, of which the finest level has none yet.
//
// A row whose diagonal is no more than `noise` can explain gets no weight: it stands for a whole null vector.
// MPIMGR_ERR_UNSUPPORTED if the level shows that multigrid does not suit the matrix.
Bytes examine_rows(Comm& comm, LevelRows& rows, bool finest, double noise);

// Collective set-up. A little more than the largest eigenvalue of W A, where that is Hermitian and definite.
double largest_smoothed_eigenvalue(Level& level);

// The factors of so many steps: for a Hermitian matrix those that make a Chebyshev polynomial of the fourth
// kind (Lottes, 2023), which needs no lower bound on the eigenvalues.
std::vector<double> smoothing_factors(int steps, bool hermitian);

}  // namespace mpimgr::core
