// Searches for the lowest eigenpairs of a Hermitian operator by the Lanczos method. A search starts from
// v(0) of a basis, leaves its approximate eigenvectors in v(0), v(1), ..., and returns how many they are. It
// judges them by estimates only, and it sees only one direction of each eigenspace. Both are collective.
#pragma once

#include <vector>

#include "spectral/eigenproblem.hpp"
#include "spectral/krylov_basis.hpp"

namespace mpimgr::core {

// What the searches for one problem share.
struct LanczosGoal {
  // The residual that a value can be expected to reach.
  double reachable_residual(double value) const;
  // Takes an interval that lies within B's spectrum.
  void note_values(double lowest, double highest) const;

  Eigenproblem& problem;
  // The least scale of rounding that has been measured at a vector; none until one needed it.
  std::optional<double> scale = {};
  // If there is a method for stiff matrices to turn to: the multiplies after which a search is too slow.
  std::optional<int64_t> patience = {};
  // The eigenpairs that are known, by rising value. A search stays orthogonal to them, and looks for those
  // that would be among the `count` lowest; but always for one.
  std::vector<Eigenpair> pairs = {};
  std::vector<void*> vectors = {};
};

// The three-term recurrence alone serves for a single eigenpair, since the basis loses orthogonality only
// towards those that have converged.
enum class Reorthogonalize { never, when_needed, always };

// These are results of a search besides a number of vectors.
inline constexpr int64_t lost_orthogonality = -1, search_too_slow = -2;

// The thick restart of Wu and Simon.
int64_t search_with_restarts(KrylovBasis& basis, LanczosGoal& goal, Reorthogonalize reorthogonalize);

// For one eigenpair. It keeps no basis, but makes it a second time to add up the eigenvector.
inline constexpr int64_t two_pass_vectors = 4;
int64_t search_in_two_passes(KrylovBasis& basis, LanczosGoal& goal);

}  // namespace mpimgr::core
