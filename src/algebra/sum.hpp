// The sum of two distributed matrices, which has the first one's owners. Real matrices take the factors' real
// parts. The calls are collective set-up calls, as in rows.hpp. They trust the shapes and the value types to
// be the same.
#pragma once

#include <optional>

#include "algebra/row_exchange.hpp"
#include "sparse/sum.hpp"

namespace mpimgr::core {

class SumPlan {
 public:
  // It borrows the arrays of both, which have sorted rows without duplicates.
  SumPlan(Comm& comm, const Rows& a, const Rows& b);

  // After B's array of values has changed.
  void fetch_values();
  // This rank's rows of alpha A + beta B.
  Csr result(std::complex<double> alpha, std::complex<double> beta) const;

  // Local. For those who write the values elsewhere.
  const CsrSum& local() const { return local_; }
  CsrSum::Terms terms(std::complex<double> alpha, std::complex<double> beta) const {
    return {alpha, a_values_, beta, exchange_ ? fetched_.values() : b_.values()};
  }
  int64_t bytes() const { return local_.bytes() + (exchange_ ? exchange_->bytes() + bytes_of(fetched_) : 0); }

 private:
  Comm* comm_;
  const void* a_values_;
  Csr b_, fetched_;
  std::optional<RowExchange> exchange_;  // Brings B's rows to A's owners, if those are others.
  CsrSum local_;
};

// Their rows may be unsorted.
Rows sum(Comm& comm, std::complex<double> alpha, const Rows& a, std::complex<double> beta, const Rows& b);

}  // namespace mpimgr::core
