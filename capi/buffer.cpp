#include <mpimgr/c/buffer.h>

#include "entry.hpp"

using namespace mpimgr::core;

mpimgr_status mpimgr_buffer_data(const mpimgr_buffer* buffer, void** data, int64_t* count) {
  return guard(__func__, [&] {
    Elements& elements = object(buffer, "buffer");
    set_if_wanted(data, elements.bytes.data());
    set_if_wanted(count, elements.count);
  });
}

mpimgr_status mpimgr_buffer_free(mpimgr_buffer** buffer) {
  return guard(__func__, [&] { free_handle(buffer, "buffer"); });
}
