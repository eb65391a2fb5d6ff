#include "base/scalar.hpp"

namespace mpimgr::core {

int64_t value_size(mpimgr_type type) {
  switch (type) {
    case MPIMGR_FLOAT32: return 4;
    case MPIMGR_FLOAT64:
    case MPIMGR_COMPLEX64: return 8;
    case MPIMGR_COMPLEX128: return 16;
    default:
      fail(MPIMGR_ERR_ARGUMENT, "the value type is ", type,
           ", but must be MPIMGR_FLOAT32, MPIMGR_FLOAT64, MPIMGR_COMPLEX64 or MPIMGR_COMPLEX128");
  }
}

int64_t index_size(mpimgr_type type) {
  require(type == MPIMGR_INT32 || type == MPIMGR_INT64, "the index type is ", type,
          ", but must be MPIMGR_INT32 or MPIMGR_INT64");
  return type == MPIMGR_INT32 ? 4 : 8;
}

}  // namespace mpimgr::core
