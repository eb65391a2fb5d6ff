// Two ways to group a level's rows. Pairing (Notay, 2010; Napov and Notay, 2012) joins each row to a
// neighbour that it is strongly tied to, and is repeated on the matrix of those pairs. The other takes whole
// neighbourhoods at once.
#pragma once

#include "precondition/multigrid/contraction.hpp"

namespace mpimgr::core {

struct Pairing {
  // Two rows are joined only if the harmonic mean of their masses is at most this many times their link,
  // which is minus their entry. It bounds the condition of a two-level method for a diagonal smoother.
  double bound;
  // A row takes its first neighbour, unless another is tied this many times as strongly. That keeps a grid's
  // aggregates in line with each other.
  double clearly;
  // The pairs follow from the values and the global indices alone, if the owners are contiguous.
  bool reproducible;
};

// One pass, over a real symmetric matrix. A row that finds no partner joins a neighbour's pair, or stays
// alone.
Aggregates pair_rows(Comm& comm, const LevelRows& links, const Pairing& pairing);

// Aggregates about three rows wide, over a symmetric matrix whose entries are the strengths of links. A link
// is strong for a row if it is at least `threshold` times its strongest. Rows without links are left out.
Aggregates group_neighbourhoods(Comm& comm, const LevelRows& links, double threshold, bool reproducible);

// The aggregates of the rows of `first` once its aggregates have been grouped by `second`.
Aggregates compose(Comm& comm, Aggregates first, const Aggregates& second);

}  // namespace mpimgr::core
