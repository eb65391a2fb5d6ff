// How many threads a rank uses, and the one way the core starts them.
#pragma once

#include <cstdint>

#include "base/function_ref.hpp"

namespace mpimgr::core {

// For an MPI that has been promised a single thread.
void default_to_one_thread();

// OMP_NUM_THREADS if it holds a number; otherwise core_share(). The child of a fork has one.
int thread_count();

// As many threads as get `grain` units of `work` each, from 1 to thread_count().
int threads_for(std::int64_t work, std::int64_t grain);

// parallel_for, when there are several of both.
void run_on_threads(std::int64_t tasks, int threads, FunctionRef<void(std::int64_t)> body);

// Runs body(0) .. body(tasks - 1) on up to `threads` threads. If tasks throw, the lowest one's exception
// comes out, so that an error does not depend on the thread count.
template <class F>
void parallel_for(std::int64_t tasks, int threads, F&& body) {
  if (threads <= 1 || tasks <= 1) {
    for (std::int64_t task = 0; task < tasks; ++task) body(task);
  } else {
    run_on_threads(tasks, threads, [&](std::int64_t task) { body(task); });
  }
}

}  // namespace mpimgr::core
