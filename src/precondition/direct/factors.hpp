// M = A, through its triangular factors. They are made in two steps, so that a caller can see what they would
// cost before any is allocated:
//
//   auto factors = analyse_factors(a);
//   if (factors->cost().fits()) factors->factor();
//
// One rank factors the whole matrix, in double precision and in global order, so the result does not depend
// on the ranks. In a build with MUMPS, all ranks factor a large matrix that is not reproducible.
#pragma once

#include "precondition/preconditioner.hpp"

namespace mpimgr::core {

// A prediction, which is the same on all ranks.
struct FactorCost {
  double flops = 0;      // Real operations, on the busiest rank.
  double bytes = 0;      // At the peak, on that rank.
  double available = 0;  // The bytes that it may use.
  bool fits() const { return bytes <= available; }
};

// What apply() gives where the matrix is singular to working precision.
enum class IfSingular {
  least_squares,  // A solution of moderate size, or the nearest to one.
  amplify,        // What the factors give, which is mostly a huge null vector, as inverse iteration needs.
  shift,  // The same, but not so huge that rounding it drowns the rest, for a caller who takes it out.
};

class Factors : public Preconditioner {
 public:
  using Preconditioner::Preconditioner;
  // Local.
  virtual FactorCost cost() const = 0;
  // Collective set-up, once, before apply(). MPIMGR_ERR_MEMORY unless the cost fits. refresh() factors again,
  // in the same order unless the pattern has changed.
  virtual void factor() = 0;
  // Local. Whether apply() has found the matrix singular to working precision.
  virtual bool is_singular() const = 0;
};

// Whether this build can factor at all.
bool can_factor();
// Local. MPIMGR_ERR_UNSUPPORTED unless it can, and the matrix stores its entries.
void require_factorable(Operator& a);

// Collective set-up, for a square stored matrix, which must outlive the result. It costs as much as some
// hundreds of multiplies on one rank.
std::unique_ptr<Factors> analyse_factors(Operator& a, IfSingular singular = IfSingular::least_squares);

// Such as "the factors would need 31 GB on one rank, which may use 8 GB; build with MUMPS, ...".
std::string explain_shortage(const FactorCost& cost);
// MPIMGR_ERR_MEMORY with that message, unless it fits.
void require_fit(const FactorCost& cost);

}  // namespace mpimgr::core
