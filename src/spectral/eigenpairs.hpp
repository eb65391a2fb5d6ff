// The lowest or highest eigenpairs of a Hermitian operator.
#pragma once

#include <mpimgr/c/spectral.h>

#include "operator/operator.hpp"

namespace mpimgr::core {

// Collective set-up, as mpimgr_matrix_eigenpairs. It validates `count` and `options`, which are the same on
// all ranks. `convergence` is also set when it throws MPIMGR_ERR_CONVERGENCE.
void find_eigenpairs(Operator& a, int64_t count, const mpimgr_eigen_options& options, double* values,
                     void* vectors, mpimgr_convergence& convergence);

}  // namespace mpimgr::core
