#include "solve/stopping_test.hpp"

#include <cmath>
#include <limits>

namespace mpimgr::core {

StoppingTest::StoppingTest(Operator& a, MatrixFacts& facts)
    : a_(&a),
      root_weights_(facts.root_weights.size() > 0 ? facts.root_weights[0] : nullptr),
      weighted_row_(facts.weighted_row),
      weighted_(a.rows(), facts.root_weights.size()) {}

Norms StoppingTest::measure(const void* residual) {
  const Space& space = a_->rows();
  Norms norms;
  norms.fill(a_->norm(space, residual));
  for (size_t k = 1; is_weighted() && k < norms.size(); ++k) {
    space.sweep([&](Range range) { space.multiply_elements(range, weighted_[0], root_weights_, residual); });
    residual = weighted_[0];
    norms[k] = a_->norm(space, residual);
  }
  return norms;
}

void StoppingTest::aim(const mpimgr_solver_options& options, double absolute, const Norms& b,
                       const Norms& first) {
  const double relative = std::max(options.tolerance, absolute / b[0]);
  for (size_t k = 0; k < targets_.size(); ++k)
    targets_[k] =
        std::max({relative * b[k], options.reduction * first[k], std::numeric_limits<double>::min()});
  has_reduction_ = options.reduction > 0;
}

double StoppingTest::excess(const Norms& residual) const {
  double most = 0;
  for (size_t k = 0; k < targets_.size(); ++k) {
    if (!std::isfinite(residual[k])) return std::numeric_limits<double>::infinity();
    most = std::max(most, residual[k] / targets_[k]);
  }
  return most;
}

int StoppingTest::last_unmet(const Norms& residual) const {
  int k = 2;
  while (k > 0 && residual[k] <= targets_[k]) --k;
  return k;
}

double StoppingTest::mean_excess(const Norms& residual) const {
  double product = 1;
  for (size_t k = 0; k < targets_.size(); ++k) product *= std::cbrt(std::max(residual[k] / targets_[k], 1.0));
  return product;
}

bool StoppingTest::is_rounding_error(const Norms& residual, double x_norm) const {
  return residual.back() / weighted_row_ <= 64 * a_->rows().epsilon() * x_norm;
}

}  // namespace mpimgr::core
