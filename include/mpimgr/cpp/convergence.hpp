// How an iteration went, and the methods that a solve can use.
#pragma once

#include <mpimgr/c/solver.h>

namespace mpimgr {

// The method of a solve.
enum class Method : int32_t {
  automatic = 0,                      // Chosen from the matrix; a more general method takes over if it fails.
  cg = MPIMGR_METHOD_CG,              // For Hermitian definite matrices.
  minres = MPIMGR_METHOD_MINRES,      // For Hermitian matrices.
  gmres = MPIMGR_METHOD_GMRES,        // For any matrix; restarted.
  bicgstab = MPIMGR_METHOD_BICGSTAB,  // For any matrix; cheaper than GMRES, but it can break down.
  direct = MPIMGR_METHOD_DIRECT,      // For any stored matrix whose factors fit in memory.
  cocg = MPIMGR_METHOD_COCG           // For complex matrices that are their own transpose.
};

// The preconditioner of a solve.
enum class Preconditioner : int32_t {
  automatic = 0,  // Your function if you give one, else Jacobi if it can be.
  none = MPIMGR_PRECONDITIONER_NONE,
  jacobi = MPIMGR_PRECONDITIONER_JACOBI,        // Division by the diagonal.
  ilu = MPIMGR_PRECONDITIONER_ILU,              // ILU(0) of each rank's own rows and columns.
  multigrid = MPIMGR_PRECONDITIONER_MULTIGRID,  // Algebraic, for discretised equations.
  factors = MPIMGR_PRECONDITIONER_FACTORS,      // Those of the direct method.
  function = MPIMGR_PRECONDITIONER_FUNCTION     // The options' `precondition`.
};

// A null space that needs no vectors.
enum class NullSpace : int32_t {
  none = 0,
  constant = MPIMGR_NULL_SPACE_CONSTANT  // As of a pressure, or of any equation without Dirichlet conditions.
};

// The report of a solve, a search for eigenpairs, or an exponential. It is the same on all ranks.
struct Convergence {
  int64_t iterations = 0;
  double residual = 0;                // The true relative one; of an exponential, the estimated error.
  int64_t multiplies = 0;             // The products of the matrix with a vector.
  Method method = Method::automatic;  // Of a solve: the one that ran last.
  Preconditioner preconditioner = Preconditioner::automatic;  // The same.
  double removed = 0;  // Of a solve with a null space: the length of what it took out of b, over |b|.
};

namespace detail {

// Returns call(&report), and sets `convergence` from that C report, also after a failure.
template <class Call>
mpimgr_status reporting(Convergence& convergence, Call call) {
  mpimgr_convergence report{};
  report.size = sizeof report;
  const mpimgr_status status = call(&report);
  convergence = {report.iterations,
                 report.residual,
                 report.multiplies,
                 Method{report.method},
                 Preconditioner{report.preconditioner},
                 report.removed};
  return status;
}

}  // namespace detail
}  // namespace mpimgr
