#include "partition/metis_call.hpp"

#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <mutex>

namespace mpimgr::core {
namespace {

// METIS 5.1 seeds and draws from rand(). It leaves after an error by raising SIGABRT or SIGTERM, so it swaps
// their handlers with signal(), which loses their flags, and it would carry on if they were blocked. This
// keeps one call at a time, and gives the host program its own state back.
class HostState {
 public:
  HostState() : lock_(mutex()), random_(initstate(1, own_random_.data(), own_random_.size())) {
    sigaction(SIGABRT, nullptr, &on_abort_);
    sigaction(SIGTERM, nullptr, &on_terminate_);
    sigset_t needed;
    sigemptyset(&needed);
    sigaddset(&needed, SIGABRT);
    sigaddset(&needed, SIGTERM);
    pthread_sigmask(SIG_UNBLOCK, &needed, &blocked_);
  }
  HostState(const HostState&) = delete;
  ~HostState() {
    sigaction(SIGABRT, &on_abort_, nullptr);
    sigaction(SIGTERM, &on_terminate_, nullptr);
    pthread_sigmask(SIG_SETMASK, &blocked_, nullptr);
    setstate(random_);
  }

 private:
  static std::mutex& mutex() {
    static std::mutex one;
    return one;
  }

  std::lock_guard<std::mutex> lock_;
  alignas(int32_t) std::array<char, 128> own_random_{};
  char* random_;
  struct sigaction on_abort_{}, on_terminate_{};
  sigset_t blocked_{};
};

}  // namespace

Buffer<idx_t> run_metis(Graph& graph, idx_t parts, idx_t objective, idx_t seed) {
  std::array<idx_t, METIS_NOPTIONS> options{};
  METIS_SetDefaultOptions(options.data());
  options[METIS_OPTION_OBJTYPE] = objective;
  options[METIS_OPTION_SEED] = seed;
  options[METIS_OPTION_UFACTOR] = 40;  // Thousandths of imbalance; METIS may overshoot a little.
  idx_t vertices = graph.vertices(), constraints = 1, cost = 0;
  Buffer<idx_t> owners(vertices);
  const auto partition = [&] {
    const HostState host;
    errno = 0;
    const int status = METIS_PartGraphKway(&vertices, &constraints, graph.offsets.data(),
                                           graph.neighbours.data(), graph.weights.data(), nullptr, nullptr,
                                           &parts, nullptr, nullptr, options.data(), &cost, owners.data());
    // Memory that runs out in the first cut of the coarsest graph is reported as any other error.
    return status == METIS_ERROR && errno == ENOMEM ? METIS_ERROR_MEMORY : status;
  };

  // On a valid graph, any other METIS_ERROR means that METIS took a SIGTERM that was meant for the program.
  // The program gets it now, and if it lives on, METIS starts again.
  constexpr int most_tries = 100;
  int status = METIS_ERROR;
  for (int tries = 0; status == METIS_ERROR && tries < most_tries; ++tries) {
    status = partition();
    if (status == METIS_ERROR) kill(getpid(), SIGTERM);
  }
  if (status == METIS_ERROR_MEMORY) fail(MPIMGR_ERR_MEMORY, "METIS ran out of memory");
  if (status != METIS_OK) fail(MPIMGR_ERR_INTERNAL, "METIS failed with the code ", status);
  return owners;
}

}  // namespace mpimgr::core
