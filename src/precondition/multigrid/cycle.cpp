// The multigrid cycle. Each step of the smoother rides on the pass of its multiply.
#include "kernels/local_storage.hpp"
#include "precondition/multigrid/level.hpp"

namespace mpimgr::core {
namespace {

using Finished = FunctionRef<void(Range, const void*)>;
constexpr auto nothing_more = [](Range, const void*) {};

class MultigridCycle {
 public:
  explicit MultigridCycle(Levels& levels) : levels_(levels) {}

  // Approximates A^-1 b on level k in x or in `spare`. Afterwards x names the one that it is.
  void cycle(size_t k, void*& x, void*& spare, Finished finished) {
    Level& level = levels_[k];
    const Space& space = level.space();
    const void* b = level.work[level_b];
    const std::vector<double>& factors = level.smoother.factors;
    if (level.exact) return level.exact->solve(b, x);

    space.sweep([&](Range range) {
      space.multiply_elements(range, x, level.smoother.weights[0], b);
      space.combine(range, x, {{factors[0], x}});
    });
    for (size_t step = 1; step < factors.size(); ++step) smooth(level, factors[step], x, spare, nothing_more);

    if (level.down) {
      level.a->multiply(x, spare, [&](Range range) { space.combine(range, spare, {{1, b}, {-1, spare}}); });
      level.down->multiply(spare, levels_[k + 1].work[level_b]);
      level.up->apply({.x = solve_coarse(k + 1), .y = x, .beta = one_of(space.type())});
    }

    for (size_t step = factors.size() - 1; step > 0; --step)
      smooth(level, factors[step], x, spare, nothing_more);
    smooth(level, factors[0], x, spare, finished);
  }

 private:
  static void smooth(Level& level, double factor, void*& x, void*& spare, Finished finished) {
    const Space& space = level.space();
    level.a->multiply(x, spare, [&](Range range) {
      space.combine(range, spare, {{factor, level.work[level_b]}, {-factor, spare}});
      space.multiply_elements(range, spare, level.smoother.weights[0], spare);
      space.combine(range, spare, {{1, x}, {1, spare}});
      finished(range, spare);
    });
    std::swap(x, spare);
  }

  // One cycle, or the combination of two whose residual is orthogonal to both: the K-cycle of Notay and
  // Vassilevski (2008).
  const void* solve_coarse(size_t k) {
    Level& level = levels_[k];
    void *c = level.work[level_x], *spare = level.work[level_spare];
    cycle(k, c, spare, nothing_more);
    if (!level.twice) return c;

    const Space& space = level.space();
    Sums& sums = *level.sums;
    void *b = level.work[level_b], *d = level.work[level_first], *ac = level.work[level_first_product];
    level.a->multiply(c, ac, [&](Range range) {
      sums.add_dot(0, range, c, ac);
      sums.add_dot(1, range, c, b);
    });
    sums.reduce(2);
    const Scalar c_ac = sums[0];
    if (c_ac == 0.0) return c;
    const Scalar first = sums[1] / c_ac;
    space.combine(b, {{1, b}, {-first, ac}});

    cycle(k, d, spare, nothing_more);
    level.a->multiply(d, spare, [&](Range range) {
      sums.add_dot(0, range, d, spare);
      sums.add_dot(1, range, d, b);
      sums.add_dot(2, range, d, ac);
      sums.add_dot(3, range, c, spare);
    });
    sums.reduce(4);
    // What is left of d once it is conjugate to c may be no more than rounding errors.
    const Scalar overlap = sums[3] / c_ac, rest = sums[0] - sums[2] * overlap;
    const Scalar second = std::abs(rest) > 100 * space.epsilon() * std::abs(sums[0]) ? sums[1] / rest : 0;
    space.combine(c, {{first - second * overlap, c}, {second, d}});
    return c;
  }

  Levels& levels_;
};

}  // namespace

void run_multigrid_cycle(Levels& levels, Finished finished) {
  void *x = levels[0].work[level_x], *spare = levels[0].work[level_spare];
  MultigridCycle(levels).cycle(0, x, spare, finished);
}

}  // namespace mpimgr::core
