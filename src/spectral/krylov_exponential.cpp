#include "spectral/krylov_exponential.hpp"

#include <cmath>
#include <limits>

#include "comm/together.hpp"
#include "solve/two_digits.hpp"

namespace mpimgr::core {

Scalar result_factor(const Space& space, double length, Scalar exponent) {
  const double largest =
      space.is_single() ? std::numeric_limits<float>::max() : std::numeric_limits<double>::max();
  if (!(std::log(length) + exponent.real() < std::log(largest)))
    fail(MPIMGR_ERR_CONVERGENCE, "exp(t A) x is too large for the value type");
  const double third = std::exp(exponent.real() / 3);
  return std::polar(length * third * third * third, exponent.imag());
}

KrylovExponential::KrylovExponential(Operator& a, Scalar t, const mpimgr_exponential_options& options,
                                     bool hermitian, mpimgr_convergence& convergence)
    : space_(a.rows()),
      t_(t),
      constant_exponent_(t * a.constant_term()),
      hermitian_(hermitian),
      max_iterations_(options.max_iterations),
      stride_(options.work_vectors),
      convergence_(convergence),
      basis_(a, {.vectors = options.work_vectors, .hermitian = hermitian}),
      projected_(stride_ * stride_, 0) {}

// Fills column j of the small matrix, and returns its last element.
double KrylovExponential::extend(int64_t j) {
  ++convergence_.iterations;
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

KrylovExponential::Step KrylovExponential::next_step() {
  // A slight part of the state along a mode that grows faster than the rest takes some steps to show.
  const int64_t fewest = hermitian_ && t_.real() == 0 ? 1 : std::min<int64_t>(7, space_.global_size());
  for (int64_t size = 1;; ++size) {
    const double beside = extend(size - 1);
    const bool full = size + 1 == basis_.size() || beside == 0 || out_of_iterations();
    // A smaller basis can only serve the last step. Without symmetry, the small problem is dearer.
    const bool may_end = size >= fewest && remaining_ <= last_time_ && (hermitian_ || size % 3 == 1);
    if (!full && !may_end) continue;
    Step step;
    together(space_.comm(), [&] {
      const ProjectedExponential small(projected_.data(), size, stride_, beside, hermitian_);
      norm_ = std::max(norm_, small.norm());
      step = full ? longest_step(small) : Step{remaining_, small.at(remaining_ * t_)};
    });
    if (full || acceptable(step)) return step;
  }
}

// Its time is 0 if no step can advance the state.
KrylovExponential::Step KrylovExponential::longest_step(const ProjectedExponential& small) const {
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

void KrylovExponential::note_samples(const Step& step) {
  if (samples_.empty()) samples_.push_back({0, 0});
  for (const LengthSample& sample : step.evolved.samples)
    samples_.push_back({1 - remaining_ + sample.time * step.time, log_growth_ + sample.log_length});
}

bool KrylovExponential::evolve(const void* x, double tolerance, double length, double patience) {
  constexpr double most_rounding = 0.01;
  x != nullptr ? basis_.assign(0, x) : basis_.assign_random(0, 0);
  tolerance_ = tolerance;
  length_ = length;
  log_growth_ = convergence_.residual = 0;
  remaining_ = last_time_ = 1;
  while (static_cast<double>(convergence_.iterations) <= patience) {
    Step step = next_step();
    if (!hermitian_) together(space_.comm(), [&] { note_samples(step); });
    convergence_.residual += step.evolved.error;
    remaining_ -= step.time;
    last_time_ = step.time;
    log_growth_ += step.evolved.log_length;
    direction_ = std::move(step.evolved.direction);

    // Under a Hermitian operator, a length that has overflowed or vanished stays so.
    const Scalar exponent = log_growth_ + (1 - remaining_) * constant_exponent_;
    if (hermitian_ && result_factor(space_, length_, exponent) == 0.0) return true;
    if (const double rounding = space_.epsilon() * std::abs(t_) * norm_; rounding > most_rounding) {
      fail(MPIMGR_ERR_CONVERGENCE, "t times the matrix's norm is ", two_digits(std::abs(t_) * norm_),
           ", so at this precision rounding would leave no reliable digits");
    }
    if (remaining_ == 0) return true;
    if (out_of_iterations() || step.time == 0) {
      fail(MPIMGR_ERR_CONVERGENCE,
           out_of_iterations() ? "max_iterations was reached" : "the steps are too short", ": after ",
           convergence_.iterations, " multiplies the fraction ", 1 - remaining_, " of t is done");
    }
    log_growth_ += std::log(basis_.assign_sum(0, 0, direction_));
  }
  return false;
}

void KrylovExponential::write(void* y) {
  const Scalar exponent = log_growth_ + (1 - remaining_) * constant_exponent_;
  basis_.write_sum(y, result_factor(space_, length_, exponent), 0, direction_);
}

}  // namespace mpimgr::core
