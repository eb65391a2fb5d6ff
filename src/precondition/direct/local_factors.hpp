// The direct method on one rank: it equilibrates a matrix, orders and factors it, and refines each solution
// until that solves a system whose entries differ from the given ones by rounding errors.
#pragma once

#include "precondition/direct/factors.hpp"

namespace mpimgr::core {

class LocalFactors {
 public:
  virtual ~LocalFactors() = default;

  // Takes a square matrix with 32-bit indices from 0 and sorted rows, and drops the factors of the last one.
  virtual FactorCost analyse(Csr a) = 0;
  virtual void factor() = 0;
  // x = A^-1 x, in double precision.
  virtual void solve(void* x) = 0;
  // Whether it has found the matrix singular to working precision. It only looks when a solution is large.
  virtual bool is_singular() const = 0;
  // As in TriangularFactors.
  virtual bool has_positive_pivots() const = 0;
  virtual int64_t bytes() const = 0;
};

std::unique_ptr<LocalFactors> make_local_factors(mpimgr_type type, IfSingular singular);

// What even a matrix of that size without any fill would cost.
FactorCost least_factor_cost(int64_t rows, int64_t entries, bool complex);

}  // namespace mpimgr::core
