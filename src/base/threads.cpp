#include "base/threads.hpp"

#include <algorithm>
#include <atomic>
#include <climits>
#include <cstdlib>
#include <thread>

#include "config.hpp"

#if MPIMGR_HAVE_OPENMP
#include <omp.h>
#endif

namespace mpimgr::core {
namespace {

std::atomic<int> ranks_on_node{1};

}  // namespace

void note_ranks_on_node(int ranks) {
  int known = ranks_on_node.load();
  while (known < ranks && !ranks_on_node.compare_exchange_weak(known, ranks)) {
  }
}

void default_to_one_thread() { ranks_on_node = INT_MAX; }

int thread_count() {
#if MPIMGR_HAVE_OPENMP
  static const bool chosen_by_user = std::getenv("OMP_NUM_THREADS") != nullptr;
  if (chosen_by_user) return omp_get_max_threads();
  // OpenMP counts the cores this rank is bound to; unbound ranks each see the whole node.
  static const int node_cores = static_cast<int>(std::thread::hardware_concurrency());
  return std::clamp(node_cores / ranks_on_node.load(), 1, omp_get_max_threads());
#else
  return 1;
#endif
}

int threads_for(std::int64_t work, std::int64_t grain) {
  return static_cast<int>(std::clamp<std::int64_t>(work / grain, 1, thread_count()));
}

}  // namespace mpimgr::core
