// Planning an exchange for the points that lie near each rank's own.
//
// Each rank tells all others a few boxes round its points. It offers each rank the points, and their periodic
// images, that lie near that rank's boxes. The rank keeps those that are near one of its points.
#pragma once

#include "halo/exchange_plan.hpp"
#include "halo/point_boxes.hpp"

namespace mpimgr::core {

// What a plan from points keeps, to move its ghosts with their owners.
class GhostPoints {
 public:
  GhostPoints() = default;
  // A shift turns a ghost's owned point into the image that the ghost is.
  GhostPoints(int32_t dimensions, Buffer<Position> shifts)
      : dimensions_(dimensions), shifts_(std::move(shifts)) {}

  // Local. Validates the two arrays, and describes the copy of the owned points.
  ExchangeTask copy_task(const Points& owned, const Points& ghosts);
  // Local, once that has ended. `coordinates` is the memory that `ghosts` describes.
  void write_shifted(const Points& ghosts, std::byte* coordinates) const;

 private:
  int32_t dimensions_ = 0;
  Buffer<Position> shifts_;
  TypeRef point_;  // As the owned points lie, and
  Bytes copied_;   // the ghosts in that form.
};

// Collective set-up, which validates as mpimgr_exchange_from_points says. The plan is staged.
ExchangePlan plan_from_points(Comm& comm, const Points& points, double cutoff, const double* periods,
                              GhostPoints& ghosts);

}  // namespace mpimgr::core
