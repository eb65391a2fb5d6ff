#include "solve/stacked.hpp"

#include <cmath>

#include "comm/together.hpp"

namespace mpimgr::core {
namespace {

Space stacked_space(const Space& single, int64_t count) {
  Buffer<int64_t> starts(single.owners().starts());
  for (int64_t& start : starts) start *= count;
  return {single.comm(), Partition::from_starts(std::move(starts)), single.type(), single.exact()};
}

class StackedOperator final : public Operator {
 public:
  StackedOperator(Operator& a, int64_t count, std::unique_ptr<Operator> owned = nullptr)
      : Operator(stacked_space(a.rows(), count), stacked_space(a.rows(), count), a.serial()),
        a_(a),
        count_(count),
        owned_(std::move(owned)) {}

  void apply(const Apply& apply) override {
    a_.apply({.x = apply.x, .y = apply.y, .vectors = count_});
    if (apply.finished != nullptr) rows().sweep(*apply.finished);
  }
  std::unique_ptr<Operator> single_precision_copy(double factor) override {
    std::unique_ptr<Operator> copy = a_.single_precision_copy(factor);
    Operator& copied = *copy;
    return std::make_unique<StackedOperator>(copied, count_, std::move(copy));
  }
  void require_transpose() const override { fail(MPIMGR_ERR_INTERNAL, "stacked systems have no transpose"); }
  void diagonal(void* /*out*/) override { fail(MPIMGR_ERR_INTERNAL, "the facts hold the stacked diagonal"); }
  OperatorCosts costs() const override { return a_.costs(); }

 private:
  Operator& a_;
  int64_t count_;
  std::unique_ptr<Operator> owned_;
};

class StackedPreconditioner final : public Preconditioner {
 public:
  StackedPreconditioner(const Space& space, Preconditioner& single, int64_t count)
      : Preconditioner(space), single_(single), count_(count) {}

  void* place_for(void* r, void* spare) const override { return single_.place_for(r, spare); }
  void apply(RangeWork before, const void* r, void* z, RangeWork after) override {
    space_.sweep(before);
    for (int64_t k = 0; k < count_; ++k) {
      const int64_t start = k * space_.local_bytes() / count_;
      single_.apply(no_work, static_cast<const std::byte*>(r) + start, static_cast<std::byte*>(z) + start,
                    no_work);
    }
    space_.sweep(after);
  }
  PreconditionerDescription describe() const override { return single_.describe(); }

 private:
  Preconditioner& single_;
  int64_t count_;
};

}  // namespace

StackedSystems::StackedSystems(Operator& a, MatrixFacts& facts, const mpimgr_solver_options& options,
                               Iteration& single, int64_t count)
    : count_(count), part_bytes_(a.rows().local_bytes()) {
  // Jacobi of the stacked diagonal joins the method's own sweeps.
  const bool diagonal = options.preconditioner_matrix == nullptr &&
                        (single.plan.preconditioner == MPIMGR_PRECONDITIONER_JACOBI ||
                         single.plan.preconditioner == MPIMGR_PRECONDITIONER_NONE);
  std::unique_ptr<Preconditioner> preconditioner;
  together(a.comm(), [&] {
    a_ = std::make_unique<StackedOperator>(a, count);
    vectors_ = WorkVectors(a_->rows(), 2);
    facts_.diagonal = WorkVectors(a_->rows(), diagonal ? 1 : 0);
    if (!diagonal)
      preconditioner = std::make_unique<StackedPreconditioner>(a_->rows(), *single.preconditioner, count);
  });
  facts_.constant_diagonal = facts.constant_diagonal;
  facts_.largest_diagonal = facts.largest_diagonal;
  for (int64_t k = 0; diagonal && !facts.constant_diagonal && k < count; ++k)
    a.rows().combine(static_cast<std::byte*>(facts_.diagonal[0]) + k * part_bytes_, {{1, facts.diagonal[0]}});
  iteration_ = make_iteration(*a_, facts_, options, single.plan, std::move(preconditioner));
}

std::optional<int64_t> StackedSystems::solve(int64_t most, int64_t& multiplies) {
  const Space& space = a_->rows();
  int64_t passes = 0, iterations = 0;
  space.combine(vectors_[1], {});
  Cycle cycle{*a_,         *iteration_.preconditioner,   vectors_[0],
              vectors_[1], a_->norm(space, vectors_[0]), passes};
  if (cycle.r_norm <= 1) return 0;
  KrylovMethod& method = *iteration_.method;
  method.start(cycle);
  bool reached = false;
  while (!reached && iterations++ < most) {
    const Step step = method.iterate(cycle);
    reached = step.estimate && step.trusted && *step.estimate <= 1;
    if (step.end) break;
  }
  method.finish(cycle);
  multiplies += passes * count_;
  return reached ? std::optional(iterations) : std::nullopt;
}

}  // namespace mpimgr::core
