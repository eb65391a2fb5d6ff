// Chooses and makes the preconditioner with which LOBPCG looks for the lowest values.
#pragma once

#include "spectral/subspace.hpp"

namespace mpimgr::core {

// Collective set-up, just after Subspace::measure_problem(). The basis then starts with the vectors of its
// pairs.
EigenEnd preconditioned_search(Eigenproblem& problem, Subspace& basis, mpimgr_convergence& convergence);

}  // namespace mpimgr::core
