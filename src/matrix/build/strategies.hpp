// The strategies that look at the entries, for rows that lie on many ranks.
#pragma once

#include "algebra/rows.hpp"

namespace mpimgr::core {

// Collective set-up, for any valid strategy but `rows`. Except under parallel-graph, the layout is that of
// plan_layout() on the whole matrix.
Layout run_strategy(Comm& comm, const Rows& rows, int32_t strategy, int64_t block_size);

}  // namespace mpimgr::core
