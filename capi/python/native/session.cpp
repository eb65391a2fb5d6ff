// Ending MPI with the process, and ending the job when a rank has exited and another waits for it.
//
// A rank may also exit early because its work is done, and only the number of collectives tells the two
// apart. So as it exits, a rank tells its right-hand neighbour in each of its groups how many it has begun
// there. A thread of the neighbour listens while a call stands still, and aborts the job if that call lies
// beyond the count. Python may have ended by the time that any of this runs.
#include <unistd.h>

#include <chrono>
#include <condition_variable>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <deque>
#include <mutex>
#include <thread>

#include "constants.hpp"
#include "module.hpp"

namespace binding {
namespace {

using namespace std::chrono_literals;

constexpr void* null = nullptr;
std::atomic<bool> python_runs = true;
pid_t started_in = 0;  // The child of a fork must not end its parent's MPI.

template <class... Types>
bool succeeds(const char* name, Types... arguments) {
  const Function& function = function_named(name);
  const Value values[] = {value_of(arguments)..., {}};
  return function.invoke(function.symbol, values) == 0;
}

// An abort would lose what Python has buffered.
void flush_python() {
  if (!python_runs) return;
  const PyGILState_STATE state = PyGILState_Ensure();
  for (const char* name : {"stdout", "stderr"}) {
    if (PyObject* stream = PySys_GetObject(name)) Py_XDECREF(PyObject_CallMethod(stream, "flush", nullptr));
    PyErr_Clear();
  }
  PyGILState_Release(state);
}

// One group of ranks. All communicators of those ranks, in that order, share it.
class Ring {
 public:
  Ring(void* channel, std::int32_t rank, std::int32_t size)
      : channel_(channel), rank_(rank), left_((rank + size - 1) % size), right_((rank + 1) % size) {}

  void announce_exit() {
    announced_ = activity.begun;
    succeeds("isend", channel_, &announced_, std::int64_t{1}, type_int64, right_, 0,
             static_cast<void*>(&sending_));
  }

  // MPI complains of a message that is never received, so this waits for the neighbour, as MPI's end would.
  void close() {
    while (sending_ != nullptr && !left_has_exited()) std::this_thread::sleep_for(1ms);
    succeeds("wait", static_cast<void*>(&sending_), null);
  }

  void abort_if_waiting_in_vain() {
    const std::int64_t begun = activity.begun;
    const bool stands_still = std::exchange(begun_at_last_look_, begun) == begun && activity.in_progress > 0;
    if (!stands_still || !left_has_exited() || begun <= begun_on_the_left_) return;
    flush_python();
    std::fprintf(
        stderr,
        "mpimgr: rank %d of a communicator waits in a collective, but its rank %d has exited, so the "
        "job is aborted\n",
        rank_, left_);
    succeeds("abort", null, 1);
  }

  Activity activity;

 private:
  bool left_has_exited() {
    std::int32_t found = 0;
    if (begun_on_the_left_ < 0 && succeeds("iprobe", channel_, type_int64, left_, 0, &found, null) &&
        found != 0)
      succeeds("recv", channel_, &begun_on_the_left_, std::int64_t{1}, type_int64, left_, 0, null);
    return begun_on_the_left_ >= 0;
  }

  void *channel_, *sending_ = nullptr;
  std::int32_t rank_, left_, right_;
  std::int64_t announced_ = 0, begun_at_last_look_ = 0, begun_on_the_left_ = -1;
};

struct Watch {
  std::mutex mutex;
  std::condition_variable woken;
  std::deque<Ring> rings;
  std::thread thread;
  bool stopped = false;
};
Watch& watch = *new Watch;  // Never destroyed, since it is used while the process exits.

void keep_looking() {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, nullptr);
  std::unique_lock lock(watch.mutex);
  while (!watch.woken.wait_for(lock, 250ms, [] { return watch.stopped; })) {
    for (Ring& ring : watch.rings) ring.abort_if_waiting_in_vain();
  }
}

// False if that had been done.
bool stop_looking() {
  {
    const std::lock_guard lock(watch.mutex);
    if (std::exchange(watch.stopped, true)) return false;
  }
  watch.woken.notify_one();
  if (watch.thread.joinable()) watch.thread.join();
  return true;
}

void end_session(int exit_status, void* /*nothing*/) {
  if (started_in != getpid()) return;
  if (exit_status != 0) {
    stop_looking();
    succeeds("abandon");
    return;
  }
  leave_rings();
  free_all_handles();
  if (!succeeds("finalize")) std::fprintf(stderr, "%s\n", last_error());
}

}  // namespace

void end_with_the_process(bool owns_mpi) {
  started_in = getpid();
  // Only on_exit is told the exit status. But mpi4py ends its MPI before that, in an earlier Py_AtExit.
  if ((owns_mpi ? on_exit(end_session, nullptr) : Py_AtExit([] { end_session(0, nullptr); })) != 0)
    checked(PyErr_NoMemory());
}

void note_that_python_ends() { python_runs = false; }

void add_ring(Handle& channel, std::int32_t rank, std::int32_t size) {
  shared(reinterpret_cast<PyObject*>(&channel));  // It outlives Python.
  const Unlocked others_run;
  const std::lock_guard lock(watch.mutex);
  channel.activity = &watch.rings.emplace_back(channel.owned->handle, rank, size).activity;
  if (!watch.thread.joinable()) watch.thread = std::thread(keep_looking);
}

void leave_rings() {
  if (!stop_looking()) return;
  for (Ring& ring : watch.rings) ring.announce_exit();
  for (Ring& ring : watch.rings) ring.close();
}

}  // namespace binding
