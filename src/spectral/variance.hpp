// How far a vector is from being an eigenvector.
#pragma once

#include "operator/operator.hpp"

namespace mpimgr::core {

// Collective set-up, as mpimgr_matrix_variance.
double variance_of(Operator& a, const void* x);

}  // namespace mpimgr::core
