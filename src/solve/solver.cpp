#include "solve/solver.hpp"

#include <cmath>
#include <limits>

#include "solve/messages.hpp"
#include "solve/two_digits.hpp"

namespace mpimgr::core {

void Solver::require_idle() const {
  if (busy_) fail(MPIMGR_ERR_STATE, "the solver is in the middle of a solve");
}

double Solver::relative_residual() const { return b_norms_[0] == 0 ? 0 : current_.residual[0] / b_norms_[0]; }

const char* Solver::description() { return (description_ = describe(iteration_.plan)).c_str(); }

PreconditionerDescription Solver::preconditioner() const {
  return iteration_.preconditioner ? iteration_.preconditioner->describe() : PreconditionerDescription();
}

// `done` iterations have been spent on it together with other systems.
std::optional<std::string> Solver::solve_one(const void* b, void* x, int64_t done) {
  const bool started = start(b, x);
  iterations_ = done;
  if (!started) {
    if (std::isfinite(b_norms_[0]) || options_.fixed_iterations > 0) return std::nullopt;
    return "b holds a NaN or an infinity; check how it was computed";
  }
  look_into_preconditioner();
  reconsider_multigrid();
  factors_.start_solve();
  wants_factors_ = false;
  const std::optional<CycleEnd> end = iterate(b, x);
  factors_.release();
  if (end && !test_.is_as_small_as_rounding_allows(current_.residual, current_.x_norm))
    return options_.fixed_iterations > 0 ? std::nullopt : std::optional(failure_message(*end));
  multigrid_.note_success(iteration_.plan, progress_.iterations(), progress_.digits());
  usual_iterations_ = std::max(usual_iterations_, progress_.iterations());
  return std::nullopt;
}

// Turns b into the one to solve for, measures it and x, leaves the residual in its vector, and aims the test.
// Returns false if b is zero or not finite.
bool Solver::start(const void*& b, void* x) {
  const Space& space = a_->rows();
  multiplies_ = 0;
  b_norms_ = {};
  current_ = {};
  if (null_space_) {
    b = null_space_->right_side(b);
    current_.removed = null_space_->removed(0);
    null_space_->project(x);
  }
  const double norm = a_->norm(space, b);
  if (norm == 0) {
    space.combine(x, {});
    return false;
  }
  // A norm can overflow although every element is finite.
  exponent_ = std::isfinite(norm) ? std::ilogb(norm) : std::numeric_limits<double>::max_exponent;
  space.sweep([&](Range range) { scale(range, residual(), b, -exponent_); });
  b_norms_ = test_.measure(residual());
  start_from(b, x);
  if (!std::isfinite(b_norms_[0])) return false;
  test_.aim(options_, std::ldexp(options_.absolute_tolerance, -exponent_), b_norms_, current_.residual);
  return true;
}

// Measures x, given the scaled b in the residual vector. A first guess that is not finite, or so far off that
// correcting it would cancel half the digits, is replaced by zero.
void Solver::start_from(const void* b, void* x) {
  const Space& space = a_->rows();
  current_.residual = b_norms_;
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
    scale(range, residual(), b, -exponent_);
  });
}

// Turns the correction vector into the corrected x, and measures that.
Solver::Measured Solver::measure_corrected(const void* b, const void* x) {
  void* candidate = correction();
  a_->rows().sweep([&](Range range) {
    scale(range, candidate, candidate, exponent_);
    a_->rows().combine(range, candidate, {{1, x}, {1, candidate}});
  });
  if (null_space_) null_space_->project(candidate);
  return measure(b, candidate);
}

// Leaves the scaled b - A x in the residual vector. Its norms are not finite unless x is.
Solver::Measured Solver::measure(const void* b, const void* x) {
  const Space& space = a_->rows();
  void *r = residual(), *scaled = scaled_x();
  space.sweep([&](Range range) { scale(range, scaled, x, -exponent_); });
  Measured measured{.x_norm = a_->norm(space, scaled)};
  ++multiplies_;
  a_->multiply(scaled, r);
  space.sweep([&](Range range) {
    scale(range, scaled, b, -exponent_);
    space.combine(range, r, {{1, scaled}, {-1, r}});
  });
  if (null_space_) {
    null_space_->project(r);
    measured.removed = null_space_->removed(exponent_);
  }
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
  if (end == CycleEnd::reached && iteration_.plan.method == MPIMGR_METHOD_DIRECT &&
      static_cast<const Factors&>(*iteration_.preconditioner).is_singular())
    end = CycleEnd::singular;
  const std::optional<std::string> shortage = factors_.shortage();
  const bool suits_multigrid =
      iteration_.plan.preconditioner != MPIMGR_PRECONDITIONER_MULTIGRID || !multigrid_.has_met_indefinite();
  const std::string weighted = test_.is_weighted()
                                   ? text(", or ", two_digits(current_.residual.back() / b_norms_.back()),
                                          " with the rows scaled to one size,")
                                   : "";
  return text(describe(iteration_.plan),
              " did not converge: ", explain(end, iteration_.plan, options_.method != 0),
              " (the relative residual is ", two_digits(relative_residual()), weighted, " after ",
              iterations_, iterations_ == 1 ? " iteration" : " iterations", ", and the tolerance is ",
              two_digits(test_.plain_target() / b_norms_[0]), ")",
              suits_multigrid ? "" : "; multigrid does not suit an indefinite matrix",
              shortage ? "; the direct method was not tried, since " + *shortage : "");
}

}  // namespace mpimgr::core
