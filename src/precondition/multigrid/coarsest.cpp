#include "precondition/multigrid/coarsest.hpp"

#include <cmath>

#include "config.hpp"

#if MPIMGR_HAVE_EIGEN
// Eigen's blocking would otherwise follow each rank's caches and threads, and its rounding with it.
#define EIGEN_NO_CPUID
#define EIGEN_DONT_PARALLELIZE
#include <Eigen/Cholesky>
#include <Eigen/QR>
#endif

namespace mpimgr::core {
namespace {

// In place, by columns. Pivots of up to `least` count as zero.
void pseudo_invert([[maybe_unused]] std::vector<double>& elements, [[maybe_unused]] int64_t size,
                   [[maybe_unused]] double least) {
#if MPIMGR_HAVE_EIGEN
  // A copy, since the order in which Eigen adds may depend on how an array is aligned.
  Eigen::MatrixXd matrix(size, size);
  std::ranges::copy(elements, matrix.data());
  Eigen::CompleteOrthogonalDecomposition<Eigen::MatrixXd> factors(size, size);
  factors.setThreshold(least / std::max(matrix.colwise().norm().maxCoeff(), least));
  matrix = factors.compute(matrix).pseudoInverse();
  std::copy_n(matrix.data(), matrix.size(), elements.begin());
#endif
}

bool has_value_below([[maybe_unused]] const std::vector<double>& elements, [[maybe_unused]] int64_t size,
                     [[maybe_unused]] double bound) {
#if MPIMGR_HAVE_EIGEN
  Eigen::MatrixXd matrix(size, size);
  std::ranges::copy(elements, matrix.data());
  matrix.diagonal().array() -= bound;
  return Eigen::LLT<Eigen::MatrixXd>(matrix).info() != Eigen::Success;
#else
  return false;
#endif
}

}  // namespace

bool have_coarsest_solver() { return MPIMGR_HAVE_EIGEN != 0; }

// A complex matrix is taken as a real one of twice the size.
CoarsestSolver::CoarsestSolver(const LevelRows& rows, double factor, mpimgr_type type, double noise)
    : single_(type == MPIMGR_FLOAT32 || type == MPIMGR_COMPLEX64),
      size_(rows.rows() * (rows.local.value_type() == MPIMGR_FLOAT64 ? 1 : 2)),
      inverse_(size_ * size_),
      result_(size_) {
  if (size_ == 0) return;
  const int64_t parts = size_ / rows.rows();
  std::vector<double> scales;
  scales.reserve(size_);
  for (int64_t i = 0; i < size_; ++i) scales.push_back(1 / std::sqrt(factor * rows.masses[i / parts].finest));
  const auto at = [&](int64_t i, int64_t j) -> double& { return inverse_[j * size_ + i]; };
  const auto scale = [&] {
    for (int64_t k = 0; k < size_ * size_; ++k) inverse_[k] *= scales[k % size_] * scales[k / size_];
  };
  with_wide_type(rows.local.value_type(), [&]<class V>(V) {
    const auto [count, offsets, columns, values] = rows.arrays<V>();
    for (int64_t row = 0; row < count; ++row) {
      for (int32_t k = offsets[row]; k < offsets[row + 1]; ++k) {
        const int64_t i = parts * row, j = parts * columns[k];
        at(i, j) = at(i + parts - 1, j + parts - 1) = factor * std::real(values[k]);
        if (parts == 2) at(i, j + 1) = -(at(i + 1, j) = factor * std::imag(values[k]));
      }
    }
  });
  scale();
  indefinite_ = has_value_below(inverse_, size_, -noise * std::sqrt(static_cast<double>(size_)));
  // The last pivot of a matrix with a spread-out null vector is that much above its least singular value.
  pseudo_invert(inverse_, size_, noise * std::sqrt(static_cast<double>(size_)));
  scale();
}

void CoarsestSolver::solve(const void* b, void* x) {
  const auto solve_in = [&]<class Real>(Real) {
    std::ranges::fill(result_, 0);
    for (int64_t j = 0; j < size_; ++j) {
      const double element = static_cast<const Real*>(b)[j];
      for (int64_t i = 0; i < size_; ++i) result_[i] += element * inverse_[j * size_ + i];
    }
    std::ranges::transform(result_, static_cast<Real*>(x),
                           [](double value) { return static_cast<Real>(value); });
  };
  single_ ? solve_in(float{}) : solve_in(double{});
}

}  // namespace mpimgr::core
