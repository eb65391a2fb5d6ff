// The eigenpairs nearest to a number, by the block Lanczos method on (K - shift M)^-1 M, with thick restarts.
// The block is as large as the count, so it sees a repeated value as often as it is wanted.
#pragma once

#include "spectral/subspace.hpp"

namespace mpimgr::core {

int64_t shift_invert_capacity(int64_t count);

// Collective set-up, after Subspace::measure_problem(). The basis then starts with the vectors of its pairs.
EigenEnd shift_invert_search(Eigenproblem& problem, Subspace& basis, mpimgr_convergence& convergence);

}  // namespace mpimgr::core
