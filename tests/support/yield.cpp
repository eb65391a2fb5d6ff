// MPICH over UCX spins while it waits, so with more ranks than cores one allreduce takes milliseconds.
// Preloaded into test programs, this gives up the core whenever a poll finds nothing to do.
#include <dlfcn.h>
#include <sched.h>

namespace {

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
  if (events == 0) sched_yield();
  return events;
}
