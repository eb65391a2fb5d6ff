// Where a distributed vector lives, and the named steps that change such vectors. A vector is this rank's
// array of values. Steps that follow each other in one sweep share a pass over memory:
//
//   space.sweep([&](Range range) {
//     space.combine(range, r, {{1, r}, {-alpha, q}});   // r -= alpha q
//     sums.add_dot(0, range, r, r);
//   });
//   sums.reduce();
#pragma once

#include "base/range.hpp"
#include "comm/comm.hpp"
#include "kernels/vector_steps.hpp"
#include "operator/callback_failure.hpp"
#include "partition/partition.hpp"

namespace mpimgr::core {

class Space {
 public:
  // Local. In an `exact` space, sums over the ranks are rounded once, so they do not depend on the owners.
  Space(Comm& comm, Partition owners, mpimgr_type type, bool exact);

  Comm& comm() const { return *comm_; }
  const Partition& owners() const { return owners_; }
  mpimgr_type type() const { return type_; }
  bool exact() const { return exact_; }
  bool is_complex() const { return type_ == MPIMGR_COMPLEX64 || type_ == MPIMGR_COMPLEX128; }
  bool is_single() const { return type_ == MPIMGR_FLOAT32 || type_ == MPIMGR_COMPLEX64; }
  // The distance from 1 to the next value.
  double epsilon() const;
  int64_t value_bytes() const { return value_bytes_; }
  int64_t global_size() const { return owners_.size(); }
  int64_t local_size() const { return local_size_; }
  int64_t local_bytes() const { return local_size_ * value_bytes_; }
  CallbackFailure& callback_failure() const { return callback_failure_; }

  // Local, as are the steps. Runs `work` once on each of some ranges that cover this rank's elements, on
  // threads. A few vectors' elements of one range fit in the L1 cache.
  void sweep(RangeWork work) const;

  // As in VectorSteps.
  void combine(Range range, void* out, std::span<const Term> terms) const {
    steps_.combine(out, terms, range.first, range.last);
  }
  void combine(Range range, void* out, std::initializer_list<Term> terms) const {
    combine(range, out, std::span(terms.begin(), terms.size()));
  }
  void multiply_elements(Range range, void* out, const void* d, const void* x) const {
    steps_.multiply_elements(out, d, x, range.first, range.last);
  }
  Scalar plain_dot(Range range, const void* x, const void* y) const {
    return steps_.dot(x, y, range.first, range.last);
  }
  void add_plain_dots(Range range, VectorList xs, VectorList ys, double* sums) const {
    steps_.add_dots(xs, ys, range.first, range.last, sums);
  }
  void rotate(Range range, const Rotation& rotation, void* scratch) const {
    steps_.rotate(rotation, range.first, range.last, scratch);
  }
  // Real numbers of either sign, from 1 to 2 in size, that depend on the seed and the global index alone.
  void fill_random(Range range, void* out, std::uint64_t seed) const;

  // A sweep of one step.
  void combine(void* out, std::initializer_list<Term> terms) const {
    sweep([&](Range range) { combine(range, out, terms); });
  }

  // One value of the space's type.
  Scalar load(const void* value) const;
  void store(Scalar value, void* out) const;

 private:
  std::shared_ptr<Comm> comm_;
  Partition owners_;
  mpimgr_type type_;
  bool exact_;
  int64_t value_bytes_, local_size_;
  VectorSteps steps_;
  mutable CallbackFailure callback_failure_;
};

// Uninitialised vectors of a space. They are staggered, since arrays that all start on a huge page would
// compete for the same sets of the cache.
class WorkVectors {
 public:
  WorkVectors() = default;
  // Local.
  WorkVectors(const Space& space, int64_t count);

  void* operator[](int64_t k) { return bytes_.data() + k * stride_; }
  int64_t size() const { return count_; }
  int64_t bytes() const { return bytes_.bytes(); }

 private:
  int64_t count_ = 0, stride_ = 0;
  Bytes bytes_;
};

}  // namespace mpimgr::core
