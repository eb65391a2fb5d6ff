// Conjugate gradients, for a Hermitian matrix that is definite. An iteration makes one multiply and two
// reductions; besides the multiply it reads or writes a vector 8 times, or 10 with Jacobi.
//
// The flexible form (Notay, 2000) makes each direction conjugate to the last one by a dot product of its own.
#include <cmath>

#include "solve/krylov/method.hpp"

namespace mpimgr::core {
namespace {

class ConjugateGradients final : public KrylovMethod {
 public:
  ConjugateGradients(const Space& space, bool flexible)
      : KrylovMethod(space, flexible ? 3 : 2, 3), flexible_(flexible) {}

  void start(Cycle& cycle) override {
    void *r = cycle.r, *p = work_[0], *z = place_for_z(cycle);
    cycle.m.apply(no_work, r, z, [&](Range range) {
      sums_.add_dot(0, range, r, z);
      space_.combine(range, p, {{1, z}});
    });
    sums_.reduce(1);
    rho_ = sums_.real(0);
    p_squared_ = std::abs(rho_);
    last_curvature_ = largest_quotient_ = 0;
  }

  Step iterate(Cycle& cycle) override {
    void *r = cycle.r, *d = cycle.d, *p = work_[0], *q = work_[1], *z = place_for_z(cycle);
    cycle.multiply(p, q, [&](Range range) { sums_.add_dot(0, range, p, q); });
    sums_.reduce(1);
    const double curvature = sums_.real(0);
    if (const auto end = judge_direction(cycle, curvature)) return {.end = end};

    const double alpha = rho_ / curvature;
    cycle.m.apply([&](Range range) { space_.combine(range, r, {{1, r}, {-alpha, q}}); }, r, z,
                  [&](Range range) {
                    sums_.add_dot(0, range, r, r);
                    if (z != r) sums_.add_dot(1, range, r, z);
                    if (flexible_) sums_.add_dot(2, range, q, z);
                  });
    sums_.reduce(flexible_ ? 3 : z != r ? 2 : 1);
    const double next_rho = sums_.real(z != r ? 1 : 0);
    const Scalar beta = flexible_ ? -sums_[2] / curvature : next_rho / rho_;
    space_.sweep([&](Range range) {
      space_.combine(range, d, {{1, d}, {alpha, p}});
      space_.combine(range, p, {{1, z}, {beta, p}});
    });
    p_squared_ = std::abs(next_rho) + std::norm(beta) * p_squared_;
    const Step step{.estimate = std::sqrt(sums_.real(0))};
    if (changes_sign(std::exchange(rho_, next_rho), next_rho))
      return {step.estimate, CycleEnd::indefinite_preconditioner};
    return step;
  }

 private:
  static bool changes_sign(double from, double to) { return (from > 0 && to < 0) || (from < 0 && to > 0); }
  void* place_for_z(const Cycle& cycle) { return cycle.m.place_for(cycle.r, work_[flexible_ ? 2 : 1]); }

  // Why no step can be taken along p, whose p A p is the curvature.
  std::optional<CycleEnd> judge_direction(Cycle& cycle, double curvature) {
    if (!std::isfinite(curvature) || !std::isfinite(rho_)) return CycleEnd::not_finite;
    if (rho_ == 0) return CycleEnd::indefinite_preconditioner;
    const double quotient = std::abs(curvature) / p_squared_;
    largest_quotient_ = std::max(largest_quotient_, quotient);
    if (quotient > 2 * space_.epsilon() * largest_quotient_ && !changes_sign(last_curvature_, curvature)) {
      last_curvature_ = curvature;
      last_quotient_ = quotient;
      return std::nullopt;
    }
    // On a singular matrix the quotient sinks to zero step by step, or else all of A p is small. On an
    // indefinite one it jumps past zero.
    const double small = std::sqrt(space_.epsilon()) * largest_quotient_;
    if (last_curvature_ != 0 && last_quotient_ < small && quotient < small) return CycleEnd::singular;
    void *q = work_[1], *z = cycle.m.place_for(q, work_[0]);
    cycle.m.apply(no_work, q, z, [&](Range range) { sums_.add_dot(0, range, q, z); });
    sums_.reduce(1);
    const double size = std::sqrt(std::abs(sums_.real(0)) / p_squared_);
    return size <= 100 * small ? CycleEnd::singular : CycleEnd::indefinite_matrix;
  }

  bool flexible_;
  double rho_ = 0, last_curvature_ = 0;
  // p M p, and the largest p A p / p M p so far, which is near the norm of M^-1 A.
  double p_squared_ = 0, largest_quotient_ = 0, last_quotient_ = 0;
};

}  // namespace

std::unique_ptr<KrylovMethod> make_cg(const Space& space, bool flexible) {
  return std::make_unique<ConjugateGradients>(space, flexible);
}

}  // namespace mpimgr::core
