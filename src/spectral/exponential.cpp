// Each step builds a Krylov basis from the state, and goes as far in time as the estimate of its error
// allows. A Hermitian operator needs only the three-term recurrence: the estimate rests on the relation
// between the basis and the small matrix, which holds even when the basis is no longer orthogonal.
#include "spectral/exponential.hpp"

#include <cmath>
#include <limits>

#include "comm/together.hpp"
#include "spectral/krylov_basis.hpp"
#include "spectral/projected_exponential.hpp"

namespace mpimgr::core {
namespace {

mpimgr_exponential_options checked_exponential_options(const Operator& a, Scalar t,
                                                       mpimgr_exponential_options options) {
  constexpr int64_t fewest_vectors = 5, most_vectors = 200;
  require_dense_solvers();
  a.require_same_sides();
  require(std::isfinite(std::abs(t)), "t is not finite");
  const double epsilon = a.rows().epsilon();
  require(options.tolerance == 0 || (options.tolerance >= epsilon && options.tolerance < 1),
          "options->tolerance is ", options.tolerance,
          ", but must be below 1, and at least the value type's ", epsilon);
  require(options.max_iterations >= 0, "options->max_iterations is ", options.max_iterations,
          ", but may not be negative");
  require(options.work_vectors == 0 || options.work_vectors >= fewest_vectors, "options->work_vectors is ",
          options.work_vectors, ", but must be at least ", fewest_vectors);
  if (options.tolerance == 0) options.tolerance = a.rows().is_single() ? 1e-5 : 1e-10;
  if (options.max_iterations == 0) options.max_iterations = 1000000;
  options.work_vectors = options.work_vectors == 0 ? 31 : std::min(options.work_vectors, most_vectors);
  return options;
}

// Times are fractions of t. The state is v(0), times a length that is kept apart so that it cannot overflow.
class TimeStepper {
 public:
  // Local.
  TimeStepper(Operator& a, Scalar t, const mpimgr_exponential_options& options, bool hermitian)
      : space_(a.rows()),
        t_(t),
        options_(options),
        hermitian_(hermitian),
        stride_(options.work_vectors),
        basis_(a, {.vectors = options.work_vectors, .hermitian = hermitian}),
        projected_(stride_ * stride_, 0) {}

  void run(const void* x, void* y, mpimgr_convergence& convergence);

 private:
  struct Step {
    double time = 0;
    Evolved evolved;
  };

  Scalar& projected(int64_t row, int64_t col) { return projected_[row + col * stride_]; }
  double extend(int64_t j);
  Step next_step();
  Step longest_step(const ProjectedExponential& small) const;
  // Half of the tolerance is left for the estimates being low.
  bool acceptable(const Step& step) const { return step.evolved.error <= options_.tolerance * step.time / 2; }

  const Space& space_;
  Scalar t_;
  mpimgr_exponential_options options_;
  bool hermitian_;
  int64_t stride_;
  KrylovBasis basis_;
  Buffer<Scalar> projected_;
  double remaining_ = 1, last_time_ = 1;
};

// Fills column j of the small matrix, and returns its last element.
double TimeStepper::extend(int64_t j) {
  if (hermitian_) {
    const double before = j > 0 ? projected(j - 1, j).real() : 0;
    const auto [diagonal, beside] = basis_.extend(j, j + 1, j - 1, std::span(&before, j > 0 ? 1 : 0));
    projected(j, j) = diagonal;
    projected(j + 1, j) = projected(j, j + 1) = beside;
    return beside;
  }
  const auto [diagonal, beside] = basis_.extend(j, j + 1);
  const double left = beside * basis_.orthogonalize(j + 1);
  for (int64_t i = 0; i <= j; ++i) projected(i, j) = beside * basis_.removed(i);
  projected(j, j) += diagonal;
  projected(j + 1, j) = left;
  return left;
}

TimeStepper::Step TimeStepper::next_step() {
  for (int64_t size = 1;; ++size) {
    const double beside = extend(size - 1);
    const bool full =
        size + 1 == basis_.size() || beside == 0 || basis_.multiplies() >= options_.max_iterations;
    // A smaller basis can only serve the last step. Without symmetry, the small problem is dearer.
    const bool may_end = remaining_ <= last_time_ && (hermitian_ || size % 3 == 1);
    if (!full && !may_end) continue;
    Step step;
    together(space_.comm(), [&] {
      const ProjectedExponential small(projected_.data(), size, stride_, beside, hermitian_);
      step = full ? longest_step(small) : Step{remaining_, small.at(remaining_ * t_)};
    });
    if (full || acceptable(step)) return step;
  }
}

// Its time is 0 if no step can advance the state.
TimeStepper::Step TimeStepper::longest_step(const ProjectedExponential& small) const {
  const auto attempt = [&](double wished) {
    const double time = remaining_ - (remaining_ - wished);  // So that the steps add up to t exactly.
    return Step{time, small.at(time * t_)};
  };
  Step best = attempt(std::min(remaining_, 4 * last_time_));
  if (acceptable(best)) return best;
  while (!acceptable(best)) {
    if (best.time <= 2 * remaining_ * std::numeric_limits<double>::epsilon()) return {};
    best = attempt(best.time / 2);
  }
  for (const double longer : {1.414, 1.189, 1.091}) {
    if (Step step = attempt(best.time * longer); acceptable(step)) best = std::move(step);
  }
  return best;
}

void TimeStepper::run(const void* x, void* y, mpimgr_convergence& convergence) {
  const double length = basis_.assign(0, x);
  if (length == 0 || t_ == 0.0) return space_.combine(y, {{1, x}});
  const double largest =
      space_.is_single() ? std::numeric_limits<float>::max() : std::numeric_limits<double>::max();
  for (double log_growth = 0;;) {
    const Step step = next_step();
    convergence.iterations = basis_.multiplies();
    convergence.residual += step.evolved.error;
    remaining_ -= step.time;
    last_time_ = step.time;
    log_growth += step.evolved.log_length;

    const double root = std::exp(log_growth / 2), now = length * root * root;
    if (!(now <= largest)) fail(MPIMGR_ERR_CONVERGENCE, "exp(t A) x is too large for the value type");
    if (remaining_ == 0 || now == 0) return basis_.write_sum(y, now, 0, step.evolved.direction);
    if (const bool cut_short = basis_.multiplies() >= options_.max_iterations; cut_short || step.time == 0) {
      fail(MPIMGR_ERR_CONVERGENCE, cut_short ? "max_iterations was reached" : "the steps are too short",
           ": after ", basis_.multiplies(), " multiplies the fraction ", 1 - remaining_, " of t is done");
    }
    log_growth += std::log(basis_.assign_sum(0, 0, step.evolved.direction));
  }
}

}  // namespace

void apply_exponential(Operator& a, Scalar t, const void* x, void* y,
                       const mpimgr_exponential_options& options, mpimgr_convergence& convergence) {
  mpimgr_exponential_options chosen{};
  together(a.comm(), [&] { chosen = checked_exponential_options(a, t, options); });
  const bool hermitian = is_hermitian(a);
  std::optional<TimeStepper> stepper;
  together(a.comm(), [&] { stepper.emplace(a, t, chosen, hermitian); });
  stepper->run(x, y, convergence);
}

}  // namespace mpimgr::core
