/* A reusable plan that copies owned values to the ranks that keep ghosts of them, or adds ghosts back.
 *
 * MPI never holds the caller's arrays: a begin reads what is sent, and mpimgr_exchange_end writes the result.
 */
#ifndef MPIMGR_C_EXCHANGE_H
#define MPIMGR_C_EXCHANGE_H

#include <mpimgr/c/builtins.h>
#include <mpimgr/c/comm.h>
#include <mpimgr/c/partition.h>

typedef struct mpimgr_exchange mpimgr_exchange;

/* Collective set-up: it succeeds or fails on all ranks alike. `owners` is the same on all ranks, with one
 * part a rank. `ghosts` holds the `count` global indices that this rank wants, counted from index_base, in
 * any order; they may repeat, and may be its own. Neither is needed afterwards. The caller frees the plan.
 * @array ghosts[count] */
MPIMGR_API mpimgr_status mpimgr_exchange_create(mpimgr_comm* comm, const mpimgr_partition* owners,
                                                const int64_t* ghosts, int64_t count, int32_t index_base,
                                                mpimgr_exchange** out);

/* Collective set-up. A plan whose owned elements are this rank's `count` points. Its ghosts are the points of
 * other ranks, and the periodic images of any rank's, that lie within `cutoff` of one of them. A point's 1 to
 * 3 coordinates lie together, and `stride` bytes before the next one's; 0 means side by side. `periods` has a
 * length for each dimension, or 0 for one that does not repeat, and may be NULL. Points may lie outside the
 * first period. mpimgr_exchange_copy_points gives the ghosts' positions. The caller frees the plan.
 * @array coordinates[], periods[dimensions] */
MPIMGR_API mpimgr_status mpimgr_exchange_from_points(mpimgr_comm* comm, int32_t dimensions,
                                                     const double* coordinates, int64_t count, int64_t stride,
                                                     double cutoff, const double* periods,
                                                     mpimgr_exchange** out);

/* Collective, but waits for this rank's neighbours only. For a plan from points: copies their present
 * coordinates to the ghosts, and shifts each by the periods of its image. Each array has a stride as above.
 * It allocates only when `stride` is not that of the call before.
 * @array coordinates[], ghosts[] */
MPIMGR_API mpimgr_status mpimgr_exchange_copy_points(mpimgr_exchange* exchange, int32_t dimensions,
                                                     const double* coordinates, int64_t stride,
                                                     double* ghosts, int64_t ghost_stride);

/* Local. Another handle to the communicator that the plan was made on. The caller frees it. */
MPIMGR_API mpimgr_status mpimgr_exchange_comm(const mpimgr_exchange* exchange, mpimgr_comm** out);

/* Local. The lengths of this rank's owned and ghost arrays; either output may be NULL. */
MPIMGR_API mpimgr_status mpimgr_exchange_sizes(const mpimgr_exchange* exchange, int64_t* owned,
                                               int64_t* ghosts);

/* Collective, without waiting. Starts ghosts[k] = the owner's value of the k-th ghost index. Until
 * mpimgr_exchange_end, `owned` may only be read and `ghosts` not touched. MPIMGR_ERR_STATE if the plan is
 * busy.
 * @array owned[sizes.owned], ghosts[sizes.ghosts] of type
 * @kept owned, ghosts */
MPIMGR_API mpimgr_status mpimgr_exchange_begin_copy(mpimgr_exchange* exchange, const void* owned,
                                                    void* ghosts, mpimgr_type type);

/* Collective, without waiting. Starts the reverse: every ghost is combined into its owner's value by `op`
 * (MPIMGR_SUM to add), in rank order. Until mpimgr_exchange_end, `ghosts` may only be read; `owned` is
 * changed by that call alone. MPIMGR_ERR_STATE if the plan is busy.
 * @array owned[sizes.owned], ghosts[sizes.ghosts] of type
 * @kept owned, ghosts */
MPIMGR_API mpimgr_status mpimgr_exchange_begin_reduce(mpimgr_exchange* exchange, const void* ghosts,
                                                      void* owned, mpimgr_type type, mpimgr_op op);

/* Collective, without waiting. Starts a reduction that sets each owned value that has ghosts to the correctly
 * rounded sum of itself and all of them, as exact.h describes. With one ghost for each term, the result
 * therefore does not depend on the number of ranks, the owners, or which rank gives a term. `type` is one of
 * exact.h's, or an array of one. The first call on a plan allocates. MPIMGR_ERR_STATE if the plan is busy.
 * @array owned[sizes.owned], ghosts[sizes.ghosts] of type
 * @kept owned, ghosts */
MPIMGR_API mpimgr_status mpimgr_exchange_begin_exact_sum(mpimgr_exchange* exchange, const void* ghosts,
                                                         void* owned, mpimgr_type type);

/* Collective, but waits for this rank's neighbours only. Completes what was begun; MPIMGR_ERR_STATE if
 * nothing was. After MPIMGR_ERR_MISMATCH or MPIMGR_ERR_TIMEOUT the arrays are untouched, and the plan can
 * only be freed. */
MPIMGR_API mpimgr_status mpimgr_exchange_end(mpimgr_exchange* exchange);

/* Local, without waiting. Gives up what was begun, if anything, in place of mpimgr_exchange_end: this rank's
 * arrays are not written, and may be freed. The other ranks still get its values, and the plan can be used
 * again. */
MPIMGR_API mpimgr_status mpimgr_exchange_cancel(mpimgr_exchange* exchange);

/* Local. Frees the plan and nulls the handle. MPIMGR_ERR_STATE between a begin and its end or cancel. */
MPIMGR_API mpimgr_status mpimgr_exchange_free(mpimgr_exchange** exchange);

#endif
