#include "solve/solver.hpp"

#include <cmath>
#include <limits>

#include "comm/together.hpp"
#include "solve/messages.hpp"
#include "solve/options.hpp"
#include "solve/two_digits.hpp"

namespace mpimgr::core {
namespace {

constexpr int residual_vector = 0, correction_vector = 1, scaled_x_vector = 2;

}  // namespace

std::shared_ptr<Solver> Solver::make(std::shared_ptr<Operator> a, const mpimgr_solver_options& options) {
  Comm& comm = a->comm();
  const mpimgr_solver_options checked = checked_solver_options(options, *a);
  std::shared_ptr<Solver> solver;
  together(comm, [&] {
    solver = std::make_shared<Solver>();
    solver->work_ = WorkVectors(a->rows(), 3);
  });
  solver->a_ = std::move(a);
  solver->options_ = checked;
  solver->monitored_ = largest(comm, options.monitor != nullptr ? 1 : 0) != 0;
  solver->follow_matrix();
  return solver;
}

void Solver::follow_matrix() {
  if (revision_ == a_->revision()) return;
  iteration_.method.reset();
  iteration_.preconditioner.reset();
  facts_ = {};
  facts_ = find_facts(*a_);
  together(a_->comm(), [&] { test_ = StoppingTest(*a_, facts_); });
  adopt(policy().first());
}

void Solver::adopt(const SolvePlan& plan, std::unique_ptr<Preconditioner> preconditioner) {
  // The old work space goes first. Should the new one fail, the next solve starts afresh.
  iteration_.method.reset();
  iteration_.preconditioner.reset();
  revision_ = -1;
  iteration_ = make_iteration(*a_, facts_, options_, plan, std::move(preconditioner));
  revision_ = a_->revision();
}

void Solver::require_idle() const {
  if (busy_) fail(MPIMGR_ERR_STATE, "the solver is in the middle of a solve");
}

mpimgr_convergence Solver::convergence() const {
  mpimgr_convergence report{};
  report.iterations = iterations_;
  report.residual = b_norms_[0] == 0 ? 0 : current_.residual[0] / b_norms_[0];
  report.multiplies = multiplies_;
  report.method = iteration_.plan.method;
  report.preconditioner = iteration_.plan.preconditioner;
  return report;
}

const char* Solver::description() { return (description_ = describe(iteration_.plan)).c_str(); }

PreconditionerDescription Solver::preconditioner() const {
  return iteration_.preconditioner ? iteration_.preconditioner->describe() : PreconditionerDescription();
}

std::optional<std::string> Solver::solve(const void* b, void* x) {
  busy_ = true;
  const std::unique_ptr<bool, void (*)(bool*)> idle_afterwards(&busy_, [](bool* busy) { *busy = false; });
  follow_matrix();
  const Space& space = a_->rows();
  iterations_ = multiplies_ = 0;
  b_norms_ = {};

  const double norm = a_->norm(space, b);
  if (norm == 0) {
    space.combine(x, {});
    return std::nullopt;
  }
  // A norm can overflow although every element is finite.
  exponent_ = std::isfinite(norm) ? std::ilogb(norm) : std::numeric_limits<double>::max_exponent;
  space.sweep([&](Range range) { scale(range, work_[residual_vector], b, -exponent_); });
  b_norms_ = test_.measure(work_[residual_vector]);
  start_from(b, x);
  if (!std::isfinite(b_norms_[0])) return "b holds a NaN or an infinity; check how it was computed";
  test_.aim(options_, std::ldexp(options_.absolute_tolerance, -exponent_), b_norms_, current_.residual);
  const std::optional<CycleEnd> end = iterate(b, x);
  if (!end || test_.is_as_small_as_rounding_allows(current_.residual, current_.x_norm)) return std::nullopt;
  return failure_message(*end);
}

// Measures x, given the scaled b in the residual vector. A first guess that is not finite, or so far off that
// correcting it would cancel half the digits, is replaced by zero.
void Solver::start_from(const void* b, void* x) {
  const Space& space = a_->rows();
  current_ = {b_norms_, 0};
  const double norm = a_->norm(space, x);
  if (norm == 0 || (!std::isfinite(b_norms_[0]) && std::isfinite(norm))) return;
  const Measured guess = measure(b, x);
  if (std::ranges::equal(guess.residual, b_norms_, [&](double left, double whole) {
        return left * std::sqrt(space.epsilon()) <= whole;
      })) {
    current_ = guess;
    return;
  }
  space.sweep([&](Range range) {
    space.combine(range, x, {});
    scale(range, work_[residual_vector], b, -exponent_);
  });
}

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
    const std::optional<SolvePlan> next = policy().after(iteration_.plan, end);
    if (!next) return end;
    adopt(*next);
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
    a_->rows().combine(x, {{1, work_[correction_vector]}});
    current_ = after;
  } else {
    measure(b, x);
  }
  if (cut_short) return outcome.end;
  return !finite ? CycleEnd::not_finite : outcome.end;
}

Cycle Solver::new_cycle() {
  a_->rows().combine(work_[correction_vector], {});
  return {*a_,
          *iteration_.preconditioner,
          work_[residual_vector],
          work_[correction_vector],
          current_.residual[0],
          multiplies_,
          test_.last_unmet(current_.residual)};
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
    if (progress_.note(estimate / target) &&
        policy().is_too_slow(iteration_.plan, progress_, options_.max_iterations - iterations_))
      return CycleEnd::slow;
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

// Turns the correction vector into the corrected x, and measures that.
Solver::Measured Solver::measure_corrected(const void* b, const void* x) {
  void* candidate = work_[correction_vector];
  a_->rows().sweep([&](Range range) {
    scale(range, candidate, candidate, exponent_);
    a_->rows().combine(range, candidate, {{1, x}, {1, candidate}});
  });
  return measure(b, candidate);
}

// Leaves the scaled b - A x in the residual vector. Its norms are not finite unless x is.
Solver::Measured Solver::measure(const void* b, const void* x) {
  const Space& space = a_->rows();
  void *r = work_[residual_vector], *scaled = work_[scaled_x_vector];
  space.sweep([&](Range range) { scale(range, scaled, x, -exponent_); });
  Measured measured{.x_norm = a_->norm(space, scaled)};
  ++multiplies_;
  a_->multiply(scaled, r);
  space.sweep([&](Range range) {
    scale(range, scaled, b, -exponent_);
    space.combine(range, r, {{1, scaled}, {-1, r}});
  });
  measured.residual = test_.measure(r);
  // Unlike a plain norm, an exact one does not bring the news of a callback's failure.
  if (space.exact()) space.callback_failure().raise(a_->comm());
  // The product does not show an element whose column is empty.
  if (!std::isfinite(measured.x_norm)) measured.residual.fill(measured.x_norm);
  return measured;
}

// out = vector 2^exponent. The factor itself may lie beyond the range of the values.
void Solver::scale(Range range, void* out, const void* vector, int exponent) const {
  const Space& space = a_->rows();
  const int most = space.is_single() ? 100 : 1000, first = std::clamp(exponent, -most, most);
  space.combine(range, out, {{std::ldexp(1.0, first), vector}});
  if (first != exponent) space.combine(range, out, {{std::ldexp(1.0, exponent - first), out}});
}

std::string Solver::failure_message(CycleEnd end) const {
  const std::string weighted = test_.is_weighted()
                                   ? text(", or ", two_digits(current_.residual.back() / b_norms_.back()),
                                          " with the rows scaled to one size,")
                                   : "";
  return text(describe(iteration_.plan),
              " did not converge: ", explain(end, iteration_.plan, options_.method != 0),
              " (the relative residual is ", two_digits(convergence().residual), weighted, " after ",
              iterations_, iterations_ == 1 ? " iteration" : " iterations", ", and the tolerance is ",
              two_digits(test_.plain_target() / b_norms_[0]), ")");
}

}  // namespace mpimgr::core
