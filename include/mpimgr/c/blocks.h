/* A matrix cut into a grid of blocks by a partition of its rows and a partition of its columns.
 *
 * Block (i, j) has the rows of part i and the columns of part j. It is a valid matrix with local indices, in
 * the whole's index type, value type and index base, so its arrays can go to another library as they are. An
 * empty block is valid too, and takes no memory of its own. i and j count from 0. The local calls work
 * without MPI started. */
#ifndef MPIMGR_C_BLOCKS_H
#define MPIMGR_C_BLOCKS_H

#include <mpimgr/c/comm.h>
#include <mpimgr/c/csr.h>
#include <mpimgr/c/partition.h>

typedef struct mpimgr_blocks mpimgr_blocks;

/* Local and threaded; the result does not depend on the number of threads. Validates the matrix and copies
 * its entries, which keep their order within each block's row. The caller frees the blocks. */
MPIMGR_API mpimgr_status mpimgr_csr_split(const mpimgr_csr* csr, const mpimgr_partition* rows,
                                          const mpimgr_partition* cols, mpimgr_blocks** out);

/* Local. A grid of empty blocks, to gather into. The caller frees it. */
MPIMGR_API mpimgr_status mpimgr_blocks_create(const mpimgr_partition* rows, const mpimgr_partition* cols,
                                              mpimgr_type index_type, mpimgr_type value_type,
                                              int32_t index_base, mpimgr_blocks** out);

/* Local. Frees the blocks and nulls the handle. */
MPIMGR_API mpimgr_status mpimgr_blocks_free(mpimgr_blocks** blocks);

/* Local. The numbers of block rows and block columns; either output may be NULL. */
MPIMGR_API mpimgr_status mpimgr_blocks_shape(const mpimgr_blocks* blocks, int32_t* rows, int32_t* cols);

/* Local. Block (i, j). `blocks` owns it: the handle and its arrays last until `blocks` is freed or a gather
 * replaces that block, and the caller does not free it. */
MPIMGR_API mpimgr_status mpimgr_blocks_get(const mpimgr_blocks* blocks, int32_t i, int32_t j,
                                           const mpimgr_csr** block);

/* Local and threaded. The whole matrix, with sorted rows; entries at one position stay apart. So a matrix
 * whose rows were sorted comes back with the same arrays. The caller frees it. */
MPIMGR_API mpimgr_status mpimgr_blocks_join(const mpimgr_blocks* blocks, mpimgr_csr** out);

/* Collective set-up: it succeeds or fails on all ranks alike. Rank j gets a copy of block (i, j), which it
 * may write and must free. `blocks` and i are read on the root only. There may not be more blocks in the row
 * than ranks; a rank past the last block gets NULL. */
MPIMGR_API mpimgr_status mpimgr_blocks_scatter_row(mpimgr_comm* comm, const mpimgr_blocks* blocks, int32_t i,
                                                   int32_t root, mpimgr_csr** out);

/* Collective set-up. As mpimgr_blocks_scatter_row, but rank i gets block (i, j). */
MPIMGR_API mpimgr_status mpimgr_blocks_scatter_col(mpimgr_comm* comm, const mpimgr_blocks* blocks, int32_t j,
                                                   int32_t root, mpimgr_csr** out);

/* Collective set-up. As mpimgr_blocks_scatter_row, but of C block columns, rank i * C + j gets block (i, j).
 */
MPIMGR_API mpimgr_status mpimgr_blocks_scatter_grid(mpimgr_comm* comm, const mpimgr_blocks* blocks,
                                                    int32_t root, mpimgr_csr** out);

/* Collective set-up: it succeeds or fails on all ranks alike, and a failure changes nothing. A copy of rank
 * j's `block` replaces block (i, j) of the root's `blocks`. It has that block's sizes, types and base, and
 * any entries. i and `blocks` are used on the root only. A rank past the last block may give NULL. */
MPIMGR_API mpimgr_status mpimgr_blocks_gather_row(mpimgr_comm* comm, const mpimgr_csr* block, int32_t i,
                                                  int32_t root, mpimgr_blocks* blocks);

/* Collective set-up. As mpimgr_blocks_gather_row, but rank i gives block (i, j). */
MPIMGR_API mpimgr_status mpimgr_blocks_gather_col(mpimgr_comm* comm, const mpimgr_csr* block, int32_t j,
                                                  int32_t root, mpimgr_blocks* blocks);

/* Collective set-up. As mpimgr_blocks_gather_row, but of C block columns, rank i * C + j gives block (i, j).
 */
MPIMGR_API mpimgr_status mpimgr_blocks_gather_grid(mpimgr_comm* comm, const mpimgr_csr* block, int32_t root,
                                                   mpimgr_blocks* blocks);

#endif
