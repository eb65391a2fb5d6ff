#include "spectral/preconditioned_search.hpp"

#include <mpimgr/c/solver.h>

#include <cmath>

#include "comm/typed.hpp"
#include "spectral/lobpcg.hpp"

namespace mpimgr::core {
namespace {

// Divides each row by its size: by B's diagonal if none of that is negative, and otherwise by what
// Eigenproblem::measure_rows() found.
class RowScaling {
 public:
  // Collective set-up. `spare` starts with the measured sizes.
  RowScaling(const Eigenproblem& problem, VectorList spare) : problem_(problem) {
    const Space& space = problem.space;
    together(space.comm(), [&] { factors_ = WorkVectors(space, 1); });
    void *sizes = spare[0], *diagonal = spare[1], *factors = factors_[0];
    bool negative = !problem.k.has_diagonal();
    if (!negative) {
      problem.k.diagonal(diagonal);
      space.sweep([&](Range range) {
        problem.weigh(range, diagonal, diagonal);
        problem.weigh(range, diagonal, diagonal);
      });
      change_elements(space, diagonal, [&](int64_t i, Scalar entry) {
        const double size = problem.is_fixed(i) ? 0 : problem.sign * (entry.real() - problem.constant);
        negative = negative || size < 0 || (size == 0 && element_of(space, sizes, i) != 0.0);
        return size;
      });
    }
    may_be_definite_ = largest(space.comm(), negative ? 1 : 0) == 0;
    const double least = problem.smallest_row > 0 ? problem.smallest_row : 1;
    space.combine(factors, {{1, may_be_definite_ ? diagonal : sizes}});
    change_elements(space, factors,
                    [&](int64_t, Scalar size) { return least / std::max(size.real(), least / 16); });
  }

  // Whether the diagonal is that of a positive semidefinite matrix.
  bool may_be_definite() const { return may_be_definite_; }

  void operator()(void* r, void* z) const {
    problem_.space.sweep([&](Range range) {
      problem_.weigh(range, r, r);
      problem_.space.multiply_elements(range, z, factors_[0], r);
      problem_.weigh(range, z, z);
    });
  }

 private:
  const Eigenproblem& problem_;
  mutable WorkVectors factors_;
  bool may_be_definite_ = false;
};

}  // namespace

EigenEnd preconditioned_search(Eigenproblem& problem, Subspace& basis, mpimgr_convergence& convergence) {
  const RowScaling scaling(problem, basis.spare());
  std::optional<Lobpcg> lobpcg;
  together(problem.k.comm(), [&] { lobpcg.emplace(problem, basis); });
  convergence.preconditioner = MPIMGR_PRECONDITIONER_JACOBI;
  lobpcg->start(scaling);
  for (;;) {
    if (const std::optional<EigenEnd> end = lobpcg->iterate(scaling)) return *end;
  }
}

}  // namespace mpimgr::core
