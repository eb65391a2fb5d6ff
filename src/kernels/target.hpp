// The instruction set that the kernels use.
#pragma once

namespace mpimgr::core {

// "avx512", "avx2", "neon" or "none": the best that the build and the processor have, but no better than
// MPIMGR_SIMD names. Any other text in that variable is MPIMGR_ERR_ARGUMENT.
const char* simd_target();

}  // namespace mpimgr::core
