// Makes a vector w orthogonal to a basis by classical Gram-Schmidt, again for as long as a round cancels much
// of it. The first and the last pass over the vectors are the caller's, so that they can join its other work:
//
//   gram_schmidt.start(w);
//   gram_schmidt.add(v);
//   a.multiply(v, w, [&](Range range) { gram_schmidt.measure(range); });
//   const double length = gram_schmidt.finish();
//   const auto unit = gram_schmidt.remainder(1 / length);
//   space.sweep([&](Range range) { space.combine(range, w, unit); });
#pragma once

#include "operator/operator.hpp"

namespace mpimgr::core {

class GramSchmidt {
 public:
  // Local. For a basis of up to `most` vectors; nothing is allocated afterwards. Parts along the basis are
  // left in w if together they are at most `negligible` times its length.
  GramSchmidt(const Space& space, int64_t most, double negligible);

  // Local. The basis starts empty.
  void start(void* w);
  // Local. Adds a vector of that length to the basis. It is orthogonal to the others.
  void add(const void* vector, double length = 1);
  // Local, and for several threads at once. Takes the dots on a range in which w is final.
  void measure(Range range) { sums_.add_dots(0, range, vectors_, {&w_, 1}); }
  // Collective, after measure() on every range. Returns the length of the remainder: 0 if w lies in the span
  // of the basis, and not finite if w is not. It may change w.
  double finish();
  // Collective, in place of measure() and finish(). The dot of x and y is that of x and `metric` y, if there
  // is one; `product` is then a vector that can be spared.
  double run(Operator* metric = nullptr, void* product = nullptr);

  // Of w as it was given: its length, and its part along basis vector i.
  double given_length() const { return given_length_; }
  Scalar part(int64_t i) const { return parts_[i]; }
  // Local. The terms of `factor` times the remainder. The first is w, and they last until the next call.
  std::span<const Term> remainder(double factor);

 private:
  // `again` subtracts the terms from w, and measures it.
  double finish(FunctionRef<void(std::span<const Term>)> again);

  const Space& space_;
  double negligible_, given_length_ = 0;
  void* w_ = nullptr;
  Buffer<void*> vectors_;  // w, and then the basis.
  Buffer<double> lengths_;
  Buffer<Scalar> parts_, pending_;  // Those that are pending are still in w.
  Buffer<Term> terms_;
  Sums sums_;
};

}  // namespace mpimgr::core
