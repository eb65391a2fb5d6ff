// Runs CG or BiCGStab on a copy of the matrix in single precision, so that an iteration moves half the bytes.
//
// The method's residual then drifts from the true one. So now and then its correction is added up in double
// precision, and its residual is replaced by the true one, while it keeps its direction. These are the
// reliable updates of Sleijpen and van der Vorst (1996), and of Clark and others (2010). The drift that each
// one finds sets the time of the next, and ends the cycle if it is too large.
//
// Rounding also delays convergence, by a factor of 2 or 3 on ill-conditioned systems; the policy keeps those
// away.
#include <cmath>

#include "solve/krylov/method.hpp"

namespace mpimgr::core {
namespace {

class SinglePrecision final : public KrylovMethod {
 public:
  SinglePrecision(const Space& space, SinglePrecisionParts parts)
      : KrylovMethod(space, 1, 0),
        parts_(std::move(parts)),
        single_(parts_.copy->rows()),
        vectors_(single_, 2),
        drift_(single_, 2) {}

  void start(Cycle& cycle) override {
    // The residual has far to fall before it nears the subnormal range.
    scale_ = std::ldexp(1.0, 20 - std::ilogb(cycle.r_norm));
    space_.sweep([&](Range range) {
      narrow(space_, range, r(), scale_, cycle.r);
      single_.combine(range, d(), {});
    });
    schedule_ = {cycle.r_norm};
    inner_.emplace(
        Cycle{*parts_.copy, *parts_.preconditioner, r(), d(), cycle.r_norm * scale_, cycle.multiplies});
    parts_.method->start(*inner_);
  }

  Step iterate(Cycle& cycle) override {
    if (schedule_.is_due()) {
      const double drift = replace_residual(cycle);
      if (!(drift < most_drift)) return {.end = CycleEnd::imprecise};
      schedule_.start_again(drift);
    }
    Step step = parts_.method->iterate(*inner_);
    if (step.estimate) schedule_.note(*step.estimate /= scale_);
    return step;
  }

  void finish(Cycle& cycle) override {
    space_.sweep([&](Range range) { add_widened(range, cycle.d, parts_.factor / scale_, d()); });
  }

  const void* residual(Cycle& /*cycle*/) override {
    space_.sweep([&](Range range) {
      space_.combine(range, work_[0], {});
      add_widened(range, work_[0], 1 / scale_, r());
    });
    return work_[0];
  }

 private:
  // Relative to the residual.
  static constexpr double most_drift = 0.5, wanted_drift = 0.01;

  // The drift is rounding errors of the largest residual since the last replacement, so it grows as the
  // residual falls from that. Where the residual does not fall, it grows with the iterations.
  struct Schedule {
    void note(double estimate) {
      ++steps;
      latest = estimate;
      largest = std::max(largest, estimate);
    }
    bool is_due() const { return steps >= 100 || latest < fall * largest; }
    void start_again(double drift) {
      *this = {latest, std::clamp(drift / wanted_drift * latest / largest, 1e-4, 0.3)};
    }
    double largest = 0, fall = 0.05, latest = largest;
    int64_t steps = 0;
  };

  void* r() { return vectors_[0]; }
  void* d() { return vectors_[1]; }

  void add_widened(Range range, void* total, double factor, const void* single) const {
    const int64_t parts = space_.is_complex() ? 2 : 1;
    const auto* from = static_cast<const float*>(single);
    for (int64_t i = parts * range.first; i < parts * range.last; ++i)
      static_cast<double*>(total)[i] += factor * from[i];
  }

  // Returns the drift.
  double replace_residual(Cycle& cycle) {
    void* residual = work_[0];
    finish(cycle);
    cycle.multiply(cycle.d, residual, [&](Range range) {
      space_.combine(range, residual, {{1, cycle.r}, {-1, residual}});
      narrow(space_, range, d(), scale_, residual);
      single_.combine(range, r(), {{1, r()}, {-1, d()}});
      drift_.add_dot(0, range, r(), r());
      drift_.add_dot(1, range, d(), d());
      single_.combine(range, r(), {{1, d()}});
      single_.combine(range, d(), {});
    });
    drift_.reduce();
    return std::sqrt(drift_.real(0) / drift_.real(1));
  }

  SinglePrecisionParts parts_;
  const Space& single_;
  WorkVectors vectors_;
  Sums drift_;
  std::optional<Cycle> inner_;
  Schedule schedule_;
  double scale_ = 1;  // Of r().
};

}  // namespace

void narrow(const Space& space, Range range, void* out, double factor, const void* x) {
  const int64_t parts = space.is_complex() ? 2 : 1;
  for (int64_t i = parts * range.first; i < parts * range.last; ++i)
    static_cast<float*>(out)[i] = static_cast<float>(factor * static_cast<const double*>(x)[i]);
}

std::unique_ptr<KrylovMethod> make_single_precision(const Space& space, SinglePrecisionParts parts) {
  return std::make_unique<SinglePrecision>(space, std::move(parts));
}

}  // namespace mpimgr::core
