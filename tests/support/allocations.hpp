// A replacement for operator new that counts, and fails on request. Link allocations.cpp to get it.
#pragma once

#include <cstdint>

namespace allocations {

// Allocations not yet freed.
std::int64_t live();

// Lets `successes` allocations through, and fails the next one.
void fail_after(std::int64_t successes);

// Ends that, and says whether the failure came.
bool stop_failing();

}  // namespace allocations
