/* A local sparse matrix in compressed rows.
 *
 * Row i's entries are those from offsets[i] up to offsets[i + 1] in `columns` and `values`. Offsets and
 * columns have one index type, MPIMGR_INT32 or MPIMGR_INT64, and count from one index base, 0 or 1. Values
 * are MPIMGR_FLOAT32, MPIMGR_FLOAT64, MPIMGR_COMPLEX64 or MPIMGR_COMPLEX128. A row may be unsorted, and
 * entries at one position stand for their sum. These calls work without MPI started. */
#ifndef MPIMGR_C_CSR_H
#define MPIMGR_C_CSR_H

#include <mpimgr/c/builtins.h>
#include <mpimgr/c/status.h>

typedef struct mpimgr_csr mpimgr_csr;

/* Local. Borrows the arrays in O(1): they must last as long as the matrix, and are never written. Their
 * contents are validated by the calls that read them. The caller frees the matrix.
 * @array offsets[rows + 1], columns[entries] of index_type
 * @array values[entries] of value_type
 * @kept offsets, columns, values */
MPIMGR_API mpimgr_status mpimgr_csr_wrap(int64_t rows, int64_t cols, int64_t entries, const void* offsets,
                                         const void* columns, const void* values, mpimgr_type index_type,
                                         mpimgr_type value_type, int32_t index_base, mpimgr_csr** out);

/* Local. A matrix that owns arrays of these sizes, to fill through mpimgr_csr_writable_arrays. It starts as a
 * valid matrix of zeros: the entries all lie in the last row and the first column. The caller frees it. */
MPIMGR_API mpimgr_status mpimgr_csr_create(int64_t rows, int64_t cols, int64_t entries,
                                           mpimgr_type index_type, mpimgr_type value_type, int32_t index_base,
                                           mpimgr_csr** out);

/* Local. Validates a matrix and makes a copy that owns its arrays, in the given index type and base and with
 * the entries in the same order. The caller frees it. */
MPIMGR_API mpimgr_status mpimgr_csr_copy(const mpimgr_csr* csr, mpimgr_type index_type, int32_t index_base,
                                         mpimgr_csr** out);

/* Local. A matrix with sorted rows from `count` triplets in any order; those at one position are summed. The
 * index type and base are those of both the triplets and the result. The arrays are not needed afterwards.
 * The caller frees the matrix.
 * @array row_indices[count], col_indices[count] of index_type
 * @array values[count] of value_type */
MPIMGR_API mpimgr_status mpimgr_csr_from_triplets(int64_t rows, int64_t cols, int64_t count,
                                                  const void* row_indices, const void* col_indices,
                                                  const void* values, mpimgr_type index_type,
                                                  mpimgr_type value_type, int32_t index_base,
                                                  mpimgr_csr** out);

/* Local. A square test matrix with sorted rows and no duplicates, the same on every run. The caller frees it.
 *   "square"   Finite volumes for -div(k grad u) on size^2 cells, with k = 1 and u = 0 beyond the walls.
 *   "cube"     The same on size^3 cells.
 *   "jumps"    The cube, with harmonic means of a k from 1 to 10^6 that is constant in blocks of 5^3 cells.
 *   "layers"   The cube, with couplings 1000 times as strong along the last axis, which varies fastest.
 *   "wind"     The square, plus upwind differences for the wind 5 (sin pi x cos pi y, -cos pi x sin pi y).
 *   "beam"     Trilinear elasticity with Poisson's ratio 0.3, on 6 size x size x size cubes, clamped where
 *              x is 0. The node at (x, y, z) has the 3 rows from 3 ((x (size + 1) + y) (size + 1) + z).
 *   "stencil"  The 27-point stencil on a grid of size^3 points: 26 on the diagonal and -1 elsewhere.
 *   "fem"      The same pattern, with uniform random values in [-1, 1).
 *   "diffusion"  The same pattern, symmetric: minus a uniform weight in [0.1, 1) off the diagonal, and on it
 *              the row's weights plus 0.001.
 *   "flow"     The same with independent weights for (i, j) and (j, i), and 0.01.
 *   "spin"     The Heisenberg ring of `size` qubits in a transverse field, with 2^size rows: exchange 0.5,
 *              +-0.25 a bond on the diagonal, and field 0.3.
 *   "rmat"     An R-MAT graph of 2^size rows, from 14 draws a row with the odds (0.57, 0.19, 0.19, 0.05) and
 *              random values as for "fem"; draws at one position are summed.
 * Of a complex type, the values of "fem" and "rmat" have a random imaginary part, the others none. */
MPIMGR_API mpimgr_status mpimgr_csr_generate(const char* kind, int64_t size, mpimgr_type index_type,
                                             mpimgr_type value_type, int32_t index_base, mpimgr_csr** out);

/* Local. Frees the matrix, with its arrays if it owns them, and nulls the handle. */
MPIMGR_API mpimgr_status mpimgr_csr_free(mpimgr_csr** csr);

/* Local. The sizes; any output may be NULL. */
MPIMGR_API mpimgr_status mpimgr_csr_shape(const mpimgr_csr* csr, int64_t* rows, int64_t* cols,
                                          int64_t* entries);

/* Local. The types and the base; any output may be NULL. */
MPIMGR_API mpimgr_status mpimgr_csr_format(const mpimgr_csr* csr, mpimgr_type* index_type,
                                           mpimgr_type* value_type, int32_t* index_base);

/* Local. The arrays: rows + 1 offsets, and a column and a value for each entry. They are never NULL, and last
 * as long as the matrix. Any output may be NULL. */
MPIMGR_API mpimgr_status mpimgr_csr_arrays(const mpimgr_csr* csr, const void** offsets, const void** columns,
                                           const void** values);

/* Local. The same arrays, to write. MPIMGR_ERR_ARGUMENT if the matrix borrows them. */
MPIMGR_API mpimgr_status mpimgr_csr_writable_arrays(mpimgr_csr* csr, void** offsets, void** columns,
                                                    void** values);

/* Local. Checks that the offsets start at the base, never fall and end at the number of entries, and that
 * each column is in range. MPIMGR_ERR_ARGUMENT names the first fault's position and value. */
MPIMGR_API mpimgr_status mpimgr_csr_validate(const mpimgr_csr* csr);

#endif
