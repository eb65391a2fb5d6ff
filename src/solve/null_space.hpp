// Vectors that the matrix maps to zero. With P, which takes their directions out of a vector, a solver solves
// P A x = P b for an x = P x. For a Hermitian matrix, P A is A. For any other, its range is not orthogonal to
// them, and that equation takes out of b just the combination of them that brings b into the range.
#pragma once

#include <mpimgr/c/solver.h>

#include <vector>

#include "solve/facts.hpp"

namespace mpimgr::core {

class NullSpace {
 public:
  // Collective set-up, from checked options. Null if they name none. The matrix must outlive it.
  static std::unique_ptr<NullSpace> make(Operator& a, const mpimgr_solver_options& options);
  // Local.
  NullSpace(Operator& a, int count);

  int count() const { return count_; }
  // They are orthonormal.
  const void* vector(int k) { return vectors_[k]; }

  // Collective. MPIMGR_ERR_ARGUMENT unless the matrix does map them to zero. It overwrites right_side().
  void check(MatrixFacts& facts);
  // Collective. v = P v.
  void project(void* v);
  // Collective. P b, which lasts until the next call; zero if it is no more than rounding errors.
  const void* right_side(const void* b);
  // Local. What was removed from that b, over |b|, if the latest project() was of the residual / 2^exponent.
  double removed(int exponent) const;

 private:
  void project(void* v, int count);
  void* spare() { return vectors_[count_]; }

  Operator& a_;
  int count_;
  bool constant_ = false;
  WorkVectors vectors_;
  Sums sums_;
  std::vector<Term> terms_;
  double b_norm_ = 0;
  std::vector<Scalar> of_b_;  // Its products with the vectors.
};

}  // namespace mpimgr::core
