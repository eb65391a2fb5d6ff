#include "spectral/eigenproblem.hpp"

#include <cmath>
#include <limits>

#include "base/scalar.hpp"
#include "comm/typed.hpp"
#include "halo/directory.hpp"
#include "matrix/stored_matrix.hpp"
#include "spectral/dense.hpp"

namespace mpimgr::core {
namespace {

const std::uint8_t* fixed_flags(Operator& a) {
  return a.stored() != nullptr && a.stored()->constraints ? a.stored()->constraints->is_fixed.data()
                                                          : nullptr;
}

void check_request(const Operator& k, const EigenRequest& request) {
  require_dense_solvers();
  k.require_same_sides();
  const int64_t size = k.rows().global_size(), count = request.count;
  require(count >= 0 && count <= size, "count is ", count, ", but must be from 0 to the matrix's ", size,
          " rows");
  require(request.tolerance >= 0 && request.tolerance < 1, "options->tolerance is ", request.tolerance,
          ", but must be at least 0 and below 1");
  require(request.max_iterations >= 0, "options->max_iterations is ", request.max_iterations,
          ", but may not be negative");
  require(request.work_vectors == 0 || request.work_vectors >= count + 3, "options->work_vectors is ",
          request.work_vectors, ", but must be at least count + 3, which is ", count + 3);
  require(!request.near || std::isfinite(*request.near), "options->near is not finite");
  require(!request.near || !request.highest, "options->near and options->highest exclude each other");
  require(request.start != nullptr || !request.has_start || k.local_rows() == 0,
          "options->start is NULL on rank ", k.comm().rank(), ", but not on others");
  if (request.mass == nullptr) return;
  const Operator& m = *request.mass;
  require(m.rows().global_size() == size && m.cols().global_size() == size, "the mass matrix is ",
          m.rows().global_size(), " x ", m.cols().global_size(), ", but the matrix is ", size, " x ", size);
  require(m.value_type() == k.value_type(), "the mass matrix has values of ", type_name(m.value_type()),
          ", but the matrix has ", type_name(k.value_type()));
  m.require_same_sides();
  require(owners_key(m.rows().owners()) == owners_key(k.rows().owners()),
          "the mass matrix has other owners than the matrix; make it with the option `like`");
}

// Collective set-up. Conjugate gradients on W M W, for the weights W, from a random right-hand side. They
// cannot converge without meeting each direction in which M is negative or zero.
void require_definite_mass(const Eigenproblem& problem, WorkVectors& work) {
  constexpr int most_steps = 2000;
  const Space& space = problem.space;
  std::optional<Sums> sums;
  together(space.comm(), [&] { sums.emplace(space, 2); });
  void *r = work[0], *p = work[1], *weighed = work[2], *product = work[3];
  space.sweep([&](Range range) {
    space.fill_random(range, r, 0);
    problem.clear_fixed(range, r);
    space.combine(range, p, {});
    sums->add_dot(0, range, r, r);
  });
  sums->reduce(1);
  // Each direction has a part of about 1 in the right-hand side.
  double squares = sums->real(0), turn = 0;
  for (int step = 0; step < most_steps && squares > 1e-4; ++step) {
    space.sweep([&](Range range) {
      space.combine(range, p, {{1, r}, {turn, p}});
      problem.weigh(range, weighed, p);
      sums->add_dot(1, range, p, p);
    });
    problem.mass->multiply(weighed, product, [&](Range range) { sums->add_dot(0, range, weighed, product); });
    problem.mass->raise_failure();
    sums->reduce(2);
    require(sums->real(0) > 4 * space.epsilon() * sums->real(1),
            "the mass matrix is not positive definite: it is ",
            sums->real(0) < -64 * space.epsilon() * sums->real(1) ? "indefinite" : "singular");
    const double length = squares / sums->real(0);
    space.sweep([&](Range range) {
      problem.weigh(range, product, product);
      space.combine(range, r, {{1, r}, {-length, product}});
      sums->add_dot(0, range, r, r);
    });
    sums->reduce(1);
    turn = sums->real(0) / squares;
    squares = sums->real(0);
  }
}

}  // namespace

void change_elements(const Space& space, void* out, FunctionRef<Scalar(int64_t, Scalar)> change) {
  with_value_type(space.type(), [&]<class V>(V) {
    auto* values = static_cast<V*>(out);
    for (int64_t i = 0; i < space.local_size(); ++i) {
      const Scalar changed = change(i, values[i]);
      if constexpr (is_complex<V>) {
        values[i] = V(changed);
      } else {
        values[i] = static_cast<V>(changed.real());
      }
    }
  });
}

Eigenproblem::Eigenproblem(Operator& matrix, const EigenRequest& given)
    : k(matrix),
      space(matrix.rows()),
      request(given),
      mass(given.mass),
      sign(given.highest ? -1 : 1),
      constant(given.mass != nullptr ? 0 : matrix.constant_term().real()) {
  together(k.comm(), [&] { check_request(k, request); });
  if (request.near) *request.near -= constant;
  if (request.tolerance == 0) request.tolerance = space.is_single() ? 1e-5 : 1e-8;
  if (request.max_iterations == 0) request.max_iterations = 100000;
  require(is_hermitian(k), "the matrix is not Hermitian, or has entries that are not finite");
  find_fixed_rows();
  if (mass != nullptr) check_mass();
  for (int64_t i = 0; request.has_start && i < request.count; ++i)
    require(std::isfinite(k.norm(space, start(i))), "start vector ", i, " is not finite");
}

void Eigenproblem::find_fixed_rows() {
  dimension = space.global_size();
  const auto is_constrained = [](Operator* a) {
    return a != nullptr && a->stored() != nullptr && a->stored()->constraints;
  };
  if (!is_constrained(&k) && !is_constrained(mass)) return;
  is_fixed_ = fixed_flags(k);
  int64_t fixed = 0;
  together(k.comm(), [&] {
    const std::uint8_t* fixed_in_mass = mass != nullptr ? fixed_flags(*mass) : nullptr;
    for (int64_t i = 0; i < space.local_size(); ++i) {
      fixed += is_fixed(i) ? 1 : 0;
      if (fixed_in_mass == nullptr || fixed_in_mass[i] == 0 || is_fixed(i)) continue;
      fail(MPIMGR_ERR_ARGUMENT, "row ", space.owners().global(k.comm().rank(), i),
           " (counted from 0) is fixed in the mass matrix, but not in the matrix");
    }
    free_ = WorkVectors(space, 1);
    space.combine(free_[0], {});
    change_elements(space, free_[0], [&](int64_t i, Scalar) { return is_fixed(i) ? 0 : 1; });
  });
  dimension -= allreduce(k.comm(), fixed, MPIMGR_SUM);
  require(request.count <= dimension, "count is ", request.count, ", but only ", dimension,
          " of the matrix's rows are not fixed");
}

void Eigenproblem::check_mass() {
  require(is_hermitian(*mass), "the mass matrix is not Hermitian, or has entries that are not finite");
  WorkVectors work;
  together(k.comm(), [&] {
    weights_ = WorkVectors(space, 1);
    work = WorkVectors(space, 4);
  });
  void* weights = weights_[0];
  if (mass->has_diagonal()) {
    mass->diagonal(weights);
  } else {
    space.sweep([&](Range range) { space.fill_random(range, work[0], 0); });
    mass->multiply(work[0], work[1]);
    mass->raise_failure();
    const double typical = k.norm(space, work[1]) / std::max(k.norm(space, work[0]), 1.0);
    space.combine(weights, {});
    change_elements(space, weights, [&](int64_t, Scalar) { return typical; });
  }
  together(k.comm(), [&] {
    change_elements(space, weights, [&](int64_t i, Scalar entry) {
      if (is_fixed(i)) return 0.0;
      if (entry.real() > 0) return 1 / std::sqrt(entry.real());
      fail(MPIMGR_ERR_ARGUMENT, "the mass matrix is not positive definite: its diagonal has ", entry.real(),
           " in row ", space.owners().global(k.comm().rank(), i), " (counted from 0)");
    });
  });
  require_definite_mass(*this, work);
}

void Eigenproblem::multiply(const void* x, void* y, const RangeWork* finished) {
  Scalar alpha;
  space.store(sign, &alpha);
  k.apply({.x = x, .y = y, .alpha = &alpha, .finished = finished, .without_constant = constant != 0});
  ++multiplies;
}

void Eigenproblem::weigh(Range range, void* out, const void* x) const {
  if (weights_.size() > 0) return space.multiply_elements(range, out, weights_[0], x);
  if (out != x) space.combine(range, out, {{1, x}});
  clear_fixed(range, out);
}

void Eigenproblem::fill_random(void* out, std::uint64_t seed) const {
  space.sweep([&](Range range) {
    space.fill_random(range, out, seed);
    weigh(range, out, out);
  });
}

// With random signs, the terms of a row hardly cancel in all of a few products.
void Eigenproblem::measure_rows(VectorList spare) {
  constexpr std::uint64_t products = 4, first_seed = 1000;
  space.combine(spare[0], {});
  for (std::uint64_t seed = first_seed; seed < first_seed + products; ++seed) {
    fill_random(spare[1], seed);
    multiply(spare[1], spare[2]);
    k.raise_failure();
    space.sweep([&](Range range) { weigh(range, spare[2], spare[2]); });
    change_elements(space, spare[0], [&](int64_t i, Scalar most) {
      const Scalar product = element_of(space, spare[2], i);
      return std::max({most.real(), std::abs(product.real()), std::abs(product.imag())});
    });
  }
  std::array<double, 2> most{0,
                             -std::numeric_limits<double>::max()};  // Of the sizes, and of their negatives.
  for (int64_t i = 0; i < space.local_size(); ++i) {
    if (const double size = element_of(space, spare[0], i).real(); size > 0)
      most = {std::max(most[0], size), std::max(most[1], -size)};
  }
  allreduce(k.comm(), most.data(), 2, MPIMGR_MAX);
  largest_row = most[0];
  smallest_row = std::min(-most[1], largest_row);
}

// The smallest row is the floor, since an eigenvector may lie wholly in rows that are zero.
RoundingScale Eigenproblem::rounding_scale(const void* x, double length, double weighed_length,
                                           VectorList spare) {
  if (smallest_row < 0) measure_rows(spare);
  void *scrambled = spare[0], *product = spare[1];
  space.sweep([&](Range range) {
    space.fill_random(range, scrambled, 2000);
    space.multiply_elements(range, scrambled, scrambled, x);
    space.combine(range, scrambled, {{1 / length, scrambled}});
  });
  multiply(scrambled, product);
  for (void* vector : {scrambled, product})
    change_elements(space, vector,
                    [](int64_t, Scalar z) { return std::max(std::abs(z.real()), std::abs(z.imag())); });
  Scalar quotient;
  k.dot(space, scrambled, product, &quotient);
  space.sweep([&](Range range) { weigh(range, product, product); });
  const double least = std::max(smallest_row / 2, std::abs(constant));
  return {std::max(k.norm(space, product) * length / weighed_length, smallest_row / 2),
          std::max(space.load(&quotient).real() / 2, std::min(least, norm))};
}

// Adding a multiple of M to K changes neither the vectors nor the residuals, so it must not loosen this.
double Eigenproblem::reference(double value) const {
  return std::min({std::abs(value), std::abs(sign * value + constant), spread});
}

double Eigenproblem::aimed_residual(double value) const { return request.tolerance * reference(value); }

double Eigenproblem::rounding_limit(double scale) const {
  return std::min(request.tolerance, space.epsilon() * (space.is_single() ? 32 : 256)) * scale;
}

// No residual can be much below the rounding of a product, so a small value is held only to that. But unless
// it is zero its first digit must be certain, or a mixture of several small eigenpairs would pass for one.
double Eigenproblem::allowed_residual(double value, RoundingScale scale) const {
  if (std::min(std::abs(value), std::abs(sign * value + constant)) <= zero_level(scale))
    return std::min(request.tolerance * scale.product, rounding_limit(std::max(norm, scale.product)));
  const double certain = std::max(reference(value) / 10, zero_level(scale));
  return std::max(aimed_residual(value), std::min(rounding_limit(scale.product), certain));
}

std::pair<double, double> Eigenproblem::reported(const Eigenpair& pair) const {
  const double value = sign * pair.value + constant;
  if (std::abs(value) > zero_level(pair.scale)) return {value, pair.residual / std::abs(value)};
  const double scale = pair.scale.product > 0 ? pair.scale.product : norm;
  return {0, scale > 0 ? std::hypot(pair.residual, value) / scale : 0};
}

}  // namespace mpimgr::core
