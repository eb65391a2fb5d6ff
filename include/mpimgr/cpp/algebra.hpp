// The operators of matrices that store their entries. c/algebra.h has the contracts.
#pragma once

#include <mpimgr/cpp/matrix.hpp>

namespace mpimgr {

// Collective set-up. The usual operators. Each makes a new matrix.
template <class Value>
Matrix<Value> operator*(const Matrix<Value>& a, const Matrix<Value>& b) {
  return Matrix<Value>::from_product(a, b);
}
template <class Value>
Matrix<Value> operator+(const Matrix<Value>& a, const Matrix<Value>& b) {
  return Matrix<Value>::from_sum(1, a, 1, b);
}
template <class Value>
Matrix<Value> operator-(const Matrix<Value>& a, const Matrix<Value>& b) {
  return Matrix<Value>::from_sum(1, a, -1, b);
}
template <class Value>
Matrix<Value> operator-(const Matrix<Value>& a) {
  return Matrix<Value>::from_sum(-1, a, 0, a);
}
template <class Value>
Matrix<Value> operator*(std::type_identity_t<Value> factor, const Matrix<Value>& a) {
  return Matrix<Value>::from_sum(factor, a, 0, a);
}
template <class Value>
Matrix<Value> operator*(const Matrix<Value>& a, std::type_identity_t<Value> factor) {
  return factor * a;
}
template <class Value>
Matrix<Value> operator/(const Matrix<Value>& a, std::type_identity_t<Value> divisor) {
  return (Value{1} / divisor) * a;
}

// Collective. A x, as multiply() gives it.
template <class Value>
std::vector<Value> operator*(const Matrix<Value>& a, typename Matrix<Value>::In x) {
  return a.multiply(x);
}

}  // namespace mpimgr
