// Eigen's orders and factorisations of wide matrices. They are slow to compile, so nothing else includes
// them.
#pragma once

#include <memory>

#include "precondition/direct/order.hpp"

namespace mpimgr::core {

// AMD of the pattern of A + A^T, and COLAMD. Rows are sorted, and values are not read.
Buffer<int32_t> symmetric_minimum_degree(const Csr& a);
Buffer<int32_t> column_minimum_degree(const Csr& a);

class TriangularFactors {
 public:
  virtual ~TriangularFactors() = default;
  // x = A^-1 x.
  virtual void solve(void* x) const = 0;
  virtual int64_t bytes() const = 0;
  // Whether all pivots lie on the diagonal and are positive, as for a positive definite matrix.
  virtual bool has_positive_pivots() const { return false; }
};

// These factor A + shift I, where A is already in the order. They give null if a pivot is zero.
std::unique_ptr<TriangularFactors> factor_lu(const Csr& a, double shift, const EliminationOrder& order);
// L D L^H, of a Hermitian matrix. It does not pivot, so it is only sure to be accurate for a definite one.
std::unique_ptr<TriangularFactors> factor_ldl(const Csr& a, double shift);

}  // namespace mpimgr::core
