#include "algebra/sum.hpp"

#include "comm/together.hpp"

namespace mpimgr::core {

SumPlan::SumPlan(Comm& comm, const Partition& a_owners, const Partition& b_owners) : comm_(&comm) {
  if (a_owners == b_owners) return;
  Buffer<int64_t> wanted;
  together(comm, [&] { wanted = a_owners.indices(comm.rank()); });
  exchange_.emplace(comm, b_owners, wanted);
}

Csr SumPlan::result(std::complex<double> alpha, const Csr& a, std::complex<double> beta, const Csr& b) const {
  Csr csr = exchange_ ? exchange_->fetch(b) : b.view();
  together(*comm_, [&] { csr = sum(alpha, sort_and_sum(a.view()), beta, sort_and_sum(std::move(csr))); });
  return csr;
}

}  // namespace mpimgr::core
