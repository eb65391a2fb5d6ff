#include "kernels/target.hpp"

#include <cstdlib>

#include "config.hpp"
#include "kernels/half_kernels.hpp"
#include "kernels/slice_kernels.hpp"

#if MPIMGR_HAVE_SIMD
#include <hwy/targets.h>
#endif

namespace mpimgr::core {

const char* simd_target() {
  const char* variable = std::getenv("MPIMGR_SIMD");
  const std::string_view limit = variable != nullptr ? variable : "";
  require(limit.empty() || limit == "avx512" || limit == "avx2" || limit == "neon" || limit == "none",
          "MPIMGR_SIMD is '", limit, "', but must be avx512, avx2, neon or none");
#if MPIMGR_HAVE_SIMD && defined(MPIMGR_NEON)
  if (limit != "none") return "neon";
#elif MPIMGR_HAVE_SIMD
  static const int64_t supported = hwy::SupportedTargets() & HWY_TARGETS;
  if (limit == "none") return "none";
  if ((supported & HWY_AVX3) != 0 && (limit.empty() || limit == "avx512")) return "avx512";
  if ((supported & HWY_AVX2) != 0) return "avx2";
#endif
  return "none";
}

}  // namespace mpimgr::core

#if !MPIMGR_HAVE_SIMD
// Under their full names, these fail to compile unless they match the declarations.
mpimgr::core::HalfKernel mpimgr::core::half_kernel(mpimgr_type /*type*/) { return nullptr; }
mpimgr::core::SliceKernels mpimgr::core::slice_kernels(mpimgr_type /*type*/, bool /*ordered*/) { return {}; }
#endif
