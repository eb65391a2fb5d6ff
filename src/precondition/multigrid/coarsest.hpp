// Solves with a small level that one rank owns, by its pseudo-inverse, so the matrix may be singular.
#pragma once

#include <vector>

#include "precondition/multigrid/level_rows.hpp"

namespace mpimgr::core {

// Without Eigen there is none, and the smoother serves on the coarsest level too.
bool have_coarsest_solver();

// Its calls are local.
class CoarsestSolver {
 public:
  // For `factor` times the matrix, and vectors of that type. `noise` is the relative rounding error of the
  // finest level's entries: eigenvalues that it can explain count as zero.
  CoarsestSolver(const LevelRows& rows, double factor, mpimgr_type type, double noise);
  void solve(const void* b, void* x);
  int64_t bytes() const { return std::ssize(inverse_) * sizeof(double); }
  // Whether the matrix, taken as Hermitian, has a negative eigenvalue that rounding does not explain.
  bool is_indefinite() const { return indefinite_; }

 private:
  bool single_, indefinite_ = false;
  int64_t size_;  // In real numbers.
  // In double precision, since a nearly singular matrix's inverse would lose all else in single.
  std::vector<double> inverse_, result_;
};

}  // namespace mpimgr::core
