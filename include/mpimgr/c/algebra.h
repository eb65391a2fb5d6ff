/* Products, sums, transposes and parts of matrices that store their entries.
 *
 * The operands of a call have one value type and the same ranks, and may have any owners. Every entry that
 * the patterns give is kept, even if its value cancels. A new matrix is reproducible if all its operands are.
 * Its owners are those stated with each call, unless `options` gives owners or a strategy. */
#ifndef MPIMGR_C_ALGEBRA_H
#define MPIMGR_C_ALGEBRA_H

#include <mpimgr/c/matrix.h>

/* Collective set-up. A B. Its rows have A's owners. Its columns have the same if it is square, and otherwise
 * the owners of B's. The caller frees it. */
MPIMGR_API mpimgr_status mpimgr_matrix_product(mpimgr_matrix* a, mpimgr_matrix* b,
                                               const mpimgr_matrix_options* options, mpimgr_matrix** out);

/* Collective set-up. alpha A + beta B, with A's owners. alpha and beta point to one value each, the same on
 * all ranks; NULL means 1. If b is a and beta is 0, the result is alpha A. With those owners it also keeps an
 * operand's block size and coordinates. The caller frees it.
 * @array alpha[1], beta[1] of info.value_type */
MPIMGR_API mpimgr_status mpimgr_matrix_sum(const void* alpha, mpimgr_matrix* a, const void* beta,
                                           mpimgr_matrix* b, const mpimgr_matrix_options* options,
                                           mpimgr_matrix** out);

/* Collective set-up. Gives a matrix that mpimgr_matrix_product made the values of A B, which solvers then
 * follow. A and B must have the patterns of the two that made it; otherwise nothing changes. The first call
 * makes a plan, which the matrix keeps together with a plain copy of both operands. */
MPIMGR_API mpimgr_status mpimgr_matrix_set_product(mpimgr_matrix* matrix, mpimgr_matrix* a, mpimgr_matrix* b);

/* Collective set-up. The same for a matrix that mpimgr_matrix_sum made.
 * @array alpha[1], beta[1] of info.value_type */
MPIMGR_API mpimgr_status mpimgr_matrix_set_sum(mpimgr_matrix* matrix, const void* alpha, mpimgr_matrix* a,
                                               const void* beta, mpimgr_matrix* b);

/* Collective set-up. The transpose. Its rows have the owners of the matrix's columns, and its columns those
 * of the rows. The caller frees it. */
MPIMGR_API mpimgr_status mpimgr_matrix_transpose(mpimgr_matrix* matrix, const mpimgr_matrix_options* options,
                                                 mpimgr_matrix** out);

/* Collective set-up. The same, with conjugate values. */
MPIMGR_API mpimgr_status mpimgr_matrix_adjoint(mpimgr_matrix* matrix, const mpimgr_matrix_options* options,
                                               mpimgr_matrix** out);

/* Collective set-up. The rows and the columns whose flags are set, in their global order and with the owners
 * that they have. So the chosen elements of a rank's vector are its vector for the submatrix. A mask has a
 * flag for each of this rank's rows or columns; NULL chooses them all. The caller frees the result.
 * @array row_mask[info.local_rows], col_mask[info.local_cols]
 * @flag row_mask, col_mask */
MPIMGR_API mpimgr_status mpimgr_matrix_submatrix(mpimgr_matrix* matrix, const int32_t* row_mask,
                                                 const int32_t* col_mask,
                                                 const mpimgr_matrix_options* options, mpimgr_matrix** out);

/* Collective set-up. Multiplies each entry (i, j) by left[i] and right[j], in place. The two are this rank's
 * parts of vectors; NULL stands for ones. With the same on both sides, a symmetric matrix stays so bit for
 * bit.
 * @array left[info.local_rows], right[info.local_cols] of info.value_type */
MPIMGR_API mpimgr_status mpimgr_matrix_scale(mpimgr_matrix* matrix, const void* left, const void* right);

/* Collective set-up. Adds a vector to the diagonal of a square matrix, in place. Diagonal entries that it
 * lacks are inserted. That changes its pattern, which a refillable matrix refuses, and after which
 * mpimgr_matrix_set_sum and mpimgr_matrix_set_product refuse the matrix.
 * @array diagonal[info.local_rows] of info.value_type */
MPIMGR_API mpimgr_status mpimgr_matrix_add_diagonal(mpimgr_matrix* matrix, const void* diagonal);

/* Local. A number for the owners on that side, which is the same on all ranks. Two matrices can share vectors
 * if their numbers are equal; mpimgr_matrix_move_vector serves otherwise. */
MPIMGR_API mpimgr_status mpimgr_matrix_owners_key(const mpimgr_matrix* matrix, int32_t side, int64_t* key);

#endif
