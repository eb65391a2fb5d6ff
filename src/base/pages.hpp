// Two ways to spare the page faults of large Buffers.
#pragma once

#include "base/buffer.hpp"

namespace mpimgr::core {

// A large array is not written, so the pages that stay untouched take no memory.
Bytes zeroed_bytes(int64_t count);

// While any of these lives, large arrays that are freed are kept, and new ones are cut from them. That spares
// a set-up with many temporary arrays half of its page faults, and its peak stays about the same.
class MemoryReuse {
 public:
  MemoryReuse();
  MemoryReuse(const MemoryReuse&) = delete;
  ~MemoryReuse();
};

}  // namespace mpimgr::core
