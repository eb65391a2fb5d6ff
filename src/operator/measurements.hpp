// What is measured in a state vector of a Pauli sum's basis. The space has that basis and uniform owners. The
// calls are collective set-up calls, which validate all but the state.
#pragma once

#include "operator/pauli_basis.hpp"
#include "operator/space.hpp"

namespace mpimgr::core {

// <x|word|x> for each word. The bits do not depend on the ranks or the threads.
void pauli_expectations(const Space& space, const PauliBasis& basis, int64_t count, const char* const* words,
                        const void* x, double* expectations);

// As mpimgr_matrix_reduced_density.
void reduced_density(const Space& space, const PauliBasis& basis, const void* x, int32_t count,
                     const int32_t* qubits, void* density);

}  // namespace mpimgr::core
