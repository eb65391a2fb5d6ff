// A Krylov method runs in cycles. Each solves A d = r for a correction d, starting from zero, and follows its
// own estimate of the residual. The caller runs the loop, and judges when to end it:
//
//   method.start(cycle);
//   while (goes_on(method.iterate(cycle))) {}
//   method.finish(cycle);
#pragma once

#include "precondition/preconditioner.hpp"
#include "solve/null_space.hpp"

namespace mpimgr::core {

enum class CycleEnd {
  reached,  // The estimate met the target.
  full,     // GMRES has no room for another vector.
  limit,
  stopped,  // By the monitor.
  breakdown,
  singular,
  indefinite_matrix,
  indefinite_preconditioner,
  not_finite,
  stalled,
  imprecise,  // Single precision does not suit the system.
  slow,       // Another plan promises more.
};

struct Cycle {
  // Collective.
  void multiply(const void* x, void* y, RangeWork finished) {
    ++multiplies;
    const auto finish = [&](Range range) {
      if (row_weights != nullptr) a.rows().multiply_elements(range, y, row_weights, y);
      finished(range);
    };
    if (null_space == nullptr) return a.multiply(x, y, finish);
    a.multiply(x, y);
    null_space->project(y);
    a.rows().sweep(finish);
  }

  Operator& a;
  Preconditioner& m;
  void* r;  // The method may overwrite it.
  void* d;  // Zero at the start.
  double r_norm;
  int64_t& multiplies;
  int norm = 0;                       // The one of the stopping test's norms that matters most.
  const void* row_weights = nullptr;  // The method sees A's rows multiplied by these.
  NullSpace* null_space = nullptr;    // It sees products without these directions.
};

// What came of an iteration.
struct Step {
  std::optional<double> estimate = {};  // Of |r - A d|; none if no step could be taken.
  std::optional<CycleEnd> end = {};     // Why no further one can.
  bool trusted = true;                  // Otherwise rounding errors may have spoiled d.
};

// Its calls are collective, and allocate nothing.
class KrylovMethod {
 public:
  KrylovMethod(const Space& space, int64_t vectors, int sums)
      : space_(space), work_(space, vectors), sums_(space, sums) {}
  virtual ~KrylovMethod() = default;

  virtual void start(Cycle& cycle) = 0;
  virtual Step iterate(Cycle& cycle) = 0;
  // Only now is d sure to be the correction.
  virtual void finish(Cycle& /*cycle*/) {}
  // Between iterations, the method's own r - A d; null if it keeps none.
  virtual const void* residual(Cycle& cycle) { return cycle.r; }
  // Of the estimate, at the start: the cycle's r_norm, unless the method weighs the rows.
  virtual double first_estimate(const Cycle& cycle) const { return cycle.r_norm; }

 protected:
  const Space& space_;
  WorkVectors work_;
  Sums sums_;
};

// These are local. The space must outlive the result. A `flexible` method allows an M that is not linear.
std::unique_ptr<KrylovMethod> make_cg(const Space& space, bool flexible);
std::unique_ptr<KrylovMethod> make_minres(const Space& space);
std::unique_ptr<KrylovMethod> make_gmres(const Space& space, int restart, bool flexible);
std::unique_ptr<KrylovMethod> make_bicgstab(const Space& space);
std::unique_ptr<KrylovMethod> make_cocg(const Space& space);
// For an M that is A itself, and cycles whose null space has at most so many vectors.
std::unique_ptr<KrylovMethod> make_refinement(const Space& space, int null_vectors);

// The same method on the system whose rows are multiplied by `root_weights`, to the power of the cycle's
// `norm`.
std::unique_ptr<KrylovMethod> make_equilibrated(const Space& space, std::unique_ptr<KrylovMethod> method,
                                                const void* root_weights);

// CG or BiCGStab, on the spaces of a copy in single precision that is `factor` times the matrix.
struct SinglePrecisionParts {
  std::unique_ptr<Operator> copy;
  double factor = 1;
  std::unique_ptr<KrylovMethod> method;
  std::unique_ptr<Preconditioner> preconditioner;
};
// It takes no notice of the cycle's own preconditioner.
std::unique_ptr<KrylovMethod> make_single_precision(const Space& space, SinglePrecisionParts parts);
// out = factor x, from a vector of the space to one of single precision. Local.
void narrow(const Space& space, Range range, void* out, double factor, const void* x);

}  // namespace mpimgr::core
