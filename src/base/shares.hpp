// The one way to cut work among threads: each gets one run of the numbers from 0 to `count`.
//
//   for_shares(rows, threads_for(entries, entries_a_thread), [&](Range mine) {
//     for (int64_t row = mine.first; row < mine.last; ++row) ...
//   });
#pragma once

#include "base/range.hpp"
#include "base/search.hpp"
#include "base/threads.hpp"

namespace mpimgr::core {

// Entries of a matrix that make it worth starting a thread.
inline constexpr std::int64_t entries_a_thread = 1 << 15;

// Runs of about equal length.
inline Range share_of(std::int64_t count, int thread, int threads) {
  return {count * thread / threads, count * (thread + 1) / threads, thread};
}

// Runs of about equal work. work_before(i) rises from 0 at i = 0 to the total at i = count.
template <class Work>
Range share_of(std::int64_t count, int thread, int threads, const Work& work_before) {
  const auto start_of = [&](int share) {
    if (share == 0 || share == threads) return share == 0 ? 0 : count;
    const std::int64_t wanted = std::int64_t{work_before(count)} * share / threads;
    return first_where(0, count, [&](std::int64_t i) { return work_before(i) >= wanted; });
  };
  return {start_of(thread), start_of(thread + 1), thread};
}

// These call body(share) on each thread, also for an empty share. Exceptions are as in parallel_for.
template <class Body>
void for_shares(std::int64_t count, int threads, const Body& body) {
  parallel_for(threads, threads,
               [&](std::int64_t thread) { body(share_of(count, static_cast<int>(thread), threads)); });
}

template <class Work, class Body>
void for_shares(std::int64_t count, int threads, const Work& work_before, const Body& body) {
  parallel_for(threads, threads, [&](std::int64_t thread) {
    body(share_of(count, static_cast<int>(thread), threads, work_before));
  });
}

}  // namespace mpimgr::core
