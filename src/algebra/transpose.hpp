// The transpose of a distributed matrix. Each rank transposes its own rows, and sends what lies in other
// ranks' columns to their owners. The calls are collective set-up calls, as in rows.hpp.
#pragma once

#include "algebra/local_columns.hpp"
#include "algebra/row_exchange.hpp"

namespace mpimgr::core {

class TransposePlan {
 public:
  // It borrows the pattern of `a`, which has no duplicates. The result's rows have `col_owners`.
  TransposePlan(Comm& comm, const Rows& a, const Partition& col_owners);

  // This rank's rows of the result, sorted, for values in the order of A's entries.
  Csr result(const void* values, bool conjugate) const;

 private:
  Comm* comm_;
  Partition row_owners_;
  LocalColumns a_;
  RowExchange exchange_;
};

inline Rows transpose(Comm& comm, const Rows& a, const Partition& col_owners, bool conjugate = false) {
  return {col_owners, TransposePlan(comm, a, col_owners).result(a.local.values(), conjugate)};
}

}  // namespace mpimgr::core
