/* A matrix that is the caller's function for y = A x, and stores no entries. */
#ifndef MPIMGR_C_FUNCTION_H
#define MPIMGR_C_FUNCTION_H

#include <mpimgr/c/matrix.h>

/* Sets this rank's part of y from its part of x; they do not overlap. It runs on the calling thread of every
 * rank at once, also on ranks without elements, so it may make collective calls, this library's too. Any
 * status but MPIMGR_OK becomes MPIMGR_ERR_CALLBACK on all ranks. A function that fails must still make the
 * collective calls that it makes on the other ranks, and may be called a few more times before the error
 * comes out.
 * @array x[], y[] */
typedef mpimgr_status (*mpimgr_apply_function)(const void* x, void* y, void* context);

/* Disposes of a function's context. */
typedef void (*mpimgr_release_function)(void* context);

/* @array diagonal[]
 * @flag hermitian, reproducible */
typedef struct mpimgr_function_options {
  int64_t size;                    /* sizeof(mpimgr_function_options) */
  const void* diagonal;            /* Entry (i, i) of each of this rank's rows, for Jacobi; it is copied. */
  mpimgr_release_function release; /* Runs once the matrix that was made, and its solvers, are freed. */
  int32_t hermitian;               /* Non-zero promises A^H = A. Default: tested where it matters. */
  int32_t reproducible;            /* Non-zero makes sums exact, as suits a function that is reproducible. */
} mpimgr_function_options;

/* Collective set-up. A matrix whose y has `local_rows` elements on this rank, and whose x has `local_cols`;
 * both are numbered rank after rank. `context` must last until the matrix and its solvers are freed. Calls
 * that need entries are MPIMGR_ERR_UNSUPPORTED, as are transposed products unless it is Hermitian. A multiply
 * adds one small allreduce, which tells all ranks of a failure; solvers do without it. The caller frees the
 * matrix. */
MPIMGR_API mpimgr_status mpimgr_matrix_from_function(mpimgr_comm* comm, int64_t local_rows,
                                                     int64_t local_cols, mpimgr_type value_type,
                                                     mpimgr_apply_function function, void* context,
                                                     const mpimgr_function_options* options,
                                                     mpimgr_matrix** out);

/* Collective set-up. Tells a matrix that is a function its new diagonal, after the function has changed. Its
 * solvers follow, as they follow new values. The array is copied.
 * @array diagonal[info.local_rows] of info.value_type */
MPIMGR_API mpimgr_status mpimgr_matrix_renew_diagonal(mpimgr_matrix* matrix, const void* diagonal);

#endif
