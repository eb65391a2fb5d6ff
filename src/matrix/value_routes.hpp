// How the values that the ranks give, in their own order, become the values of the entries that they hold.
// A value for another rank's entry is sent there. Each rank then sums each of its entries from a list of
// sources, which count through its given values and on through those that it has received.
//
//   given     (0,1) (0,0) (7,7) (0,1)      sources   ~1   0 3 ~4
//   received  (0,1)                        entries  (0,0) (0,1)      The last source of an entry is
//   complemented.
#pragma once

#include "halo/rank_links.hpp"
#include "sparse/csr.hpp"

namespace mpimgr::core {

// build/route_planner.hpp makes one.
struct ValueRoutes {
  static constexpr int64_t entries_a_mark = 256;
  static constexpr int64_t lookahead = 128;  // The spare zeros after the sources.

  // Collective. Brings this rank the values that the others give for its entries. Allocates nothing.
  void deliver(const void* given);
  // Local, after deliver(). The values of some entries, in CSR order: in `scratch` unless they can be read
  // where they are. Threads may call it at once.
  const void* sum(const void* given, int64_t first, int64_t count, std::byte* scratch) const noexcept;
  int64_t scratch_bytes(int64_t count) const;
  int64_t bytes() const;

  mpimgr_type value_type = 0;
  mpimgr_type index_type = MPIMGR_INT32;  // Of `outgoing` and `sources`.
  Summation order = Summation::as_given;
  int64_t given_count = 0;
  bool ignores_caller = false;  // In a scatter, on the ranks other than the root.

  RankLinks links;
  Bytes outgoing;  // Which given values are sent, link after link. Empty if all links are runs.
  Bytes sent, received;

  // Empty if entry e has the one source first_source + e, and all lie in one of the two arrays.
  Bytes sources;
  int64_t first_source = 0;
  int64_t most_sources = 1;  // Of one entry.
  Buffer<int64_t> marks;     // Where the sources of entry k * entries_a_mark start.
};

}  // namespace mpimgr::core
