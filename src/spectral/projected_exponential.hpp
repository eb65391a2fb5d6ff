// exp(t A) v(0) within a Krylov basis, in which A is the small matrix H:
//
//   A V = V H + beside v(size) e(size - 1)^T
//
// So exp(t A) v(0) is about V c(t), with c(t) = exp(t H) e(0).
// V c(s) misses the differential equation by beside |c(s)[size - 1]|. The estimate of the error is the
// integral of that over the length of c(s), which holds if errors grow no faster than the solution does.
// Everything here is local.
#pragma once

#include "kernels/vector_steps.hpp"
#include "spectral/dense.hpp"

namespace mpimgr::core {

// The logarithm of a vector's length at some time.
struct LengthSample {
  double time, log_length;
};

struct Evolved {
  DenseComplex direction;  // c(t) over its length.
  double log_length = 0;
  double error = 0;  // Relative to the length. Infinite or NaN if t is too large to tell.
  std::vector<LengthSample> samples = {};  // Of c, at rising fractions of t. Only if H is not Hermitian.
};

class ProjectedExponential {
 public:
  // Column k of H starts at matrix[k * stride]. A Hermitian H is real, and is decomposed once for all times.
  ProjectedExponential(const Scalar* matrix, std::int64_t size, std::int64_t stride, double beside,
                       bool hermitian);

  Evolved at(Scalar t) const;
  // Of H.
  double norm() const { return norm_; }

 private:
  Evolved from_eigenpairs(Scalar t) const;

  std::int64_t size_;
  double beside_, norm_ = 0;
  bool hermitian_;
  DenseComplex matrix_;
  DenseEigenpairs pairs_;
};

}  // namespace mpimgr::core
