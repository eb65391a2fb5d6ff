// Several right-hand sides. Groups of them iterate together, and then each is judged and finished alone.
#include <cmath>

#include "solve/solver.hpp"
#include "solve/stacked.hpp"

namespace mpimgr::core {
namespace {

constexpr int64_t largest_group = 8;

const void* column_of(const Space& space, const void* columns, int64_t k) {
  return static_cast<const std::byte*>(columns) + k * space.local_bytes();
}

void* column_of(const Space& space, void* columns, int64_t k) {
  return static_cast<std::byte*>(columns) + k * space.local_bytes();
}

}  // namespace

std::optional<std::string> Solver::solve(const void* b, void* x, int64_t count) {
  const Busy busy(*this);
  follow_matrix();
  const Space& space = a_->rows();
  std::optional<std::string> failure;
  mpimgr_convergence all{};
  for (int64_t k = 0, grouped_until = 0, shared = 0; k < count; ++k) {
    if (k >= grouped_until) {
      const int64_t left = count - k,
                    group = can_share() ? divide_up(left, divide_up(left, largest_group)) : 1;
      shared = group > 1 ? iterate_together(column_of(space, b, k), column_of(space, x, k), group, all) : 0;
      grouped_until = k + group;
    }
    std::optional<std::string> own = solve_one(column_of(space, b, k), column_of(space, x, k), shared);
    if (own && !failure) failure = count == 1 ? std::move(*own) : text("for column ", k, " of b, ", *own);
    all.iterations = std::max(all.iterations, iterations_);
    all.multiplies += multiplies_;
    if (!std::isnan(all.residual) && !(relative_residual() <= all.residual))
      all.residual = relative_residual();
    all.removed = std::max(all.removed, current_.removed);
  }
  all.method = iteration_.plan.method;
  all.preconditioner = iteration_.plan.preconditioner;
  report_ = all;
  note_if_nonlinear(iteration_.plan.method == MPIMGR_METHOD_DIRECT);
  return failure;
}

// The plan must have proved itself. The basis of GMRES would cost more than the matrix saves, multigrid
// spends its time in the cycle, and a monitor or a reduction concerns one system.
bool Solver::can_share() const {
  const int32_t method = iteration_.plan.method;
  const bool plain = method == MPIMGR_METHOD_CG || method == MPIMGR_METHOD_MINRES ||
                     (!null_space_ && (method == MPIMGR_METHOD_COCG ||
                                       (method == MPIMGR_METHOD_BICGSTAB && !needs_equilibration(facts_))));
  if (iteration_.plan.preconditioner == MPIMGR_PRECONDITIONER_MULTIGRID) return false;
  return usual_iterations_ > 0 && plain && facts_.stored && !monitored_ && options_.reduction == 0 &&
         options_.fixed_iterations == 0;
}

// Improves the x of each system, and returns the iterations. If they fail, no x has changed.
int64_t Solver::iterate_together(const void* b, void* x, int64_t count, mpimgr_convergence& all) {
  const Space& space = a_->rows();
  StackedSystems systems(*a_, facts_, options_, iteration_, count);
  // Each residual is scaled so that its target is 1. Together they may then be up to 1 / epsilon long.
  std::array<double, largest_group> factors{};
  std::array<int, largest_group> exponents{};
  for (int64_t k = 0; k < count; ++k) {
    const void* own = column_of(space, b, k);
    const double excess = start(own, column_of(space, x, k)) ? test_.excess(current_.residual) : 0;
    all.multiplies += multiplies_;
    space.combine(systems.right_side(k), {});
    if (excess <= 1 || excess * space.epsilon() > 1) continue;
    factors[k] = excess / current_.residual[0];
    exponents[k] = exponent_;
    space.combine(systems.right_side(k), {{factors[k], residual()}});
  }
  const std::optional<int64_t> iterations =
      systems.solve(std::min(2 * usual_iterations_ + 20, options_.max_iterations - 1), all.multiplies);
  for (int64_t k = 0; iterations && k < count; ++k) {
    if (factors[k] == 0) continue;
    void *d = systems.solution(k), *own = column_of(space, x, k);
    space.sweep([&](Range range) {
      space.combine(range, d, {{1 / factors[k], d}});
      scale(range, d, d, exponents[k]);
      space.combine(range, own, {{1, own}, {1, d}});
    });
  }
  return iterations.value_or(0);
}

}  // namespace mpimgr::core
