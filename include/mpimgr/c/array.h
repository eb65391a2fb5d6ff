/* An array that is spread over the ranks, as one NumPy .npy file. It can be read back on any number of ranks.
 *
 * The elements are of any registered type, structs included, and lie in rank order. All ranks read or write
 * at once, through MPI-IO, so all must see the file's folder. A rank needs at most two more copies of its
 * part.
 */
#ifndef MPIMGR_C_ARRAY_H
#define MPIMGR_C_ARRAY_H

#include <mpimgr/c/builtins.h>
#include <mpimgr/c/comm.h>

/* Collective set-up. Writes each rank's `count` elements after those of the rank before. A struct is written
 * without its padding. `field_names` names its fields for NumPy, as in "position,mass"; NULL or an empty text
 * gives the type's own, or else f0, f1 and so on. The path and the names are read on rank 0 alone. A suffix
 * that names another format is MPIMGR_ERR_ARGUMENT. A failure is MPIMGR_ERR_IO, and
 * leaves an existing file as it was.
 * @array local[count] of type */
MPIMGR_API mpimgr_status mpimgr_array_write(mpimgr_comm* comm, const char* path, const void* local,
                                            int64_t count, mpimgr_type type, const char* field_names);

/* Collective set-up. This rank's `count` if the file's elements are spread evenly, the first ranks taking one
 * more. It checks the file as mpimgr_array_read does. */
MPIMGR_API mpimgr_status mpimgr_array_count(mpimgr_comm* comm, const char* path, mpimgr_type type,
                                            int64_t* count);

/* Collective set-up. Reads each rank's `count` elements after those of the rank before. MPIMGR_ERR_FORMAT
 * unless the counts add up to the length of the file's first axis, and an element holds the type's scalars in
 * the same order. Fields go by their names if the file and the type have the same ones, and arrays of several
 * axes must have the same shape. Padding, byte order and Fortran's order do not matter.
 * @array local[count] of type */
MPIMGR_API mpimgr_status mpimgr_array_read(mpimgr_comm* comm, const char* path, void* local, int64_t count,
                                           mpimgr_type type);

#endif
