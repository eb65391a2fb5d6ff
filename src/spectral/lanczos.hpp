// Searches for the lowest eigenpairs of a Hermitian operator by the Lanczos method. A search starts from
// v(0) of a basis, leaves its approximate eigenvectors in v(0), v(1), ..., and returns how many they are. It
// judges them by estimates only, and it sees only one direction of each eigenspace. Both are collective.
#pragma once

#include <vector>

#include "spectral/krylov_basis.hpp"

namespace mpimgr::core {

// What the searches for one problem share.
struct LanczosGoal {
  // Whether a value cannot be told from 0 at this precision.
  bool is_zero(double value) const;
  // The largest |A v - value v| with which a pair has converged.
  double allowed_residual(double value) const;

  int64_t count = 1, max_iterations = 0;
  double tolerance = 0, epsilon = 0;
  double norm = 0;  // The largest estimate of the operator's norm so far.
  // The eigenpairs that are known, by rising value. A search stays orthogonal to them, and looks for those
  // that would be among the `count` lowest; but always for one.
  std::vector<double> values;
  std::vector<void*> vectors;
};

// The thick restart of Wu and Simon. Unless `reorthogonalize`, it keeps to the three-term recurrence. That
// serves for a single eigenpair, since the basis loses orthogonality only towards those that have converged.
int64_t search_with_restarts(KrylovBasis& basis, LanczosGoal& goal, bool reorthogonalize);

// For one eigenpair. It keeps no basis, but makes it a second time to add up the eigenvector.
inline constexpr int64_t two_pass_vectors = 4;
int64_t search_in_two_passes(KrylovBasis& basis, LanczosGoal& goal);

}  // namespace mpimgr::core
