// Groups: CSR with the rows of one length side by side, so that the processor foresees where each ends. It
// holds any matrix, and has no padding.
//
// Up to 4 neighbouring rows with the same columns, as small dense blocks give, form one unit that stores the
// columns once. A group is a run of units of one height and length.
#pragma once

#include "kernels/slices.hpp"

namespace mpimgr::core {

// A kernel prefetches between groups, so they are kept short.
inline constexpr int32_t most_units = 32;

struct Group {
  int32_t height, length, units;
};

// How far ahead, in entries, x is fetched where the columns are scattered.
inline constexpr int64_t x_lookahead = 48;

struct GroupPattern {
  Stored<Group> groups;
  Stored<uint16_t> rows;  // Each unit's first.
  // The columns, unit after unit, are in one of these. `wide` ends with x_lookahead spare zeros.
  Stored<uint16_t> narrow;  // Counted from first_column.
  Stored<int32_t> wide;
  int32_t first_column = 0;
  // Sorting the rows hides from the processor that the vectors are read in order. So the next band's rows,
  // and the columns after this band's last, are prefetched.
  int32_t band_rows = 0, last_column = 0;
  bool scattered = false;
  bool ordered = false;
};

// Takes the rows of the band that are not yet taken. Null if they are all empty. The values are left for the
// caller to store.
std::unique_ptr<Format> make_groups(const BandRows& band, const Traits& traits, Arena& arena,
                                    const RowSet& taken);

// The kernels, as in Format.
void multiply_groups(const GroupPattern& pattern, const Values& values, mpimgr_type type,
                     const Operands& operands);
void multiply_groups_transposed(const GroupPattern& pattern, const Values& values, mpimgr_type type,
                                const Operands& operands, bool conjugate);

}  // namespace mpimgr::core
