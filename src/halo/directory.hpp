// Distributed owners, and the look-ups that serve every kind of partition.
//
// Each index has a home: the rank that a uniform partition gives it. The home keeps the index's position, so
// any rank can ask there, and no rank keeps more than its share.
//
//   rank 0 owns {1, 3, 4}   and is the home of 0, 1, 2:   it keeps the positions 3, 0, 4
//   rank 1 owns {0, 2}      and is the home of 3, 4:      it keeps the positions 1, 2
//
// Unless marked local, these are collective set-up calls, and none makes a Call. Partitions are trusted to
// have one part a rank, and to be the same on all ranks.
#pragma once

#include <mpimgr/c/builtins.h>

#include "comm/comm.hpp"
#include "partition/partition.hpp"

namespace mpimgr::core {

// Local. A caller's indices, counted from 0 instead of `base`. Checks that they are below `size`.
Buffer<int64_t> checked_indices(std::span<const int64_t> indices, int32_t base, int64_t size, int32_t rank);

// The partition in which each rank owns the indices that it lists. It is contiguous if they are, and
// distributed otherwise. Checks that each list rises, and that together they hold each index of a range once.
// The indices count from `base`.
Partition distribute_owners(Comm& comm, std::span<const int64_t> indices, int32_t base = 0);

// Local. The fingerprint that these owners have if they are contiguous or distributed, so equal for equal
// owners.
std::uint64_t owners_key(const Partition& owners);

// The position of each index, which is trusted to be in range. Its owner is owners.part_at(position).
Buffer<int64_t> locate(Comm& comm, const Partition& owners, std::span<const int64_t> indices);

// Copies a vector that follows `from` into one that follows `to`, which has the same size.
void move_vector(Comm& comm, const Partition& from, const Partition& to, mpimgr_type type, const void* in,
                 void* out);

}  // namespace mpimgr::core
