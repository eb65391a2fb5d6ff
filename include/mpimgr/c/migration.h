/* Choosing a rank for each point, and moving items to their ranks.
 *
 * The arrays are in host memory. */
#ifndef MPIMGR_C_MIGRATION_H
#define MPIMGR_C_MIGRATION_H

#include <mpimgr/c/allocating.h>

/* Collective set-up. A rank for each of this rank's `count` points, in 1 to 3 dimensions, so that ranks get
 * equal weight and compact regions. A point's coordinates lie together, and are finite. Weights are finite
 * and not negative; NULL weights are 1. No rank's weight is further from the mean than the heaviest point's,
 * even if points coincide. The result depends on where the points are now, so that few of them need to move.
 * If all weights are zero, the ranks get equally many points. A rank needs 17 bytes for each of its points,
 * and about 320 for each rank. Each level of cuts takes some tens of allreduces.
 * @array coordinates[count * dimensions], weights[count], destinations[count] */
MPIMGR_API mpimgr_status mpimgr_balance_points(mpimgr_comm* comm, int32_t dimensions,
                                               const double* coordinates, const double* weights,
                                               int64_t count, int32_t* destinations);

/* Collective set-up. The same for points inside structs: each lies `stride` bytes after the one before, and 0
 * means side by side.
 * @array coordinates[], weights[count], destinations[count] */
MPIMGR_API mpimgr_status mpimgr_balance_strided_points(mpimgr_comm* comm, int32_t dimensions,
                                                       const double* coordinates, int64_t count,
                                                       int64_t stride, const double* weights,
                                                       int32_t* destinations);

/* Collective set-up. Sends item k to destinations[k], or drops it if that is MPIMGR_NO_RANK, with nothing of
 * the size of the communicator. What arrives lies in the order of the ranks it came from, then in theirs.
 * `allocator` and `out` are as in allocating.h.
 * @array items[count] of type
 * @array destinations[count] */
MPIMGR_API mpimgr_status mpimgr_migrate(mpimgr_comm* comm, const void* items, int64_t count, mpimgr_type type,
                                        const int32_t* destinations, const mpimgr_allocator* allocator,
                                        mpimgr_buffer** out);

/* A plan that moves any number of arrays as mpimgr_migrate would, and back. */
typedef struct mpimgr_migration mpimgr_migration;

/* Collective set-up. The caller frees the result, which does not need `destinations` any more.
 * @array destinations[count] */
MPIMGR_API mpimgr_status mpimgr_migration_create(mpimgr_comm* comm, const int32_t* destinations,
                                                 int64_t count, mpimgr_migration** out);

/* Local. A new handle of the plan's communicator, which the caller frees. */
MPIMGR_API mpimgr_status mpimgr_migration_comm(const mpimgr_migration* migration, mpimgr_comm** out);

/* Local. How many items this rank has before the move, and after it. Either output may be NULL. */
MPIMGR_API mpimgr_status mpimgr_migration_sizes(const mpimgr_migration* migration, int64_t* items,
                                                int64_t* arrived);

/* Collective set-up. Moves the items, each of which is `width` elements of `type`. The two arrays may
 * overlap.
 * @array items[sizes.items * width], arrived[sizes.arrived * width] of type */
MPIMGR_API mpimgr_status mpimgr_migration_forward(mpimgr_migration* migration, const void* items,
                                                  void* arrived, int64_t width, mpimgr_type type);

/* Collective set-up. Moves the items within one array, at a cost that follows those that leave. Arrivals take
 * the places that are vacated, and then lengthen the array; places that are left over get the last items. The
 * order is the same for every array, and is not the one that mpimgr_migration_back takes. `room` is the
 * number of items that the array can hold, and is at least both of the plan's sizes.
 * @array items[room * width] of type */
MPIMGR_API mpimgr_status mpimgr_migration_in_place(mpimgr_migration* migration, void* items, int64_t room,
                                                   int64_t width, mpimgr_type type);

/* Collective set-up. The reverse of mpimgr_migration_forward: each element of `arrived` goes to the place
 * that its item came from. The place of an item that was dropped is left alone.
 * @array items[sizes.items * width], arrived[sizes.arrived * width] of type */
MPIMGR_API mpimgr_status mpimgr_migration_back(mpimgr_migration* migration, const void* arrived, void* items,
                                               int64_t width, mpimgr_type type);

/* Local. Frees the plan and nulls the handle. A handle that is already null is left alone. */
MPIMGR_API mpimgr_status mpimgr_migration_free(mpimgr_migration** migration);

#endif
