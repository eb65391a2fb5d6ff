#include "algebra/transpose.hpp"

#include "comm/together.hpp"
#include "sparse/sum.hpp"

namespace mpimgr::core {

TransposePlan::TransposePlan(Comm& comm, const Rows& a, const Partition& col_owners)
    : comm_(&comm), row_owners_(a.owners) {
  together(comm, [&] { a_ = LocalColumns(a.local, col_owners, comm.rank()); });
  exchange_ = RowExchange(comm, col_owners, a_.ghosts());
}

Csr TransposePlan::result(const void* values, bool conjugate) const {
  const Csr& a = a_.csr();
  const int64_t owned = a.cols() - std::ssize(a_.ghosts());
  Csr mine;
  together(*comm_, [&] {
    mine =
        transpose(Csr::borrow(a.rows(), a.cols(), a.entries(), a.offsets(), a.columns(), values, a.format()),
                  conjugate, row_owners_.indices(comm_->rank()), row_owners_.size());
  });
  const Csr others = exchange_.add_at_owners(mine, owned);
  together(*comm_, [&] {
    if (others.entries() == 0 && owned == mine.rows()) return;
    mine = sum(1,
               Csr::borrow(owned, mine.cols(), mine.offset(owned), mine.offsets(), mine.columns(),
                           mine.values(), mine.format()),
               1, others);
  });
  return mine;
}

}  // namespace mpimgr::core
