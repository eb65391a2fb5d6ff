// What every operation is built from: counts past MPI's int, the library's own messages, and waiting.
#pragma once

#include <limits>
#include <span>

#include "base/buffer.hpp"
#include "comm/comm.hpp"
#include "registry/type.hpp"

namespace mpimgr::core {

// The largest count handed to MPI. MPIMGR_COUNT_LIMIT lowers it, so that small tests reach the large paths.
extern int64_t count_limit;
// MPI's largest tag.
extern int tag_limit;
// Whether MPI lets threads call it at once.
extern bool threads_share_mpi;

// Tags on a communicator's internal context. The fixed ones come first; gates have the rest of the lower half
// of MPI's range, and channels the upper half.
namespace tags {
constexpr int block = 0, copy = 1, announcement = 2, roll_call = 3, tally = 4, fixed = 5;
inline int gate(int64_t number) { return fixed + static_cast<int>(number % (tag_limit / 2 - fixed)); }
inline int channel(int64_t number) { return tag_limit - static_cast<int>(number % (tag_limit / 2)); }
}  // namespace tags

// The address of an array's element. NULL, which stands for an array that this rank lacks, stays NULL.
inline void* element(const void* array, int64_t index, const Type& type) {
  if (array == nullptr) return nullptr;
  return const_cast<std::byte*>(static_cast<const std::byte*>(array)) + index * type.extent;
}

// Any number of elements as an int count of some datatype. MPI keeps that alive for operations under way.
class Run {
 public:
  Run(int64_t count, MPI_Datatype datatype) : count_(static_cast<int>(count)), datatype_(datatype) {
    if (count > count_limit) [[unlikely]] {
      fold(count);
    }
  }
  Run(int64_t count, const Type& type) : Run(count, type.datatype()) {}
  Run(const Run&) = delete;
  ~Run() {
    if (owned_) MPI_Type_free(&datatype_);
  }

  // Makes a receive at `data` safe from a message that is too long, by way of a byte that lies apart.
  void guard(const void* data, const std::byte* spare);
  // Makes it one item, with that many bytes from one rank's to the next.
  void space_by(int64_t extent);
  int count() const { return count_; }
  MPI_Datatype datatype() const { return datatype_; }

 private:
  void fold(int64_t count);
  void replace(MPI_Datatype whole);

  int count_;
  MPI_Datatype datatype_;
  bool owned_ = false;
};

MPI_Request post_send(MPI_Comm context, const void* data, const Run& run, int destination, int tag);
MPI_Request post_receive(MPI_Comm context, void* data, const Run& run, int source, int tag);
int64_t bytes_in(const MPI_Status& status);

// Copies within this rank. MPI does the reading and writing, so device pointers pass through.
void copy_locally(Comm& comm, const void* from, const Run& sent, void* to, const Run& received);
Bytes packed_copy(Comm& comm, const void* data, int64_t count, const Type& type);

double wall_time();

class Deadline {
 public:
  explicit Deadline(double timeout) : at_(timeout > 0 ? wall_time() + timeout : never) {}
  Deadline(double timeout, double start) : at_(timeout > 0 ? start + timeout : never) {}
  explicit Deadline(const Comm& comm) : Deadline(comm.switches().timeout) {}
  // Ask between polls. It also gives way to other threads, which a tight loop keeps out of MPI's lock.
  bool passed() const;

 private:
  static constexpr double never = std::numeric_limits<double>::infinity();
  double at_;
};

// A matched message must be received. Cutting it short does that without memory to hold it.
void drop(MPI_Message& message);

bool test_all(std::span<MPI_Request> requests);

// For transfers that use the caller's memory and cannot be called off: past the time limit, the job ends.
void wait_or_abort(const Comm& comm, std::span<MPI_Request> requests);
[[noreturn]] void abort_stalled(const Comm& comm);

// While it lives, MPI returns the errors that it raises on a communicator of the host's. Scopes may overlap.
class ReturnErrors {
 public:
  explicit ReturnErrors(MPI_Comm comm);
  ReturnErrors(const ReturnErrors&) = delete;
  ~ReturnErrors();

 private:
  const ReturnErrors* twin() const;

  MPI_Comm comm_;
  MPI_Errhandler saved_ = MPI_ERRHANDLER_NULL;
  ReturnErrors* next_ = nullptr;
};

}  // namespace mpimgr::core
