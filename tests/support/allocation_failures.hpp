// Holds a set-up call to its promise when memory runs out. Link allocations.cpp.
#pragma once

#include <gtest/gtest.h>
#include <mpimgr/mpimgr.h>

#include <functional>
#include <set>

#include "support/allocations.hpp"

namespace allocations {

// Collective. Fails each allocation of `call` in turn, on the first rank and then on the last. The call must
// then fail on all ranks, and leak nothing; it frees what it makes.
inline void expect_each_may_fail(mpimgr_comm* comm, const std::function<mpimgr_status()>& call) {
  int32_t rank = 0, size = 0;
  ASSERT_EQ(mpimgr_comm_rank(comm, &rank) | mpimgr_comm_size(comm, &size) | call(), MPIMGR_OK)
      << mpimgr_last_error();
  for (const int32_t victim : std::set{0, size - 1}) {
    for (int32_t successes = 0, failed = 1; failed != 0; ++successes) {
      const int64_t before = live();
      if (rank == victim) fail_after(successes);
      const mpimgr_status status = call();
      failed = stop_failing() ? 1 : 0;
      const int64_t leaked = live() - before;
      ASSERT_EQ(mpimgr_bcast(comm, &failed, 1, MPIMGR_INT32, victim), MPIMGR_OK);
      EXPECT_EQ(leaked, 0) << "allocation " << successes << " of rank " << victim;
      EXPECT_EQ(status, failed != 0 ? MPIMGR_ERR_MEMORY : MPIMGR_OK)
          << "allocation " << successes << " of rank " << victim;
    }
  }
}

}  // namespace allocations
