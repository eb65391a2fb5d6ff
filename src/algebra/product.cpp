#include "algebra/product.hpp"

#include "algebra/ghost_numbers.hpp"
#include "base/scalar.hpp"
#include "comm/together.hpp"

namespace mpimgr::core {
namespace {

// Replaces both by patterns whose columns are numbered without gaps, and returns the old column of each
// number.
Buffer<int64_t> close_column_gaps(Csr& upper, Csr& lower) {
  Buffer<int64_t> columns(upper.entries() + lower.entries());
  const CsrFormat wide{MPIMGR_INT64, upper.value_type(), 0}, narrow{MPIMGR_INT32, upper.value_type(), 0};
  int64_t* next = columns.data();
  for (const Csr* csr : {&upper, &lower}) {
    convert_indices(csr->columns(), csr->format(), reinterpret_cast<std::byte*>(next), wide, csr->entries());
    next += csr->entries();
  }
  const GhostNumbers numbering({columns});
  Buffer<int32_t> numbers(columns.size());
  numbering.number(columns, numbers.data());
  const int32_t* number = numbers.data();
  for (Csr* csr : {&upper, &lower}) {
    Csr pattern(csr->rows(), numbering.count(), csr->entries(),
                {narrowest_index(0, columns.size()), csr->value_type(), 0});
    convert_indices(csr->offsets(), csr->format(), pattern.writable_offsets(), pattern.format(),
                    csr->rows() + 1);
    convert_indices(reinterpret_cast<const std::byte*>(number), narrow, pattern.writable_columns(),
                    pattern.format(), csr->entries());
    number += csr->entries();
    *csr = std::move(pattern);
  }
  return numbering.columns();
}

}  // namespace

ProductPlan::ProductPlan(Comm& comm, const Rows& a, const Rows& b) : comm_(&comm), b_(b.local.view()) {
  together(comm, [&] { a_ = LocalColumns(a.local, b.owners, comm.rank()); });
  exchange_ = RowExchange(comm, b.owners, a_.ghosts());
  fetched_ = exchange_.fetch(b_);
  together(comm, [&] {
    Csr own = b_.view(), others = fetched_.view();
    CsrProduct::Extent extent;
    extent.include(own);
    extent.include(others);
    if (extent.width() > 4 * (own.entries() + others.entries())) {
      column_names_ = close_column_gaps(own, others);
      extent = {0, column_names_.size() - 1};
    }
    local_ = CsrProduct(a_.csr().view(), std::move(own), std::move(others), extent);
  });
}

Csr ProductPlan::result() const {
  Csr csr;
  together(*comm_, [&] {
    csr = local_.pattern(b_.cols(), column_names_);
    local_.multiply(values(), csr.writable_values());
  });
  return csr;
}

int64_t ProductPlan::bytes() const {
  return a_.bytes() + exchange_.bytes() + column_names_.bytes() + local_.bytes() + bytes_of(fetched_);
}

}  // namespace mpimgr::core
