// Conjugate orthogonal conjugate gradients (van der Vorst and Melissen, 1990), for a complex matrix that is
// its own transpose. It is CG with the product x^T y, and can break down. An iteration makes one multiply and
// two reductions.
#include <cmath>

#include "base/scalar.hpp"
#include "solve/krylov/method.hpp"

namespace mpimgr::core {
namespace {

class Cocg final : public KrylovMethod {
 public:
  explicit Cocg(const Space& space) : KrylovMethod(space, 2, 2) {}

  void start(Cycle& cycle) override {
    void *r = cycle.r, *p = work_[0], *z = cycle.m.place_for(r, work_[1]);
    cycle.m.apply(no_work, r, z, [&](Range range) {
      space_.combine(range, p, {{1, z}});
      add_plain_product(range, r, z);
    });
    sums_.reduce(1);
    rho_ = sums_[0];
  }

  Step iterate(Cycle& cycle) override {
    void *r = cycle.r, *d = cycle.d, *p = work_[0], *q = work_[1], *z = cycle.m.place_for(r, q);
    cycle.multiply(p, q, [&](Range range) { add_plain_product(range, p, q); });
    sums_.reduce(1);
    if (!std::isfinite(std::abs(sums_[0]))) return {.end = CycleEnd::not_finite};
    if (sums_[0] == 0.0 || rho_ == 0.0) return {.end = CycleEnd::breakdown};
    const Scalar alpha = rho_ / sums_[0];

    cycle.m.apply([&](Range range) { space_.combine(range, r, {{1, r}, {-alpha, q}}); }, r, z,
                  [&](Range range) {
                    add_plain_product(range, r, z);
                    sums_.add_dot(1, range, r, r);
                  });
    sums_.reduce(2);
    const Scalar beta = sums_[0] / std::exchange(rho_, sums_[0]);
    space_.sweep([&](Range range) {
      space_.combine(range, d, {{1, d}, {alpha, p}});
      space_.combine(range, p, {{1, z}, {beta, p}});
    });
    const double norm = std::sqrt(sums_.real(1));
    if (norm * space_.epsilon() > cycle.r_norm) return {norm, CycleEnd::stalled};
    return {norm};
  }

 private:
  // Adds x^T y to the first sum. A dot product conjugates x, so it gets the conjugates, a piece at a time.
  void add_plain_product(Range range, const void* x, const void* y) {
    with_value_type(space_.type(), [&]<class V>(V) {
      constexpr int64_t piece = 256;
      std::array<V, piece> conjugates;
      for (int64_t first = range.first; first < range.last; first += piece) {
        const int64_t count = std::min(piece, range.last - first);
        for (int64_t i = 0; i < count; ++i) conjugates[i] = conjugate(static_cast<const V*>(x)[first + i]);
        sums_.add_dot(0, {0, count, range.thread}, conjugates.data(), static_cast<const V*>(y) + first);
      }
    });
  }

  Scalar rho_;
};

}  // namespace

std::unique_ptr<KrylovMethod> make_cocg(const Space& space) { return std::make_unique<Cocg>(space); }

}  // namespace mpimgr::core
