// A few boxes that hold a rank's points. One would do for a compact cloud, but it would span the whole space
// once a point has wrapped round a periodic edge, or strayed.
#pragma once

#include <array>
#include <limits>

#include "halo/points.hpp"

namespace mpimgr::core {

// Coordinates past the points' dimensions are 0.
using Position = std::array<double, Points::most_dimensions>;

inline Position position_of(const Points& points, int64_t point) {
  return {points.coordinate(point, 0), points.dimensions > 1 ? points.coordinate(point, 1) : 0,
          points.dimensions > 2 ? points.coordinate(point, 2) : 0};
}

struct Bounds {
  static constexpr double far = std::numeric_limits<double>::infinity();

  bool empty() const { return low[0] > high[0]; }
  bool holds(const Position& p) const {
    return ((p[0] >= low[0]) & (p[0] <= high[0]) & (p[1] >= low[1]) & (p[1] <= high[1]) & (p[2] >= low[2]) &
            (p[2] <= high[2])) != 0;
  }
  void include(const Position& p) {
    for (size_t axis = 0; axis < p.size(); ++axis) {
      low[axis] = std::min(low[axis], p[axis]);
      high[axis] = std::max(high[axis], p[axis]);
    }
  }

  Position low{far, far, far}, high{-far, -far, -far};
};

// Enough for a cloud round a corner of a periodic box. Those that are not needed are empty.
using PointBoxes = std::array<Bounds, 8>;

// Local. It cuts the points' bounds wherever they have an empty slab that is wider than `gap`.
PointBoxes boxes_round(const Points& points, double gap);

}  // namespace mpimgr::core
