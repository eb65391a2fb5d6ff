// Groups: CSR with the rows of one length side by side, so that the processor foresees where each ends. It
// holds any matrix, and has no padding.
//
// A group is a run of units of one shape and length. A unit is one of:
//   a bundle   4 real rows, interleaved, so that their values are loaded two at a time;
//   a block    up to 4 neighbouring rows with the same columns, which are stored once;
//   a row      that is a block of one.
// Bundles come first. The items of real values are pairs.
#pragma once

#include "kernels/slices.hpp"

namespace mpimgr::core {

inline constexpr int32_t bundle_rows = 4;

struct Group {
  int32_t length;
  uint16_t units;
  uint8_t height;
  bool bundled;

  // Of one unit.
  int64_t entries() const { return int64_t{length} * height; }
  int64_t columns() const { return bundled ? entries() : length; }
  int64_t listed_rows() const { return bundled ? bundle_rows : 1; }
};

// How far ahead, in entries, x is fetched where the columns are scattered.
inline constexpr int64_t x_lookahead = 48;

struct GroupPattern {
  Stored<Group> groups;
  Stored<uint16_t> rows;  // Each of a bundle's, and the first of a block's.
  // The columns, unit after unit, are in one of these. It ends with x_lookahead spare zeros.
  Stored<uint16_t> narrow;  // Counted from first_column.
  Stored<int32_t> wide;
  int32_t first_column = 0;
  // Sorting the rows hides from the processor that the vectors are read in order. So the next band's rows,
  // and the columns after this band's last, are prefetched.
  int32_t band_rows = 0, last_column = 0;
  bool scattered = false;
  bool ordered = false;

  bool operator==(const GroupPattern&) const = default;
};

// Takes the rows of the band that are not yet taken. Null if they are all empty. The values are left for the
// caller to store.
std::unique_ptr<Format> make_groups(const BandRows& band, const MatrixProperties& properties, Arena& arena,
                                    const RowSet& taken);

// The kernels, as in Format.
void multiply_groups(const GroupPattern& pattern, const Values& values, mpimgr_type type,
                     const Operands& operands);
void multiply_groups_transposed(const GroupPattern& pattern, const Values& values, mpimgr_type type,
                                const Operands& operands, bool conjugate);
// For a real type, and Operands::interleaved.
using InterleavedKernel = void (*)(const GroupPattern&, const Values&, const Operands&);
InterleavedKernel interleaved_kernel(mpimgr_type type);

}  // namespace mpimgr::core
