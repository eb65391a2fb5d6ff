/* The steps of a finite-element loop: assembly in batches, new values, and Dirichlet conditions. */
#ifndef MPIMGR_C_FINITE_ELEMENTS_H
#define MPIMGR_C_FINITE_ELEMENTS_H

#include <mpimgr/c/matrix.h>

typedef struct mpimgr_assembler mpimgr_assembler;

/* Collective set-up. Starts a matrix whose triplets come a batch at a time. Those at one position are summed
 * as they come, so the memory follows the entries; for a reproducible or refillable matrix all are kept until
 * the end. The caller frees the assembler. */
MPIMGR_API mpimgr_status mpimgr_assembler_create(mpimgr_comm* comm, int64_t rows, int64_t cols,
                                                 mpimgr_type value_type, const mpimgr_matrix_options* options,
                                                 mpimgr_assembler** out);

/* Local. Adds `count` triplets, for any rows; the arrays are not needed afterwards. Each rank adds as many
 * batches as it likes. If one fails, so do all further ones, and mpimgr_assembler_finish on all ranks.
 * @array row_indices[count], col_indices[count] of index_type
 * @array values[count] of value_type.type */
MPIMGR_API mpimgr_status mpimgr_assembler_add(mpimgr_assembler* assembler, int64_t count,
                                              const void* row_indices, const void* col_indices,
                                              const void* values, mpimgr_type index_type, int32_t index_base);

/* Local. For a rank that cannot give all its batches. It counts as one that has failed, for the given reason.
 */
MPIMGR_API mpimgr_status mpimgr_assembler_cancel(mpimgr_assembler* assembler, const char* reason);

/* Collective set-up. The matrix that mpimgr_matrix_assemble would make of each rank's batches, laid end to
 * end. The caller frees it. Afterwards the assembler can only be freed: other calls are MPIMGR_ERR_STATE. */
MPIMGR_API mpimgr_status mpimgr_assembler_finish(mpimgr_assembler* assembler, mpimgr_matrix** out);

/* Local. Another handle to the communicator that the assembler was made on. The caller frees it. */
MPIMGR_API mpimgr_status mpimgr_assembler_comm(const mpimgr_assembler* assembler, mpimgr_comm** out);

/* Local. The type of its values. */
MPIMGR_API mpimgr_status mpimgr_assembler_value_type(const mpimgr_assembler* assembler, mpimgr_type* type);

/* Local. Frees the assembler and nulls the handle. */
MPIMGR_API mpimgr_status mpimgr_assembler_free(mpimgr_assembler** assembler);

/* Collective set-up. New values for a matrix that was made with options->refillable, or else
 * MPIMGR_ERR_STATE. They come as they did then: the same count on each rank, in the same order, with the
 * duplicates and the other ranks' rows. After mpimgr_matrix_scatter, `values` and `count` are read on the
 * root only. If it fails, the matrix keeps its old values.
 * @array values[count] of info.value_type */
MPIMGR_API mpimgr_status mpimgr_matrix_refill(mpimgr_matrix* matrix, const void* values, int64_t count);

/* Collective set-up. Changes the system A x = b so that its solution has values[k] in the global row rows[k].
 * Those rows and their columns become zero but for the diagonal, which must be stored and becomes 1 if it is
 * zero; so a symmetric or Hermitian matrix stays one. The rows and the columns must have the same owners.
 *
 * Any rank may name any row, and a row that is named again must have the same value. b is this rank's part of
 * the right-hand side without the constraints, and is corrected in place. x, unless NULL, is a first guess,
 * whose constrained elements are set. If the call fails, nothing changes.
 *
 * Call it again for each new b, with any values. The rows must then be the same, or it is MPIMGR_ERR_STATE,
 * until a refill or an update gives the matrix new values. Those end the constraints, unless they are zero
 * wherever an entry was removed, as those of mpimgr_matrix_local_csr are. If such values differ from the
 * matrix's own, the removed entries are unknown, and a boundary value other than zero is MPIMGR_ERR_STATE.
 * @array rows[count]
 * @array values[count], b[info.local_rows], x[info.local_rows] of info.value_type */
MPIMGR_API mpimgr_status mpimgr_matrix_constrain(mpimgr_matrix* matrix, int64_t count, const int64_t* rows,
                                                 int32_t index_base, const void* values, void* b, void* x);

#endif
