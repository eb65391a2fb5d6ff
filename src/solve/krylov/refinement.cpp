// The direct method. A cycle is the one step d = M^-1 r, so the Solver's cycles are iterative refinement.
//
// With a null space N that r is not orthogonal to, M^-1 r would be a huge null vector that drowns the rest.
// So r first loses the combination of N that accounts for that vector.
#include "solve/krylov/method.hpp"

namespace mpimgr::core {
namespace {

class Refinement final : public KrylovMethod {
 public:
  Refinement(const Space& space, int null_vectors)
      : KrylovMethod(space, 1 + 2 * null_vectors, 1), null_vectors_(null_vectors) {}

  void start(Cycle& cycle) override {
    for (; cycle.null_space != nullptr && prepared_ < null_vectors_; ++prepared_) {
      void *cause = cause_of(prepared_), *effect = effect_of(prepared_);
      space_.combine(cause, {{1, cycle.null_space->vector(prepared_)}});
      cycle.m.apply(no_work, cause, effect, no_work);
      take_out_effects(cause, effect);
      const double norm = cycle.a.norm(space_, effect);
      for (void* vector : {cause, effect}) space_.combine(vector, {{1 / norm, vector}});
    }
  }

  Step iterate(Cycle& cycle) override {
    void* spare = work_[0];
    cycle.m.apply(no_work, cycle.r, cycle.d, no_work);
    if (prepared_ > 0) {
      space_.combine(spare, {{1, cycle.r}});
      take_out_effects(spare, cycle.d);
      cycle.m.apply(no_work, spare, cycle.d, no_work);
    }
    cycle.multiply(cycle.d, spare,
                   [&](Range range) { space_.combine(range, cycle.r, {{1, cycle.r}, {-1, spare}}); });
    return {cycle.a.norm(space_, cycle.r), CycleEnd::reached};
  }

 private:
  // The causes span N. Their effects are M^-1 times them, and are orthonormal.
  void* cause_of(int k) { return work_[1 + 2 * k]; }
  void* effect_of(int k) { return work_[2 + 2 * k]; }

  // Keeps z = M^-1 r.
  void take_out_effects(void* r, void* z) {
    for (int k = 0; k < prepared_; ++k) {
      space_.sweep([&](Range range) { sums_.add_dot(0, range, effect_of(k), z); });
      sums_.reduce(1);
      space_.combine(r, {{1, r}, {-sums_[0], cause_of(k)}});
      space_.combine(z, {{1, z}, {-sums_[0], effect_of(k)}});
    }
  }

  int null_vectors_, prepared_ = 0;
};

}  // namespace

std::unique_ptr<KrylovMethod> make_refinement(const Space& space, int null_vectors) {
  return std::make_unique<Refinement>(space, null_vectors);
}

}  // namespace mpimgr::core
