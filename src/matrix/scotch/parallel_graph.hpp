// The parallel-graph strategy; built only where PT-Scotch is installed.
#pragma once

#include <optional>

#include "algebra/rows.hpp"

namespace mpimgr::core {

// Collective set-up. Owners for the rows and the columns, by the graph of MatrixVertices, of which no rank
// holds more than its share. Nothing if there is no choice to make: there is one rank, or the graph has no
// edges.
std::optional<Layout> by_parallel_graph(Comm& comm, const Rows& rows, int64_t block_size);

}  // namespace mpimgr::core
