#include "halo/keyed_points.hpp"

#include <cmath>

#include "comm/typed.hpp"

namespace mpimgr::core {

KeyedPoints::KeyedPoints(Comm& comm, const Points& points, const double* weights) : points_(points) {
  const int64_t count = points.count;
  const auto given_weight = [&](int64_t point) { return weights != nullptr ? weights[point] : 1.0; };
  double heaviest = 0;
  together(comm, std::array{Agreed{"dimensions", points.dimensions}}, [&] {
    points.require_finite(comm.rank());
    for (int64_t point = 0; point < count; ++point) {
      const double weight = given_weight(point);
      require(std::isfinite(weight) && weight >= 0, "weights[", point, "] is ", weight, " on rank ",
              comm.rank(), ", but must be finite, and zero or more");
      heaviest = std::max(heaviest, weight);
    }
    weights_.resize(count);
  });
  exscan(comm, &count, &first_number_, 1, find_reduction(MPIMGR_INT64, MPIMGR_SUM));
  // The bits of doubles that are not negative rise with them, and this reduction allocates nothing.
  heaviest = std::bit_cast<double>(largest(comm, std::bit_cast<int64_t>(heaviest)));
  const int64_t all_points = std::max<int64_t>(allreduce(comm, count, MPIMGR_SUM), 1);

  // As fine a unit as leaves the total room to be doubled.
  const double units = 0x1p60 / static_cast<double>(all_points);
  for (int64_t point = 0; point < count; ++point) {
    const double relative = heaviest > 0 ? given_weight(point) / heaviest : 1;
    weights_[point] = 1 + static_cast<int64_t>(relative * units);
    total_weight_ += weights_[point];
  }
  total_weight_ = allreduce(comm, total_weight_, MPIMGR_SUM);
}

}  // namespace mpimgr::core
