// MINRES (Paige and Saunders, 1975), for any Hermitian matrix and a positive definite preconditioner. An
// iteration makes one multiply and two reductions.
//
// The Lanczos vectors v, and z = M^-1 v, are kept with the length beta that they come with. The method
// minimises the residual in the norm of M^-1, so the residual itself is carried along to judge its plain
// norm.
#include <cmath>

#include "solve/krylov/method.hpp"

namespace mpimgr::core {
namespace {

// The QR factorisation of the Lanczos matrix, by one reflection a column.
struct LanczosQr {
  // The next column has `alpha` on the diagonal and `beta` below it.
  void add_column(double alpha, double beta) {
    const double pivot = sine * pending - cosine * alpha;
    above = cosine * pending + sine * alpha;
    two_above = std::exchange(next_two_above, sine * beta);
    pending = -cosine * beta;
    diagonal = std::hypot(pivot, beta);
    cosine = pivot / diagonal;
    sine = beta / diagonal;
    step = cosine * left;
    left *= sine;
    largest = std::max({largest, std::abs(alpha), beta});
  }

  double left;  // Of the right-hand side.
  double cosine = -1, sine = 0, pending = 0, next_two_above = 0, largest = 0;
  double diagonal = 0, above = 0, two_above = 0, step = 0;  // Of the latest column.
};

// The products, in the norm of M, of the latest two directions w. A direction is as long as the inverse of
// the least eigenvalue found, so these estimate the condition of M^-1 A.
struct DirectionLengths {
  void add(const LanczosQr& qr) {
    const double a = qr.above / qr.diagonal, b = qr.two_above / qr.diagonal;
    *this = {std::pow(qr.diagonal, -2) + a * a * latest + 2 * a * b * across + b * b * earlier,
             -a * latest - b * across, latest};
  }
  double latest = 0, across = 0, earlier = 0;
};

class Minres final : public KrylovMethod {
 public:
  explicit Minres(const Space& space) : KrylovMethod(space, 6, 4) {}

  void start(Cycle& cycle) override {
    v_ = work_[0], old_v_ = work_[1], w_ = work_[2], old_w_ = work_[3], q_ = work_[4], spare_ = work_[5];
    z_ = cycle.m.place_for(v_, spare_);
    cycle.m.apply(
        [&](Range range) {
          space_.combine(range, v_, {{1, cycle.r}});
          for (void* vector : {old_v_, w_, old_w_}) space_.combine(range, vector, {});
        },
        v_, z_, [&](Range range) { sums_.add_dot(0, range, v_, z_); });
    sums_.reduce(1);
    old_beta_ = beta_ = std::sqrt(std::max(sums_.real(0), 0.0));
    qr_ = {.left = beta_};
    lengths_ = {};
    condition_ = 0;
  }

  Step iterate(Cycle& cycle) override {
    if (beta_ == 0) return {.end = CycleEnd::indefinite_preconditioner};
    void *r = cycle.r, *d = cycle.d;
    cycle.multiply(z_, q_, [&](Range range) { sums_.add_dot(0, range, z_, q_); });
    sums_.reduce(1);
    const double alpha = sums_.real(0) / beta_ / beta_;

    void *next_v = old_v_, *next_z = cycle.m.place_for(next_v, q_);
    cycle.m.apply(
        [&](Range range) {
          space_.combine(range, next_v,
                         {{1 / beta_, q_}, {-alpha / beta_, v_}, {-beta_ / old_beta_, old_v_}});
        },
        next_v, next_z,
        [&](Range range) {
          sums_.add_dot(0, range, next_v, next_z);
          sums_.add_dot(1, range, r, r);
          sums_.add_dot(2, range, r, next_v);
          sums_.add_dot(3, range, next_v, next_v);
        });
    sums_.reduce(4);
    if (!std::isfinite(sums_.real(0))) return {.end = CycleEnd::not_finite};
    if (sums_.real(0) < 0) return {.end = CycleEnd::indefinite_preconditioner};
    const double next_beta = std::sqrt(sums_.real(0));
    qr_.add_column(alpha, next_beta);
    if (qr_.diagonal == 0) return {.end = CycleEnd::singular};
    lengths_.add(qr_);
    condition_ = std::max(condition_, qr_.largest * std::sqrt(lengths_.latest));
    if (8 * space_.epsilon() * condition_ >= 1) return {.end = CycleEnd::singular};

    const double keep = qr_.sine * qr_.sine, take = qr_.step / qr_.diagonal, scale = 1 / qr_.diagonal;
    space_.sweep([&](Range range) {
      space_.combine(range, old_w_,
                     {{scale / beta_, z_}, {-scale * qr_.above, w_}, {-scale * qr_.two_above, old_w_}});
      space_.combine(range, d, {{1, d}, {qr_.step, old_w_}});
      space_.combine(range, r, {{keep, r}, {-take, next_v}});
    });
    const double squares =
        keep * keep * sums_.real(1) - 2 * keep * take * sums_.real(2) + take * take * sums_.real(3);
    std::swap(w_, old_w_);
    std::swap(v_, old_v_);
    std::swap(q_, spare_);
    z_ = next_z;
    old_beta_ = std::exchange(beta_, next_beta);
    // The rounding errors of MINRES grow with the square of the condition.
    return {.estimate = std::sqrt(std::max(squares, 0.0)),
            .trusted = space_.epsilon() * condition_ * condition_ < 1};
  }

 private:
  void *v_ = nullptr, *old_v_ = nullptr, *w_ = nullptr, *old_w_ = nullptr;
  void *q_ = nullptr, *spare_ = nullptr, *z_ = nullptr;
  double beta_ = 0, old_beta_ = 0, condition_ = 0;
  LanczosQr qr_{};
  DirectionLengths lengths_;
};

}  // namespace

std::unique_ptr<KrylovMethod> make_minres(const Space& space) { return std::make_unique<Minres>(space); }

}  // namespace mpimgr::core
