// METIS runs out of memory, or is sent SIGTERM, at one of its allocations after another.
#include <dlfcn.h>
#include <mpimgr/mpimgr.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <initializer_list>

namespace {

enum class Event { no_memory, signal } event;
long countdown = -1;  // Of METIS's allocations before the event.
volatile std::sig_atomic_t handled = 0;

// The volume of a partition in three, or else the status negated.
int64_t volume_of(const mpimgr_csr* csr) {
  mpimgr_partition *rows = nullptr, *cols = nullptr;
  mpimgr_partition_quality quality{};
  int32_t grid_cols = 0;
  mpimgr_status status = mpimgr_partition_plan(csr, 3, MPIMGR_PARTITION_GRAPH, &rows, &cols, &grid_cols);
  if (status == MPIMGR_OK) status = mpimgr_partition_measure(csr, rows, cols, grid_cols, &quality, nullptr);
  mpimgr_partition_free(&rows);
  mpimgr_partition_free(&cols);
  return status == MPIMGR_OK ? quality.volume : -status;
}

bool called_from_metis(void* address) {
  Dl_info place;
  return dladdr(address, &place) != 0 && std::strstr(place.dli_fname, "libmetis") != nullptr;
}

}  // namespace

extern "C" void* __libc_malloc(size_t bytes);

extern "C" void* malloc(size_t bytes) {
  const bool counts = countdown >= 0 && called_from_metis(__builtin_return_address(0));
  if (counts) --countdown;
  if (counts && countdown < 0) {
    if (event == Event::signal) {
      kill(getpid(), SIGTERM);
    } else {
      errno = ENOMEM;
      return nullptr;
    }
  }
  return __libc_malloc(bytes);
}

int main() {
  mpimgr_csr* csr = nullptr;
  if (mpimgr_csr_generate("stencil", 5, MPIMGR_INT32, MPIMGR_FLOAT64, 0, &csr) != MPIMGR_OK) return 1;
  const int64_t undisturbed = volume_of(csr);
  if (undisturbed == -MPIMGR_ERR_UNSUPPORTED) return 77;
  std::signal(SIGTERM, [](int) { handled = handled + 1; });

  int failures = 0;
  for (long allocation = 0; allocation < 400; allocation += allocation < 8 ? 1 : 7) {
    for (const Event next : {Event::no_memory, Event::signal}) {
      event = next;
      handled = 0;
      countdown = allocation;
      const int64_t volume = volume_of(csr);
      const bool signalled = event == Event::signal;
      if (countdown < 0 && handled == int{signalled} &&
          volume == (signalled ? undisturbed : -MPIMGR_ERR_MEMORY))
        continue;
      std::printf("%s at allocation %ld gave %ld, and %d signals\n", signalled ? "A signal" : "No memory",
                  allocation, static_cast<long>(volume), int{handled});
      ++failures;
    }
  }
  return failures != 0 || undisturbed <= 0 || mpimgr_csr_free(&csr) != MPIMGR_OK;
}
