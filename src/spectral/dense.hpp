// The small dense problems that a basis reduces a large one to. Eigen solves them, and only dense.cpp
// includes it. Matrices lie column after column. Equal input gives equal bits on every rank.
#pragma once

#include <complex>
#include <cstdint>
#include <optional>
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

// The results for a real one are real.
struct DenseMatrix {
  DenseMatrix() = default;
  DenseMatrix(std::int64_t height, std::int64_t width)
      : rows(height), cols(width), elements(height * width) {}

  std::complex<double>& operator()(std::int64_t row, std::int64_t col) { return elements[row + col * rows]; }
  std::complex<double> operator()(std::int64_t row, std::int64_t col) const {
    return elements[row + col * rows];
  }
  // The matrix of that shape whose elements are element(row, col).
  template <class F>
  static DenseMatrix of(std::int64_t height, std::int64_t width, const F& element) {
    DenseMatrix made(height, width);
    for (std::int64_t col = 0; col < width; ++col) {
      for (std::int64_t row = 0; row < height; ++row) made(row, col) = element(row, col);
    }
    return made;
  }
  static DenseMatrix identity(std::int64_t size) {
    return of(size, size, [](std::int64_t row, std::int64_t col) { return row == col ? 1 : 0; });
  }
  DenseMatrix adjoint() const {
    return of(cols, rows, [&](std::int64_t row, std::int64_t col) { return std::conj((*this)(col, row)); });
  }
  DenseMatrix leading(std::int64_t size) const { return of(size, size, *this); }

  std::int64_t rows = 0, cols = 0;
  DenseComplex elements;
};

DenseMatrix operator*(const DenseMatrix& left, const DenseMatrix& right);

// The upper triangular U for which U^H gram U is the identity; nothing unless `gram` is positive definite.
std::optional<DenseMatrix> inverse_cholesky(const DenseMatrix& gram);

struct HermitianEigenpairs {
  std::vector<double> values;  // Rising.
  DenseMatrix vectors;         // Orthonormal in `gram`.
};

// matrix v = value gram v, for a positive definite `gram`. Elements on the diagonal that are far larger than
// `size` do not spoil the values of that size.
HermitianEigenpairs hermitian_eigenpairs(const DenseMatrix& matrix, const DenseMatrix& gram, double size);

}  // namespace mpimgr::core
