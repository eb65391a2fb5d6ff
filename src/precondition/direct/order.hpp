// The order in which the unknowns of a wide matrix are eliminated, and the fill that follows from it.
#pragma once

#include "sparse/csr.hpp"

namespace mpimgr::core {

// With pivots on the diagonal, each factor lies within the Cholesky factor of A + A^T. With any pivots, it
// lies within that of A^T A (George and Ng, 1987). The order is one that makes that factor small.
enum class Pivots { diagonal, any };

struct EliminationOrder {
  Pivots pivots = Pivots::diagonal;
  Buffer<int32_t> unknowns;  // The first to be eliminated comes first.
  // The sums over that Cholesky factor's columns of their entries, and of the squares of those.
  double entries = 0, squares = 0;
};

// For an equilibrated matrix: the diagonal, if nearly all its entries are large enough.
Pivots suitable_pivots(const Csr& a);

EliminationOrder find_order(const Csr& a, Pivots pivots);

// Such a row would fill the factors if it were a pivot early on. The order and its counts assume it is not.
bool is_dense_row(const Csr& a, int64_t row);

// With its rows and columns both in that order. The rows are not sorted.
Csr in_order(const Csr& a, std::span<const int32_t> unknowns);

}  // namespace mpimgr::core
