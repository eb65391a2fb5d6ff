#include "precondition/direct/factors.hpp"

#include <cmath>

#include "base/tuning.hpp"
#include "comm/typed.hpp"
#include "config.hpp"
#include "matrix/stored_matrix.hpp"
#include "precondition/direct/local_factors.hpp"
#include "precondition/direct/mumps/mumps_factors.hpp"
#include "precondition/direct/root_vector.hpp"

namespace mpimgr::core {
namespace {

class FactorsOnRoot final : public Factors {
 public:
  FactorsOnRoot(Operator& a, IfSingular singular) : Factors(a.rows()), a_(a), if_singular_(singular) {}

  // Collective set-up. A matrix that is too large to be gathered gets only a lower bound of its cost.
  void analyse() {
    Comm& comm = a_.comm();
    const int64_t entries = a_.costs().entries;
    cost_ = bcast(comm, least_factor_cost(space_.global_size(), entries, space_.is_complex()), 0);
    if (!cost_.fits()) return;
    Csr whole = gather_rows(comm, a_.stored()->owned_rows(), MPIMGR_INT32, 0, 0);
    together(comm, [&] {
      if (comm.rank() != 0) return;
      if (!local_) local_ = make_local_factors(space_.type(), if_singular_);
      cost_ = local_->analyse(std::move(whole));
    });
    cost_ = bcast(comm, cost_, 0);
  }

  FactorCost cost() const override { return cost_; }
  bool is_singular() const override { return singular_; }

  void factor() override {
    require_fit(cost_);
    if (!vector_) vector_.emplace(space_);
    singular_ = false;
    together(a_.comm(), [&] {
      if (local_) local_->factor();
    });
  }

  bool refresh() override {
    analyse();
    if (cost_.fits()) factor();
    return cost_.fits();
  }

  void apply(RangeWork before, const void* r, void* z, RangeWork after) override {
    space_.sweep(before);
    vector_->gather(r);
    together(a_.comm(), [&] {
      if (local_) local_->solve(vector_->whole());
    });
    singular_ = bcast(a_.comm(), local_ && local_->is_singular(), 0);
    vector_->scatter(z);
    space_.sweep(after);
  }

  PreconditionerDescription describe() const override {
    return {.name = "factors",
            .bytes = local_ ? local_->bytes() : 0,
            .indefinite = local_ && !local_->has_positive_pivots()};
  }

 private:
  Operator& a_;
  IfSingular if_singular_;
  FactorCost cost_;
  std::unique_ptr<LocalFactors> local_;  // On the root.
  std::optional<RootVector> vector_;
  bool singular_ = false;
};

std::string in_megabytes(double bytes) { return text(std::llround(std::ceil(bytes / 1e6)), " MB"); }

}  // namespace

bool can_factor() { return MPIMGR_HAVE_EIGEN != 0; }

void require_factorable(Operator& a) {
  a.require_stored();
  if (!can_factor())
    fail(MPIMGR_ERR_UNSUPPORTED, "the direct method needs Eigen, and this build has none (-Deigen=enabled)");
}

std::unique_ptr<Factors> analyse_factors(Operator& a, IfSingular singular) {
  require_factorable(a);
  if (has_mumps() && !a.reproducible() && a.costs().entries > tuning().mumps_entries)
    return analyse_with_mumps(a, singular);
  std::unique_ptr<FactorsOnRoot> made;
  together(a.comm(), [&] { made = std::make_unique<FactorsOnRoot>(a, singular); });
  made->analyse();
  return made;
}

std::string explain_shortage(const FactorCost& cost) {
  return text(
      "the factors would need about ", in_megabytes(cost.bytes), " on one rank, which may use ",
      in_megabytes(cost.available), " for them; give it more memory, or spread them over more nodes",
      has_mumps() ? " with a matrix that is not reproducible" : " with a build that has MUMPS (-Dmumps=DIR)");
}

void require_fit(const FactorCost& cost) {
  if (!cost.fits()) fail(MPIMGR_ERR_MEMORY, explain_shortage(cost));
}

}  // namespace mpimgr::core
