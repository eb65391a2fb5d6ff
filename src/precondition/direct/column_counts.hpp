// The entries in each column of a Cholesky factor, in about the time that it takes to read the graph, however
// large the factor is (Gilbert, Ng and Peyton, 1994).
#pragma once

#include "base/buffer.hpp"

namespace mpimgr::core {

struct Edge {
  std::int32_t low, high;
};

struct ColumnCounts {
  Buffer<std::int32_t> counts;  // With the diagonal.
  // Each vertex's place in an order of the same fill that keeps each subtree of the elimination tree
  // together.
  Buffer<std::int32_t> postorder;
};

// The vertices are eliminated in rising order. Edges may repeat.
ColumnCounts count_columns(std::int64_t vertices, std::span<const Edge> edges);

}  // namespace mpimgr::core
