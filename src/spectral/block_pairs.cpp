#include "spectral/block_pairs.hpp"

#include <mpimgr/c/solver.h>

#include <cmath>

#include "comm/together.hpp"
#include "spectral/lobpcg.hpp"
#include "spectral/preconditioned_search.hpp"
#include "spectral/shift_invert.hpp"

namespace mpimgr::core {
namespace {

int64_t iteration_capacity(const Eigenproblem& problem) {
  const int64_t count = problem.request.count;
  return problem.request.near ? shift_invert_capacity(count) : Lobpcg::capacity_for(count);
}

// An iteration needs room to move in.
bool is_small_problem(const Eigenproblem& problem) {
  return problem.dimension <= 2 * iteration_capacity(problem);
}

int64_t subspace_capacity(const Eigenproblem& problem) {
  return is_small_problem(problem) ? problem.dimension : iteration_capacity(problem);
}

// The projection on all the rows is the problem itself.
EigenEnd solve_whole(Eigenproblem& problem, Subspace& basis) {
  const int64_t count = problem.request.count, size = problem.dimension;
  basis.start_with_every_row();
  basis.project(0);
  DenseMatrix weights;
  together(problem.k.comm(), [&] {
    const HermitianEigenpairs all = hermitian_eigenpairs(basis.projected, basis.gram, problem.smallest_row);
    const std::optional<double> near = problem.request.near;
    int64_t first = 0;
    while (near && first + count < size && all.values[first + count] - *near < *near - all.values[first])
      ++first;
    weights = DenseMatrix::of(size, count, [&](int64_t i, int64_t j) { return all.vectors(i, first + j); });
  });
  basis.rotate(weights);
  EigenEnd end = EigenEnd::converged;
  for (int64_t k = 0; k < count; ++k) {
    basis.judge(k, basis[k], true);
    const Eigenpair& pair = basis.pairs[k];
    if (pair.residual > problem.allowed_residual(pair.value, pair.scale)) end = EigenEnd::rounding;
  }
  return end;
}

}  // namespace

// Besides the basis, there are the problem's weights, the scaling of the rows, and what large rows need.
int64_t block_work_vectors(const Eigenproblem& problem) {
  return Subspace::vectors_for(problem, subspace_capacity(problem)) + 6;
}

EigenEnd block_pairs(Eigenproblem& problem, std::vector<Eigenpair>& pairs, void* vectors,
                     mpimgr_convergence& convergence) {
  const int64_t count = problem.request.count;
  std::optional<Subspace> basis;
  together(problem.k.comm(), [&] {
    basis.emplace(problem, subspace_capacity(problem));
    pairs.resize(count);
  });
  basis->measure_problem();
  const EigenEnd end = is_small_problem(problem) ? solve_whole(problem, *basis)
                       : problem.request.near    ? shift_invert_search(problem, *basis, convergence)
                                                 : preconditioned_search(problem, *basis, convergence);
  // Values near a number come by distance, and those of a cluster may be out of order by their rounding.
  for (int64_t k = 0; k < count; ++k) {
    for (int64_t i = k; i > 0 && basis->pairs[i].value < basis->pairs[i - 1].value; --i) {
      std::swap(basis->pairs[i], basis->pairs[i - 1]);
      basis->swap(i, i - 1);
    }
  }
  std::copy_n(basis->pairs.begin(), count, pairs.begin());
  for (int64_t k = 0; vectors != nullptr && k < count; ++k)
    problem.space.combine(static_cast<std::byte*>(vectors) + k * problem.space.local_bytes(),
                          {{1, (*basis)[k]}});
  return end;
}

}  // namespace mpimgr::core
