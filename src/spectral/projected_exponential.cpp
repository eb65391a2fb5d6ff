#include "spectral/projected_exponential.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace mpimgr::core {
namespace {

// Scales the elements to a Euclidean length of 1, and returns the logarithm of the length that they had.
double normalize_dense(DenseComplex& elements) {
  double squares = 0;
  for (const Scalar element : elements) squares += std::norm(element);
  const double length = std::sqrt(squares);
  for (Scalar& element : elements) element /= length;
  return std::log(length);
}

}  // namespace

ProjectedExponential::ProjectedExponential(const Scalar* matrix, int64_t size, int64_t stride, double beside,
                                           bool hermitian)
    : size_(size), beside_(beside), hermitian_(hermitian) {
  std::vector<double> reals;
  for (int64_t col = 0; col < size; ++col) {
    double sum = 0;
    for (const Scalar element : std::span(matrix + col * stride, size)) {
      hermitian ? reals.push_back(element.real()) : matrix_.push_back(element);
      sum += std::abs(element);
    }
    norm_ = std::max(norm_, sum);
  }
  if (hermitian) pairs_ = symmetric_eigenpairs(reals.data(), size, size);
}

Evolved ProjectedExponential::from_eigenpairs(Scalar t) const {
  const double growth = t.real() * (t.real() > 0 ? pairs_.values.back() : pairs_.values.front());
  Evolved evolved{DenseComplex(size_)};
  for (int64_t k = 0; k < size_; ++k) {
    const Scalar weight = pairs_.element(0, k) * std::exp(t * pairs_.values[k] - growth);
    for (int64_t i = 0; i < size_; ++i) evolved.direction[i] += weight * pairs_.element(i, k);
  }
  evolved.log_length = growth + normalize_dense(evolved.direction);
  return evolved;
}

// The first sample is at a time so short that nothing in H has decayed or turned far, and the times double
// until they are a sixteenth of t. Evenly spaced samples alone could miss a transient, or fall on the zeros
// of an oscillation.
Evolved ProjectedExponential::at(Scalar t) const {
  constexpr int even_samples = 16;
  const double reach = std::abs(t) / even_samples * norm_;
  Evolved evolved{DenseComplex(size_)};
  if (!std::isfinite(reach)) return {evolved.direction, 0, reach};
  evolved.direction[0] = 1;

  // These are fractions of t.
  double done = 0, step = std::ldexp(1.0 / even_samples, reach > 1 ? -std::ilogb(reach) - 1 : 0);
  DenseComplex propagator = matrix_;  // exp(step t H), over exp(log_growth).
  double log_growth = 0, integral = 0;
  if (!hermitian_) {
    for (Scalar& element : propagator) element *= step * t;
    propagator = dense_exponential(propagator, size_);
  }
  while (done < 1) {
    done += step;
    if (hermitian_) {
      evolved = from_eigenpairs(done * t);
    } else {
      evolved.direction = dense_product(propagator, evolved.direction, size_);
      evolved.log_length += log_growth + normalize_dense(evolved.direction);
      evolved.samples.push_back({done, evolved.log_length});
    }
    // What is below the rounding of the small problem would not shrink with the step.
    const double rounding = size_ * std::numeric_limits<double>::epsilon();
    integral += step * std::max(std::abs(evolved.direction.back()) - rounding, 0.0);
    if (done == step || step * even_samples == 1) continue;
    step *= 2;
    if (hermitian_) continue;
    propagator = dense_product(propagator, propagator, size_);
    log_growth = 2 * log_growth + normalize_dense(propagator);
  }
  evolved.error = std::isfinite(evolved.log_length) ? beside_ * std::abs(t) * integral
                                                    : std::numeric_limits<double>::infinity();
  return evolved;
}

}  // namespace mpimgr::core
