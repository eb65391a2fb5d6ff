// Several dot products of a space's vectors, gathered range by range and added over the ranks in one
// allreduce. In an exact space each is rounded once, so it does not depend on ranges, threads or ranks.
#pragma once

#include "kernels/exact_products.hpp"
#include "operator/space.hpp"

namespace mpimgr::core {

class Sums {
 public:
  // Local. Room for `count` sums, numbered from 0; nothing is allocated afterwards. `space` must outlive it.
  Sums(const Space& space, int count);

  // Local, and for several threads at once. Adds conj(x[i]) y[i] over the range to sum k.
  void add_dot(int k, Range range, const void* x, const void* y);
  // The same for xs[i] and ys[j], to sum k + i + j xs.size().
  void add_dots(int k, Range range, VectorList xs, VectorList ys);
  // Local, outside a sweep.
  void add(int k, double value);

  // Collective. Makes the first `count` sums readable and starts them anew; the others must be unused. All
  // ranks throw if a callback has failed on one.
  void reduce(int count);
  void reduce() { reduce(count_); }

  Scalar operator[](int k) const { return results_[k]; }
  double real(int k) const { return results_[k].real(); }
  // Sum k as a value of the space's type.
  void store(int k, void* out) const;

 private:
  // A thread's sums lie together, after a word that says whether it has added anything.
  template <class Word>
  Word* words_of(int thread, int k);
  template <class Word>
  Word* gather_threads(int count);
  void reduce_plain(int count);
  void reduce_exact(int count);

  const Space& space_;
  AddExactProducts add_products_;
  int count_, parts_;
  int64_t sum_words_, thread_words_;
  Bytes words_;  // Doubles, or in an exact space the digits of ExactSums.
  Buffer<Scalar> results_;
  Buffer<std::complex<float>> singles_;  // Exact sums, rounded straight to single precision.
};

}  // namespace mpimgr::core
