// The value and index types of matrices, and the one place where their run-time ids become C++ types.
#pragma once

#include <mpimgr/c/builtins.h>

#include <complex>

#include "base/error.hpp"

namespace mpimgr::core {

template <class T>
inline constexpr bool is_complex = false;
template <class T>
inline constexpr bool is_complex<std::complex<T>> = true;

template <class T>
using RealOf = decltype(std::real(T{}));

template <class T>
inline constexpr mpimgr_type type_id = 0;
template <>
inline constexpr mpimgr_type type_id<int32_t> = MPIMGR_INT32;
template <>
inline constexpr mpimgr_type type_id<int64_t> = MPIMGR_INT64;
template <>
inline constexpr mpimgr_type type_id<float> = MPIMGR_FLOAT32;
template <>
inline constexpr mpimgr_type type_id<double> = MPIMGR_FLOAT64;
template <>
inline constexpr mpimgr_type type_id<std::complex<float>> = MPIMGR_COMPLEX64;
template <>
inline constexpr mpimgr_type type_id<std::complex<double>> = MPIMGR_COMPLEX128;

// For messages: "float64". The registry, which lies above this folder, supplies the names through the hook.
std::string type_name(int64_t type);
extern std::string (*registered_type_name)(mpimgr_type);

// The bytes of one value or index. These also validate: any other type is MPIMGR_ERR_ARGUMENT.
int64_t value_size(mpimgr_type type);
int64_t index_size(mpimgr_type type);

// with_value_type(type, [&]<class V>(V) { ... })
template <class F>
decltype(auto) with_value_type(mpimgr_type type, F&& body) {
  value_size(type);
  switch (type) {
    case MPIMGR_FLOAT32: return body(float{});
    case MPIMGR_FLOAT64: return body(double{});
    case MPIMGR_COMPLEX64: return body(std::complex<float>{});
    default: return body(std::complex<double>{});
  }
}

// The type of double precision that is real or complex as V is.
template <class V>
using DoubleOf = std::conditional_t<is_complex<V>, std::complex<double>, double>;

inline mpimgr_type wide_type(mpimgr_type type) {
  return with_value_type(type, []<class V>(V) { return type_id<DoubleOf<V>>; });
}

template <class F>
decltype(auto) with_wide_type(mpimgr_type type, F&& body) {
  if (wide_type(type) == MPIMGR_FLOAT64) return body(double{});
  return body(std::complex<double>{});
}

template <class F>
decltype(auto) with_index_type(mpimgr_type type, F&& body) {
  if (index_size(type) == sizeof(int32_t)) return body(int32_t{});
  return body(int64_t{});
}

// A real type takes the real part.
template <class V>
V as_value(std::complex<double> value) {
  if constexpr (is_complex<V>) {
    return V(value);
  } else {
    return static_cast<V>(value.real());
  }
}

template <class V>
V conjugate(V value) {
  if constexpr (is_complex<V>) return std::conj(value);
  return value;
}

// The textbook product. std::complex's own calls a library routine to recover infinities from NaN.
template <class V>
V times(V a, V b) {
  if constexpr (is_complex<V>) {
    return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
  } else {
    return a * b;
  }
}

}  // namespace mpimgr::core
