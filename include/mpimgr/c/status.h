/* Statuses, error messages, and the conventions of all calls.
 *
 * Every call that can fail returns a status and, on failure, leaves a message for mpimgr_last_error. Any call
 * can return MPIMGR_ERR_ARGUMENT, MPIMGR_ERR_HANDLE or MPIMGR_ERR_MEMORY; a declaration names the others.
 * A call that fails gives no new handle to free. Freeing a handle that is already null does nothing.
 *
 * A "local" call waits for no other rank, and one that is "not collective" only for its partner. Every rank
 * of the communicator makes a "collective" call, in the same order. A "set-up" call succeeds or fails on all
 * ranks alike, with one message.
 *
 * A struct's `size` is its sizeof, for results as for options, and mpimgr.h puts that in place of a zero. A
 * binding that calls the library without mpimgr.h must set it. NULL options mean all defaults.
 *
 * A pointer to const is an input, and any other is written. Lines that start with an at sign say more:
 *   array x[n] of t  x has n elements of the type t. `ranks` is the communicator's size, and `info.rows` the
 *                    output `rows` of the handle's call that ends in `info`.
 *   root x           x is used on the root only.
 *   kept x           x is still used after the call returns.
 *   flag x           x is true unless it is zero.
 *   native x         x is the Fortran handle of an MPI object. */
#ifndef MPIMGR_C_STATUS_H
#define MPIMGR_C_STATUS_H

#include <stdint.h>

#ifdef __cplusplus
#define MPIMGR_API extern "C" __attribute__((visibility("default")))
#else
#define MPIMGR_API extern
#endif

typedef int32_t mpimgr_status;

#define MPIMGR_OK 0
#define MPIMGR_ERR_ARGUMENT 1     /* An argument, or what it points to, is not valid. */
#define MPIMGR_ERR_HANDLE 2       /* A handle is null, already freed, or of another kind. */
#define MPIMGR_ERR_MISMATCH 3     /* The ranks disagree about a collective call. */
#define MPIMGR_ERR_TIMEOUT 4      /* A blocking call waited longer than the time limit. */
#define MPIMGR_ERR_MEMORY 5       /* Memory ran out, or a size is more than memory can hold. */
#define MPIMGR_ERR_MPI 6          /* MPI reported an error. */
#define MPIMGR_ERR_STATE 7        /* The call is out of order, such as before mpimgr_init. */
#define MPIMGR_ERR_IO 8           /* A file cannot be opened, read or written. */
#define MPIMGR_ERR_FORMAT 9       /* A file's content is not valid. */
#define MPIMGR_ERR_TRUNCATED 10   /* A receive buffer is too short. */
#define MPIMGR_ERR_UNSUPPORTED 11 /* This build, or this combination of options, cannot do it. */
#define MPIMGR_ERR_INTERNAL 12    /* A fault in mpimgr or in a library under it. */
#define MPIMGR_ERR_CONVERGENCE 13 /* An iteration did not reach its tolerance. */
#define MPIMGR_ERR_CALLBACK 14    /* A function of the caller's reported a failure. */

/* Local. The message of this thread's latest failed call, or "". The library owns the text, which lasts until
 * the thread's next failure. */
MPIMGR_API const char* mpimgr_last_error(void);

/* Local. The constant's name, such as "MPIMGR_ERR_IO", or "unknown". The text is static. */
MPIMGR_API const char* mpimgr_status_name(mpimgr_status status);

#endif
