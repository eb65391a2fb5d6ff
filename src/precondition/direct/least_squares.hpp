// For a singular wide matrix: the x that minimises |b - A x|^2 + |damping x|^2. It comes from the factors of
//
//   [ damping I      A      ] [s]   [b]
//   [    A^H     -damping I ] [x] = [0]
//
// which is never singular, and whose condition is not the square of A's.
#pragma once

#include "base/function_ref.hpp"
#include "precondition/direct/eigen_calls.hpp"

namespace mpimgr::core {

// Null if `affordable` refuses the order of that matrix.
std::unique_ptr<TriangularFactors> factor_least_squares(
    const Csr& a, double damping, FunctionRef<bool(const EliminationOrder&)> affordable);

}  // namespace mpimgr::core
