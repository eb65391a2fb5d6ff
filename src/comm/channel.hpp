// Messages of one plan, which neither the caller's receives nor another plan's can match.
#pragma once

#include <span>

#include "comm/comm.hpp"

namespace mpimgr::core {

// A tag on the communicator's internal context; it costs MPI nothing, so any number may be alive, and each
// rank drops its own when it likes. Lengths are 64-bit. Nothing here allocates.
class Channel {
 public:
  Channel() = default;
  // Collective: one allreduce.
  explicit Channel(Comm& comm);

  Comm& comm() const { return *comm_; }
  [[nodiscard]] MPI_Request send(int32_t destination, const void* data, int64_t bytes) const;
  [[nodiscard]] MPI_Request receive(int32_t source, void* data, int64_t bytes) const;

  // Completed requests become MPI_REQUEST_NULL. Past the time limit, MPI could still write to the buffers, so
  // waiting prints a message and aborts the job.
  void wait(std::span<MPI_Request> requests) const;
  // Makes progress; true if all have completed.
  static bool test(std::span<MPI_Request> requests);

 private:
  std::shared_ptr<Comm> comm_;
  int tag_ = 0;
};

}  // namespace mpimgr::core
