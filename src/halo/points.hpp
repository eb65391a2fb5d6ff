// A rank's points in the caller's memory, where they may be members of structs.
#pragma once

#include <cmath>
#include <cstring>

#include "comm/validate.hpp"

namespace mpimgr::core {

struct Points {
  static constexpr int most_dimensions = 3;

  // A stride of 0 is that of points that lie side by side.
  Points(int32_t given_dimensions, const void* coordinates, int64_t given_count, int64_t given_stride = 0)
      : dimensions(given_dimensions),
        first(static_cast<const std::byte*>(coordinates)),
        count(given_count),
        stride(given_stride != 0 ? given_stride : point_bytes()) {}

  int64_t point_bytes() const { return dimensions * int64_t{sizeof(double)}; }
  double coordinate(int64_t point, int axis) const {
    double value = 0;
    std::memcpy(&value, first + point * stride + axis * sizeof value, sizeof value);
    return value;
  }

  // Local. The second also reads the coordinates.
  void require_layout() const {
    require(dimensions >= 1 && dimensions <= most_dimensions, "dimensions is ", dimensions,
            ", but must be 1, 2 or 3");
    require(stride >= point_bytes(), "stride is ", stride, ", but a point has ", point_bytes(), " bytes");
    require_array(first, count, stride, {"coordinates", "count"});
  }
  void require_finite(int32_t rank) const {
    require_layout();
    for (int64_t point = 0; point < count; ++point) {
      for (int axis = 0; axis < dimensions; ++axis) {
        const double value = coordinate(point, axis);
        require(std::isfinite(value), "coordinates[", point * dimensions + axis, "] is ", value, " on rank ",
                rank, ", but must be finite");
      }
    }
  }

  int32_t dimensions;
  const std::byte* first;
  int64_t count, stride;  // The stride is in bytes.
};

}  // namespace mpimgr::core
