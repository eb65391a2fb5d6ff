// The C++ type behind each built-in scalar.
#pragma once

#include <climits>
#include <limits>

#include "base/scalar.hpp"

namespace mpimgr::core {

static_assert(sizeof(long) == 8 && sizeof(std::size_t) == 8 && sizeof(wchar_t) == 4 && sizeof(bool) == 1,
              "the ids in c/builtins.h assume these sizes");

template <class T>
struct Located {
  T value;
  int64_t index;
};

inline bool is_located(mpimgr_type builtin) { return builtin > MPIMGR_LOC; }

// The fixed-width integer that holds a byte, character or truth value; any other id is returned as it is.
constexpr mpimgr_type storage_of(mpimgr_type scalar) {
  switch (scalar) {
    case MPIMGR_BYTE:
    case MPIMGR_BOOL: return MPIMGR_UINT8;
    case MPIMGR_LOGICAL: return MPIMGR_INT32;
    case MPIMGR_CHAR: return std::is_signed_v<char> ? MPIMGR_INT8 : MPIMGR_UINT8;
    case MPIMGR_WCHAR: return std::is_signed_v<wchar_t> ? MPIMGR_INT32 : MPIMGR_UINT32;
    default: return scalar;
  }
}

// with_scalar(id, [&]<class T>(T) { ... }), for a built-in type that is not located.
template <class F>
decltype(auto) with_scalar(mpimgr_type scalar, F&& body) {
  switch (storage_of(scalar)) {
    case MPIMGR_INT8: return body(std::int8_t{});
    case MPIMGR_INT16: return body(std::int16_t{});
    case MPIMGR_INT32: return body(int32_t{});
    case MPIMGR_INT64: return body(int64_t{});
    case MPIMGR_UINT8: return body(std::uint8_t{});
    case MPIMGR_UINT16: return body(std::uint16_t{});
    case MPIMGR_UINT32: return body(std::uint32_t{});
    case MPIMGR_UINT64: return body(std::uint64_t{});
    case MPIMGR_LONG_DOUBLE: return body(0.0L);
    case MPIMGR_COMPLEX_LONG_DOUBLE: return body(std::complex<long double>{});
    default: return with_value_type(scalar, body);
  }
}

}  // namespace mpimgr::core
