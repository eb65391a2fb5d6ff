// Eigenpairs by the methods that work on a Subspace: for a mass matrix, a stiff matrix, or values near a
// number.
#pragma once

#include "spectral/eigenproblem.hpp"

namespace mpimgr::core {

// Local. The work vectors that block_pairs() takes, besides a preconditioner's.
int64_t block_work_vectors(const Eigenproblem& problem);

// Collective set-up. `pairs` gets what was found, by rising value, and `vectors` their vectors, unless it is
// null. It names the preconditioner or the method in `convergence`.
EigenEnd block_pairs(Eigenproblem& problem, std::vector<Eigenpair>& pairs, void* vectors,
                     mpimgr_convergence& convergence);

}  // namespace mpimgr::core
