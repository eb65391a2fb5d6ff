// Arithmetic on sizes that come from outside. `what` names the result in the error.
#pragma once

#include "base/error.hpp"

namespace mpimgr::core {

inline int64_t checked_add(int64_t a, int64_t b, const char* what) {
  int64_t sum = 0;
  require(!__builtin_add_overflow(a, b, &sum), what, " (", a, " + ", b, ") does not fit in 64 bits");
  return sum;
}

inline int64_t checked_multiply(int64_t a, int64_t b, const char* what) {
  int64_t product = 0;
  require(!__builtin_mul_overflow(a, b, &product), what, " (", a, " x ", b, ") does not fit in 64 bits");
  return product;
}

// For a >= 0 and b > 0; cannot overflow.
constexpr int64_t divide_up(int64_t a, int64_t b) { return a / b + (a % b != 0 ? 1 : 0); }

}  // namespace mpimgr::core
