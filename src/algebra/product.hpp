// The product of two distributed matrices. Each rank fetches the rows of B that its rows of A name, and
// multiplies alone. So if A's rows are sorted, the bits do not depend on the ranks, the threads or the
// owners.
//
// The calls are collective set-up calls, as in rows.hpp. They trust the shapes and the value types to fit.
#pragma once

#include "algebra/local_columns.hpp"
#include "algebra/row_exchange.hpp"
#include "sparse/product.hpp"

namespace mpimgr::core {

class ProductPlan {
 public:
  // It borrows the arrays of both, which may have any owners.
  ProductPlan(Comm& comm, const Rows& a, const Rows& b);

  // After B's array of values has changed.
  void fetch_values() { exchange_.fetch_values(b_, fetched_); }
  // This rank's rows of the product, which has A's owners. They are sorted.
  Csr result() const;

  // Local. For those who write the values elsewhere.
  const CsrProduct& local() const { return local_; }
  CsrProduct::Values values() const { return {a_.csr().values(), b_.values(), fetched_.values()}; }
  int64_t bytes() const;

 private:
  Comm* comm_;
  LocalColumns a_;
  Csr b_, fetched_;
  RowExchange exchange_;
  // If B's columns here lie far apart, they are numbered without gaps, and this has the global one of each.
  Buffer<int64_t> column_names_;
  CsrProduct local_;
};

inline Rows product(Comm& comm, const Rows& a, const Rows& b) {
  return {a.owners, ProductPlan(comm, a, b).result()};
}

}  // namespace mpimgr::core
