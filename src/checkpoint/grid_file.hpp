// A grid's state as VTKHDF's ImageData. Collective set-up calls, which validate; c/checkpoint.h has the
// contracts.
#pragma once

#include "checkpoint/state.hpp"

namespace mpimgr::core {

void save_grid(const Domain& domain, const char* path, const State& state, const double* origin,
               const double* spacing);
void load_grid(const Domain& domain, const char* path, State& state);

}  // namespace mpimgr::core
