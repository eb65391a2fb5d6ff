// BiCGStab (van der Vorst, 1992), for any matrix, preconditioned on the right so that its residual is the
// system's own. An iteration makes two multiplies and two reductions: the new residual's norm, and its
// product with the shadow residual, follow from the dots that the second multiply gathers.
#include <cmath>

#include "solve/krylov/method.hpp"

namespace mpimgr::core {
namespace {

class Bicgstab final : public KrylovMethod {
 public:
  explicit Bicgstab(const Space& space) : KrylovMethod(space, 6, 5) {}

  void start(Cycle& cycle) override {
    void *r = cycle.r, *shadow = work_[0], *p = work_[1];
    cycle.m.apply(
        [&](Range range) {
          space_.combine(range, shadow, {{1, r}});
          space_.combine(range, p, {{1, r}});
        },
        p, cycle.m.place_for(p, work_[4]), no_work);
    rho_ = cycle.r_norm * cycle.r_norm;
    stall_ = {cycle.r_norm};
  }

  Step iterate(Cycle& cycle) override {
    void *r = cycle.r, *d = cycle.d, *shadow = work_[0], *p = work_[1], *v = work_[2], *t = work_[3];
    void *mp = cycle.m.place_for(p, work_[4]), *mr = cycle.m.place_for(r, work_[5]);
    cycle.multiply(mp, v, [&](Range range) { sums_.add_dot(0, range, shadow, v); });
    sums_.reduce(1);
    if (!std::isfinite(std::abs(sums_[0]))) return {.end = CycleEnd::not_finite};
    if (sums_[0] == 0.0) return {.end = CycleEnd::breakdown};
    const Scalar alpha = rho_ / sums_[0];

    cycle.m.apply([&](Range range) { space_.combine(range, r, {{1, r}, {-alpha, v}}); }, r, mr, no_work);
    cycle.multiply(mr, t, [&](Range range) {
      sums_.add_dot(0, range, r, r);
      sums_.add_dot(1, range, t, t);
      sums_.add_dot(2, range, t, r);
      sums_.add_dot(3, range, shadow, r);
      sums_.add_dot(4, range, shadow, t);
    });
    sums_.reduce(5);
    // Half a step can be enough, and then t may be zero.
    const Scalar omega = sums_.real(1) > 0 ? sums_[2] / sums_.real(1) : 0;
    const double norm = std::sqrt(std::max(sums_.real(0) - std::real(std::conj(sums_[2]) * omega), 0.0));
    const Scalar next_rho = sums_[3] - omega * sums_[4];
    const bool broken =
        omega == 0.0 || std::abs(next_rho) <= std::pow(space_.epsilon(), 2) * cycle.r_norm * norm;
    const Scalar beta = broken ? 0 : next_rho / rho_ * (alpha / omega);

    cycle.m.apply(
        [&](Range range) {
          space_.combine(range, d, {{1, d}, {alpha, mp}, {omega, mr}});
          space_.combine(range, r, {{1, r}, {-omega, t}});
          space_.combine(range, p, {{1, r}, {beta, p}, {-beta * omega, v}});
        },
        p, mp, no_work);
    rho_ = next_rho;
    if (broken) return {norm, CycleEnd::breakdown};
    if (stall_.shown_by(norm)) return {norm, CycleEnd::stalled};
    return {norm};
  }

 private:
  // The residual may wander or grow without end, which no breakdown reveals.
  struct Stall {
    bool shown_by(double norm) {
      ++steps;
      if (norm < least) *this = {norm, steps, steps};
      return norm > 1e12 * least || steps > 1000 + 2 * least_at;
    }
    double least = 0;
    int64_t steps = 0, least_at = 0;
  };

  Scalar rho_;
  Stall stall_;
};

}  // namespace

std::unique_ptr<KrylovMethod> make_bicgstab(const Space& space) { return std::make_unique<Bicgstab>(space); }

}  // namespace mpimgr::core
