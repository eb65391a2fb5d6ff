// The sum of two local matrices of one shape and value type, with sorted rows and no duplicates. It has an
// entry wherever either has one. Real matrices take the factors' real parts.
#pragma once

#include <complex>

#include "sparse/csr.hpp"

namespace mpimgr::core {

// The pattern is found once, and then serves any values.
class CsrSum {
 public:
  // The values are in the order of each matrix's entries.
  struct Terms {
    std::complex<double> alpha;
    const void* a;
    std::complex<double> beta;
    const void* b;
  };

  CsrSum() = default;
  // It keeps the matrices, which may borrow their arrays, and never reads their values.
  CsrSum(Csr a, Csr b);

  int64_t entries() const { return entries_; }
  int64_t bytes() const { return offsets_.bytes(); }
  // With base 0, and values that are yet to be written.
  Csr pattern() const;
  // The values of all rows, or of some. If the sum has A's pattern, they may be written over A's.
  void add(const Terms& terms, void* out) const;
  void add(const Terms& terms, Range rows, void* out) const noexcept;

 private:
  template <class I>
  const I* offsets() const {
    return offsets_.empty() ? a_.offsets<I>() : reinterpret_cast<const I*>(offsets_.data());
  }
  template <class I, class V>
  void add_rows(const Terms& terms, Range rows, V* out) const;

  Csr a_, b_;      // With one index type, and base 0.
  Bytes offsets_;  // Empty if they are A's.
  int64_t entries_ = 0;
};

Csr sum(std::complex<double> alpha, const Csr& a, std::complex<double> beta, const Csr& b);

}  // namespace mpimgr::core
