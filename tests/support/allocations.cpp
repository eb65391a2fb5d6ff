#include "support/allocations.hpp"

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdlib>
#include <limits>
#include <new>

namespace {

constexpr std::int64_t never = std::numeric_limits<std::int64_t>::max();
std::atomic<std::int64_t> live_count{0}, successes_left{never};

}  // namespace

std::int64_t allocations::live() { return live_count; }
void allocations::fail_after(std::int64_t successes) { successes_left = successes; }
bool allocations::stop_failing() { return successes_left.exchange(never) < 0; }

void* operator new(std::size_t bytes, std::align_val_t alignment) {
  void* memory = nullptr;
  if (successes_left-- == 0 ||
      posix_memalign(&memory, std::max(static_cast<std::size_t>(alignment), sizeof memory), bytes) != 0) {
    throw std::bad_alloc();
  }
  ++live_count;
  return memory;
}

void operator delete(void* memory) noexcept {
  if (memory != nullptr) --live_count;
  std::free(memory);
}

void* operator new(std::size_t bytes) {
  return operator new(bytes, std::align_val_t{alignof(std::max_align_t)});
}
// Never made to fail: its callers, such as std::stable_sort, carry on without the memory.
void* operator new(std::size_t bytes, const std::nothrow_t&) noexcept {
  ++live_count;
  return std::malloc(bytes);
}
void operator delete(void* memory, std::size_t) noexcept { operator delete(memory); }
void operator delete(void* memory, std::align_val_t) noexcept { operator delete(memory); }
void operator delete(void* memory, std::size_t, std::align_val_t) noexcept { operator delete(memory); }
