#include "algebra/row_exchange.hpp"

#include <numeric>

#include "base/scalar.hpp"
#include "comm/together.hpp"
#include "halo/directory.hpp"

namespace mpimgr::core {

RowExchange::RowExchange(Comm& comm, const Partition& owners, std::span<const int64_t> wanted)
    : owned_(owners.size(comm.rank())) {
  const Buffer<int64_t> positions = locate(comm, owners, wanted);
  Buffer<int32_t> ranks;
  together(comm, [&] {
    ranks.resize(positions.size());
    std::ranges::transform(positions, ranks.begin(),
                           [&](int64_t position) { return owners.part_at(position); });
  });
  links_ = RankLinks::to_destinations(comm, ranks, order_);
  Buffer<int64_t> local_rows;
  together(comm, [&] {
    asked_.resize(links_.received());
    for (const int64_t k : order_) local_rows.push_back(positions[k] - owners.start(ranks[k]));
    if (std::ranges::is_sorted(order_)) return;
    places_.resize(order_.size());
    for (int64_t k = 0; k < order_.size(); ++k) places_[order_[k]] = k;
  });
  links_.forward(local_rows.data(), asked_.data(), sizeof(int64_t));
}

Csr RowExchange::carry(const Csr& csr, std::span<const int64_t> rows, bool to_owners, Cargo cargo) const {
  Comm& comm = links_.comm();
  const auto send = [to_owners](const RankLinks& links, const void* from, void* to, int64_t size) {
    to_owners ? links.forward(from, to, size) : links.back(from, to, size);
  };
  Buffer<int64_t> leaving_lengths, lengths;
  together(comm, [&] {
    for (const int64_t row : rows) leaving_lengths.push_back(csr.offset(row + 1) - csr.offset(row));
    lengths = Buffer<int64_t>((to_owners ? asked_.size() : order_.size()) + 1, 0);
  });
  send(links_, leaving_lengths.data(), lengths.data(), sizeof(int64_t));
  const int64_t entries = std::reduce(lengths.begin(), lengths.end());
  const int64_t most =
      largest(comm, std::max(entries, std::reduce(leaving_lengths.begin(), leaving_lengths.end())));
  const mpimgr_type index_type = narrowest_index(csr.cols(), most);

  Csr leaving, arriving;
  RankLinks entry_links;
  together(comm, [&] {
    leaving = pick_rows(csr, rows, index_type, cargo);
    arriving = Csr(lengths.size() - 1, csr.cols(), entries, leaving.format());
    with_index_type(index_type, [&]<class I>(I) {
      std::exclusive_scan(lengths.begin(), lengths.end(), arriving.writable_offsets<I>(), int64_t{0});
    });
    entry_links =
        links_.of_parts([&](int64_t k) { return (to_owners ? leaving_lengths : lengths).data()[k]; },
                        [&](int64_t k) { return (to_owners ? lengths : leaving_lengths).data()[k]; });
  });
  if (cargo != Cargo::values)
    send(entry_links, leaving.columns(), arriving.writable_columns(), index_size(index_type));
  if (cargo != Cargo::pattern)
    send(entry_links, leaving.values(), arriving.writable_values(), value_size(csr.value_type()));
  return arriving;
}

Csr RowExchange::fetch(const Csr& local, Cargo cargo) const {
  Csr rows = carry(local, asked_, false, cargo);
  together(links_.comm(), [&] {
    if (!places_.empty()) rows = pick_rows(rows, places_, rows.index_type(), cargo);
  });
  return rows;
}

void RowExchange::fetch_values(const Csr& local, Csr& fetched) const {
  const Csr fresh = fetch(local, Cargo::values);
  std::copy_n(fresh.values(), fresh.entries() * value_size(fresh.value_type()), fetched.writable_values());
}

Csr RowExchange::add_at_owners(const Csr& rows, int64_t first) const {
  Buffer<int64_t> leaving;
  together(links_.comm(), [&] {
    for (const int64_t k : order_) leaving.push_back(first + k);
  });
  Csr arrived = carry(rows, leaving, true, Cargo::entries);
  together(links_.comm(), [&] {
    if (narrowest_index(owned_, 0) == MPIMGR_INT64) arrived = arrived.copy(MPIMGR_INT64, 0);
    with_index_type(arrived.index_type(), [&]<class I>(I) {
      Buffer<I> row_of(arrived.entries());
      for (int64_t k = 0; k < asked_.size(); ++k)
        std::fill(row_of.data() + arrived.offset(k), row_of.data() + arrived.offset(k + 1), I(asked_[k]));
      const Triplets all{row_of.size(), row_of.data(), arrived.columns(), arrived.values(), arrived.format()};
      arrived = from_triplets(owned_, arrived.cols(), {&all, 1}, arrived.format());
    });
  });
  return arrived;
}

}  // namespace mpimgr::core
