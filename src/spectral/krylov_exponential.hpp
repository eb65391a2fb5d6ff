// exp(t A) x by steps. Each builds a Krylov basis from the state, and goes as far in time as the estimate of
// its error allows. A Hermitian operator needs only the three-term recurrence: the estimate rests on the
// relation between the basis and the small matrix, which holds even when the basis is no longer orthogonal.
#pragma once

#include <mpimgr/c/spectral.h>

#include <limits>

#include "spectral/krylov_basis.hpp"
#include "spectral/projected_exponential.hpp"

namespace mpimgr::core {

// Times are fractions of t. The state is v(0), times a length that is kept apart so that it cannot overflow.
class KrylovExponential {
 public:
  // Local. It counts its multiplies in `convergence`, and leaves its estimate of the error there.
  KrylovExponential(Operator& a, Scalar t, const mpimgr_exponential_options& options, bool hermitian,
                    mpimgr_convergence& convergence);

  static constexpr double endless = std::numeric_limits<double>::infinity();
  // Collective set-up. From x, whose norm is `length`; or from a random vector, if x is null. False if it
  // gave up because the count of multiplies had passed `patience`.
  bool evolve(const void* x, double tolerance, double length, double patience = endless);
  // Local. The result of evolve(). MPIMGR_ERR_CONVERGENCE if it is too large for the value type.
  void write(void* y);
  // Local. How the length changed in evolve(), from time 0 on, unless the operator is Hermitian.
  std::vector<LengthSample> take_samples() { return std::exchange(samples_, {}); }

 private:
  struct Step {
    double time = 0;
    Evolved evolved;
  };

  Scalar& projected(int64_t row, int64_t col) { return projected_[row + col * stride_]; }
  bool out_of_iterations() const { return convergence_.iterations >= max_iterations_; }
  double extend(int64_t j);
  Step next_step();
  Step longest_step(const ProjectedExponential& small) const;
  // Half of the tolerance is left for the estimates being low.
  bool acceptable(const Step& step) const { return step.evolved.error <= tolerance_ * step.time / 2; }
  void note_samples(const Step& step);

  const Space& space_;
  Scalar t_, constant_exponent_;  // The latter is t times the operator's constant term.
  bool hermitian_;
  int64_t max_iterations_, stride_;
  mpimgr_convergence& convergence_;
  KrylovBasis basis_;
  Buffer<Scalar> projected_;

  double tolerance_ = 0, length_ = 0, log_growth_ = 0, remaining_ = 1, last_time_ = 1, norm_ = 0;
  DenseComplex direction_;  // Of the result, in the basis.
  std::vector<LengthSample> samples_;
};

// Local. The factor that gives a unit vector the length `length` exp(exponent), and turns it by the
// exponent's imaginary part. MPIMGR_ERR_CONVERGENCE if that is too large for the value type.
Scalar result_factor(const Space& space, double length, Scalar exponent);

}  // namespace mpimgr::core
