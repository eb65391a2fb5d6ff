// GMRES (Saad and Schultz, 1986), for any matrix, preconditioned on the right so that its residual is the
// system's own. An iteration makes one multiply and at most two reductions, as a rule.
#include <cmath>
#include <vector>

#include "operator/gram_schmidt.hpp"
#include "solve/krylov/method.hpp"

namespace mpimgr::core {
namespace {

// Minimises |norm e_0 - H y| for a Hessenberg matrix H that grows by a column in each iteration. The residual
// is needed after every column, so the triangular factor is updated by Givens rotations.
class GrowingLeastSquares {
 public:
  explicit GrowingLeastSquares(int most)
      : height_(most + 1), factor_(int64_t{most} * height_), right_(height_), rotations_(most) {}

  void start(double norm) {
    columns_ = 0;
    right_[0] = norm;
  }
  int columns() const { return columns_; }
  double residual() const { return std::abs(right_[columns_]); }
  // To fill with the entries down to the diagonal.
  Scalar* next_column() { return &factor_[int64_t{columns_} * height_]; }

  // False, with nothing added, if the column depends on the others to within `smallest`.
  bool add_column(double below, double smallest) {
    Scalar* column = next_column();
    for (int i = 0; i < columns_; ++i) rotations_[i].apply(column[i], column[i + 1]);
    const double length = std::hypot(std::abs(column[columns_]), below);
    if (length <= smallest) return false;
    rotations_[columns_] = {column[columns_] / length, below / length};
    column[columns_] = length;
    right_[columns_ + 1] = 0;
    rotations_[columns_].apply(right_[columns_], right_[columns_ + 1]);
    ++columns_;
    return true;
  }

  // Ends the problem.
  const Scalar* solution() {
    for (int64_t j = columns_ - 1; j >= 0; --j) {
      right_[j] /= factor_[j * height_ + j].real();
      for (int i = 0; i < j; ++i) right_[i] -= factor_[j * height_ + i] * right_[j];
    }
    return right_.data();
  }

 private:
  struct Rotation {
    void apply(Scalar& upper, Scalar& lower) const {
      const Scalar new_upper = std::conj(cosine) * upper + sine * lower;
      lower = cosine * lower - sine * upper;
      upper = new_upper;
    }
    Scalar cosine;
    double sine;
  };

  int height_, columns_ = 0;
  Buffer<Scalar> factor_, right_;
  Buffer<Rotation> rotations_;
};

class Gmres final : public KrylovMethod {
 public:
  // The flexible form (Saad, 1993) keeps M^-1 of each basis vector, after the basis.
  Gmres(const Space& space, int restart, bool flexible)
      : KrylovMethod(space, (flexible ? 2 : 1) * restart + 1, 0),
        restart_(restart),
        flexible_(flexible),
        problem_(restart),
        gram_schmidt_(space, restart, std::sqrt(space.epsilon()) / 10) {
    terms_.reserve(restart + 1);
  }

  void start(Cycle& cycle) override {
    problem_.start(cycle.r_norm);
    terms_.assign({{1 / cycle.r_norm, cycle.r}});
  }

  void finish(Cycle& cycle) override {
    const Scalar* y = problem_.solution();
    terms_.clear();
    for (int i = 0; i < problem_.columns(); ++i)
      terms_.push_back({y[i], work_[flexible_ ? restart_ + 1 + i : i]});
    if (flexible_) return space_.sweep([&](Range range) { space_.combine(range, cycle.d, terms_); });
    void* z = cycle.m.place_for(cycle.r, work_[restart_]);
    cycle.m.apply([&](Range range) { space_.combine(range, cycle.r, terms_); }, cycle.r, z,
                  [&](Range range) { space_.combine(range, cycle.d, {{1, z}}); });
  }

  const void* residual(Cycle& /*cycle*/) override { return nullptr; }

  // terms_ holds the combination that is the next basis vector, both before and after.
  Step iterate(Cycle& cycle) override {
    const int known = problem_.columns() + 1;
    void *v = work_[known - 1], *w = work_[known],
         *z = cycle.m.place_for(v, flexible_ ? work_[restart_ + known] : cycle.r);
    gram_schmidt_.start(w);
    for (int i = 0; i < known; ++i) gram_schmidt_.add(work_[i]);

    cycle.m.apply([&](Range range) { space_.combine(range, v, terms_); }, v, z, no_work);
    cycle.multiply(z, w, [&](Range range) { gram_schmidt_.measure(range); });
    const double rest = gram_schmidt_.finish(), length = gram_schmidt_.given_length();
    if (!std::isfinite(length)) return {.end = CycleEnd::not_finite};
    Scalar* column = problem_.next_column();
    for (int i = 0; i < known; ++i) column[i] = gram_schmidt_.part(i);
    const std::span unit = gram_schmidt_.remainder(rest > 0 ? 1 / rest : 0);
    terms_.assign(unit.begin(), unit.end());

    const double noise = 8 * space_.epsilon() * length;
    if (!problem_.add_column(rest, noise)) return {.end = CycleEnd::singular};
    // With no more than noise left, the basis spans all that it can.
    if (rest <= noise || known == restart_) return {problem_.residual(), CycleEnd::full};
    return {problem_.residual()};
  }

 private:
  int restart_;
  bool flexible_;
  GrowingLeastSquares problem_;
  GramSchmidt gram_schmidt_;
  std::vector<Term> terms_;
};

}  // namespace

std::unique_ptr<KrylovMethod> make_gmres(const Space& space, int restart, bool flexible) {
  return std::make_unique<Gmres>(space, restart, flexible);
}

}  // namespace mpimgr::core
