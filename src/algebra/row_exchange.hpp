// Copies of rows that other ranks own. The calls are collective set-up calls, as in rows.hpp.
#pragma once

#include "algebra/rows.hpp"
#include "halo/rank_links.hpp"

namespace mpimgr::core {

// Who wants which rows. It serves any matrix with those owners. The results have base 0.
class RowExchange {
 public:
  RowExchange() = default;
  // `wanted` are global rows in any order. They may repeat, and may be this rank's own.
  RowExchange(Comm& comm, const Partition& owners, std::span<const int64_t> wanted);

  // The wanted rows of the matrix of which this rank owns `local`.
  Csr fetch(const Csr& local, Cargo cargo = Cargo::entries) const;
  // New values for rows that fetch() has given.
  void fetch_values(const Csr& local, Csr& fetched) const;
  // The reverse. `rows` has a row for each wanted one, from `first` on, and their owners add them up: the
  // result has this rank's own rows, sorted.
  Csr add_at_owners(const Csr& rows, int64_t first) const;

  int64_t bytes() const { return order_.bytes() + places_.bytes() + asked_.bytes(); }

 private:
  // Sends those rows of `csr` along the links or against them, and returns the rows that arrive.
  Csr carry(const Csr& csr, std::span<const int64_t> rows, bool to_owners, Cargo cargo) const;

  RankLinks links_;  // From the ranks that want rows to their owners.
  int64_t owned_ = 0;
  Buffer<int64_t> order_;   // The places in `wanted`, by owner.
  Buffer<int64_t> places_;  // Its inverse; empty if `wanted` is in that order already.
  Buffer<int64_t> asked_;   // The local rows that are wanted, rank after rank.
};

inline Csr fetch_rows(Comm& comm, const Rows& rows, std::span<const int64_t> wanted) {
  return RowExchange(comm, rows.owners, wanted).fetch(rows.local);
}

}  // namespace mpimgr::core
