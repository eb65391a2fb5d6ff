// The matrix of a level's aggregates: entry (I, J) is the sum of those with a row in I and a column in J.
// That is P^T A P for the P that gives each row the value of its aggregate.
#pragma once

#include "precondition/multigrid/level_rows.hpp"

namespace mpimgr::core {

inline constexpr int64_t no_aggregate = -1;

// Groups of rows. One may have rows on several ranks.
struct Aggregates {
  Partition owners;        // Contiguous.
  Buffer<int64_t> of_row;  // For each of this rank's rows.
};

enum class Summed { entries, squared_sizes };

// The masses are summed too.
LevelRows contract(Comm& comm, const LevelRows& fine, const Aggregates& aggregates,
                   Summed summed = Summed::entries);

}  // namespace mpimgr::core
