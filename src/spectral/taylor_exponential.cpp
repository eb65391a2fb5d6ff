#include "spectral/taylor_exponential.hpp"

#include <cmath>
#include <limits>

#include "comm/together.hpp"
#include "spectral/krylov_exponential.hpp"

namespace mpimgr::core {
namespace {

// Local. out = x / length, in two factors so that neither leaves the value type's range.
void divide_vector(const Space& space, void* out, const void* x, double length) {
  const double root = 1 / std::sqrt(length);
  space.sweep([&](Range range) {
    space.combine(range, out, {{root, x}});
    space.combine(range, out, {{root, out}});
  });
}

// Collective. Makes x a unit vector unless it is zero, and returns the length that it had.
double normalize_vector(Operator& a, void* x) {
  const double length = a.norm(a.rows(), x);
  require(std::isfinite(length), "the matrix times a finite vector is not finite");
  if (length > 0) divide_vector(a.rows(), x, x, length);
  return length;
}

}  // namespace

// All sizes here are logarithms, of powers of t B.
TaylorPlan plan_taylor(Operator& a, Scalar t, const mpimgr_exponential_options& options,
                       mpimgr_convergence& convergence) {
  constexpr int highest_power = 50;
  const Space& space = a.rows();
  WorkVectors work;
  together(a.comm(), [&] { work = WorkVectors(space, 2); });
  void *z = work[0], *product = work[1];
  space.sweep([&](Range range) { space.fill_random(range, z, 0); });
  normalize_vector(a, z);

  // The terms of a step can be exp(2 reach) times their sum, and their rounding with them.
  const double reach = std::clamp(std::log(options.tolerance / space.epsilon()) / 2, 1.0, 8.0);
  const double aim = options.tolerance / 100;
  // A random vector has about 1 / sqrt(rows) of its length in the direction that grows most.
  const double unseen = std::log(10 * std::sqrt(static_cast<double>(space.global_size())));
  const double most = std::log(std::numeric_limits<double>::max()) / 2;
  TaylorPlan best{.shift = 0, .steps = std::exp(most)};
  double size = 0, factorial = 0, early_rate = -most;
  for (int power = 1; power <= highest_power && convergence.iterations < options.max_iterations; ++power) {
    a.apply({.x = z, .y = product, .without_constant = true});
    ++convergence.iterations;
    if (power == 1) {
      Scalar mean;  // Of the diagonal, roughly.
      a.dot(space, z, product, &mean);
      best.shift = space.load(&mean);
    }
    space.combine(z, {{1, product}, {-best.shift, z}});
    const double growth = normalize_vector(a, z);
    size += growth > 0 ? std::log(growth) + std::log(std::abs(t)) : -most;
    factorial += std::log(power);
    if (power == 1) continue;

    // This power is the first that a polynomial leaves out.
    early_rate = power <= 4 ? size / power : std::max(early_rate, size / power);
    const double rate = std::min(std::max(early_rate, (size + unseen) / power), most);
    const double one_step_error = size + unseen - factorial + std::min(reach, std::exp(rate));
    const double for_error = std::min((one_step_error - std::log(aim)) / (power - 1), most);
    const double steps = std::ceil(std::max({1.0, std::exp(rate) / reach, std::exp(for_error)}));
    if (steps * (power - 1) < best.multiplies())
      best = {best.shift, steps, std::exp(std::min(one_step_error - (power - 1) * std::log(steps), 0.0)),
              power - 1};
    if (steps == 1 || growth == 0) break;
  }
  return best;
}

// Horner's rule: sum = state + (step / k) B sum, for falling k.
void run_taylor(Operator& a, Scalar t, const TaylorPlan& plan, const void* x, double length, void* y,
                mpimgr_convergence& convergence) {
  const Space& space = a.rows();
  WorkVectors work;
  together(a.comm(), [&] { work = WorkVectors(space, 3); });
  void *state = work[0], *sum = work[1], *next = work[2];
  divide_vector(space, state, x, length);
  double log_growth = 0;
  for (int64_t step = 0; step < static_cast<int64_t>(plan.steps); ++step) {
    for (int k = plan.degree; k >= 1; --k) {
      const void* from = k == plan.degree ? state : sum;
      const Scalar factor = t / (plan.steps * k);
      const auto finish = [&](Range range) {
        space.combine(range, next, {{factor, next}, {-factor * plan.shift, from}, {1, state}});
      };
      const RangeWork finished = finish;
      a.apply({.x = from, .y = next, .finished = &finished, .without_constant = true});
      std::swap(sum, next);
    }
    convergence.iterations += plan.degree;
    std::swap(state, sum);
    const double growth = normalize_vector(a, state);
    if (growth == 0) return space.combine(y, {});
    log_growth += std::log(growth);
  }
  convergence.residual = plan.error;
  const Scalar exponent = log_growth + t * plan.shift + t * a.constant_term();
  space.combine(y, {{result_factor(space, length, exponent), state}});
}

}  // namespace mpimgr::core
