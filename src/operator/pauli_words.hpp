// Reads the caller's Pauli words and coefficients. A bad one is MPIMGR_ERR_ARGUMENT, and is named.
#pragma once

#include "kernels/pauli_passes.hpp"
#include "operator/pauli_basis.hpp"
#include "operator/space.hpp"

namespace mpimgr::core {

// A word is in full, as IXIZ, or sparse, as X1 Z3. Qubit 0 is the highest bit. For a real `type`, a word with
// an odd number of Ys is bad.
std::vector<PauliWord> read_pauli_words(int32_t qubits, int64_t terms, const char* const* words,
                                        mpimgr_type type);

// One finite value of the space's type for each word.
std::vector<Scalar> read_pauli_coefficients(const Space& space, int32_t qubits,
                                            std::span<const PauliWord> words, const void* coefficients);

// In full.
std::string spelling_of(PauliWord word, int32_t qubits);

// For the ranks to compare.
int64_t fingerprint_of(std::span<const PauliWord> words);
int64_t fingerprint_of(std::span<const Scalar> coefficients);

}  // namespace mpimgr::core
