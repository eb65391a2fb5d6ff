// What a matrix remembers of its Dirichlet conditions; dirichlet.hpp imposes them.
#pragma once

#include <complex>
#include <memory>

#include "base/buffer.hpp"

namespace mpimgr::core {

class StoredMatrix;

// New values usually end the constraints. But values that were read from the constrained matrix still have
// zeros for all the entries that were removed, so they leave the rows fixed, and the next right-hand side
// needs those entries as much as the last did.
struct Constraints {
  // One of the rank's entries, as it was.
  struct Entry {
    int64_t row;     // Of StoredMatrix::rank_entries().
    int32_t column;  // In the owned or the ghost part.
    bool is_ghost;
    std::complex<double> value;  // Zero if it is no longer known.
  };
  enum class NewValues { unconstrained, same, changed };

  // Collective set-up, before the matrix takes these values, which are in CSR order.
  NewValues classify(const StoredMatrix& matrix, const void* values) const;
  // Local, after it has taken values that are still constrained.
  void keep_through(NewValues values);
  int64_t bytes() const;

  // These have a byte for each owned row, which is 1 or 0.
  Buffer<std::uint8_t> is_fixed;  // Its row and its column are zero but for the diagonal.
  Buffer<std::uint8_t> is_named;  // By the last call of constrain().
  Buffer<std::uint8_t> is_lost;   // What was removed from its column is no longer known.
  Buffer<Entry> removed;          // Those other than zero, in a fixed column and a row that was free.
  Buffer<Entry> diagonal;         // Of the named rows.
  bool is_current = true;         // There have been no new values since those rows were named.
};

}  // namespace mpimgr::core
