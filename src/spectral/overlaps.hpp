// Estimates how far a Lanczos basis is from orthogonal, so that a new vector is orthogonalised only when that
// matters. The dots of the basis vectors with each other, and with the known eigenvectors, follow the same
// recurrence as the vectors do (Simon, 1984). Rounding is taken to push each of them away from zero.
//
// Everything here is local, and only the constructor allocates.
#pragma once

#include "spectral/eigenproblem.hpp"

namespace mpimgr::core {

class Overlaps {
 public:
  // For a basis of up to `largest` vectors and the next. `known` must outlive it.
  Overlaps(int64_t largest, std::span<const Eigenpair> known, double epsilon);

  // What a vector must be made orthogonal to.
  struct Due {
    bool basis = false, known = false;
  };
  // Vector j + 1 has been made, with the coefficient `beside`. The caller does what is due. `projected` is
  // the upper triangle of the operator in the basis, with columns `largest` apart.
  Due extend(const double* projected, int64_t j, double beside, double norm);
  // The vectors that are sought may have this residual, relative to the norm.
  void allow(double residual);
  // As KrylovBasis::rotate(), after which vector `size` becomes vector `kept`.
  void rotate(int64_t size, int64_t kept, const double* weights);

 private:
  // Of basis vector j with basis vector i, or from i = largest + 1 on with a known one.
  double& at(int64_t i, int64_t j) { return dots_[i + j * height_]; }

  int64_t largest_, height_;
  std::span<const Eigenpair> known_;
  double epsilon_, level_ = 0;
  Buffer<double> dots_, rotated_;
  Due again_;  // The recurrence has three terms, so two vectors in a row must be orthogonalised.
};

}  // namespace mpimgr::core
