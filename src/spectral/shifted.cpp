#include "spectral/shifted.hpp"

#include "comm/together.hpp"
#include "matrix/algebra.hpp"

namespace mpimgr::core {
namespace {

class ShiftedOperator final : public Operator {
 public:
  ShiftedOperator(Eigenproblem& problem, double shift)
      : Operator(problem.space, problem.space, problem.k.serial()),
        problem_(problem),
        shift_(shift),
        work_(problem.space, 2) {}

  void apply(const Apply& apply) override {
    void *x = work_[0], *mass_x = problem_.mass != nullptr ? work_[1] : x;
    rows().sweep([&](Range range) { problem_.weigh(range, x, apply.x); });
    if (problem_.mass != nullptr) {
      problem_.mass->multiply(x, mass_x);
      problem_.mass->raise_failure();
    }
    const auto finish = [&](Range range) {
      rows().combine(range, apply.y, {{1, apply.y}, {-shift_, mass_x}});
      problem_.weigh(range, apply.y, apply.y);
      if (apply.finished != nullptr) (*apply.finished)(range);
    };
    const RangeWork finished = finish;
    problem_.multiply(x, apply.y, &finished);
    problem_.k.raise_failure();
  }

  void require_transpose() const override {
    fail(MPIMGR_ERR_INTERNAL, "a shifted operator has no transpose");
  }
  OperatorCosts costs() const override { return {.format = "shifted"}; }
  std::optional<bool> known_hermitian() const override { return true; }
  bool has_diagonal() const override { return false; }
  void diagonal(void* /*out*/) override { fail(MPIMGR_ERR_INTERNAL, "a shifted operator has no diagonal"); }

 private:
  Eigenproblem& problem_;
  double shift_;
  WorkVectors work_;
};

}  // namespace

std::shared_ptr<StoredMatrix> stored_shifted_matrix(const Eigenproblem& problem, double shift,
                                                    double stiffening) {
  const Space& space = problem.space;
  StoredMatrix& k = *problem.k.stored();
  const StoredMatrix* mass = problem.mass != nullptr && shift != 0 ? problem.mass->stored() : nullptr;
  WorkVectors work;
  together(k.comm(), [&] { work = WorkVectors(space, 2); });
  auto shifted = evaluate(
      {Formula::Kind::sum, &k, mass != nullptr ? mass : &k, problem.sign, mass != nullptr ? -shift : 0}, {});

  void *weights = work[0], *diagonal = work[1];
  space.combine(weights, {});
  change_elements(space, weights, [&](int64_t i, Scalar) { return problem.is_fixed(i) ? 0 : 1; });
  if (problem.dimension < space.global_size()) scale_in_place(*shifted, weights, weights);
  space.sweep([&](Range range) { problem.weigh(range, weights, weights); });
  k.diagonal(diagonal);
  change_elements(space, diagonal, [&](int64_t i, Scalar entry) {
    if (problem.is_fixed(i)) return std::abs(entry);
    // A row of zeros is stiffened like the smallest.
    const double row_mass = 1 / std::norm(element_of(space, weights, i));
    return stiffening * (entry != 0.0 ? std::abs(entry) : problem.smallest_row * row_mass) -
           (mass != nullptr ? 0 : shift * row_mass);
  });
  add_diagonal(*shifted, diagonal);
  return shifted;
}

std::shared_ptr<Operator> shifted_operator(Eigenproblem& problem, double shift) {
  std::shared_ptr<Operator> made;
  together(problem.k.comm(), [&] { made = std::make_shared<ShiftedOperator>(problem, shift); });
  return made;
}

}  // namespace mpimgr::core
