// The vectors that the Lanczos and Arnoldi methods build, and the steps that make them. Vector k stands for
// the unit vector v(k), but is stored at whatever length it had when it was made, which saves a pass over it.
//
// All but the constructor are collective, and allocate nothing.
#pragma once

#include "operator/gram_schmidt.hpp"
#include "operator/vectors.hpp"

namespace mpimgr::core {

class KrylovBasis {
 public:
  struct Shape {
    int64_t vectors;
    int64_t most_fixed = 0;    // Unit vectors from elsewhere that orthogonalize() may be given.
    int64_t most_rotated = 0;  // That rotate() may make.
    bool hermitian = true;
    double sign = 1;  // The operator B is this times A, without A's constant term.
  };

  // Local.
  KrylovBasis(Operator& a, const Shape& shape);

  const Space& space() const { return space_; }
  int64_t size() const { return vectors_.size(); }

  // These make v(k) the direction of a vector, and return that vector's length. If it is 0, there is no v(k).
  double assign(int64_t k, const void* x);
  double assign_random(int64_t k, std::uint64_t seed);
  // The vector is the sum of weights[i] v(first + i), and k is `first` or not among those.
  double assign_sum(int64_t k, int64_t first, std::span<const Scalar> weights);
  // v(k) = own v(k) + weight v(other), which is taken to be a unit vector until measure(k).
  void accumulate(int64_t k, double own, int64_t other, double weight);
  // Makes v(k) a unit vector again after it has been summed.
  void measure(int64_t k);

  // Local. out = factor times the sum of weights[i] v(first + i).
  void write_sum(void* out, Scalar factor, int64_t first, std::span<const Scalar> weights);

  // B v(from) = the sum of known[i] v(first_known + i) + diagonal v(from) + beside v(to). For a Hermitian
  // basis, `diagonal` is real. MPIMGR_ERR_ARGUMENT if the product is not finite.
  struct Column {
    Scalar diagonal;
    double beside;
  };
  Column extend(int64_t from, int64_t to, int64_t first_known = 0, std::span<const double> known = {});

  // Takes from v(k) its parts along `fixed`, and along the vectors before it unless `earlier` is false.
  // Returns the length of what is left, whose direction is the new v(k); or 0 if that is mere rounding.
  // removed(i) was the part along v(i).
  double orthogonalize(int64_t k, VectorList fixed = {}, bool earlier = true);
  Scalar removed(int64_t i) const { return removed_[i]; }

  // Local. For each k below `count` at once, v(k) = the sum of weights[i + k size] v(i) over i below `size`.
  void rotate(int64_t size, int64_t count, const double* weights);
  // The memory of the last vectors, for when they are not in use.
  VectorList spare(int64_t count) const { return vectors_.list(size() - count, count); }
  // Vector k as it is stored, and its length.
  const void* stored(int64_t k) const { return vectors_[k]; }
  double length(int64_t k) const { return lengths_[k]; }
  // Local. v(to) = v(from), and v(from) is lost.
  void move(int64_t from, int64_t to);

 private:
  Term term(int64_t k, Scalar weight) { return {weight / lengths_[k], vectors_[k]}; }
  double power_that_shortens(double length) const;
  // Vector k becomes the sum of the terms. Returns its length.
  double combine_and_measure(int64_t k, std::span<const Term> terms);
  std::span<const Term> first_terms(int64_t count) const {
    return {terms_.data(), static_cast<size_t>(count)};
  }

  Operator& a_;
  const Space& space_;
  Shape shape_;
  Vectors vectors_;
  Buffer<double> lengths_;
  Buffer<Scalar> removed_, weights_;
  Buffer<Term> terms_;
  GramSchmidt gram_schmidt_;
  Sums sums_;
};

}  // namespace mpimgr::core
