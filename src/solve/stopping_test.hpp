// When a residual is small enough.
//
// The plain norm depends on the units of the rows: beside a penalty of 1e9, the other rows do not count. So
// where rows differ in size, a residual is measured three times: as it is, with each row divided by its size,
// and with each divided by the root of that. The second does not depend on the units of the equations, and
// the third not on those of a symmetric system's unknowns. The tolerance must hold for each.
#pragma once

#include <mpimgr/c/solver.h>

#include "solve/facts.hpp"

namespace mpimgr::core {

// The plain norm comes first, and the fully weighted one last.
using Norms = std::array<double, 3>;

class StoppingTest {
 public:
  StoppingTest() = default;
  // Local. Both must outlive it.
  StoppingTest(Operator& a, MatrixFacts& facts);

  // Collective.
  Norms measure(const void* residual);
  bool is_weighted() const { return root_weights_ != nullptr; }

  // For a system and a first residual of these norms. `absolute` is the options' one in the units of those.
  void aim(const mpimgr_solver_options& options, double absolute, const Norms& b, const Norms& first);
  double plain_target() const { return targets_[0]; }

  // By what factor the residual must still fall. It is small enough if that is at most 1.
  double excess(const Norms& residual) const;
  // The most strongly weighted norm that is too large.
  int last_unmet(const Norms& residual) const;
  // The geometric mean of that factor over the norms, which falls whenever a residual is better on the whole.
  double mean_excess(const Norms& residual) const;
  // Whether rounding an x of that norm can explain the residual.
  bool is_rounding_error(const Norms& residual, double x_norm) const;
  // Whether that excuses it. It never excuses a plain residual above `tolerance` or `absolute_tolerance`.
  bool is_as_small_as_rounding_allows(const Norms& residual, double x_norm) const {
    return (has_reduction_ || residual[0] <= targets_[0]) && is_rounding_error(residual, x_norm);
  }

 private:
  Operator* a_ = nullptr;
  const void* root_weights_ = nullptr;
  double weighted_row_ = 1;
  WorkVectors weighted_;
  Norms targets_{};
  bool has_reduction_ = false;
};

}  // namespace mpimgr::core
