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
  // An entry of this rank that was not zero, and lies in a free row and a fixed column.
  struct Removed {
    int64_t row;                 // Of the rank's entries.
    int64_t column;              // Global.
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
  Buffer<Removed> removed;
  // For the named rows. Null after new values.
  std::shared_ptr<StoredMatrix> correction;
};

}  // namespace mpimgr::core
