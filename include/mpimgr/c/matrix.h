/* A sparse matrix spread over the ranks of a communicator.
 *
 * Each rank owns some rows and some columns. A vector is a plain array on each rank, of the matrix's value
 * type: x holds the owned columns and y the owned rows, in rising global order. Collective calls on one
 * communicator's matrices are made in the same order on all ranks, and by one thread at a time. A call marked
 * "set-up" succeeds or fails on all ranks alike, with one message. */
#ifndef MPIMGR_C_MATRIX_H
#define MPIMGR_C_MATRIX_H

#include <mpimgr/c/builtins.h>
#include <mpimgr/c/comm.h>
#include <mpimgr/c/csr.h>
#include <mpimgr/c/partition.h>

typedef struct mpimgr_matrix mpimgr_matrix;

/* What a multiply applies. */
#define MPIMGR_PLAIN 0
#define MPIMGR_TRANSPOSE 1
#define MPIMGR_ADJOINT 2

/* Which index a vector follows: that of y, or that of x, in y = A x. */
#define MPIMGR_ROWS 0
#define MPIMGR_COLS 1

/* The same on all ranks.
 * @flag reproducible, refillable */
typedef struct mpimgr_matrix_options {
  int64_t size;                 /* sizeof(mpimgr_matrix_options) */
  const mpimgr_partition* rows; /* The owners of the rows, in place of a strategy; one part a rank. */
  const mpimgr_partition* cols; /* The owners of the columns. Default: the rows' if the matrix is square;
                                   otherwise uniform, or chosen by a graph strategy. */
  int32_t strategy;             /* An MPIMGR_PARTITION_ constant. Default: MPIMGR_PARTITION_ROWS. */
  int32_t reproducible;         /* Non-zero: A x has the same bits on any number of ranks and threads. */
  int32_t block_size;           /* Each block of this many consecutive rows has one owner. Default: 1. */
  int32_t refillable;           /* Non-zero: it can take new values through mpimgr_matrix_refill. */
  const mpimgr_matrix* like; /* A matrix of the same shape, whose owners it takes in place of rows, cols and
                                a strategy. The two can then share vectors. Its block size is the default. */
} mpimgr_matrix_options;

typedef struct mpimgr_matrix_info {
  int64_t size; /* sizeof(mpimgr_matrix_info), set by the caller */
  int64_t rows, cols;
  int64_t entries;                /* Stored on all ranks together, after duplicates are summed. */
  int64_t local_rows, local_cols; /* The lengths of this rank's y and x. */
  int64_t local_entries;
  int64_t halo;       /* Vector elements that this rank receives in one multiply. */
  int64_t volume;     /* The halos of all ranks together. */
  int64_t bytes;      /* The memory that this rank's part holds now. */
  double imbalance;   /* The largest rank's entries over the mean. */
  const char* format; /* This rank's storage formats, for people to read; lasts until the matrix changes. */
  int32_t neighbours; /* Messages that this rank receives in one multiply. */
  mpimgr_type value_type;
} mpimgr_matrix_info;

/* How an iteration went: a solve, a search for eigenpairs, or an exponential. */
typedef struct mpimgr_convergence {
  int64_t size;           /* sizeof(mpimgr_convergence), set by the caller */
  int64_t iterations;     /* The steps taken. */
  double residual;        /* The true relative one, of the result that was returned. */
  int64_t multiplies;     /* The products of the matrix with a vector. */
  int32_t method;         /* Of a solve: the MPIMGR_METHOD_ constant of the method that ran last. */
  int32_t preconditioner; /* Of a solve: its MPIMGR_PRECONDITIONER_ constant. */
  double removed;         /* Of a solve with a null space: the length of what it took out of b, over |b|. */
} mpimgr_convergence;

/* Collective set-up. Spreads the root's matrix over the ranks; csr is read on the root only, and is not
 * needed afterwards. Rows may be unsorted, and duplicates are summed. MPIMGR_ERR_UNSUPPORTED for the graph
 * strategy in a build without METIS, for parallel-graph in one without PT-Scotch, and for the grid strategy
 * with `reproducible`. The caller frees the matrix. */
MPIMGR_API mpimgr_status mpimgr_matrix_scatter(mpimgr_comm* comm, const mpimgr_csr* csr, int32_t root,
                                               const mpimgr_matrix_options* options, mpimgr_matrix** out);

/* Collective set-up. Each rank gives some rows, with global columns: those it has in options->rows, or else
 * the next ones in rank order. They stay where they are unless a strategy other than the default is named.
 * Otherwise as mpimgr_matrix_scatter. */
MPIMGR_API mpimgr_status mpimgr_matrix_from_rows(mpimgr_comm* comm, const mpimgr_csr* csr,
                                                 const mpimgr_matrix_options* options, mpimgr_matrix** out);

/* Collective set-up. Each rank gives `count` triplets, for any rows; those at one position are summed. The
 * arrays are not needed afterwards. Otherwise as mpimgr_matrix_scatter.
 * @array row_indices[count], col_indices[count] of index_type
 * @array values[count] of value_type */
MPIMGR_API mpimgr_status mpimgr_matrix_assemble(mpimgr_comm* comm, int64_t rows, int64_t cols, int64_t count,
                                                const void* row_indices, const void* col_indices,
                                                const void* values, mpimgr_type index_type,
                                                mpimgr_type value_type, int32_t index_base,
                                                const mpimgr_matrix_options* options, mpimgr_matrix** out);

/* Collective set-up. The same matrix, spread as `options` says. The caller frees it. */
MPIMGR_API mpimgr_status mpimgr_matrix_repartition(mpimgr_matrix* matrix,
                                                   const mpimgr_matrix_options* options, mpimgr_matrix** out);

/* Local. Frees the matrix and nulls the handle; ranks may free their matrices in any order. */
MPIMGR_API mpimgr_status mpimgr_matrix_free(mpimgr_matrix** matrix);

/* Local. Sizes, balance and storage. */
MPIMGR_API mpimgr_status mpimgr_matrix_get_info(const mpimgr_matrix* matrix, mpimgr_matrix_info* info);

/* Local. Another handle to the communicator that the matrix was made on, even if the first has been freed.
 * The caller frees it. */
MPIMGR_API mpimgr_status mpimgr_matrix_comm(const mpimgr_matrix* matrix, mpimgr_comm** out);

/* Local. Who owns the rows (MPIMGR_ROWS) or the columns (MPIMGR_COLS). MPIMGR_ERR_UNSUPPORTED if the owners
 * are distributed: see owners.h. The caller frees the partition. */
MPIMGR_API mpimgr_status mpimgr_matrix_partition(const mpimgr_matrix* matrix, int32_t side,
                                                 mpimgr_partition** out);

/* Local. The global index of each element of this rank's vector on that side, counted from index_base.
 * `indices` has room for the local_rows or local_cols of mpimgr_matrix_get_info.
 * @array indices[side ? info.local_cols : info.local_rows] */
MPIMGR_API mpimgr_status mpimgr_matrix_owned(const mpimgr_matrix* matrix, int32_t side, int32_t index_base,
                                             int64_t* indices);

/* Collective. y = A x. x and y may not overlap. Allocates nothing and waits for neighbours only.
 * @array x[info.local_cols], y[info.local_rows] of info.value_type */
MPIMGR_API mpimgr_status mpimgr_matrix_multiply(mpimgr_matrix* matrix, const void* x, void* y);

/* Collective. y = alpha op(A) x + beta y, for `vectors` vectors that lie one after another in x and in y.
 * alpha and beta point to one value each; NULL means 1 and 0. With beta 0, y is not read. Under
 * MPIMGR_TRANSPOSE and MPIMGR_ADJOINT, x follows the rows and y the columns; a reproducible matrix refuses
 * those two with MPIMGR_ERR_UNSUPPORTED. The first call with more vectors than before is a set-up call.
 * @array alpha[1], x[], beta[1], y[] of info.value_type */
MPIMGR_API mpimgr_status mpimgr_matrix_apply(mpimgr_matrix* matrix, int32_t operation, int64_t vectors,
                                             const void* alpha, const void* x, const void* beta, void* y);

/* Collective. As mpimgr_matrix_apply, but alpha, x, beta and y are complex even if the matrix is real; they
 * have its precision. For a real matrix the first call is a set-up call, and the matrix then keeps room for
 * one complex x and y.
 * @array alpha[1], x[], beta[1], y[] */
MPIMGR_API mpimgr_status mpimgr_matrix_apply_complex(mpimgr_matrix* matrix, int32_t operation,
                                                     int64_t vectors, const void* alpha, const void* x,
                                                     const void* beta, void* y);

/* Collective set-up. A view of a real matrix as a complex one of its precision, through which every call
 * takes complex vectors. It copies nothing, follows the matrix's values, and may outlive its handle. Calls
 * that need entries refuse it, except that a solver makes itself a complex copy. For a complex matrix it is
 * another handle to the same. The caller frees it. */
MPIMGR_API mpimgr_status mpimgr_matrix_as_complex(mpimgr_matrix* matrix, mpimgr_matrix** out);

/* Collective set-up. New values on the same pattern, keeping the plan. `values` holds this rank's `count`
 * entries (local_entries), in the order of mpimgr_matrix_local_csr: by row, then by column. That is
 * not the order of the array that made the matrix, unless this rank gave just these rows, sorted and without
 * duplicates: to give that array again, use mpimgr_matrix_refill. If memory runs out, the matrix keeps its
 * old values.
 * @array values[count] of info.value_type */
MPIMGR_API mpimgr_status mpimgr_matrix_update(mpimgr_matrix* matrix, const void* values, int64_t count);

/* Collective set-up. Entry (i, i) for each owned row i, or 0 where there is none.
 * @array diagonal[info.local_rows] of info.value_type */
MPIMGR_API mpimgr_status mpimgr_matrix_diagonal(mpimgr_matrix* matrix, void* diagonal);

/* Collective. The sum of conj(x[i]) y[i] over two vectors of that side, as one value on every rank. For a
 * reproducible matrix this and the next two are exact, so they too do not depend on the rank count.
 * @array x[side ? info.local_cols : info.local_rows] of info.value_type
 * @array y[side ? info.local_cols : info.local_rows], dot[1] of info.value_type */
MPIMGR_API mpimgr_status mpimgr_matrix_dot(mpimgr_matrix* matrix, int32_t side, const void* x, const void* y,
                                           void* dot);

/* Collective. The Euclidean norm of a vector of that side, on every rank.
 * @array x[side ? info.local_cols : info.local_rows] of info.value_type */
MPIMGR_API mpimgr_status mpimgr_matrix_norm(mpimgr_matrix* matrix, int32_t side, const void* x, double* norm);

/* Collective. <x|A|x>, as one value on every rank. The rows and the columns must have the same owners.
 * The first call on a matrix is a set-up call; later ones allocate nothing.
 * @array x[info.local_cols], expectation[1] of info.value_type */
MPIMGR_API mpimgr_status mpimgr_matrix_expectation(mpimgr_matrix* matrix, const void* x, void* expectation);

/* Collective set-up. Deals a whole vector, read on the root only, out to the owners on that side.
 * @array whole[side ? info.cols : info.rows] of info.value_type
 * @array local[side ? info.local_cols : info.local_rows] of info.value_type
 * @root whole */
MPIMGR_API mpimgr_status mpimgr_matrix_scatter_vector(mpimgr_matrix* matrix, int32_t side, const void* whole,
                                                      void* local, int32_t root);

/* Collective set-up. The reverse: `whole` is written on the root only, in global order.
 * @array whole[side ? info.cols : info.rows] of info.value_type
 * @array local[side ? info.local_cols : info.local_rows] of info.value_type
 * @root whole */
MPIMGR_API mpimgr_status mpimgr_matrix_gather_vector(mpimgr_matrix* matrix, int32_t side, const void* local,
                                                     void* whole, int32_t root);

/* Collective set-up. The whole matrix on the root, with sorted rows; the root frees it, the others get NULL.
 */
MPIMGR_API mpimgr_status mpimgr_matrix_gather(mpimgr_matrix* matrix, mpimgr_type index_type,
                                              int32_t index_base, int32_t root, mpimgr_csr** out);

/* Local. A copy of this rank's entries, with sorted global columns. Its rows are the owned ones; under the
 * grid strategy, all those of the rank's row of the grid. The caller frees it. */
MPIMGR_API mpimgr_status mpimgr_matrix_local_csr(const mpimgr_matrix* matrix, mpimgr_type index_type,
                                                 int32_t index_base, mpimgr_csr** out);

/* Local. The owned rows as the pair that PETSc's MatCreateMPIAIJWithSplitArrays takes: sorted and zero-based,
 * `diagonal` with the owned columns counted from the first, `off_diagonal` with the other columns, global.
 * Columns are numbered rank after rank, which renumbers them if ownership is not contiguous: this rank's are
 * then those of mpimgr_matrix_owned, in order. Both are writable copies that the caller frees.
 * MPIMGR_ERR_UNSUPPORTED if the grid strategy has spread rows over several ranks. */
MPIMGR_API mpimgr_status mpimgr_matrix_split_csr(const mpimgr_matrix* matrix, mpimgr_type index_type,
                                                 mpimgr_csr** diagonal, mpimgr_csr** off_diagonal);

#endif
