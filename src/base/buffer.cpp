#include "base/buffer.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cstring>
#include <mutex>
#include <new>

#include "base/pages.hpp"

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

// The mapped arrays that MemoryReuse keeps.
class SparePages {
 public:
  void enter() { ++users_; }
  void leave() {
    const std::lock_guard lock(mutex_);
    if (--users_ > 0) return;
    for (Run& run : runs_) drop(run);
  }

  // It takes the place of the smallest run, unless that is larger.
  void free(std::byte* data, int64_t bytes) {
    Run run{data, whole_pages(bytes)};
    if (users_ > 0) {
      const std::lock_guard lock(mutex_);
      Run& smallest = *std::ranges::min_element(runs_, {}, &Run::bytes);
      if (users_ > 0 && smallest.bytes < run.bytes) std::swap(smallest, run);
    }
    drop(run);
  }

  // The start of the smallest run that is long enough, or else the longest one, made longer. Null if there is
  // none.
  std::byte* take(int64_t bytes) {
    if (users_ == 0) return nullptr;
    const std::lock_guard lock(mutex_);
    const int64_t wanted = whole_pages(bytes);
    Run& run = *std::ranges::min_element(
        runs_, {}, [&](Run kept) { return std::pair(kept.bytes < wanted, std::abs(kept.bytes - wanted)); });
    if (run.bytes == 0) return nullptr;
    if (run.bytes < wanted) {
      std::byte* grown = with_huge_pages(mremap(run.data, run.bytes, wanted, MREMAP_MAYMOVE), bytes);
      run = {};
      return grown;
    }
    std::byte* data = run.data;
    run = {data + wanted, run.bytes - wanted};
    if (!is_mapped(run.bytes)) drop(run);
    return data;
  }

 private:
  struct Run {
    std::byte* data = nullptr;
    int64_t bytes = 0;
  };

  static int64_t whole_pages(int64_t bytes) {
    const int64_t page = sysconf(_SC_PAGESIZE);
    return divide_up(bytes, page) * page;
  }
  static void drop(Run& run) {
    if (run.bytes > 0) munmap(run.data, run.bytes);
    run = {};
  }

  std::atomic<int> users_ = 0;
  std::mutex mutex_;
  std::array<Run, 32> runs_{};
};

constinit SparePages spare_pages;

std::byte* allocate(int64_t bytes) {
  if (bytes == 0) return nullptr;
  if (!is_mapped(bytes)) return static_cast<std::byte*>(::operator new(bytes, std::align_val_t{cache_line}));
  std::byte* reused = spare_pages.take(bytes);
  if (reused != nullptr) return reused;
  return with_huge_pages(mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0),
                         bytes);
}

}  // namespace

MemoryReuse::MemoryReuse() { spare_pages.enter(); }
MemoryReuse::~MemoryReuse() { spare_pages.leave(); }

Bytes zeroed_bytes(int64_t count) {
  Bytes bytes(count);
  if (!is_mapped(count) || madvise(bytes.data(), count, MADV_DONTNEED) != 0)
    std::ranges::fill(bytes, std::byte{0});
  return bytes;
}

Memory::~Memory() {
  if (is_mapped(size_)) {
    spare_pages.free(data_, size_);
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
