#include "kernels/arena.hpp"

#include <sys/mman.h>
#include <unistd.h>

namespace mpimgr::core {
namespace {

constexpr int64_t slab_size = int64_t{16} << 20;
// A small matrix takes its arrays from the heap, so that thousands can be alive at once.
constexpr int64_t slabs_from = int64_t{1} << 20;

}  // namespace

// The last huge page touched is resident as a whole, so its unused end is given back.
Arena::~Arena() {
  if (!slab_) return;
  const int64_t page = sysconf(_SC_PAGESIZE);
  const int64_t kept = divide_up(used_, page) * page;
  madvise(slab_->data() + kept, slab_size - kept, MADV_DONTNEED);
}

std::shared_ptr<std::byte> Arena::allocate_bytes(int64_t bytes) {
  if (bytes == 0) return nullptr;
  const std::lock_guard lock(mutex_);
  total_ += bytes;
  if (total_ < slabs_from || bytes > slab_size / 8) {
    auto own = std::make_shared<Bytes>(bytes);
    return {own, own->data()};
  }
  if (!slab_ || used_ + bytes > slab_size) {
    slab_ = std::make_shared<Bytes>(slab_size);
    used_ = 0;
  }
  return {slab_, slab_->data() + std::exchange(used_, used_ + divide_up(bytes, cache_line) * cache_line)};
}

}  // namespace mpimgr::core
