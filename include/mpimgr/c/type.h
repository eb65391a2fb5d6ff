/* The registry of types.
 *
 * These calls are local, may be made from any thread, and, but for the two on native datatypes, work without
 * MPI started. An id means nothing in another process: ranks may register types in any order. A type
 * outlives mpimgr_finalize. An id that is unknown or has been freed is MPIMGR_ERR_ARGUMENT.
 *
 * A new type's `name` is copied, and may be NULL; one that is already in use is MPIMGR_ERR_ARGUMENT. The
 * types that it is made from may be freed at once. The caller frees it with mpimgr_type_free. */
#ifndef MPIMGR_C_TYPE_H
#define MPIMGR_C_TYPE_H

#include <mpimgr/c/builtins.h>
#include <mpimgr/c/status.h>

/* Local. A struct of `fields` fields: field i is lengths[i] elements of types[i] at offsets[i] bytes. NULL
 * lengths mean one element each. `extent` is the struct's sizeof. Fields lie inside it and do not overlap;
 * the bytes that they leave out are neither sent, written nor compared.
 * @array offsets[fields], lengths[fields], types[fields] */
MPIMGR_API mpimgr_status mpimgr_type_struct(int32_t fields, const int64_t* offsets, const int64_t* lengths,
                                            const mpimgr_type* types, int64_t extent, const char* name,
                                            mpimgr_type* out);

/* Local. A copy of a struct type whose fields have names, as in "position,mass". Files get those names, and
 * are read by them. Messages take the two types for the same. */
MPIMGR_API mpimgr_status mpimgr_type_with_field_names(mpimgr_type type, const char* field_names,
                                                      mpimgr_type* out);

/* Local. A fixed array of `length` elements, at least one. */
MPIMGR_API mpimgr_status mpimgr_type_array(mpimgr_type element, int64_t length, const char* name,
                                           mpimgr_type* out);

/* Local. `blocks` runs of `length` elements, whose starts are `stride` elements apart. `extent` is the
 * distance, in elements, from one such layout to the next in an array; zero means just past the last run.
 * The columns of a row-major m x n matrix are blocks = m, length = 1, stride = n, extent = 1. */
MPIMGR_API mpimgr_status mpimgr_type_strided(mpimgr_type element, int64_t blocks, int64_t length,
                                             int64_t stride, int64_t extent, const char* name,
                                             mpimgr_type* out);

/* Local. A box within an array of `shape`: count[d] elements, at least one, from start[d], counted from 0.
 * Its extent is the whole array's, so a call takes the array's address and a count of 1. The last index is
 * the fastest, unless `column_major` is non-zero.
 * @array shape[dimensions], start[dimensions], count[dimensions]
 * @flag column_major */
MPIMGR_API mpimgr_status mpimgr_type_subarray(mpimgr_type element, int32_t dimensions, const int64_t* shape,
                                              const int64_t* start, const int64_t* count,
                                              int32_t column_major, const char* name, mpimgr_type* out);

/* Local. A copy of an MPI datatype, given as its Fortran handle; the caller keeps the original. The datatype
 * holds some data, none of it before its origin, and has a positive extent. Built-in ops fit the copy of a
 * predefined datatype only; the copy of any other is of no use after the last mpimgr_finalize.
 * MPIMGR_ERR_STATE unless MPI is running.
 * @native datatype */
MPIMGR_API mpimgr_status mpimgr_type_from_native(int32_t datatype, const char* name, mpimgr_type* out);

/* Local. The Fortran handle of the type's committed MPI datatype. The library owns it, and it lasts until
 * the type is freed or the last mpimgr_finalize. MPIMGR_ERR_STATE unless MPI is running.
 * @native datatype */
MPIMGR_API mpimgr_status mpimgr_type_native(mpimgr_type type, int32_t* datatype);

/* Local. The type of that name, built in or registered. */
MPIMGR_API mpimgr_status mpimgr_type_find(const char* name, mpimgr_type* type);

/* Local. The bytes of data in one element, without gaps. */
MPIMGR_API mpimgr_status mpimgr_type_size(mpimgr_type type, int64_t* size);

/* Local. The bytes from one element of an array to the next: its sizeof. */
MPIMGR_API mpimgr_status mpimgr_type_extent(mpimgr_type type, int64_t* extent);

/* Local. The bytes that an array of `count` elements spans. That is more than `count` extents if the
 * elements interleave, as the columns of a row-major matrix do. */
MPIMGR_API mpimgr_status mpimgr_type_bytes(mpimgr_type type, int64_t count, int64_t* bytes);

/* Local. The type's name, or for one without, a description such as "float64[3]". The library owns the text,
 * which lasts until the type is freed. */
MPIMGR_API mpimgr_status mpimgr_type_name(mpimgr_type type, const char** name);

/* Local. Frees a registered type and zeroes the id; zero is left alone, and a built-in type is an error.
 * Calls and requests that are using the type finish unharmed. */
MPIMGR_API mpimgr_status mpimgr_type_free(mpimgr_type* type);

#endif
