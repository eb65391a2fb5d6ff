#include "precondition/preconditioner.hpp"

#include <cmath>

#include "base/scalar.hpp"
#include "comm/together.hpp"
#include "precondition/ilu.hpp"
#include "precondition/multigrid/multigrid.hpp"

namespace mpimgr::core {
namespace {

class Identity final : public Preconditioner {
 public:
  using Preconditioner::Preconditioner;
  void* place_for(void* r, void* /*spare*/) const override { return r; }
  void apply(RangeWork before, const void* /*r*/, void* /*z*/, RangeWork after) override {
    space_.sweep([&](Range range) {
      before(range);
      after(range);
    });
  }
  PreconditionerDescription describe() const override { return {.name = "no preconditioner"}; }
};

// A zero on the diagonal counts as 1.
class Jacobi final : public Preconditioner {
 public:
  Jacobi(const Space& space, const void* diagonal, bool positive)
      : Preconditioner(space), inverse_(space, 1) {
    with_value_type(space.type(), [&]<class V>(V) {
      space.sweep([&](Range range) {
        for (int64_t i = range.first; i < range.last; ++i) {
          const V entry = static_cast<const V*>(diagonal)[i];
          const V inverse = positive ? V(1 / std::abs(entry)) : V(1) / entry;
          const bool finite = std::isfinite(std::real(inverse)) && std::isfinite(std::imag(inverse));
          static_cast<V*>(inverse_[0])[i] = finite ? inverse : V(1);
        }
      });
    });
  }
  void apply(RangeWork before, const void* r, void* z, RangeWork after) override {
    space_.sweep([&](Range range) {
      before(range);
      space_.multiply_elements(range, z, inverse_[0], r);
      after(range);
    });
  }
  PreconditionerDescription describe() const override {
    return {.name = "Jacobi", .bytes = inverse_.bytes()};
  }

 private:
  WorkVectors inverse_;
};

class CallersPreconditioner final : public Preconditioner {
 public:
  CallersPreconditioner(const Space& space, mpimgr_apply_function function, void* context)
      : Preconditioner(space), function_(function), context_(context) {}
  void apply(RangeWork before, const void* r, void* z, RangeWork after) override {
    space_.sweep(before);
    if (!space_.callback_failure().run("the preconditioner", [&] { return function_(r, z, context_); }))
      space_.combine(z, {});
    space_.sweep(after);
  }
  PreconditionerDescription describe() const override { return {.name = "the caller's preconditioner"}; }

 private:
  mpimgr_apply_function function_;
  void* context_;
};

}  // namespace

void require_possible(Operator& a, int32_t kind) {
  if (kind == MPIMGR_PRECONDITIONER_JACOBI && !a.has_diagonal())
    fail(MPIMGR_ERR_UNSUPPORTED, "Jacobi needs the diagonal, but the matrix's function came without one");
  if (kind == MPIMGR_PRECONDITIONER_MULTIGRID) a.require_stored();
  if (kind == MPIMGR_PRECONDITIONER_ILU) {
    a.require_stored();
    if (a.reproducible())
      fail(MPIMGR_ERR_UNSUPPORTED, "ILU depends on which rows a rank owns, so it cannot be reproducible");
  }
}

std::unique_ptr<Preconditioner> make_preconditioner(Operator& a, const PreconditionerRequest& request) {
  const Space& space = a.rows();
  if (request.kind == MPIMGR_PRECONDITIONER_ILU) return make_ilu(a);
  if (request.kind == MPIMGR_PRECONDITIONER_MULTIGRID) return make_multigrid(a, request);

  WorkVectors found;
  const void* diagonal = request.diagonal;
  if (request.kind == MPIMGR_PRECONDITIONER_JACOBI && diagonal == nullptr) {
    together(a.comm(), [&] { found = WorkVectors(space, 1); });
    a.diagonal(found[0]);
    diagonal = found[0];
  }
  std::unique_ptr<Preconditioner> made;
  together(a.comm(), [&] {
    if (request.kind == MPIMGR_PRECONDITIONER_JACOBI) {
      made = std::make_unique<Jacobi>(space, diagonal, request.hermitian);
    } else if (request.kind == MPIMGR_PRECONDITIONER_FUNCTION) {
      made = std::make_unique<CallersPreconditioner>(space, request.function, request.context);
    } else {
      made = std::make_unique<Identity>(space);
    }
  });
  return made;
}

}  // namespace mpimgr::core
