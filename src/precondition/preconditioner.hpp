// z = M^-1 r, for an M that is near A and cheap to invert. Solvers and eigensolvers share these.
#pragma once

#include <mpimgr/c/solver.h>

#include <vector>

#include "operator/operator.hpp"

namespace mpimgr::core {

// The same on all ranks, but for what counts this rank's bytes and messages.
struct PreconditionerDescription {
  const char* name = "";  // As in "CG with Jacobi".
  bool linear = true;     // Otherwise M depends on r, and the Krylov method must be a flexible one.
  int64_t bytes = 0;
  std::vector<mpimgr_level_info> levels = {};
  // For a Hermitian matrix with a positive diagonal: this rank has met a sign that it is not definite, so
  // that M may not be either.
  bool indefinite = false;
};

class Preconditioner {
 public:
  explicit Preconditioner(const Space& space) : space_(space) {}
  virtual ~Preconditioner() = default;

  // Where M^-1 r will lie, given a vector that can be spared for it: there, or in r itself if M is the
  // identity.
  virtual void* place_for(void* /*r*/, void* spare) const { return spare; }

  // Collective. `before` finishes a range of r, and `after` uses a range of z, which is place_for(r, ...).
  // Where M is diagonal, all three are one sweep.
  virtual void apply(RangeWork before, const void* r, void* z, RangeWork after) = 0;

  // Collective set-up, after the matrix has got new values. It keeps what is still good. After false, which
  // means that nothing is, or after an error, it must be made anew.
  virtual bool refresh() { return false; }

  // Local.
  virtual PreconditionerDescription describe() const = 0;

 protected:
  const Space& space_;
};

inline constexpr auto no_work = [](Range) {};

struct PreconditionerRequest {
  int32_t kind = MPIMGR_PRECONDITIONER_NONE;
  // The matrix is Hermitian, and M must be Hermitian and definite. Jacobi then drops signs and phases.
  bool hermitian = false;
  // Multigrid may keep its levels in single precision, and make a cycle that is not linear.
  bool single_precision = true, nonlinear = false;
  const void* diagonal = nullptr;  // The matrix's, if the caller has it at hand.
  mpimgr_apply_function function = nullptr;
  void* context = nullptr;
};

// Local. MPIMGR_ERR_UNSUPPORTED if that kind needs something that the operator lacks, whatever its values.
void require_possible(Operator& a, int32_t kind);

// Collective set-up. The operator must outlive the result.
std::unique_ptr<Preconditioner> make_preconditioner(Operator& a, const PreconditionerRequest& request);

}  // namespace mpimgr::core
