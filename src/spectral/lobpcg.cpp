#include "spectral/lobpcg.hpp"

#include <cmath>
#include <limits>

#include "comm/together.hpp"

namespace mpimgr::core {
namespace {

// By how much orthonormalising with this factor can amplify the errors of `gram`.
double error_amplification(const DenseMatrix& gram, const DenseMatrix& factor) {
  double most = 0;
  for (int64_t j = 0; j < factor.cols; ++j) {
    double squares = 0;
    for (int64_t i = 0; i <= j; ++i) squares += std::norm(factor(i, j)) * gram(i, i).real();
    most = std::max(most, squares);
  }
  return most;
}

// Orthonormal columns that span those of `matrix`.
DenseMatrix orthonormal_span(const DenseMatrix& matrix) {
  DenseMatrix gram = matrix.adjoint() * matrix;
  std::vector<double> scales(gram.cols);
  for (int64_t j = 0; j < gram.cols; ++j)
    scales[j] = std::isnormal(gram(j, j).real()) ? 1 / std::sqrt(gram(j, j).real()) : 0;
  gram = DenseMatrix::of(gram.rows, gram.cols,
                         [&](int64_t i, int64_t j) { return scales[i] * gram(i, j) * scales[j]; });
  const HermitianEigenpairs pairs = hermitian_eigenpairs(gram, DenseMatrix::identity(gram.rows), 1);
  const auto first = std::ranges::upper_bound(pairs.values, 1e-10) - pairs.values.begin();
  return matrix * DenseMatrix::of(gram.rows, gram.cols - first, [&](int64_t i, int64_t j) {
           return scales[i] * pairs.vectors(i, first + j) / std::sqrt(pairs.values[first + j]);
         });
}

}  // namespace

Lobpcg::Lobpcg(Eigenproblem& problem, Subspace& basis)
    : problem_(problem), basis_(basis), block_(block_for(problem.request.count)) {
  active_.reserve(block_);
}

void Lobpcg::start(ApplyInverse preconditioner) {
  basis_.start(block_, preconditioner);
  refresh();
}

// The small matrices are rotated along with the basis, which adds up rounding.
void Lobpcg::refresh() {
  active_.clear();
  basis_.project(0);
  rayleigh_ritz();
  since_refresh_ = 0;
}

// The new vectors need not be orthogonal to the rest, as long as the Gram matrix is well conditioned.
void Lobpcg::make_independent(int64_t first) {
  const double epsilon = problem_.space.epsilon(), harmless = problem_.space.is_single() ? 30 : 1e4;
  for (int round = 0; round < 2; ++round) {
    basis_.project(first);
    double amplification = std::numeric_limits<double>::infinity();
    DenseMatrix weights;
    together(problem_.k.comm(), [&] {
      const std::optional<DenseMatrix> factor = inverse_cholesky(basis_.gram.leading(basis_.size));
      if (!factor) return;
      amplification = error_amplification(basis_.gram, *factor);
      weights = DenseMatrix::of(basis_.size, basis_.size - first,
                                [&](int64_t i, int64_t j) { return (*factor)(i, first + j); });
    });
    if (amplification <= harmless) return;
    if (!(amplification <= 0.01 / epsilon)) break;
    basis_.rotate(weights, first);
  }
  const int64_t last = std::exchange(basis_.size, first);
  for (int64_t k = first; k < last; ++k) {
    basis_.swap(basis_.size, k);
    basis_.append();
  }
  basis_.project(first);
}

// The new directions are the parts of the active vectors' steps that are orthogonal to the new block
// (Hetmaniuk and Lehoucq, 2006). With none active, the rest of the basis is kept.
void Lobpcg::rayleigh_ritz() {
  const int64_t size = basis_.size;
  DenseMatrix weights;
  together(problem_.k.comm(), [&] {
    const DenseMatrix projected = basis_.projected.leading(size), gram = basis_.gram.leading(size);
    HermitianEigenpairs ritz = hermitian_eigenpairs(projected, gram, problem_.smallest_row);
    values_ = std::move(ritz.values);
    DenseMatrix rest = DenseMatrix::of(size, size - block_,
                                       [&](int64_t i, int64_t j) { return ritz.vectors(i, block_ + j); });
    if (!active_.empty() && size > block_) {
      const auto steps = DenseMatrix::of(size, std::ssize(active_), [&](int64_t i, int64_t j) {
        return i < block_ ? 0 : ritz.vectors(i, active_[j]);
      });
      rest = rest * orthonormal_span(rest.adjoint() * (gram * steps));
    }
    weights = DenseMatrix::of(size, block_ + rest.cols, [&](int64_t i, int64_t j) {
      return j < block_ ? ritz.vectors(i, j) : rest(i, j - block_);
    });
    const DenseMatrix adjoint = weights.adjoint();
    const DenseMatrix new_projected = adjoint * (projected * weights), new_gram = adjoint * (gram * weights);
    for (int64_t j = 0; j < weights.cols; ++j) {
      for (int64_t i = 0; i < weights.cols; ++i) {
        basis_.projected(i, j) = (new_projected(i, j) + std::conj(new_projected(j, i))) / 2.0;
        basis_.gram(i, j) = (new_gram(i, j) + std::conj(new_gram(j, i))) / 2.0;
      }
    }
  });
  basis_.rotate(weights);
  basis_.size = weights.cols;
}

std::optional<EigenEnd> Lobpcg::iterate(ApplyInverse preconditioner) {
  const int64_t count = problem_.request.count, first = basis_.size;
  const bool out_of_iterations = problem_.out_of_iterations();
  bool stuck = false;
  active_.clear();
  for (int64_t k = 0; k < block_ && (k < count || !active_.empty()); ++k) {
    const Subspace::Progress progress = basis_.judge(k, basis_[k], since_refresh_ == 0 && k < count);
    stuck = stuck || (k < count && progress == Subspace::Progress::stuck);
    if (progress != Subspace::Progress::going) continue;
    // A vector that is not wanted only has to stand in for its eigenvector roughly.
    if (k >= count && basis_.pairs[k].residual <= (values_[block_ - 1] - values_[0]) / 10) continue;
    active_.push_back(k);
    if (out_of_iterations) continue;
    preconditioner(basis_.residual(), basis_[basis_.size]);
    basis_.prepare_next();
    ++basis_.size;
  }
  if (active_.empty()) {
    if (since_refresh_ == 0) return stuck ? EigenEnd::rounding : EigenEnd::converged;
    refresh();
    return std::nullopt;
  }
  if (out_of_iterations) return EigenEnd::limit;
  make_independent(first);
  rayleigh_ritz();
  if (++since_refresh_ == (problem_.space.is_single() ? 4 : 12)) refresh();
  return std::nullopt;
}

}  // namespace mpimgr::core
