// An incomplete LU factorisation without fill, of each rank's own rows and columns.
#pragma once

#include "precondition/preconditioner.hpp"

namespace mpimgr::core {

// Collective set-up.
std::unique_ptr<Preconditioner> make_ilu(Operator& a);

}  // namespace mpimgr::core
