// The sum of two distributed matrices, which has the first one's owners. The calls are collective set-up
// calls, as in rows.hpp. They trust the shapes and the value types to be the same.
#pragma once

#include <optional>

#include "algebra/row_exchange.hpp"

namespace mpimgr::core {

// It serves any two matrices with those owners.
class SumPlan {
 public:
  SumPlan(Comm& comm, const Partition& a_owners, const Partition& b_owners);

  // This rank's rows of alpha A + beta B, sorted. Real matrices take the factors' real parts.
  Csr result(std::complex<double> alpha, const Csr& a, std::complex<double> beta, const Csr& b) const;

 private:
  Comm* comm_;
  std::optional<RowExchange> exchange_;  // Brings B's rows to A's owners, if those are others.
};

inline Rows sum(Comm& comm, std::complex<double> alpha, const Rows& a, std::complex<double> beta,
                const Rows& b) {
  return {a.owners, SumPlan(comm, a.owners, b.owners).result(alpha, a.local, beta, b.local)};
}

}  // namespace mpimgr::core
