#include "spectral/krylov_basis.hpp"

#include <cmath>
#include <limits>

namespace mpimgr::core {

KrylovBasis::KrylovBasis(Operator& a, const Shape& shape)
    : a_(a),
      space_(a.rows()),
      shape_(shape),
      vectors_(space_, shape.vectors, {.rotated = shape.most_rotated}),
      lengths_(shape.vectors, 1),
      removed_(shape.vectors),
      weights_(shape.vectors * shape.most_rotated),
      terms_(shape.vectors + 1),
      gram_schmidt_(space_, shape.vectors + shape.most_fixed, space_.epsilon()),
      sums_(space_, 2) {}

// A power of two that takes the length to about 1, as far as the value type allows. Scaling by it is exact,
// and keeps the stored vectors and their squares in range whatever the size of the matrix's entries.
double KrylovBasis::power_that_shortens(double length) const {
  const int limit = (space_.is_single() ? std::numeric_limits<float>::max_exponent
                                        : std::numeric_limits<double>::max_exponent) -
                    2;
  return length == 0 ? 1 : std::ldexp(1.0, -std::clamp(std::ilogb(length), -limit, limit));
}

double KrylovBasis::combine_and_measure(int64_t k, std::span<const Term> terms) {
  void* out = vectors_[k];
  space_.sweep([&](Range range) {
    space_.combine(range, out, terms);
    sums_.add_dot(0, range, out, out);
  });
  sums_.reduce(1);
  return lengths_[k] = std::sqrt(sums_.real(0));
}

double KrylovBasis::assign(int64_t k, const void* x) {
  const double length = a_.norm(space_, x);
  require(std::isfinite(length), "x is not finite");
  terms_[0] = {power_that_shortens(length), x};
  combine_and_measure(k, first_terms(1));
  return length;
}

double KrylovBasis::assign_random(int64_t k, std::uint64_t seed) {
  space_.sweep([&](Range range) { space_.fill_random(range, vectors_[k], seed); });
  return assign(k, vectors_[k]);
}

double KrylovBasis::assign_sum(int64_t k, int64_t first, std::span<const Scalar> weights) {
  for (int64_t i = 0; i < std::ssize(weights); ++i) terms_[i] = term(first + i, weights[i]);
  return combine_and_measure(k, first_terms(std::ssize(weights)));
}

void KrylovBasis::accumulate(int64_t k, double own, int64_t other, double weight) {
  space_.combine(vectors_[k], {term(k, own), term(other, weight)});
  lengths_[k] = 1;
}

void KrylovBasis::measure(int64_t k) { lengths_[k] = a_.norm(space_, vectors_[k]); }

void KrylovBasis::write_sum(void* out, Scalar factor, int64_t first, std::span<const Scalar> weights) {
  for (int64_t i = 0; i < std::ssize(weights); ++i) terms_[i] = term(first + i, weights[i]);
  space_.sweep([&](Range range) {
    space_.combine(range, out, std::span(terms_.data(), weights.size()));
    if (factor != 1.0) space_.combine(range, out, {{factor, out}});
  });
}

// Besides the multiply, this reads the known vectors, and then reads two vectors and writes one.
KrylovBasis::Column KrylovBasis::extend(int64_t from, int64_t to, int64_t first_known,
                                        std::span<const double> known) {
  const void* v = vectors_[from];
  void* w = vectors_[to];
  terms_[0] = {1, w};
  for (int64_t i = 0; i < std::ssize(known); ++i) terms_[i + 1] = term(first_known + i, -known[i]);
  const auto subtract_known = [&](Range range) {
    if (!known.empty()) space_.combine(range, w, std::span(terms_.data(), known.size() + 1));
    sums_.add_dot(0, range, v, w);
    sums_.add_dot(1, range, w, w);
  };
  const RangeWork finished = subtract_known;
  Scalar alpha;
  space_.store(shape_.sign / lengths_[from], &alpha);
  a_.apply({.x = v, .y = w, .alpha = &alpha, .finished = &finished, .without_constant = true});
  sums_.reduce(2);

  const Scalar diagonal = (shape_.hermitian ? sums_.real(0) : sums_[0]) / lengths_[from];
  const double length = std::isnormal(sums_.real(1)) ? std::sqrt(sums_.real(1)) : a_.norm(space_, w);
  require(std::isfinite(length), "the matrix times a finite vector is not finite");
  const double scale = power_that_shortens(length);
  terms_[0] = {scale, w};
  terms_[1] = term(from, -scale * diagonal);
  return {diagonal, combine_and_measure(to, first_terms(2)) / scale};
}

double KrylovBasis::orthogonalize(int64_t k, VectorList fixed, bool earlier) {
  const int64_t count = earlier ? k : 0;
  if (count == 0 && fixed.empty()) return 1;
  const double given = lengths_[k];
  std::fill_n(removed_.data(), k, 0);
  if (given == 0) return 0;
  gram_schmidt_.start(vectors_[k]);
  for (int64_t i = 0; i < count; ++i) gram_schmidt_.add(vectors_[i], lengths_[i]);
  for (const void* vector : fixed) gram_schmidt_.add(vector);
  const double left = gram_schmidt_.run();
  for (int64_t i = 0; i < count; ++i) removed_[i] = gram_schmidt_.part(i) / given;
  if (left == 0) return 0;
  const std::span remainder = gram_schmidt_.remainder(1);
  lengths_[k] = remainder.size() > 1 ? combine_and_measure(k, remainder) : left;
  return lengths_[k] / given;
}

void KrylovBasis::rotate(int64_t size, int64_t count, const double* weights) {
  for (int64_t i = 0; i < size * count; ++i) weights_[i] = weights[i] / lengths_[i % size];
  vectors_.rotate(vectors_.list(0, size), vectors_.list(0, count), weights_.data());
  std::fill_n(lengths_.data(), count, 1);
}

void KrylovBasis::move(int64_t from, int64_t to) {
  vectors_.swap(from, to);
  lengths_[to] = lengths_[from];
}

}  // namespace mpimgr::core
