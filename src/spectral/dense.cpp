#include "spectral/dense.hpp"

#include <numeric>

#include "base/error.hpp"

// Eigen's blocking would otherwise follow each rank's caches and threads, and its rounding with it.
#define EIGEN_NO_CPUID
#define EIGEN_DONT_PARALLELIZE
#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <unsupported/Eigen/MatrixFunctions>

namespace mpimgr::core {
namespace {

using SymmetricSolver = Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd>;

template <class Solver>
void require_solved(const Solver& solver) {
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

Eigen::MatrixXcd eigen_copy(const DenseMatrix& matrix) {
  return dense_copy<Eigen::MatrixXcd>(matrix.elements.data(), matrix.rows, matrix.cols);
}

DenseMatrix copy_of_eigen(const Eigen::MatrixXcd& matrix) {
  return DenseMatrix::of(matrix.rows(), matrix.cols(),
                         [&](int64_t row, int64_t col) { return matrix(row, col); });
}

bool is_real_matrix(const DenseMatrix& matrix) {
  return std::ranges::all_of(matrix.elements,
                             [](std::complex<double> element) { return element.imag() == 0; });
}

// Of a Hermitian matrix, with errors relative to its largest value.
DenseMatrix plain_eigenvectors(const DenseMatrix& matrix, std::vector<double>& values) {
  const auto vectors_from = [&](const auto& solver) {
    require_solved(solver);
    values = elements_of(solver.eigenvalues());
    return DenseMatrix::of(matrix.rows, matrix.cols, solver.eigenvectors());
  };
  if (is_real_matrix(matrix))
    return vectors_from(SymmetricSolver(Eigen::MatrixXd(eigen_copy(matrix).real())));
  return vectors_from(Eigen::SelfAdjointEigenSolver<Eigen::MatrixXcd>(eigen_copy(matrix)));
}

// Jacobi's method, whose errors are relative to each row's own size (Demmel and Veselic, 1992). Those of
// Eigen's solver are relative to the largest. It leaves the values on the diagonal, and returns the vectors.
Eigen::MatrixXcd diagonalize_by_rotations(Eigen::MatrixXcd& matrix, double size) {
  constexpr double epsilon = std::numeric_limits<double>::epsilon();
  constexpr int most_sweeps = 60;
  Eigen::MatrixXcd vectors = Eigen::MatrixXcd::Identity(matrix.rows(), matrix.cols());
  bool rotated = true;
  for (int sweep = 0; rotated && sweep < most_sweeps; ++sweep) {
    rotated = false;
    for (Eigen::Index q = 1; q < matrix.cols(); ++q) {
      for (Eigen::Index p = 0; p < q; ++p) {
        const double smaller = std::min(std::abs(matrix(p, p).real()), std::abs(matrix(q, q).real()));
        if (std::abs(matrix(p, q).real()) + std::abs(matrix(p, q).imag()) <=
            4 * epsilon * std::max(smaller, size / 100))
          continue;
        Eigen::JacobiRotation<std::complex<double>> rotation;
        rotation.makeJacobi(matrix, p, q);
        matrix.applyOnTheLeft(p, q, rotation.adjoint());
        matrix.applyOnTheRight(p, q, rotation);
        vectors.applyOnTheRight(p, q, rotation);
        matrix(p, q) = matrix(q, p) = 0;
        rotated = true;
      }
    }
  }
  return vectors;
}

// The indices up to `size`, by rising key(index).
template <class F>
std::vector<int64_t> indices_by(int64_t size, const F& key) {
  std::vector<int64_t> order(size);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](int64_t i) { return std::pair(key(i), i); });
  return order;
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

DenseMatrix operator*(const DenseMatrix& left, const DenseMatrix& right) {
  if (!is_real_matrix(left) || !is_real_matrix(right))
    return copy_of_eigen(eigen_copy(left) * eigen_copy(right));
  const Eigen::MatrixXd a = eigen_copy(left).real(), b = eigen_copy(right).real(), product = a * b;
  return DenseMatrix::of(left.rows, right.cols, product);
}

std::optional<DenseMatrix> inverse_cholesky(const DenseMatrix& gram) {
  const Eigen::LLT<Eigen::MatrixXcd> factors(eigen_copy(gram));
  if (factors.info() != Eigen::Success) return std::nullopt;
  Eigen::MatrixXcd inverse = Eigen::MatrixXcd::Identity(gram.rows, gram.cols);
  factors.matrixL().solveInPlace(inverse);
  return copy_of_eigen(inverse).adjoint();
}

HermitianEigenpairs hermitian_eigenpairs(const DenseMatrix& matrix, const DenseMatrix& gram, double size) {
  const int64_t rows = matrix.rows;
  // The large rows come last, so that the triangular factor mixes them into no others.
  const auto quotient = [&](int64_t i) { return std::abs(matrix(i, i).real() / gram(i, i).real()); };
  const std::vector<int64_t> order = indices_by(rows, quotient);
  const auto factor = inverse_cholesky(
      DenseMatrix::of(rows, rows, [&](int64_t i, int64_t j) { return gram(order[i], order[j]); }));
  if (!factor) fail(MPIMGR_ERR_ARGUMENT, "the mass matrix is not positive definite at this precision");
  DenseMatrix basis(rows, rows);
  for (int64_t j = 0; j < rows; ++j) {
    for (int64_t i = 0; i < rows; ++i) basis(order[i], j) = (*factor)(i, j);
  }

  // Eigen's solver leaves the rotations little to do, unless its errors are larger than the values.
  const double largest = quotient(order.back());
  std::vector<double> values;
  if (largest <= 1e14 * size) basis = basis * plain_eigenvectors(basis.adjoint() * (matrix * basis), values);
  if (values.empty() || largest > 1e3 * size) {
    Eigen::MatrixXcd standard = eigen_copy(basis.adjoint() * (matrix * basis));
    basis = basis * copy_of_eigen(diagonalize_by_rotations(standard, size));
    values = elements_of(Eigen::VectorXd(standard.diagonal().real()));
  }
  const std::vector<int64_t> rising = indices_by(rows, [&](int64_t i) { return values[i]; });
  HermitianEigenpairs pairs{
      {}, DenseMatrix::of(rows, rows, [&](int64_t i, int64_t j) { return basis(i, rising[j]); })};
  for (const int64_t i : rising) pairs.values.push_back(values[i]);
  return pairs;
}

}  // namespace mpimgr::core
