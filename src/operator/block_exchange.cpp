#include "operator/block_exchange.hpp"

#include "comm/together.hpp"
#include "halo/rank_links.hpp"

namespace mpimgr::core {

BlockExchange::BlockExchange(const Space& space, const BasisBlocks& blocks, std::span<int64_t> wanted)
    : channel_(space.comm()), value_bytes_(space.value_bytes()) {
  Comm& comm = space.comm();
  Buffer<int64_t> counts;
  Buffer<Transfer> asking;
  together(comm, [&] {
    plan_receives(space, blocks, wanted);
    counts = Buffer<int64_t>(comm.size(), 0);
    for (const Transfer& transfer : receives_) {
      ++counts[transfer.rank];
      asking.push_back({comm.rank(), transfer.first, transfer.count});
    }
  });
  const RankLinks links(comm, counts);
  together(comm, [&] {
    sends_.resize(links.received());
    requests_.resize(receives_.size() + sends_.size());
  });
  links.forward(asking.data(), sends_.data(), sizeof(Transfer));
}

void BlockExchange::plan_receives(const Space& space, const BasisBlocks& blocks, std::span<int64_t> wanted) {
  const Partition& owners = space.owners();
  const int64_t start = owners.start(space.comm().rank());
  Buffer<int64_t> foreign;
  for (const int64_t high : wanted) {
    if (blocks.kind_of(high) < 0) continue;
    const int64_t first = blocks.first_index(high) - start;
    if (first < 0 || first + blocks.length(high) > space.local_size()) foreign.push_back(high);
  }
  const RisingIndices ghosts(sorted_distinct(std::move(foreign)));
  Buffer<int64_t> places(ghosts.size());
  int64_t total = 0;
  for (int64_t k = 0; k < ghosts.size(); ++k) {
    places[k] = std::exchange(total, total + blocks.length(ghosts[k]));
    for (int64_t first = blocks.first_index(ghosts[k]), last = first + blocks.length(ghosts[k]);
         first < last;) {
      const int32_t owner = owners.part_at(first);
      const int64_t local = first - owners.start(owner),
                    count = std::min(last, owners.start(owner + 1)) - first;
      if (receives_.empty() || receives_.end()[-1].rank != owner ||
          receives_.end()[-1].first + receives_.end()[-1].count != local)
        receives_.push_back({owner, local, 0});
      receives_.end()[-1].count += count;
      first += count;
    }
  }
  ghosts_.resize(total * value_bytes_);
  for (int64_t& high : wanted) {
    const int64_t ghost = ghosts.find(high);
    high = blocks.kind_of(high) < 0 ? no_block
           : ghost >= 0             ? ~places[ghost]
                                    : blocks.first_index(high) - start;
  }
}

void BlockExchange::fetch(const void* x) {
  x_ = static_cast<const std::byte*>(x);
  const int32_t self = channel_.comm().rank();
  int64_t posted = 0;
  std::byte* room = ghosts_.data();
  for (const auto [rank, first, count] : receives_) {
    if (rank == self) {
      std::copy_n(x_ + first * value_bytes_, count * value_bytes_, room);
    } else {
      requests_[posted++] = channel_.receive(static_cast<int32_t>(rank), room, count * value_bytes_);
    }
    room += count * value_bytes_;
  }
  for (const auto [rank, first, count] : sends_) {
    if (rank != self)
      requests_[posted++] =
          channel_.send(static_cast<int32_t>(rank), x_ + first * value_bytes_, count * value_bytes_);
  }
  if (posted > 0) channel_.wait(std::span(requests_.data(), posted));
}

}  // namespace mpimgr::core
