#include "solve/saddle_point.hpp"

#include <cmath>

#include "base/scalar.hpp"

namespace mpimgr::core {

void estimate_schur_diagonal(Operator& a, void* diagonal, WorkVectors& work) {
  constexpr int samples = 8;
  const Space& space = a.rows();
  space.combine(work[2], {});
  with_value_type(space.type(), [&]<class V>(V) {
    V *d = static_cast<V*>(diagonal), *x = static_cast<V*>(work[0]), *y = static_cast<V*>(work[1]),
      *mean = static_cast<V*>(work[2]);
    for (int sample = 0; sample < samples; ++sample) {
      space.sweep([&](Range range) {
        space.fill_random(range, x, 3 + sample);
        for (int64_t i = range.first; i < range.last; ++i) {
          const RealOf<V> size = std::abs(std::real(d[i]));
          x[i] = size > 0 ? x[i] / std::sqrt(size) : V();
        }
      });
      // The random numbers' mean square is 7/3.
      a.multiply(x, y, [&](Range range) {
        for (int64_t i = range.first; i < range.last; ++i) mean[i] += std::norm(y[i]) * 3 / (7 * samples);
      });
    }
    for (int64_t i = 0; i < space.local_size(); ++i) {
      if (d[i] == V() && std::isfinite(std::real(mean[i]))) d[i] = mean[i];
    }
  });
}

}  // namespace mpimgr::core
