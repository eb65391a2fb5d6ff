#include "solve/null_space.hpp"

#include <cmath>
#include <cstring>

#include "base/scalar.hpp"
#include "comm/together.hpp"
#include "solve/two_digits.hpp"

namespace mpimgr::core {

NullSpace::NullSpace(Operator& a, int count)
    : a_(a), count_(count), vectors_(a.rows(), count + 1), sums_(a.rows(), count), of_b_(count) {
  terms_.reserve(count + 1);
}

std::unique_ptr<NullSpace> NullSpace::make(Operator& a, const mpimgr_solver_options& options) {
  const Space& space = a.rows();
  const int constants = options.null_space == MPIMGR_NULL_SPACE_CONSTANT ? 1 : 0;
  if (constants + options.null_count == 0 || space.global_size() == 0) return nullptr;
  std::unique_ptr<NullSpace> made;
  together(a.comm(), [&] { made = std::make_unique<NullSpace>(a, constants + options.null_count); });
  made->constant_ = constants == 1;
  for (int k = 0; k < made->count_; ++k) {
    void* v = made->vectors_[k];
    with_value_type(space.type(), [&]<class V>(V) {
      const int64_t size = space.local_size();
      if (k < constants) std::fill_n(static_cast<V*>(v), size, V(1));
      if (k >= constants)
        std::copy_n(static_cast<const V*>(options.null_vectors) + (k - constants) * size, size,
                    static_cast<V*>(v));
    });
    const double given = a.norm(space, v);
    require(given > 0 && std::isfinite(given), "null vector ", k - constants, " is zero, or not finite");
    for (int round = 0; round < 2 && k > 0; ++round) made->project(v, k);
    const double left = a.norm(space, v);
    require(left > 1000 * space.epsilon() * given, "null vector ", k - constants,
            " is a combination of those before it");
    space.combine(v, {{1 / left, v}});
  }
  return made;
}

// The bound allows for entries that were written with six digits.
void NullSpace::check(MatrixFacts& facts) {
  const Space& space = a_.rows();
  for (int k = 0; k < count_; ++k) {
    a_.multiply(vectors_[k], spare(), [&](Range range) {
      for (int round = 0; round < 2 && facts.root_weights.size() > 0; ++round)
        space.multiply_elements(range, spare(), facts.root_weights[0], spare());
    });
    const double size = a_.norm(space, spare()) / facts.weighted_row;
    a_.raise_failure();
    if (!(size > 1e-5)) continue;
    fail(MPIMGR_ERR_ARGUMENT,
         constant_ && k == 0 ? "the constant vector" : text("null vector ", k - constant_),
         " is not in the matrix's null space: |A v| is ", two_digits(size),
         " times the size of the rows; check the boundary conditions");
  }
}

void NullSpace::project(void* v) { project(v, count_); }

void NullSpace::project(void* v, int count) {
  const Space& space = a_.rows();
  space.sweep([&](Range range) {
    for (int k = 0; k < count; ++k) sums_.add_dot(k, range, vectors_[k], v);
  });
  sums_.reduce(count);
  terms_.assign({{1, v}});
  for (int k = 0; k < count; ++k) terms_.push_back({-sums_[k], vectors_[k]});
  space.sweep([&](Range range) { space.combine(range, v, terms_); });
}

const void* NullSpace::right_side(const void* b) {
  const Space& space = a_.rows();
  b_norm_ = a_.norm(space, b);
  space.combine(spare(), {{1, b}});
  std::ranges::fill(of_b_, 0);
  // What the first round leaves of a large part is not small beside the rest.
  for (int round = 0; round < 2; ++round) {
    project(spare());
    for (int k = 0; k < count_; ++k) of_b_[k] += sums_[k];
  }
  if (std::isfinite(b_norm_) && a_.norm(space, spare()) <= 4 * space.epsilon() * b_norm_)
    space.combine(spare(), {});
  return spare();
}

double NullSpace::removed(int exponent) const {
  double squares = 0;
  for (int k = 0; k < count_ && b_norm_ > 0; ++k)
    squares += std::norm(of_b_[k] / b_norm_ + sums_[k] / std::ldexp(b_norm_, -exponent));
  return std::sqrt(squares);
}

}  // namespace mpimgr::core
