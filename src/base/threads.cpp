#include "base/threads.hpp"

#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <thread>

#include "base/environment.hpp"
#include "base/range.hpp"
#include "base/resources.hpp"
#include "base/traps.hpp"
#include "base/tuning.hpp"
#include "config.hpp"

#if MPIMGR_HAVE_OPENMP
#include <omp.h>
#endif

namespace mpimgr::core {
namespace {

std::atomic<bool> one_thread_by_default = false;

// OpenMP's threads do not survive a fork, and the child would wait for them for ever.
bool is_forked_child = false;
[[gnu::constructor]] void watch_for_forks() {
  pthread_atfork(nullptr, nullptr, [] { is_forked_child = true; });
}

}  // namespace

void default_to_one_thread() { one_thread_by_default = true; }

int thread_count() {
#if MPIMGR_HAVE_OPENMP
  if (is_forked_child) return 1;
  static const bool chosen_by_user = environment_number("OMP_NUM_THREADS") > 0;
  if (chosen_by_user) return omp_get_max_threads();
  return one_thread_by_default ? 1 : std::min(core_share(), omp_get_max_threads());
#else
  return 1;
#endif
}

int threads_for(std::int64_t work, std::int64_t grain) {
  const std::int64_t each = std::max<std::int64_t>(grain * tuning().thread_work_percent / 100, 1);
  if (work < 2 * each) return 1;
  return static_cast<int>(std::min<std::int64_t>({work / each, thread_count(), range_threads()}));
}

int range_threads() {
  static const int most = std::max(thread_count(), static_cast<int>(std::thread::hardware_concurrency()));
  return most;
}

void run_on_threads(std::int64_t tasks, [[maybe_unused]] int threads, FunctionRef<void(std::int64_t)> body) {
  std::exception_ptr error;
  std::int64_t failed = tasks;
  const auto run = [&](std::int64_t task) {
    const WithoutTraps quiet;
    try {
      body(task);
    } catch (...) {
#pragma omp critical(mpimgr_parallel_for)
      if (task < failed) {
        failed = task;
        error = std::current_exception();
      }
    }
  };
  if (is_forked_child) {
    for (std::int64_t task = 0; task < tasks; ++task) run(task);
  } else {
    // A thread that starts here inherits the traps, and the caller's own parallel regions will use it too.
    const WithCallersTraps inherited;
#pragma omp parallel for num_threads(threads) schedule(static, 1)
    for (std::int64_t task = 0; task < tasks; ++task) run(task);
  }
  if (error) std::rethrow_exception(error);
}

}  // namespace mpimgr::core
