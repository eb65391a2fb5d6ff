#include "spectral/variance.hpp"

#include <cmath>

#include "comm/together.hpp"

namespace mpimgr::core {

double variance_of(Operator& a, const void* x) {
  const Space& space = a.rows();
  WorkVectors work;
  std::optional<Sums> mean;
  together(a.comm(), [&] {
    a.require_same_sides();
    work = WorkVectors(space, 1);
    mean.emplace(space, 1);
  });
  const double length = a.norm(space, x);
  require(length > 0 && std::isfinite(length), "the norm of x is ", length,
          ", but must be positive and finite");
  void* y = work[0];
  a.multiply(x, y, [&](Range range) {
    space.combine(range, y, {{1 / length, y}});
    mean->add_dot(0, range, x, y);
  });
  mean->reduce();
  space.combine(y, {{1, y}, {-(*mean)[0] / length / length, x}});
  const double deviation = a.norm(space, y);
  return deviation * deviation;
}

}  // namespace mpimgr::core
