#include "halo/point_boxes.hpp"

#include <bit>
#include <optional>

namespace mpimgr::core {
namespace {

struct EmptySlab {
  int axis;
  double middle, width;
};

// One bit for each 64th of the box along each axis says whether any point lies there.
std::optional<EmptySlab> widest_empty_slab(const Points& points, const Bounds& box, double gap) {
  constexpr int bins = 64;
  std::array<std::uint64_t, Points::most_dimensions> filled{};
  Position scale{};
  for (int axis = 0; axis < points.dimensions; ++axis) {
    const double width = box.high[axis] - box.low[axis];
    scale[axis] = width > gap && std::isfinite(bins / width) ? bins / width : 0;
  }
  for (int64_t point = 0; point < points.count; ++point) {
    const Position p = position_of(points, point);
    if (!box.holds(p)) continue;
    for (size_t axis = 0; axis < p.size(); ++axis)
      filled[axis] |= std::uint64_t{1}
                      << std::min(static_cast<int>((p[axis] - box.low[axis]) * scale[axis]), bins - 1);
  }
  std::optional<EmptySlab> widest;
  for (int axis = 0; axis < points.dimensions; ++axis) {
    for (int bin = 0; scale[axis] > 0 && bin < bins; ++bin) {
      const int run = std::min(std::countr_zero(filled[axis] >> bin), bins - bin);
      const double width = run / scale[axis];
      if (width > (widest ? widest->width : gap))
        widest = {axis, box.low[axis] + (bin + run / 2.0) / scale[axis], width};
      bin += run;
    }
  }
  return widest;
}

}  // namespace

PointBoxes boxes_round(const Points& points, double gap) {
  PointBoxes boxes;
  Bounds all;
  for (int64_t point = 0; point < points.count; ++point) all.include(position_of(points, point));
  boxes[0] = all;
  for (size_t next = 0, used = all.empty() ? 0 : 1; next < used && used < boxes.size();) {
    const std::optional<EmptySlab> slab = widest_empty_slab(points, boxes[next], gap);
    if (!slab) {
      ++next;
      continue;
    }
    std::array<Bounds, 2> sides;
    for (int64_t point = 0; point < points.count; ++point) {
      const Position p = position_of(points, point);
      if (boxes[next].holds(p)) sides[p[slab->axis] < slab->middle ? 0 : 1].include(p);
    }
    boxes[next] = sides[0];
    boxes[used++] = sides[1];
  }
  return boxes;
}

}  // namespace mpimgr::core
