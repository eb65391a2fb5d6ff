/* The ids of the built-in types and reduction operations. Zero is never a valid id, and no type has an op's,
 * so swapping the two is an error. */
#ifndef MPIMGR_C_BUILTINS_H
#define MPIMGR_C_BUILTINS_H

#include <stdint.h>

typedef int32_t mpimgr_type;
typedef int32_t mpimgr_op;

/* A type's name is its constant's in lower case, without the prefix: "float64". */
#define MPIMGR_BYTE 1 /* Raw bytes. */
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
#define MPIMGR_LONG_DOUBLE 14
#define MPIMGR_COMPLEX_LONG_DOUBLE 15
#define MPIMGR_CHAR 16
#define MPIMGR_WCHAR 17
#define MPIMGR_BOOL 18    /* C's and C++'s bool, and Fortran's logical(c_bool): one byte. */
#define MPIMGR_LOGICAL 19 /* Fortran's default logical: four bytes. */

/* C's own names for the types above. The library builds only where long and size_t have 64 bits. */
#define MPIMGR_SIGNED_CHAR 2
#define MPIMGR_SHORT 3
#define MPIMGR_INT 4
#define MPIMGR_LONG 5
#define MPIMGR_LONG_LONG 5
#define MPIMGR_UNSIGNED_CHAR 6
#define MPIMGR_UNSIGNED_SHORT 7
#define MPIMGR_UNSIGNED 8
#define MPIMGR_UNSIGNED_LONG 9
#define MPIMGR_UNSIGNED_LONG_LONG 9
#define MPIMGR_SIZE_T 9
#define MPIMGR_FLOAT 10
#define MPIMGR_DOUBLE 11

/* struct { T value; int64_t index; } for each ordered type T: what MPIMGR_MINLOC and MPIMGR_MAXLOC reduce.
 * Each id is T's plus MPIMGR_LOC. */
#define MPIMGR_LOC 32
#define MPIMGR_INT8_LOC 34
#define MPIMGR_INT16_LOC 35
#define MPIMGR_INT32_LOC 36
#define MPIMGR_INT64_LOC 37
#define MPIMGR_UINT8_LOC 38
#define MPIMGR_UINT16_LOC 39
#define MPIMGR_UINT32_LOC 40
#define MPIMGR_UINT64_LOC 41
#define MPIMGR_FLOAT32_LOC 42
#define MPIMGR_FLOAT64_LOC 43
#define MPIMGR_LONG_DOUBLE_LOC 46
#define MPIMGR_CHAR_LOC 48
#define MPIMGR_WCHAR_LOC 49

/* Ops, with the types that each fits; the integers include MPIMGR_CHAR and MPIMGR_WCHAR. An op also fits
 * arrays and strided layouts of those types, element by element. Its name is its constant's: "sum". */
#define MPIMGR_SUM 101     /* Integers (which wrap round), reals and complex numbers. */
#define MPIMGR_PROD 102    /* Integers (which wrap round), reals and complex numbers. */
#define MPIMGR_MIN 103     /* Integers and reals. */
#define MPIMGR_MAX 104     /* Integers and reals. */
#define MPIMGR_LAND 105    /* Integers, MPIMGR_BOOL and MPIMGR_LOGICAL. */
#define MPIMGR_LOR 106     /* Integers, MPIMGR_BOOL and MPIMGR_LOGICAL. */
#define MPIMGR_LXOR 107    /* Integers, MPIMGR_BOOL and MPIMGR_LOGICAL. */
#define MPIMGR_BAND 108    /* Integers and MPIMGR_BYTE. */
#define MPIMGR_BOR 109     /* Integers and MPIMGR_BYTE. */
#define MPIMGR_BXOR 110    /* Integers and MPIMGR_BYTE. */
#define MPIMGR_MINLOC 111  /* The _LOC types. A tie goes to the lowest index; NaN loses to any number. */
#define MPIMGR_MAXLOC 112  /* The _LOC types. A tie goes to the lowest index; NaN loses to any number. */
#define MPIMGR_REPLACE 113 /* Every type. The later value, which is the higher rank's, wins. */

#endif
