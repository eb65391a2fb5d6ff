// Factors that MUMPS spreads over all ranks. Each rank gives it its own entries. Rank 0 holds the pattern
// while it finds the order, and whole vectors during a solve.
#pragma once

#include "precondition/direct/factors.hpp"

namespace mpimgr::core {

bool has_mumps();

// As analyse_factors(), in a build that has MUMPS.
std::unique_ptr<Factors> analyse_with_mumps(Operator& a, IfSingular singular);

}  // namespace mpimgr::core
