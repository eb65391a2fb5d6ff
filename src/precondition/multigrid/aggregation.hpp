// Aggregates by repeated pairing (Notay, 2010; Napov and Notay, 2012). Each pass joins each row to the
// neighbour that it is most strongly tied to, and the next pass works on the matrix of those pairs.
#pragma once

#include "precondition/multigrid/contraction.hpp"

namespace mpimgr::core {

struct Pairing {
  // Two rows are joined only if the harmonic mean of their masses is at most this many times their link,
  // which is minus their entry. It bounds the condition of a two-level method for a diagonal smoother.
  double bound;
  // The pairs follow from the values and the global indices alone, if the owners are contiguous.
  bool reproducible;
};

// One pass, over a real symmetric matrix. A row that finds no partner joins a neighbour's pair, or stays
// alone.
Aggregates pair_rows(Comm& comm, const LevelRows& links, const Pairing& pairing);

// The aggregates of the rows of `first` once its aggregates have been grouped by `second`.
Aggregates compose(Comm& comm, Aggregates first, const Aggregates& second);

}  // namespace mpimgr::core
