/* A stencil on a domain as a matrix, and solving for a field.
 *
 * A vector is this rank's box without its padding, in the domain's order. The rows and the columns are
 * numbered as the cells of the whole grid are in that order. */
#ifndef MPIMGR_C_STENCIL_H
#define MPIMGR_C_STENCIL_H

#include <mpimgr/c/domain.h>
#include <mpimgr/c/solver.h>

/* Collective set-up. The matrix with y[cell] = the sum over k of coefficient k times x[cell + offset k]. Each
 * of the `points` offsets is one number a dimension; they are the same on all ranks, and may reach past the
 * halo. Periodic edges wrap, and terms past any other edge are dropped. `count` is `points` for coefficients
 * that all of this rank's cells share. Otherwise each cell of the box has `points` of its own, side by side.
 * mpimgr_matrix_refill takes new ones in either form. Of the options, only `reproducible` and `refillable`
 * may be set. The caller frees the matrix, which does not need the domain.
 * @array offsets[]
 * @array coefficients[count] of value_type */
MPIMGR_API mpimgr_status mpimgr_domain_stencil_matrix(mpimgr_domain* domain, const int32_t* offsets,
                                                      int32_t points, const void* coefficients, int64_t count,
                                                      mpimgr_type value_type,
                                                      const mpimgr_matrix_options* options,
                                                      mpimgr_matrix** out);

/* Collective set-up. mpimgr_solver_solve for padded fields, with a solver whose vectors are the domain's
 * boxes. The box of x holds the first guess, and its halo is left alone.
 * @array b[], x[] of vectors.type */
MPIMGR_API mpimgr_status mpimgr_domain_solve(mpimgr_domain* domain, mpimgr_solver* solver, const void* b,
                                             void* x, mpimgr_convergence* convergence);

#endif
