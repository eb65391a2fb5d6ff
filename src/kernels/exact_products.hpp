// The one kernel behind every exact dot product.
#pragma once

#include <mpimgr/c/builtins.h>

#include "base/exact_arrays.hpp"

namespace mpimgr::core {

// For the reals of one value type: in SIMD where the processor and the products allow it.
AddExactProducts exact_products_for(mpimgr_type type);

}  // namespace mpimgr::core
