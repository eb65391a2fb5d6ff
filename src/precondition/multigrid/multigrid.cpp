#include "precondition/multigrid/multigrid.hpp"

#include <cmath>

#include "base/pages.hpp"
#include "matrix/stored_matrix.hpp"
#include "precondition/multigrid/hierarchy.hpp"

namespace mpimgr::core {
namespace {

class Multigrid final : public Preconditioner {
 public:
  Multigrid(StoredMatrix& a, const PreconditionerRequest& request)
      : Preconditioner(a.rows()), a_(a), hierarchy_(a, request) {}

  Hierarchy& hierarchy() { return hierarchy_; }

  void apply(RangeWork before, const void* r, void* z, RangeWork after) override {
    Level& finest = hierarchy_.levels().front();
    const mpimgr_type outer = space_.type(), inner = finest.space().type();
    void* b = finest.work[level_b];
    const auto take = [&](Range range) { convert_values(r, outer, b, inner, scale_, range); };
    space_.sweep([&](Range range) {
      before(range);
      take(range);
      if (inner != outer) finest.sums->add_dot(0, range, b, b);
    });
    if (inner != outer) {
      // The scale of the last r usually keeps this one in the range of single precision too.
      finest.sums->reduce(1);
      if (const double squares = finest.sums->real(0); !(squares > 1e-10 && squares < 1e20)) {
        const double norm = a_.norm(space_, r);
        if (norm > 0 && std::isfinite(norm)) scale_ = std::ldexp(1.0, std::min(24 - std::ilogb(norm), 1000));
        space_.sweep(take);
      }
    }
    run_multigrid_cycle(hierarchy_.levels(), [&](Range range, const void* x) {
      convert_values(x, inner, z, outer, hierarchy_.factor() / scale_, range);
      after(range);
    });
  }

  bool refresh() override {
    const MemoryReuse reuse;
    return hierarchy_.refresh();
  }

  PreconditionerDescription describe() const override {
    PreconditionerDescription description{.name = "multigrid"};
    for (const Level& level : hierarchy_.levels()) {
      const Partition& owners = level.space().owners();
      const OperatorCosts costs = level.a->costs();
      mpimgr_level_info info{0, owners.size(), costs.entries, 0, costs.neighbours};
      for (int32_t rank = 0; rank < owners.parts(); ++rank) info.ranks += owners.size(rank) > 0 ? 1 : 0;
      description.levels.push_back(info);
      description.linear = description.linear && !level.twice;
      description.bytes +=
          (level.a.get() == &a_ ? 0 : costs.bytes) + level.work.bytes() + level.smoother.weights.bytes();
      if (level.down) description.bytes += level.down->costs().bytes + level.up->costs().bytes;
      if (level.exact) description.bytes += level.exact->bytes();
      if (level.exact) description.indefinite = level.exact->is_indefinite();
    }
    return description;
  }

 private:
  Operator& a_;
  Hierarchy hierarchy_;
  double scale_ = 1;  // Of the finest level's b.
};

}  // namespace

std::unique_ptr<Preconditioner> make_multigrid(Operator& a, const PreconditionerRequest& request) {
  const MemoryReuse reuse;
  StoredMatrix& stored = a.require_stored();
  std::unique_ptr<Multigrid> made;
  together(a.comm(), [&] { made = std::make_unique<Multigrid>(stored, request); });
  made->hierarchy().build(request.nonlinear);
  return made;
}

}  // namespace mpimgr::core
