// Running the cycles of one solve, and judging their corrections.
#include <cmath>

#include "comm/together.hpp"
#include "solve/solver.hpp"

namespace mpimgr::core {

// Returns nothing on success.
std::optional<CycleEnd> Solver::iterate(const void* b, void* x) {
  progress_ = Progress(test_.excess(current_.residual));
  double margin = 1;
  int poor_cycles = 0;  // In a row.
  while (test_.excess(current_.residual) > 1) {
    const double before = test_.mean_excess(current_.residual);
    const CycleEnd end = correct(b, x, margin);
    const double fall = test_.mean_excess(current_.residual) / before;
    if (test_.excess(current_.residual) <= 1) break;
    if (end == CycleEnd::limit || end == CycleEnd::stopped) return end;
    if (iterations_ >= options_.max_iterations) return CycleEnd::limit;
    if (fall >= 0.9 && test_.is_as_small_as_rounding_allows(current_.residual, current_.x_norm)) break;

    bool go_on = false;
    if (end == CycleEnd::reached) {
      poor_cycles = fall < 0.9 ? 0 : poor_cycles + 1;
      margin = 2 << poor_cycles;
      go_on = poor_cycles < 3;
    } else if (end == CycleEnd::full) {
      go_on = fall < 1 - 1e-6;
    } else if (end == CycleEnd::breakdown || end == CycleEnd::stalled) {
      go_on = fall < 0.9;
    } else if (end == CycleEnd::singular) {
      // What is left of a b inside the range is rounding errors, and a new cycle starts without the old ones.
      go_on = fall < 1e-4;
    }
    if (go_on) continue;
    const std::optional<SolvePlan> next = next_plan(end);
    if (!next) return end;
    turn_to(*next);
    progress_ = Progress(test_.excess(current_.residual));
    margin = 1;
    poor_cycles = 0;
  }
  return std::nullopt;
}

// Runs a cycle that aims `margin` times below the target, and takes its correction if that is an improvement.
// The residual vector is that of x, before and after.
CycleEnd Solver::correct(const void* b, void* x, double margin) {
  const double before = test_.mean_excess(current_.residual);
  CycleOutcome outcome = run_cycle(margin);
  Measured after = measure_corrected(b, x);
  const bool finite = std::isfinite(test_.excess(after.residual));
  // A method that is cut short has lowered the error, even where the residual has risen.
  const bool cut_short = outcome.end == CycleEnd::limit || outcome.end == CycleEnd::stopped;
  // One that has failed may have been far better on the way. It is cheaper to go there again than to have
  // kept each iterate.
  const bool failed = !cut_short && outcome.end != CycleEnd::reached && outcome.end != CycleEnd::slow;
  const bool spoiled = outcome.end == CycleEnd::singular ||
                       !(test_.mean_excess(after.residual) < 2 * outcome.best_fall * before);
  if (failed && spoiled && test_.excess(after.residual) > 1 && outcome.best_fall < 0.9) {
    measure(b, x);
    repeat_cycle(outcome.best_step);
    after = measure_corrected(b, x);
  }
  // Nor is a residual any better for an x that is so large that its rounding errors are as large.
  const double fall = test_.mean_excess(after.residual) / before;
  const bool overgrown = fall > 0.5 && after.x_norm > 1e3 * current_.x_norm &&
                         test_.excess(after.residual) > 1 &&
                         test_.is_rounding_error(after.residual, after.x_norm);
  if (!overgrown && (fall < 1 || (cut_short && finite))) {
    a_->rows().combine(x, {{1, correction()}});
    current_ = after;
  } else {
    measure(b, x);
  }
  if (cut_short) return outcome.end;
  return !finite ? CycleEnd::not_finite : outcome.end;
}

Cycle Solver::new_cycle() {
  a_->rows().combine(correction(), {});
  return {*a_,
          *iteration_.preconditioner,
          residual(),
          correction(),
          current_.residual[0],
          multiplies_,
          test_.last_unmet(current_.residual),
          nullptr,
          facts_.hermitian ? nullptr : null_space_.get()};
}

Solver::CycleOutcome Solver::run_cycle(double margin) {
  KrylovMethod& method = *iteration_.method;
  Cycle cycle = new_cycle();
  method.start(cycle);
  const double first = method.first_estimate(cycle);
  // A method that keeps its residual goes on until that passes the test. Others must make all norms fall
  // alike.
  const bool checks = test_.is_weighted() && method.residual(cycle) != nullptr;
  double target = (checks ? test_.plain_target() : first / test_.excess(current_.residual)) / margin;

  CycleOutcome outcome{};
  const auto judge = [&](int64_t step, double estimate, bool trusted) -> std::optional<CycleEnd> {
    ++iterations_;
    if (!std::isfinite(estimate)) return CycleEnd::not_finite;
    if (trusted && estimate < outcome.best_fall * first) outcome = {{}, step, estimate / first};
    if (monitor_stops(estimate / first * current_.residual[0] / b_norms_[0])) return CycleEnd::stopped;
    if (estimate <= target) {
      const double excess = checks ? margin * test_.excess(test_.measure(method.residual(cycle))) : 0;
      if (excess <= 1 || estimate == 0) return CycleEnd::reached;
      target = estimate / std::min(excess, 100.0);
    }
    if (iterations_ >= options_.max_iterations) return CycleEnd::limit;
    if (gives_way(progress_.note(estimate / target))) return CycleEnd::slow;
    return std::nullopt;
  };
  std::optional<CycleEnd> end;
  for (int64_t count = 1; !end; ++count) {
    const Step step = method.iterate(cycle);
    if (step.estimate) end = judge(count, *step.estimate, step.trusted);
    if (!end) end = step.end;
  }
  method.finish(cycle);
  outcome.end = *end;
  return outcome;
}

// The first steps of the latest cycle again, from the same residual. They do not count as iterations.
void Solver::repeat_cycle(int64_t steps) {
  Cycle cycle = new_cycle();
  iteration_.method->start(cycle);
  for (int64_t step = 0; step < steps; ++step) {
    if (iteration_.method->iterate(cycle).end) break;
  }
  iteration_.method->finish(cycle);
}

bool Solver::monitor_stops(double residual) {
  if (!monitored_) return false;
  bool stopped = false;
  CallbackFailure& failure = a_->rows().callback_failure();
  failure.run("the monitor", [&] {
    const int32_t answer =
        options_.monitor != nullptr ? options_.monitor(iterations_, residual, options_.monitor_context) : 0;
    stopped = answer > 0;
    return stopped ? MPIMGR_OK : answer;
  });
  const int64_t worst = largest(a_->comm(), failure.noted() ? 2 : stopped ? 1 : 0);
  if (worst == 2) failure.raise(a_->comm());
  return worst == 1;
}

}  // namespace mpimgr::core
