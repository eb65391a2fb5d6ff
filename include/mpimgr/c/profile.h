/* The caller's own rows in the profile. Timers nest within a thread, and a row's name is its path, such as
 * "solve/precondition". These calls work, and record nothing, while profiling is off. */
#ifndef MPIMGR_C_PROFILE_H
#define MPIMGR_C_PROFILE_H

#include <mpimgr/c/status.h>

/* Local. Starts a timer inside those that this thread is running. The name is copied, and is not empty. */
MPIMGR_API mpimgr_status mpimgr_timer_start(const char* name);

/* Local. Stops this thread's innermost timer. MPIMGR_ERR_STATE if that has another name. */
MPIMGR_API mpimgr_status mpimgr_timer_stop(const char* name);

#endif
