// exp(t A) x as exp(t shift) p(t B / steps)^steps x, where B is A less the shift, and p is the exponential's
// Taylor polynomial. As in Al-Mohy and Higham (2011), the degree and the steps follow from the norms of B's
// powers. Here those are estimated with a random vector, so any operator will do.
#pragma once

#include <mpimgr/c/spectral.h>

#include "operator/operator.hpp"

namespace mpimgr::core {

struct TaylorPlan {
  double multiplies() const { return steps * degree; }

  Scalar shift;  // Besides the operator's constant term.
  double steps = 0, error = 0;
  int degree = 1;
};

// These are collective set-up calls, and count their multiplies in `convergence`.
TaylorPlan plan_taylor(Operator& a, Scalar t, const mpimgr_exponential_options& options,
                       mpimgr_convergence& convergence);
// `length` is the norm of x. y is written last.
void run_taylor(Operator& a, Scalar t, const TaylorPlan& plan, const void* x, double length, void* y,
                mpimgr_convergence& convergence);

}  // namespace mpimgr::core
