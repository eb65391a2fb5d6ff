/* The ids of the built-in types and reduction operations. Zero is never a valid id. */
#ifndef MPIMGR_C_BUILTINS_H
#define MPIMGR_C_BUILTINS_H

#include <stdint.h>

typedef int32_t mpimgr_type;
typedef int32_t mpimgr_op;

#define MPIMGR_BYTE 1
#define MPIMGR_INT8 2
#define MPIMGR_INT16 3
#define MPIMGR_INT32 4
#define MPIMGR_INT64 5
#define MPIMGR_UINT8 6
#define MPIMGR_UINT16 7
#define MPIMGR_UINT32 8
#define MPIMGR_UINT64 9
#define MPIMGR_FLOAT32 10
#define MPIMGR_FLOAT64 11
#define MPIMGR_COMPLEX64 12  /* Two floats. */
#define MPIMGR_COMPLEX128 13 /* Two doubles. */

#define MPIMGR_SUM 1
#define MPIMGR_PROD 2
#define MPIMGR_MIN 3
#define MPIMGR_MAX 4
#define MPIMGR_LAND 5
#define MPIMGR_LOR 6
#define MPIMGR_LXOR 7
#define MPIMGR_BAND 8
#define MPIMGR_BOR 9
#define MPIMGR_BXOR 10
#define MPIMGR_MINLOC 11
#define MPIMGR_MAXLOC 12
#define MPIMGR_REPLACE 13

#endif
