// What the test programs that start MPI themselves share.
#pragma once

#include <mpimgr/mpimgr.h>

#include <cstdio>

#define EXPECT(condition) expect((condition), #condition, __LINE__)
#define MUST(call) EXPECT((call) == MPIMGR_OK)

inline mpimgr_comm* world = nullptr;
inline int32_t rank = 0, size = 0;

inline void expect(bool holds, const char* condition, int line) {
  if (holds) return;
  std::fprintf(stderr, "rank %d, line %d: not %s; the last error was '%s'\n", rank, line, condition,
               mpimgr_last_error());
  mpimgr_abort(nullptr, 99);
}

inline void start() {
  MUST(mpimgr_init(nullptr));
  MUST(mpimgr_comm_world(&world));
  MUST(mpimgr_comm_rank(world, &rank));
  MUST(mpimgr_comm_size(world, &size));
}

inline void finish() {
  MUST(mpimgr_comm_free(&world));
  MUST(mpimgr_finalize());
}
