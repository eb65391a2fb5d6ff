#include "comm/transfer.hpp"

#include <chrono>
#include <climits>
#include <cstdio>
#include <thread>

#include "comm/channel.hpp"
#include "comm/lifetime.hpp"
#include "comm/typed.hpp"

namespace mpimgr::core {
namespace {

std::mutex scopes_mutex;
ReturnErrors* scopes = nullptr;

// `first`, and `second` at `offset` bytes, as one datatype.
MPI_Datatype pair_of(int first_count, MPI_Datatype first, int second_count, MPI_Datatype second,
                     MPI_Aint offset) {
  const std::array counts{first_count, second_count};
  const std::array<MPI_Aint, 2> offsets{0, offset};
  const std::array datatypes{first, second};
  MPI_Datatype pair = MPI_DATATYPE_NULL;
  check_mpi(MPI_Type_create_struct(2, counts.data(), offsets.data(), datatypes.data(), &pair));
  return pair;
}

}  // namespace

int64_t count_limit = INT_MAX;
int tag_limit = 32767;
bool threads_share_mpi = false;

void Run::replace(MPI_Datatype whole) {
  if (std::exchange(owned_, true)) MPI_Type_free(&datatype_);
  datatype_ = whole;
  count_ = 1;
  check_mpi(MPI_Type_commit(&datatype_));
}

void Run::fold(int64_t count) {
  const int64_t chunks = count / count_limit, rest = count % count_limit;
  require(chunks <= INT_MAX, "a count of ", count, " is more than MPI can describe");
  MPI_Aint lower = 0, extent = 0;
  check_mpi(MPI_Type_get_extent(datatype_, &lower, &extent));
  MPI_Datatype chunk = MPI_DATATYPE_NULL, whole = MPI_DATATYPE_NULL;
  check_mpi(MPI_Type_contiguous(static_cast<int>(count_limit), datatype_, &chunk));
  MPI_Datatype pair =
      pair_of(static_cast<int>(chunks), chunk, static_cast<int>(rest), datatype_, (count - rest) * extent);
  check_mpi(MPI_Type_create_resized(pair, lower, count * extent, &whole));
  MPI_Type_free(&chunk);
  MPI_Type_free(&pair);
  replace(whole);
}

void Run::space_by(int64_t extent) {
  MPI_Datatype block = MPI_DATATYPE_NULL, spaced = MPI_DATATYPE_NULL;
  check_mpi(MPI_Type_contiguous(count_, datatype_, &block));
  check_mpi(MPI_Type_create_resized(block, 0, extent, &spaced));
  MPI_Type_free(&block);
  replace(spaced);
}

// Open MPI 4.1 copies a message of 4 KiB or more into a contiguous buffer whole, whatever the receive's
// count. It honours the count of a buffer with a gap.
void Run::guard([[maybe_unused]] const void* data, [[maybe_unused]] const std::byte* spare) {
#ifdef OPEN_MPI
  const MPI_Aint offset = reinterpret_cast<MPI_Aint>(spare) - reinterpret_cast<MPI_Aint>(data);
  replace(pair_of(count_, datatype_, 1, MPI_BYTE, offset));
#endif
}

MPI_Request post_send(MPI_Comm context, const void* data, const Run& run, int destination, int tag) {
  MPI_Request request = MPI_REQUEST_NULL;
  check_mpi(MPI_Isend(data, run.count(), run.datatype(), destination, tag, context, &request));
  return request;
}

MPI_Request post_receive(MPI_Comm context, void* data, const Run& run, int source, int tag) {
  MPI_Request request = MPI_REQUEST_NULL;
  check_mpi(MPI_Irecv(data, run.count(), run.datatype(), source, tag, context, &request));
  return request;
}

void drop(MPI_Message& message) {
  // MPICH 4.0 raises the truncation on the world, and MPICH 5 on MPI_COMM_SELF.
  const ReturnErrors on_world(MPI_COMM_WORLD), on_self(MPI_COMM_SELF);
  std::array<std::byte, 3> room{};
  Run run(1, MPI_BYTE);
  run.guard(room.data(), &room[2]);
  MPI_Mrecv(room.data(), run.count(), run.datatype(), &message, MPI_STATUS_IGNORE);
}

int64_t bytes_in(const MPI_Status& status) {
  MPI_Count bytes = 0;
  check_mpi(MPI_Get_elements_x(&status, MPI_BYTE, &bytes));
  return bytes;
}

void copy_locally(Comm& comm, const void* from, const Run& sent, void* to, const Run& received) {
  if (from == to || sent.count() == 0) return;
  const std::lock_guard lock(comm.copying);
  check_mpi(MPI_Sendrecv(from, sent.count(), sent.datatype(), comm.rank(), tags::copy, to, received.count(),
                         received.datatype(), comm.rank(), tags::copy, comm.internal(), MPI_STATUS_IGNORE));
}

Bytes packed_copy(Comm& comm, const void* data, int64_t count, const Type& type) {
  Bytes packed(count * type.size);
  copy_locally(comm, data, {count, type}, packed.data(), {packed.size(), MPI_PACKED});
  return packed;
}

double wall_time() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

bool Deadline::passed() const {
  if (threads_share_mpi) std::this_thread::yield();
  return at_ != never && wall_time() > at_;
}

bool test_all(std::span<MPI_Request> requests) {
  for (MPI_Request& request : requests) {
    if (request == MPI_REQUEST_NULL) continue;
    int done = 0;
    check_mpi(MPI_Test(&request, &done, MPI_STATUS_IGNORE));
    if (done == 0) return false;
  }
  return true;
}

void wait_or_abort(const Comm& comm, std::span<MPI_Request> requests) {
  if (comm.switches().timeout == 0) {
    for (MPI_Request& request : requests) check_mpi(MPI_Wait(&request, MPI_STATUS_IGNORE));
    return;
  }
  for (const Deadline deadline(comm); !test_all(requests);) {
    if (deadline.passed()) abort_stalled(comm);
  }
}

void abort_stalled(const Comm& comm) {
  std::fprintf(
      stderr,
      "mpimgr: rank %d of '%s' waited %g s for a transfer in or after collective %lld. MPI may still "
      "write to its buffers, so the job is aborted.\n",
      comm.rank(), comm.name(), comm.switches().timeout, static_cast<long long>(comm.collectives));
  abort_job(1);
}

const ReturnErrors* ReturnErrors::twin() const {
  const ReturnErrors* other = scopes;
  while (other != nullptr && other->comm_ != comm_) other = other->next_;
  return other;
}

ReturnErrors::ReturnErrors(MPI_Comm comm) : comm_(comm) {
  const std::lock_guard lock(scopes_mutex);
  if (const ReturnErrors* other = twin()) {
    saved_ = other->saved_;
  } else {
    MPI_Comm_get_errhandler(comm_, &saved_);
    MPI_Comm_set_errhandler(comm_, MPI_ERRORS_RETURN);
  }
  next_ = std::exchange(scopes, this);
}

ReturnErrors::~ReturnErrors() {
  const std::lock_guard lock(scopes_mutex);
  ReturnErrors** link = &scopes;
  while (*link != this) link = &(*link)->next_;
  *link = next_;
  if (twin() != nullptr) return;
  MPI_Comm_set_errhandler(comm_, saved_);
  MPI_Errhandler_free(&saved_);
}

OpaqueType::OpaqueType(int64_t bytes) {
  size = extent = reach = bytes;
  dense = true;
  MPI_Datatype made = MPI_DATATYPE_NULL;
  check_mpi(MPI_Type_contiguous(static_cast<int>(bytes), MPI_BYTE, &made));
  check_mpi(MPI_Type_commit(&made));
  handle = made;
}

OpaqueType::~OpaqueType() {
  MPI_Datatype made = handle.exchange(MPI_DATATYPE_NULL);
  MPI_Type_free(&made);
}

// The maximum brings the ranks back in step if an exception has kept one of them from an earlier channel.
// Tags come round again only after half of MPI's range; plans that share one are still kept apart by the
// order of their calls.
Channel::Channel(Comm& comm) : comm_(comm.shared_from_this()) {
  comm.channels = largest(comm, comm.channels) + 1;
  tag_ = tags::channel(comm.channels);
}

MPI_Request Channel::send(int32_t destination, const void* data, int64_t bytes) const {
  return post_send(comm_->internal(), data, {bytes, MPI_BYTE}, destination, tag_);
}

MPI_Request Channel::receive(int32_t source, void* data, int64_t bytes) const {
  return post_receive(comm_->internal(), data, {bytes, MPI_BYTE}, source, tag_);
}

void Channel::wait(std::span<MPI_Request> requests) const { wait_or_abort(*comm_, requests); }

bool Channel::test(std::span<MPI_Request> requests) { return test_all(requests); }

}  // namespace mpimgr::core
