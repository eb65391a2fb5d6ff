#include "spectral/dense.hpp"

#include "base/error.hpp"

// Eigen's blocking would otherwise follow each rank's caches and threads, and its rounding with it.
#define EIGEN_NO_CPUID
#define EIGEN_DONT_PARALLELIZE
#include <Eigen/Eigenvalues>
#include <unsupported/Eigen/MatrixFunctions>

namespace mpimgr::core {
namespace {

using SymmetricSolver = Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd>;

void require_solved(const SymmetricSolver& solver) {
  if (solver.info() != Eigen::Success)
    fail(MPIMGR_ERR_INTERNAL, "Eigen could not solve a small eigenproblem");
}

template <class Matrix>
std::vector<typename Matrix::Scalar> elements_of(const Matrix& matrix) {
  return {matrix.data(), matrix.data() + matrix.size()};
}

// Copies, since the order in which Eigen adds may depend on how an array is aligned.
template <class Matrix>
Matrix dense_copy(const typename Matrix::Scalar* elements, int64_t rows, int64_t cols) {
  Matrix matrix(rows, cols);
  std::copy_n(elements, matrix.size(), matrix.data());
  return matrix;
}

}  // namespace

void require_dense_solvers() {}

DenseEigenpairs symmetric_eigenpairs(const double* matrix, int64_t size, int64_t stride) {
  Eigen::MatrixXd whole(size, size);
  for (int64_t col = 0; col < size; ++col) {
    for (int64_t row = 0; row <= col; ++row) whole(row, col) = whole(col, row) = matrix[row + col * stride];
  }
  const SymmetricSolver solver(whole);
  require_solved(solver);
  return {elements_of(solver.eigenvalues()), elements_of(solver.eigenvectors())};
}

std::vector<double> tridiagonal_eigenvalues(std::span<const double> diagonal,
                                            std::span<const double> beside) {
  SymmetricSolver solver;
  solver.computeFromTridiagonal(dense_copy<Eigen::VectorXd>(diagonal.data(), std::ssize(diagonal), 1),
                                dense_copy<Eigen::VectorXd>(beside.data(), std::ssize(beside), 1),
                                Eigen::EigenvaluesOnly);
  require_solved(solver);
  return elements_of(solver.eigenvalues());
}

DenseComplex dense_exponential(const DenseComplex& matrix, int64_t size) {
  const auto exponent = dense_copy<Eigen::MatrixXcd>(matrix.data(), size, size);
  return elements_of(Eigen::MatrixXcd(exponent.exp()));
}

DenseComplex dense_product(const DenseComplex& left, const DenseComplex& right, int64_t size) {
  const auto a = dense_copy<Eigen::MatrixXcd>(left.data(), size, size);
  const auto b = dense_copy<Eigen::MatrixXcd>(right.data(), size, std::ssize(right) / size);
  return elements_of(Eigen::MatrixXcd(a * b));
}

}  // namespace mpimgr::core
