// Slices: 8 rows at a time, stored by diagonal, for matrices with regular columns. Each diagonal multiplies 8
// neighbouring elements of x in one load, and needs one index. Slices that are shifts of each other share it.
//
//   row 8:  a b . .        diagonals -1: a c e ...
//   row 9:  . c d .                   0: b d f ...
//   row 10: . . e f
//
// A gap in a diagonal is stored as 0, and its bit in the diagonal's mask is clear. All 8 columns of a
// diagonal lie inside the matrix, so a load never leaves x.
#pragma once

#include <bitset>

#include "kernels/format.hpp"

namespace mpimgr::core {

struct Slice {
  int32_t row;
  int32_t first;  // Its diagonals in SlicePattern, by rising shift.
  int32_t count;
};

// So many neighbouring slices with the same diagonals and values, as inside a constant stencil, are
// multiplied together. Values::repeats has a byte for each slice, which is 1 where such a run starts.
inline constexpr int32_t repeated_slices = 4;

struct SlicePattern {
  Stored<Slice> slices;
  Stored<int32_t> shifts;  // Column minus row.
  Stored<uint8_t> masks;
  int32_t rows = 0;  // Of the band.

  bool operator==(const SlicePattern&) const = default;
};

using RowSet = std::bitset<band_rows>;

// Takes the slices of the band that are dense enough along their diagonals, and marks their rows. Null if
// there are none. The values are left for the caller to store.
std::unique_ptr<Format> make_slices(const BandRows& band, const MatrixProperties& properties, Arena& arena,
                                    RowSet& taken);

}  // namespace mpimgr::core
