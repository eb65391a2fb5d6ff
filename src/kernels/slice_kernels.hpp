// The SIMD kernels of the slice format, for this processor.
#pragma once

#include "kernels/slices.hpp"

namespace mpimgr::core {

// As in Format. All are null where there is no SIMD target, and the format is then not used.
struct SliceKernels {
  void (*multiply)(const SlicePattern&, const Values&, const Operands&) = nullptr;
  void (*multiply_transposed)(const SlicePattern&, const Values&, const Operands&, bool conjugate) = nullptr;
};

// Ordered sums have kernels only for real types.
SliceKernels slice_kernels(mpimgr_type type, bool ordered);

}  // namespace mpimgr::core
