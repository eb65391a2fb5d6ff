// Which of some positions lie within a distance of any of a rank's points.
#pragma once

#include "base/buffer.hpp"
#include "halo/point_boxes.hpp"

namespace mpimgr::core {

// Local. The places in `positions` of those that do, in rising order. `bounds` holds both the positions and
// the points. It reads each point once, and keeps only those that are near a position.
Buffer<int64_t> find_nearby(const Points& points, std::span<const Position> positions, const Bounds& bounds,
                            double reach);

}  // namespace mpimgr::core
