#include "base/buffer.hpp"

#include <sys/mman.h>

#include <cstring>
#include <new>

namespace mpimgr::core {
namespace {

constexpr int64_t mapped_from = int64_t{1} << 20;

bool is_mapped(int64_t bytes) { return bytes >= mapped_from; }

void check_limit(int64_t bytes) {
  const int64_t limit = memory_limit();
  if (bytes > limit) {
    fail(MPIMGR_ERR_MEMORY, "an array of ", bytes, " bytes is more than the ", limit,
         " that memory can hold");
  }
}

std::byte* with_huge_pages(void* pages, int64_t bytes) {
  if (pages == MAP_FAILED) fail(MPIMGR_ERR_MEMORY, "out of memory for an array of ", bytes, " bytes");
  madvise(pages, bytes, MADV_HUGEPAGE);  // Only advice: ordinary pages serve where it is refused.
  return static_cast<std::byte*>(pages);
}

std::byte* allocate(int64_t bytes) {
  if (bytes == 0) return nullptr;
  if (!is_mapped(bytes)) return static_cast<std::byte*>(::operator new(bytes, std::align_val_t{cache_line}));
  return with_huge_pages(mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0),
                         bytes);
}

}  // namespace

bool Memory::comes_zeroed(int64_t bytes) { return is_mapped(bytes); }

Memory::~Memory() {
  if (is_mapped(size_)) {
    munmap(data_, size_);
  } else {
    ::operator delete(data_, std::align_val_t{cache_line});
  }
}

void Memory::resize(int64_t bytes, int64_t keep) {
  if (bytes == size_) return;
  if (is_mapped(bytes) && bytes > size_) check_limit(bytes);
  if (is_mapped(bytes) && is_mapped(size_)) {
    data_ = with_huge_pages(mremap(data_, size_, bytes, MREMAP_MAYMOVE), bytes);
    size_ = bytes;
    return;
  }
  Memory fresh;
  fresh.data_ = allocate(bytes);
  fresh.size_ = bytes;
  if (keep > 0) std::memcpy(fresh.data_, data_, keep);
  swap(fresh);
}

}  // namespace mpimgr::core
