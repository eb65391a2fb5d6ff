// A Pauli sum on the states of a sector.
//
// A word is a word on the high bits times one on the low bits. The first takes a block of x to a block of y,
// with a sign. The second is a small matrix between the two blocks' low states, and is the same for all
// blocks of their kinds. So the sum needs tables of a size that does not grow with the qubits. What a word
// takes out of the sector is dropped, since the other words cancel it.
#pragma once

#include "operator/pauli_operator.hpp"

namespace mpimgr::core {

// Collective set-up. It has no coefficients yet.
std::shared_ptr<PauliOperator> make_sector_sum(const Space& space, const PauliBasis& basis,
                                               std::vector<PauliWord> words);

}  // namespace mpimgr::core
