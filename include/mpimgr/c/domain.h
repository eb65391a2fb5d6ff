/* A structured grid, cut into one box a rank.
 *
 * A field is the caller's array: this rank's box, padded by the halo on every side. MPI never holds it.
 * Arrays of one value a dimension are in the order of the field's indices, whichever of those is the fastest.
 * A call marked "set-up" succeeds or fails on all ranks alike, with one message. */
#ifndef MPIMGR_C_DOMAIN_H
#define MPIMGR_C_DOMAIN_H

#include <mpimgr/c/builtins.h>
#include <mpimgr/c/comm.h>

typedef struct mpimgr_domain mpimgr_domain;

#define MPIMGR_MAX_DIMENSIONS 8

/* The same on all ranks. The arrays are not needed once the domain has been made.
 * @array periodic[], halos[], ranks[], slabs[]
 * @flag corners, column_major */
typedef struct mpimgr_domain_options {
  int64_t size;            /* sizeof(mpimgr_domain_options) */
  int32_t halo;            /* The cells of padding on every side. It may be wider than a box. Default: 1. */
  const int32_t* periodic; /* Non-zero for each dimension that wraps round. Default: none does. */
  int32_t corners;         /* Non-zero: the halo's edges and corners are exchanged too, not only its faces. */
  int32_t column_major;    /* Non-zero: the first index is the fastest. Default: the last is. */
  const int32_t* halos;    /* A width for each dimension, which may be zero, in place of `halo`. */
  const int32_t* ranks; /* The ranks along each dimension. Zeros are chosen, to leave the fewest boxes empty
                           and then for the least surface. Boxes go to ranks with the last index fastest. */
  const int64_t* slabs; /* Where to cut: ranks[0] counts of cells that add up to shape[0], then ranks[1] for
                           shape[1], and so on. No entry of `ranks` may then be zero. Default: evenly. */
  const mpimgr_domain*
      like; /* In place of those two, a domain whose cuts this one shares, such as that of the
               cells for a field on their faces. The last boxes take up any difference of shape. */
} mpimgr_domain_options;

/* Collective set-up. `shape` holds the cells along each of 1 to MPIMGR_MAX_DIMENSIONS dimensions. Neither the
 * time nor the memory that this takes depends on the number of cells. The caller frees the domain.
 * @array shape[dimensions] */
MPIMGR_API mpimgr_status mpimgr_domain_create(mpimgr_comm* comm, int32_t dimensions, const int64_t* shape,
                                              const mpimgr_domain_options* options, mpimgr_domain** out);

/* Local. Another handle to the communicator that the domain was made on. The caller frees it. */
MPIMGR_API mpimgr_status mpimgr_domain_comm(const mpimgr_domain* domain, mpimgr_comm** out);

/* Local. This rank's cells, without the padding, counted from 0. `dimensions` is the domain's, and either
 * output may be NULL. A box may be empty; its fields are padded like any other's.
 * @array start[dimensions], count[dimensions] */
MPIMGR_API mpimgr_status mpimgr_domain_box(const mpimgr_domain* domain, int32_t dimensions, int64_t* start,
                                           int64_t* count);

/* Local. The shape of the whole grid, that of a field on this rank, and the ranks along each dimension.
 * `dimensions` is the domain's, and any output may be NULL.
 * @array whole[dimensions], padded[dimensions], ranks[dimensions] */
MPIMGR_API mpimgr_status mpimgr_domain_shapes(const mpimgr_domain* domain, int32_t dimensions, int64_t* whole,
                                              int64_t* padded, int64_t* ranks);

/* Collective, without waiting. Starts filling the halos of `fields` fields from the cells' owners, with one
 * message a neighbour. Halo cells past an edge that is not periodic are left alone. The box's cells are read
 * before this returns; the halo may not be used until mpimgr_domain_end_halo. It allocates only when the
 * fields together are larger than any before. MPIMGR_ERR_STATE if the domain is busy.
 * @array padded[fields] */
MPIMGR_API mpimgr_status mpimgr_domain_begin_halo(mpimgr_domain* domain, int32_t fields, void* const* padded,
                                                  mpimgr_type type);

/* Collective, without waiting. Starts the reverse: each halo cell that mpimgr_domain_begin_halo would fill is
 * combined into its owner's cell by `op` (MPIMGR_SUM to add), in rank order. The halo is read before this
 * returns, and keeps its values; the box is changed by mpimgr_domain_end_halo alone.
 * @array padded[fields] */
MPIMGR_API mpimgr_status mpimgr_domain_begin_reduce(mpimgr_domain* domain, int32_t fields,
                                                    void* const* padded, mpimgr_type type, mpimgr_op op);

/* Collective, but waits for this rank's neighbours only. Completes what was begun; MPIMGR_ERR_STATE if
 * nothing was. After MPIMGR_ERR_MISMATCH or MPIMGR_ERR_TIMEOUT the fields are untouched, and the domain can
 * exchange no more halos. */
MPIMGR_API mpimgr_status mpimgr_domain_end_halo(mpimgr_domain* domain);

/* Local, without waiting. Gives up what was begun, if anything, in place of mpimgr_domain_end_halo: the
 * fields are not touched again. The other ranks still get this one's values, and the domain can be used
 * again. */
MPIMGR_API mpimgr_status mpimgr_domain_cancel_halo(mpimgr_domain* domain);

/* Collective set-up. Puts every rank's box into `whole` on the root, an array of the grid's shape, in the
 * fields' order and without padding. Elsewhere `whole` is not used.
 * @array padded[], whole[] of type
 * @root whole */
MPIMGR_API mpimgr_status mpimgr_domain_gather(mpimgr_domain* domain, const void* padded, void* whole,
                                              mpimgr_type type, int32_t root);

/* Collective set-up. The reverse of mpimgr_domain_gather. The halo is left alone.
 * @array whole[], padded[] of type
 * @root whole */
MPIMGR_API mpimgr_status mpimgr_domain_scatter(mpimgr_domain* domain, const void* whole, void* padded,
                                               mpimgr_type type, int32_t root);

/* Collective set-up. Writes one .npy file of the whole field through MPI-IO, whatever the number of ranks. A
 * write that fails or is interrupted leaves an earlier file as it was.
 * @array padded[] of type */
MPIMGR_API mpimgr_status mpimgr_domain_write(mpimgr_domain* domain, const void* padded, mpimgr_type type,
                                             const char* path);

/* Collective set-up. Reads the box from a .npy file in either order; the halo is left alone. A file of
 * another shape or type, or one that is cut off, is MPIMGR_ERR_FORMAT. A failure leaves the field as it was.
 * @array padded[] of type */
MPIMGR_API mpimgr_status mpimgr_domain_read(mpimgr_domain* domain, void* padded, mpimgr_type type,
                                            const char* path);

/* Local. Cancels what was begun, frees the domain and nulls the handle. */
MPIMGR_API mpimgr_status mpimgr_domain_free(mpimgr_domain** domain);

#endif
