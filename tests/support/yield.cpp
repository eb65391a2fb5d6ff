// MPICH over UCX spins while it waits, so with more ranks than cores one allreduce takes milliseconds.
// Preloaded into test programs, this gives up the core whenever a poll finds nothing to do, and
// sleeps once that has gone on for a while.
#include <dlfcn.h>
#include <mpi.h>
#include <sched.h>
#include <unistd.h>

namespace {

constexpr int patience = 200;
// Other builds than Debian's MPICH 4 may move a node's messages themselves, and would always seem idle.
#ifdef MPICH_NUMVERSION
constexpr bool sees_all_traffic = MPICH_NUMVERSION < 40100000;
#else
constexpr bool sees_all_traffic = false;
#endif

using Progress = unsigned (*)(void*);

Progress real_progress() {
  // Asked for by name: under Python and Java, UCX is loaded privately and RTLD_NEXT does not see it.
  return reinterpret_cast<Progress>(
      dlsym(dlopen("libucp.so.0", RTLD_LAZY | RTLD_NOLOAD), "ucp_worker_progress"));
}

}  // namespace

extern "C" unsigned ucp_worker_progress(void* worker) {
  static const Progress real = real_progress();
  const unsigned events = real(worker);
  static thread_local int empty_polls = 0;
  empty_polls = events == 0 ? empty_polls + int{empty_polls < patience} : 0;
  if (sees_all_traffic && empty_polls == patience) {
    usleep(100);
  } else if (events == 0) {
    sched_yield();
  }
  return events;
}
