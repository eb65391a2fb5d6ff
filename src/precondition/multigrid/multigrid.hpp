// Algebraic multigrid by aggregation, as a preconditioner.
//
//   level_rows    a level's matrix while it is built      hierarchy   builds and refreshes the levels
//   scaling       the units in which it is coarsened      smoother    a level's weights and steps
//   aggregation   groups rows, in pairs or wider         coarsest    the last level's exact solve
//   contraction   the matrix of those groups              cycle       applies the levels
//   coarsening    plain, or smoothed with near-null vectors
#pragma once

#include "precondition/preconditioner.hpp"

namespace mpimgr::core {

// Collective set-up, for a stored matrix. MPIMGR_ERR_UNSUPPORTED, with the reason, if its values do not suit.
std::unique_ptr<Preconditioner> make_multigrid(Operator& a, const PreconditionerRequest& request);

}  // namespace mpimgr::core
