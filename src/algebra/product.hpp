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
  // It borrows the patterns of both, which may have any owners.
  ProductPlan(Comm& comm, const Rows& a, const Rows& b);

  // This rank's rows of the product, which has A's owners: sorted, and with the values that the two had
  // when they were planned for or last given.
  Csr result() const;
  // New values, in the order of each one's entries. They are borrowed too.
  void set_values(const void* a, const void* b);
  // Local. The result's values alone.
  void multiply(void* out) const { local_.multiply({a_values_, b_.values(), fetched_.values()}, out); }

  int64_t entries() const { return local_.entries(); }
  int64_t bytes() const;

 private:
  Comm* comm_;
  LocalColumns a_;
  const void* a_values_;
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
