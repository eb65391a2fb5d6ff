// The lowest eigenpairs by Lanczos searches, for a problem without a mass matrix.
//
// A search sees one direction of each eigenspace. So searches from new random vectors follow each other, each
// orthogonal to all that has been found, until one finds nothing lower than the last wanted value.
#pragma once

#include "spectral/eigenproblem.hpp"

namespace mpimgr::core {

// Collective set-up. `pairs` gets what was found, by rising value, and `vectors` their vectors, unless it is
// null. With `may_give_up`, a stiff matrix ends in EigenEnd::slow.
EigenEnd lanczos_pairs(Eigenproblem& problem, bool may_give_up, std::vector<Eigenpair>& pairs, void* vectors);

}  // namespace mpimgr::core
