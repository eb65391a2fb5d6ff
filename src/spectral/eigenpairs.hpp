// Some eigenpairs of a Hermitian operator.
#pragma once

#include "spectral/eigenproblem.hpp"

namespace mpimgr::core {

// Collective set-up, as mpimgr_matrix_eigenpairs. It validates `request`, whose numbers are the same on all
// ranks. `convergence` is also set when it throws MPIMGR_ERR_CONVERGENCE.
void find_eigenpairs(Operator& a, const EigenRequest& request, double* values, void* vectors,
                     mpimgr_convergence& convergence);

}  // namespace mpimgr::core
