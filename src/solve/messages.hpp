// What a solver says of its plan, and of a solve that failed.
#pragma once

#include "solve/policy.hpp"

namespace mpimgr::core {

// Such as "CG with Jacobi".
std::string describe(const SolvePlan& plan);

// The cause, and what to try. `named` is whether the options name the method.
const char* explain(CycleEnd end, const SolvePlan& plan, bool named);

}  // namespace mpimgr::core
