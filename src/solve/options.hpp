// A solver's options.
#pragma once

#include <mpimgr/c/solver.h>

#include "operator/operator.hpp"

namespace mpimgr::core {

// Collective set-up. Checks that the options suit this matrix and are the same on all ranks, and fills in the
// defaults that do not depend on its values. A method or a preconditioner of zero is left to the policy.
// `other` is the options' preconditioner_matrix.
mpimgr_solver_options checked_solver_options(mpimgr_solver_options options, Operator& a, Operator* other);

}  // namespace mpimgr::core
