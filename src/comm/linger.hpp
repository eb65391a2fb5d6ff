// Work that MPI has not finished although nobody waits for it any more, kept with the memory that it uses.
#pragma once

#include <vector>

#include "comm/transfer.hpp"
#include "registry/reduction.hpp"

namespace mpimgr::core {

class Lingering {
 public:
  virtual ~Lingering() = default;
  // Makes progress without waiting. True, or an exception, once it may be destroyed.
  virtual bool settle() = 0;

  // Whether a correct program needs it to finish before MPI ends, however long that takes.
  std::atomic<bool> essential = false;
};

// MPI requests, and whatever they need.
struct InFlight : Lingering {
  bool settle() override { return test_all(requests); }

  std::vector<MPI_Request> requests;
  Bytes header, payload;
  std::shared_ptr<void> kept;
};

// settle(), with a failure as true: nobody is left to hear of it.
bool settled(Lingering& work) noexcept;

void linger(const std::shared_ptr<Lingering>& work) noexcept;

// Requests, with the type and op that they use.
void linger(std::span<MPI_Request> requests, const Reduction& used) noexcept;

// Lets go of what has settled.
void reap() noexcept;

// As MPI ends: waits for what is essential, and briefly for the rest.
void drain() noexcept;

}  // namespace mpimgr::core
