/* Results whose size the caller cannot know beforehand. */
#ifndef MPIMGR_C_BUFFER_H
#define MPIMGR_C_BUFFER_H

#include <mpimgr/c/status.h>

typedef struct mpimgr_buffer mpimgr_buffer;

/* Local. The buffer's elements and their number; either output may be NULL. The elements are writable,
 * aligned for any type, and last until the buffer is freed. */
MPIMGR_API mpimgr_status mpimgr_buffer_data(const mpimgr_buffer* buffer, void** data, int64_t* count);

/* Local. Frees the buffer and nulls the handle. A handle that is already null is left alone. */
MPIMGR_API mpimgr_status mpimgr_buffer_free(mpimgr_buffer** buffer);

#endif
