// The matrix B - shift M of an Eigenproblem, from which preconditioners and inverses are made. Its fixed rows
// are coupled to no others.
#pragma once

#include "spectral/eigenproblem.hpp"

namespace mpimgr::core {

// Collective set-up, for a stored K. It has K's nodes. `stiffening` times the size of each diagonal entry is
// added to that entry. A mass matrix without entries counts as its diagonal.
std::shared_ptr<StoredMatrix> stored_shifted_matrix(const Eigenproblem& problem, double shift,
                                                    double stiffening);

// Collective set-up. The weighed matrix W (B - shift M) W, as an operator that offers only multiply(). It
// counts its multiplies in `problem`, which must outlive it.
std::shared_ptr<Operator> shifted_operator(Eigenproblem& problem, double shift);

}  // namespace mpimgr::core
