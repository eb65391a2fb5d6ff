// A vector that travels to rank 0 and back again and again. It is in global order there, and in double
// precision.
#pragma once

#include "operator/space.hpp"

namespace mpimgr::core {

class RootVector {
 public:
  // Collective set-up. The space must outlive it.
  explicit RootVector(const Space& space);

  // Collective. They allocate nothing.
  void gather(const void* local);
  void scatter(void* local);
  void* whole() { return whole_.data(); }

 private:
  const Space& space_;
  Buffer<int64_t> counts_, globals_;  // By rank, and by position.
  Bytes by_position_, whole_;
};

}  // namespace mpimgr::core
