#include "spectral/krylov_basis.hpp"

#include <cmath>
#include <cstring>
#include <limits>

namespace mpimgr::core {
namespace {

// Of each vector, so that those bytes of a whole basis fit in the L1 cache.
constexpr int64_t rotation_bytes = 1024;

}  // namespace

KrylovBasis::KrylovBasis(Operator& a, const Shape& shape)
    : a_(a),
      space_(a.rows()),
      shape_(shape),
      vectors_(space_, shape.vectors),
      lengths_(shape.vectors, 1),
      removed_(shape.vectors),
      terms_(shape.vectors * range_threads() + shape.most_fixed + 1),
      rotated_(shape.most_rotated * range_threads() * rotation_bytes),
      sums_(space_, static_cast<int>(shape.vectors + shape.most_fixed + 1)) {}

// A power of two that takes the length to about 1, as far as the value type allows. Scaling by it is exact,
// and keeps the stored vectors and their squares in range whatever the size of the matrix's entries.
double KrylovBasis::power_that_shortens(double length) const {
  const int limit = (space_.is_single() ? std::numeric_limits<float>::max_exponent
                                        : std::numeric_limits<double>::max_exponent) -
                    2;
  return length == 0 ? 1 : std::ldexp(1.0, -std::clamp(std::ilogb(length), -limit, limit));
}

double KrylovBasis::combine_and_measure(int64_t k, int64_t count) {
  void* out = vectors_[k];
  space_.sweep([&](Range range) {
    space_.combine(range, out, std::span(terms_.data(), count));
    sums_.add_dot(0, range, out, out);
  });
  sums_.reduce(1);
  return lengths_[k] = std::sqrt(sums_.real(0));
}

double KrylovBasis::assign(int64_t k, const void* x) {
  const double length = a_.norm(space_, x);
  require(std::isfinite(length), "x is not finite");
  terms_[0] = {power_that_shortens(length), x};
  combine_and_measure(k, 1);
  return length;
}

double KrylovBasis::assign_random(int64_t k, std::uint64_t seed) {
  space_.sweep([&](Range range) { space_.fill_random(range, vectors_[k], seed); });
  return assign(k, vectors_[k]);
}

double KrylovBasis::assign_sum(int64_t k, int64_t first, std::span<const Scalar> weights) {
  for (int64_t i = 0; i < std::ssize(weights); ++i) terms_[i] = term(first + i, weights[i]);
  return combine_and_measure(k, std::ssize(weights));
}

void KrylovBasis::accumulate(int64_t k, double own, int64_t other, double weight) {
  space_.combine(vectors_[k], {term(k, own), term(other, weight)});
  lengths_[k] = 1;
}

void KrylovBasis::measure(int64_t k) { lengths_[k] = a_.norm(space_, vectors_[k]); }

void KrylovBasis::write_sum(void* out, double factor, int64_t first, std::span<const Scalar> weights) {
  for (int64_t i = 0; i < std::ssize(weights); ++i) terms_[i] = term(first + i, weights[i]);
  space_.sweep([&](Range range) {
    space_.combine(range, out, std::span(terms_.data(), weights.size()));
    if (factor != 1) space_.combine(range, out, {{factor, out}});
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
  a_.apply({.x = v, .y = w, .alpha = &alpha, .finished = &finished});
  ++multiplies_;
  sums_.reduce(2);

  const Scalar diagonal = (shape_.hermitian ? sums_.real(0) : sums_[0]) / lengths_[from];
  const double length = std::isnormal(sums_.real(1)) ? std::sqrt(sums_.real(1)) : a_.norm(space_, w);
  require(std::isfinite(length), "the matrix times a finite vector is not finite");
  const double scale = power_that_shortens(length);
  terms_[0] = {scale, w};
  terms_[1] = term(from, -scale * diagonal);
  return {diagonal, combine_and_measure(to, 2) / scale};
}

// Classical Gram-Schmidt, again for as long as a round cancels much of the vector.
double KrylovBasis::orthogonalize(int64_t k, std::span<void* const> fixed) {
  constexpr int most_rounds = 3;
  constexpr double little_cancelled = 0.7;
  const int count = static_cast<int>(k + std::ssize(fixed));
  const auto other = [&](int64_t i) { return i < k ? term(i, 1) : Term{1, fixed[i - k]}; };
  const double given = lengths_[k];
  void* w = vectors_[k];
  std::fill_n(removed_.data(), k, 0);
  if (count == 0) return 1;
  for (int round = 0; round < most_rounds && lengths_[k] > 0; ++round) {
    space_.sweep([&](Range range) {
      for (int i = 0; i < count; ++i) sums_.add_dot(i, range, other(i).vector, w);
    });
    sums_.reduce(count);
    const double before = lengths_[k];
    terms_[0] = {1, w};
    for (int i = 0; i < count; ++i) {
      const auto [to_unit, vector] = other(i);
      const Scalar part = sums_[i] * to_unit.real();
      terms_[i + 1] = {-part * to_unit.real(), vector};
      if (i < k) removed_[i] += part / given;
    }
    if (combine_and_measure(k, count + 1) >= little_cancelled * before) return lengths_[k] / given;
  }
  return 0;
}

void KrylovBasis::rotate(int64_t size, int64_t count, const double* weights) {
  const int64_t bytes = space_.value_bytes(), length = rotation_bytes / bytes;
  space_.sweep([&](Range range) {
    const std::span terms(terms_.data() + range.thread * shape_.vectors, size);
    std::byte* rotated = rotated_.data() + range.thread * shape_.most_rotated * rotation_bytes;
    for (int64_t first = range.first; first < range.last; first += length) {
      const Range part{0, std::min(length, range.last - first)};
      const auto place = [&](int64_t k) { return static_cast<std::byte*>(vectors_[k]) + first * bytes; };
      for (int64_t k = 0; k < count; ++k) {
        for (int64_t i = 0; i < size; ++i) terms[i] = {weights[i + k * size] / lengths_[i], place(i)};
        space_.combine(part, rotated + k * rotation_bytes, terms);
      }
      for (int64_t k = 0; k < count; ++k)
        std::memcpy(place(k), rotated + k * rotation_bytes, part.last * bytes);
    }
  });
  std::fill_n(lengths_.data(), count, 1);
}

void KrylovBasis::copy(int64_t from, int64_t to) {
  space_.combine(vectors_[to], {{1, vectors_[from]}});
  lengths_[to] = lengths_[from];
}

}  // namespace mpimgr::core
