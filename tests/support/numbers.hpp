// Values and indices of a type chosen at run time, so that one test body serves all of them.
#pragma once

#include <mpimgr/c/builtins.h>

#include <complex>
#include <cstring>
#include <vector>

namespace numbers {

using Number = std::complex<double>;
using Numbers = std::vector<Number>;
using Raw = std::vector<char>;

inline constexpr mpimgr_type value_types[] = {MPIMGR_FLOAT32, MPIMGR_FLOAT64, MPIMGR_COMPLEX64,
                                              MPIMGR_COMPLEX128};

inline bool has_imaginary(mpimgr_type type) { return type == MPIMGR_COMPLEX64 || type == MPIMGR_COMPLEX128; }
inline size_t real_size(mpimgr_type type) {
  return type == MPIMGR_FLOAT32 || type == MPIMGR_COMPLEX64 ? 4 : 8;
}
inline size_t size_of(mpimgr_type type) { return real_size(type) * (has_imaginary(type) ? 2 : 1); }

inline Raw encode(mpimgr_type type, const Numbers& values) {
  Raw raw(values.size() * size_of(type));
  char* at = raw.data();
  for (const Number& value : values) {
    const std::complex<float> narrow(value);
    std::memcpy(at, real_size(type) == 4 ? static_cast<const void*>(&narrow) : &value, size_of(type));
    at += size_of(type);
  }
  return raw;
}

inline Numbers decode(mpimgr_type type, const void* raw, size_t count) {
  Numbers values(count);
  const char* at = static_cast<const char*>(raw);
  for (Number& value : values) {
    std::complex<float> narrow;
    std::memcpy(real_size(type) == 4 ? static_cast<void*>(&narrow) : &value, at, size_of(type));
    if (real_size(type) == 4) value = narrow;
    at += size_of(type);
  }
  return values;
}

inline Numbers decode(mpimgr_type type, const Raw& raw) {
  return decode(type, raw.data(), raw.size() / size_of(type));
}

}  // namespace numbers
