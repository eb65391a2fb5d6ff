// GMRES and BiCGStab minimise the residual's plain norm, in which rows of small entries count for nothing.
// This runs them on W A d = W r, where W makes all rows equally large, with the preconditioner M^-1 W^-1.
#include "base/scalar.hpp"
#include "solve/krylov/method.hpp"

namespace mpimgr::core {
namespace {

class UnweightingPreconditioner final : public Preconditioner {
 public:
  UnweightingPreconditioner(const Space& space, const void* inverse_weights, void* unweighted)
      : Preconditioner(space), inverse_weights_(inverse_weights), unweighted_(unweighted) {}

  void apply(RangeWork before, const void* r, void* z, RangeWork after) override {
    void* given = inner->place_for(unweighted_, z) == z ? unweighted_ : z;
    inner->apply(
        [&](Range range) {
          before(range);
          space_.multiply_elements(range, given, inverse_weights_, r);
        },
        given, z, after);
  }
  PreconditionerDescription describe() const override { return inner->describe(); }

  Preconditioner* inner = nullptr;

 private:
  const void* inverse_weights_;
  void* unweighted_;
};

class EquilibratedMethod final : public KrylovMethod {
 public:
  EquilibratedMethod(const Space& space, std::unique_ptr<KrylovMethod> method, const void* root_weights)
      : KrylovMethod(space, 3, 0),
        method_(std::move(method)),
        root_weights_(root_weights),
        preconditioner_(space, work_[1], work_[2]) {}

  void start(Cycle& cycle) override {
    if (cycle.norm != power_) raise_weights(cycle.norm);
    space_.sweep([&](Range range) { space_.multiply_elements(range, cycle.r, work_[0], cycle.r); });
    first_estimate_ = cycle.a.norm(space_, cycle.r);
    // As in the Solver, a residual near 1 keeps the squares in range.
    scale_ = first_estimate_ > 0 ? std::ldexp(1.0, std::clamp(-std::ilogb(first_estimate_), -120, 120)) : 1;
    space_.combine(cycle.r, {{scale_, cycle.r}});
    first_estimate_ *= scale_;
    preconditioner_.inner = &cycle.m;
    weighted_.emplace(Cycle{cycle.a, preconditioner_, cycle.r, cycle.d, first_estimate_, cycle.multiplies, 0,
                            work_[0], cycle.null_space});
    method_->start(*weighted_);
  }
  Step iterate(Cycle& /*cycle*/) override { return method_->iterate(*weighted_); }
  void finish(Cycle& cycle) override {
    method_->finish(*weighted_);
    space_.combine(cycle.d, {{1 / scale_, cycle.d}});
  }
  const void* residual(Cycle& /*cycle*/) override { return nullptr; }
  double first_estimate(const Cycle& /*cycle*/) const override { return first_estimate_; }

 private:
  void raise_weights(int power) {
    power_ = power;
    with_value_type(space_.type(), [&]<class V>(V) {
      for (int64_t i = 0; i < space_.local_size(); ++i) {
        const RealOf<V> root = std::real(static_cast<const V*>(root_weights_)[i]);
        const RealOf<V> weight = power == 2 ? root * root : power == 1 ? root : 1;
        static_cast<V*>(work_[0])[i] = weight;
        static_cast<V*>(work_[1])[i] = 1 / weight;
      }
    });
  }

  std::unique_ptr<KrylovMethod> method_;
  const void* root_weights_;
  int power_ = -1;
  UnweightingPreconditioner preconditioner_;
  std::optional<Cycle> weighted_;
  double first_estimate_ = 0, scale_ = 1;
};

}  // namespace

std::unique_ptr<KrylovMethod> make_equilibrated(const Space& space, std::unique_ptr<KrylovMethod> method,
                                                const void* root_weights) {
  return std::make_unique<EquilibratedMethod>(space, std::move(method), root_weights);
}

}  // namespace mpimgr::core
