// The small dense problems that a Krylov basis reduces a large one to. Eigen solves them, and only dense.cpp
// includes it. Matrices are square, and lie column after column. Equal input gives equal bits on every rank.
#pragma once

#include <complex>
#include <cstdint>
#include <span>
#include <vector>

namespace mpimgr::core {

// MPIMGR_ERR_UNSUPPORTED in a build without Eigen, as are the other calls here.
void require_dense_solvers();

struct DenseEigenpairs {
  double element(std::int64_t row, std::int64_t vector) const { return vectors[row + vector * size()]; }
  std::int64_t size() const { return std::ssize(values); }

  std::vector<double> values;  // Rising.
  std::vector<double> vectors;
};

// Of the symmetric matrix whose upper triangle has the columns matrix[k * stride], matrix[k * stride + 1],
// ...
DenseEigenpairs symmetric_eigenpairs(const double* matrix, std::int64_t size, std::int64_t stride);

// Rising. `beside` is one shorter than `diagonal`, and the largest element is near 1.
std::vector<double> tridiagonal_eigenvalues(std::span<const double> diagonal, std::span<const double> beside);

using DenseComplex = std::vector<std::complex<double>>;

DenseComplex dense_exponential(const DenseComplex& matrix, std::int64_t size);

// `right` has any number of columns.
DenseComplex dense_product(const DenseComplex& left, const DenseComplex& right, std::int64_t size);

}  // namespace mpimgr::core
