#include "algebra/sum.hpp"

#include "comm/together.hpp"

namespace mpimgr::core {

SumPlan::SumPlan(Comm& comm, const Rows& a, const Rows& b)
    : comm_(&comm), a_values_(a.local.values()), b_(b.local.view()) {
  if (!(a.owners == b.owners)) {
    Buffer<int64_t> wanted;
    together(comm, [&] { wanted = a.owners.indices(comm.rank()); });
    fetched_ = exchange_.emplace(comm, b.owners, wanted).fetch(b_);
  }
  together(comm, [&] { local_ = CsrSum(a.local.view(), (exchange_ ? fetched_ : b_).view()); });
}

void SumPlan::fetch_values() {
  if (exchange_) exchange_->fetch_values(b_, fetched_);
}

Csr SumPlan::result(std::complex<double> alpha, std::complex<double> beta) const {
  Csr csr;
  together(*comm_, [&] {
    csr = local_.pattern();
    local_.add(terms(alpha, beta), csr.writable_values());
  });
  return csr;
}

Rows sum(Comm& comm, std::complex<double> alpha, const Rows& a, std::complex<double> beta, const Rows& b) {
  Rows x, y;
  together(comm, [&] {
    x = {a.owners, sort_and_sum(a.local.view())};
    y = {b.owners, sort_and_sum(b.local.view())};
  });
  return {a.owners, SumPlan(comm, x, y).result(alpha, beta)};
}

}  // namespace mpimgr::core
