/* What multigrid can be told of a matrix whose nodes have several unknowns, as in elasticity. A node is the
 * block_size consecutive rows of the matrix's options. Solvers follow these calls as they follow new values.
 */
#ifndef MPIMGR_C_NODES_H
#define MPIMGR_C_NODES_H

#include <mpimgr/c/matrix.h>

/* Collective set-up. The position of each owned node, in 1 to 3 dimensions; a node's coordinates lie
 * together. Its first unknowns are taken as its displacements along those axes, and multigrid then keeps the
 * rigid motions on every level. It replaces any near-null vectors. The array is copied.
 * @array coordinates[] */
MPIMGR_API mpimgr_status mpimgr_matrix_set_coordinates(mpimgr_matrix* matrix, int32_t dimensions,
                                                       const double* coordinates);

/* Collective set-up. From 1 to 32 vectors that the matrix, but for its boundary conditions, nearly maps to
 * zero. They lie one after another, are copied, and take the place of those that the nodes imply. 0 takes
 * them away.
 * @array vectors[count * info.local_rows] of info.value_type */
MPIMGR_API mpimgr_status mpimgr_matrix_set_near_null_vectors(mpimgr_matrix* matrix, int32_t count,
                                                             const void* vectors);

/* Local. The rows of a node: the block_size that the matrix was made with. */
MPIMGR_API mpimgr_status mpimgr_matrix_block_size(const mpimgr_matrix* matrix, int32_t* block_size);

#endif
