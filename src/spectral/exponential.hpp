// y = exp(t A) x for any square operator.
#pragma once

#include <mpimgr/c/spectral.h>

#include "operator/operator.hpp"

namespace mpimgr::core {

// Collective set-up, as mpimgr_matrix_exponential. It validates `t` and `options`, which are the same on all
// ranks. `convergence` is also set when it throws MPIMGR_ERR_CONVERGENCE. y is written last, so it may be x.
void apply_exponential(Operator& a, Scalar t, const void* x, void* y,
                       const mpimgr_exponential_options& options, mpimgr_convergence& convergence);

}  // namespace mpimgr::core
