/* The release that these headers belong to. mpimgr_get_library_info gives that of the library in use. */
#ifndef MPIMGR_C_VERSION_H
#define MPIMGR_C_VERSION_H

#include <stdint.h>

#define MPIMGR_VERSION_MAJOR 1
#define MPIMGR_VERSION_MINOR 2
#define MPIMGR_VERSION_PATCH 0

/* For #if: whether the headers are those of that release or of a later one. */
#define MPIMGR_VERSION_AT_LEAST(major, minor) \
  (MPIMGR_VERSION_MAJOR > (major) || (MPIMGR_VERSION_MAJOR == (major) && MPIMGR_VERSION_MINOR >= (minor)))

#endif
