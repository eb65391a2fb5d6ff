#include "operator/operator.hpp"

#include <cmath>
#include <limits>

#include "comm/exact.hpp"
#include "comm/together.hpp"

namespace mpimgr::core {

Operator::Operator(Space rows, Space cols, int64_t serial)
    : rows_(std::move(rows)), cols_(std::move(cols)), serial_(serial), sum_(rows_, 1) {}

const Space& Operator::space(int32_t side) const {
  require(side == MPIMGR_ROWS || side == MPIMGR_COLS, "side is ", side,
          ", but must be MPIMGR_ROWS or MPIMGR_COLS");
  return side == MPIMGR_ROWS ? rows_ : cols_;
}

void Operator::require_same_sides() const {
  require(rows_.owners().fingerprint() == cols_.owners().fingerprint(), "the matrix is ", rows_.global_size(),
          " x ", cols_.global_size(),
          rows_.global_size() == cols_.global_size()
              ? ", but its rows and columns do not have the same owners"
              : ", so it is not square");
}

StoredMatrix& Operator::require_stored() {
  if (stored() == nullptr) {
    fail(MPIMGR_ERR_UNSUPPORTED, "this call needs stored entries, but the matrix (", costs().format,
         ") has none");
  }
  return *stored();
}

Csr Operator::diagonal_block() {
  require_stored();
  return {};
}

void* Operator::scratch_vector() {
  if (scratch_.size() == 0) {
    WorkVectors made;
    together(comm(), [&] { made = WorkVectors(rows_, 1); });
    scratch_ = std::move(made);
  }
  return scratch_[0];
}

void Operator::dot(const Space& space, const void* x, const void* y, void* result) {
  space.sweep([&](Range range) { sum_.add_dot(0, range, x, y); });
  sum_.reduce();
  sum_.store(0, result);
}

double Operator::norm(const Space& space, const void* x) {
  if (space.exact()) return exact_norm(comm(), x, space.local_size(), value_type());
  space.sweep([&](Range range) { sum_.add_dot(0, range, x, x); });
  sum_.reduce();
  using Limits = std::numeric_limits<double>;
  const double squares = sum_.real(0);
  if (squares >= Limits::min() / Limits::epsilon() && squares <= Limits::max()) return std::sqrt(squares);
  return exact_norm(comm(), x, space.local_size(), value_type());
}

void Operator::expectation(const void* x, void* result) {
  require_same_sides();
  void* y = scratch_vector();
  multiply(x, y, [&](Range range) { sum_.add_dot(0, range, x, y); });
  sum_.reduce();
  sum_.store(0, result);
}

bool acts_hermitian(Operator& a, WorkVectors& work, Sums& sums, const void* weights) {
  const Space& space = a.rows();
  void *u = work[0], *v = work[1], *au = work[2], *av = work[3];
  const auto weigh = [&](Range range, void* vector) {
    if (weights != nullptr) space.multiply_elements(range, vector, weights, vector);
  };
  space.sweep([&](Range range) {
    space.fill_random(range, u, 1);
    space.fill_random(range, v, 2);
    weigh(range, u);
    weigh(range, v);
  });
  const auto multiply = [&](const void* x, void* y, RangeWork finished) {
    a.apply({.x = x, .y = y, .finished = &finished, .without_constant = true});
  };
  multiply(v, av, [&](Range range) {
    sums.add_dot(0, range, u, av);
    weigh(range, av);
  });
  multiply(u, au, [&](Range range) {
    sums.add_dot(1, range, au, v);
    weigh(range, au);
  });
  sums.reduce(2);
  // Each element of a product is rounded, and in double precision the sums add errors of their own.
  const double roundings = space.is_single() ? 32 : 1024;
  if (std::abs(a.constant_term().imag()) > space.epsilon() * std::abs(a.constant_term())) return false;
  return std::abs(sums[0] - sums[1]) <= roundings * space.epsilon() * (a.norm(space, av) + a.norm(space, au));
}

bool is_hermitian(Operator& a) {
  if (const std::optional<bool> known = a.known_hermitian()) return *known;
  WorkVectors work;
  std::optional<Sums> sums;
  together(a.comm(), [&] {
    work = WorkVectors(a.rows(), 4);
    sums.emplace(a.rows(), 2);
  });
  return acts_hermitian(a, work, *sums, nullptr);
}

}  // namespace mpimgr::core
