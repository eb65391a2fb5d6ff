// The SIMD kernel of half storage, for this processor.
#pragma once

#include "kernels/format.hpp"

namespace mpimgr::core {

// A kernel takes the rows in tiles, whose length divides this. So many zeros lie before and after each array.
inline constexpr int64_t widest_tile = 64;

// Which stored values a product conjugates, by where it uses them: below, on or above the main diagonal.
struct Conjugated {
  bool below = false, on = false, above = false;
};

struct HalfProduct {
  const void* values;  // Row 0 of the main diagonal.
  int64_t stride;
  std::span<const int32_t> shifts;
  int64_t farthest, rows;
  Operands operands;
  Conjugated conjugated;
  bool overwrite;  // Otherwise it adds to y.
  // A gap times an infinity would give NaN. So rows whose sums are not finite are left to this, with their
  // vector.
  FunctionRef<void(Range, int64_t)> redo;
};

// Does some rows of a product. It is null where there is no SIMD target.
using HalfKernel = void (*)(const HalfProduct&, Range);
HalfKernel half_kernel(mpimgr_type type);

}  // namespace mpimgr::core
