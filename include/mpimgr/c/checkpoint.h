/* Checkpoints: named fields and named numbers in one VTKHDF file, which ParaView and h5py open too.
 *
 * A file is replaced whole or not at all, and is read on any number of ranks. All ranks must see its folder.
 * A save or a load is MPIMGR_ERR_UNSUPPORTED in a build without HDF5, and MPIMGR_ERR_MISMATCH unless all
 * ranks have the same names and types. A load of a missing name, another shape or type, or a file that is cut
 * off is MPIMGR_ERR_FORMAT, and changes nothing. One thread of a process saves or loads at a time. */
#ifndef MPIMGR_C_CHECKPOINT_H
#define MPIMGR_C_CHECKPOINT_H

#include <mpimgr/c/domain.h>

/* A list of fields and numbers. It serves any number of saves and loads. */
typedef struct mpimgr_state mpimgr_state;

/* @flag on_cells */
typedef struct mpimgr_field_options {
  int64_t size;   /* sizeof(mpimgr_field_options) */
  int64_t stride; /* The bytes from one item to the next, for a member of structs. Default: the type's. */
  const mpimgr_domain*
      domain;       /* For a field on another grid, such as the faces. Default: that of the call. */
  int32_t on_cells; /* Non-zero: it has an item for each cell of a mesh, and not for each point. */
} mpimgr_field_options;

/* Some of VTK's types of cell. Their corners are in VTK's order. */
#define MPIMGR_CELL_VERTEX 1
#define MPIMGR_CELL_LINE 3
#define MPIMGR_CELL_TRIANGLE 5
#define MPIMGR_CELL_QUADRILATERAL 9
#define MPIMGR_CELL_TETRAHEDRON 10
#define MPIMGR_CELL_HEXAHEDRON 12
#define MPIMGR_CELL_WEDGE 13
#define MPIMGR_CELL_PYRAMID 14

/* Local. An empty state, which the caller frees. */
MPIMGR_API mpimgr_status mpimgr_state_create(mpimgr_state** out);

/* Local. Lists an array of `count` items, which must stay where it is: a save reads it, and a load fills it.
 * On a grid it is a padded field. An item is a number of up to double precision, or an array of them. A name
 * has 1 to 255 bytes, without a slash.
 * @array data[count] of type
 * @kept data */
MPIMGR_API mpimgr_status mpimgr_state_add_field(mpimgr_state* state, const char* name, void* data,
                                                int64_t count, mpimgr_type type,
                                                const mpimgr_field_options* options);

/* Local. Sets a number, such as the step. A save writes rank 0's values. */
MPIMGR_API mpimgr_status mpimgr_state_set_integer(mpimgr_state* state, const char* name, int64_t value);

/* Local. The same for a real number, such as the time. */
MPIMGR_API mpimgr_status mpimgr_state_set_real(mpimgr_state* state, const char* name, double value);

/* Local. A number that was set or loaded. MPIMGR_ERR_ARGUMENT if there is none of that name, or it is real.
 */
MPIMGR_API mpimgr_status mpimgr_state_get_integer(const mpimgr_state* state, const char* name,
                                                  int64_t* value);

/* Local. The same for a number of either kind. */
MPIMGR_API mpimgr_status mpimgr_state_get_real(const mpimgr_state* state, const char* name, double* value);

/* Local. Lists the numbers, from the index 0. `name` is NULL past the last, and lasts until the next load.
 * `type` is MPIMGR_INT64 or MPIMGR_FLOAT64. */
MPIMGR_API mpimgr_status mpimgr_state_list_number(const mpimgr_state* state, int64_t index, const char** name,
                                                  mpimgr_type* type);

/* Local. Frees the state and nulls the handle. */
MPIMGR_API mpimgr_status mpimgr_state_free(mpimgr_state** state);

/* Collective set-up. Writes the state of a grid of up to 3 dimensions, whose first index is along x. `origin`
 * is the first cell's lower corner, and `spacing` the size of a cell. They have a value a dimension, and are
 * by default 0 and 1. They and the path are those of rank 0.
 * @array origin[], spacing[] */
MPIMGR_API mpimgr_status mpimgr_domain_save(mpimgr_domain* domain, const char* path,
                                            const mpimgr_state* state, const double* origin,
                                            const double* spacing);

/* Collective set-up. Fills the boxes of the state's fields, and replaces its numbers by all of the file's.
 * The halos are left alone. The file may hold further fields. */
MPIMGR_API mpimgr_status mpimgr_domain_load(mpimgr_domain* domain, const char* path, mpimgr_state* state);

/* Collective set-up. Writes each rank's `count` particles after those of the rank before, with an item of
 * each field for each. A particle's 1 to 3 coordinates lie together, and `stride` bytes before the next
 * one's; 0 means side by side.
 * @array coordinates[] */
MPIMGR_API mpimgr_status mpimgr_points_save(mpimgr_comm* comm, const char* path, int32_t dimensions,
                                            const double* coordinates, int64_t count, int64_t stride,
                                            const mpimgr_state* state);

/* Collective set-up. This rank's `count` if the file's points are spread evenly, the first ranks taking one
 * more, and their dimensions. Either output may be NULL. */
MPIMGR_API mpimgr_status mpimgr_points_count(mpimgr_comm* comm, const char* path, int64_t* count,
                                             int32_t* dimensions);

/* Collective set-up. The reverse of mpimgr_points_save, for counts that add up to the file's. It replaces the
 * state's numbers. It reads a mesh's points and their fields too.
 * @array coordinates[] */
MPIMGR_API mpimgr_status mpimgr_points_load(mpimgr_comm* comm, const char* path, int32_t dimensions,
                                            double* coordinates, int64_t count, int64_t stride,
                                            mpimgr_state* state);

/* Collective set-up. As mpimgr_points_save, with this rank's cells. Each has one of VTK's linear or quadratic
 * types with a fixed number of points. `corners` lists the points of one cell after another, counted from
 * index_base: among this rank's own, or with `global_corners` among all ranks' points, rank after rank.
 * @array coordinates[], cell_types[cells], corners[corner_count]
 * @flag global_corners */
MPIMGR_API mpimgr_status mpimgr_mesh_save(mpimgr_comm* comm, const char* path, int32_t dimensions,
                                          const double* coordinates, int64_t count, int64_t stride,
                                          const int32_t* cell_types, int64_t cells, const int64_t* corners,
                                          int64_t corner_count, int32_t index_base, int32_t global_corners,
                                          const mpimgr_state* state);

#endif
