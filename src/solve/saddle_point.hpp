// A saddle point, such as Stokes's [A B^T; B 0], has zeros on the diagonal of its constraints. Their size in
// the system's units is that of the Schur complement B A^-1 B^T. Where A is small, that is far above the
// entries of B, and a residual that is judged by those would ignore all the rows of A.
#pragma once

#include "operator/operator.hpp"

namespace mpimgr::core {

// Collective. Replaces each zero of the matrix's diagonal D by an estimate of the sum of |a_ij|^2 / |d_j|
// over the others. It takes a few multiplies, and three vectors of `work`.
void estimate_schur_diagonal(Operator& a, void* diagonal, WorkVectors& work);

}  // namespace mpimgr::core
