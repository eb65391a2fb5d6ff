/* Eigenpairs, the variance and the exponential of a square matrix of any kind, whose rows and columns have
 * the same owners. For a reproducible matrix the results do not depend on the ranks or the threads. */
#ifndef MPIMGR_C_SPECTRAL_H
#define MPIMGR_C_SPECTRAL_H

#include <mpimgr/c/matrix.h>

/* The same on all ranks, but for `start`.
 * @flag highest
 * @array start[count * info.local_rows] of info.value_type */
typedef struct mpimgr_eigen_options {
  int64_t size;     /* sizeof(mpimgr_eigen_options) */
  int32_t highest;  /* Non-zero: the highest eigenvalues, falling. Default: the lowest, rising. */
  double tolerance; /* On |A v - value M v| / |value M v|, as far as the rounding of A v allows. Default:
                       1e-8, or 1e-5 in single precision. */
  int64_t max_iterations; /* Multiplies by A, for all the pairs together. Default: 100,000. */
  int64_t work_vectors; /* The most vectors of memory besides the eigenvectors and a preconditioner; at least
                           count + 3. Default: what the method wants. */
  mpimgr_matrix* mass;  /* M: Hermitian and positive definite, with A's value type and owners. Default: the
                           identity. */
  const double* near;   /* Points to a number, to find the values closest to it, rising. Default: none. */
  const void* start;    /* Guesses of the eigenvectors, laid out as the result, which they may be. Those that
                           are zero are ignored. Default: none. */
} mpimgr_eigen_options;

/* The same on all ranks. */
typedef struct mpimgr_exponential_options {
  int64_t size;           /* sizeof(mpimgr_exponential_options) */
  double tolerance;       /* On the estimated error over |y|. Default: 1e-10, or 1e-5 in single precision. */
  int64_t max_iterations; /* Multiplies. Default: 1,000,000. */
  int64_t work_vectors;   /* The most vectors of memory besides x and y; at least 5. Default: 31. */
} mpimgr_exponential_options;

/* Collective set-up. `count` eigenvalues of A v = value M v, each as often as it occurs. A must be Hermitian;
 * any other matrix is MPIMGR_ERR_ARGUMENT. Every rank gets the values, and its parts of the eigenvectors, one
 * after another, which are orthonormal in M. `vectors` and `convergence` may be NULL.
 *
 * Rows that mpimgr_matrix_constrain has fixed in A are left out of both matrices, and are zero in the
 * vectors.
 *
 * The residual in `convergence` is the largest true |A v - value M v| / |value M v|, with each row divided by
 * the square root of M's diagonal entry. The rounding of A v, which is relative to the norm s of |A| |v|, can
 * keep it above the tolerance. A value within about 4 machine epsilons times s of zero is returned as 0, and
 * its residual is |A v| / s. The report's method and preconditioner are those of the solves or steps with
 * A - shift M, and 0 if there were none.
 *
 * With MPIMGR_ERR_CONVERGENCE the results are the best that were found, and the values that were not reached
 * are NaN. MPIMGR_ERR_UNSUPPORTED in a build without Eigen.
 * @array values[count]
 * @array vectors[count * info.local_rows] of info.value_type */
MPIMGR_API mpimgr_status mpimgr_matrix_eigenpairs(mpimgr_matrix* matrix, int64_t count,
                                                  const mpimgr_eigen_options* options, double* values,
                                                  void* vectors, mpimgr_convergence* convergence);

/* Collective set-up. y = exp(t A) x, where t points to one value of the matrix's type, the same on all ranks.
 * y may be x itself. `convergence` may be NULL; its residual is the estimated relative error.
 * MPIMGR_ERR_CONVERGENCE if max_iterations is reached, y would overflow, or rounding would leave no digits.
 * On any failure y is left as it was. MPIMGR_ERR_UNSUPPORTED in a build without Eigen.
 * @array t[1], x[info.local_cols], y[info.local_rows] of info.value_type */
MPIMGR_API mpimgr_status mpimgr_matrix_exponential(mpimgr_matrix* matrix, const void* t, const void* x,
                                                   void* y, const mpimgr_exponential_options* options,
                                                   mpimgr_convergence* convergence);

/* Collective set-up. |A u - <u|A|u> u|^2 for the unit vector u along x, on every rank. For a Hermitian matrix
 * that is <A^2> - <A>^2, without the cancellation. It is 0 for an eigenvector, and x may not be 0.
 * @array x[info.local_cols] of info.value_type */
MPIMGR_API mpimgr_status mpimgr_matrix_variance(mpimgr_matrix* matrix, const void* x, double* variance);

#endif
