#include "halo/rank_links.hpp"

#include <map>

#include "comm/typed.hpp"

namespace mpimgr::core {

RankLinks::RankLinks(Comm& comm, std::vector<Link> sends) : channel_(comm), sends_(std::move(sends)) {
  Buffer<Parcel> counts;
  together(comm, [&] {
    for (const Link& link : sends_) counts.push_back({link.rank, &link.count, 1});
  });
  const Delivered<int64_t> heard = sparse_exchange<int64_t>(comm, counts);
  together(comm, [&] {
    for (int64_t k = 0; k < heard.sources.size(); ++k)
      receives_.push_back({heard.sources[k], received(), heard.values[k]});
    requests_.resize(sends_.size() + receives_.size());
  });
}

// A counting sort over the destinations that occur.
RankLinks RankLinks::to_destinations(Comm& comm, std::span<const int32_t> destinations,
                                     Buffer<int64_t>& order) {
  std::vector<Link> sends;
  together(comm, [&] {
    std::map<int32_t, int64_t> by_rank;  // Counts at first, and then the next place in the order.
    auto last = by_rank.end();           // Most items go where the one before does.
    const auto entry_of = [&](int32_t rank) -> int64_t& {
      if (last == by_rank.end() || last->first != rank) last = by_rank.try_emplace(rank, 0).first;
      return last->second;
    };
    for (const int32_t rank : destinations) {
      if (rank != MPIMGR_NO_RANK) ++entry_of(rank);
    }
    for (auto& [rank, entry] : by_rank) {
      sends.push_back({rank, items_of(sends), entry});
      entry = sends.back().first;
    }
    order.resize(items_of(sends));
    for (int64_t k = 0; k < std::ssize(destinations); ++k) {
      if (destinations[k] != MPIMGR_NO_RANK) order[entry_of(destinations[k])++] = k;
    }
  });
  return {comm, std::move(sends)};
}

RankLinks RankLinks::of_parts(FunctionRef<int64_t(int64_t)> sent,
                              FunctionRef<int64_t(int64_t)> received) const {
  RankLinks parts = *this;
  for (const auto& [links, before] :
       {std::pair(&parts.sends_, sent), std::pair(&parts.receives_, received)}) {
    for (Link& link : *links)
      link = {link.rank, before(link.first), before(link.first + link.count) - before(link.first)};
  }
  return parts;
}

void RankLinks::transfer(std::span<const Link> leaving, const void* packed, const void* unpacked,
                         std::span<const Link> arriving, void* room, int64_t size) const {
  std::size_t posted = 0;
  std::byte* own_room = nullptr;
  for (const Link& link : arriving) {
    std::byte* place = static_cast<std::byte*>(room) + link.first * size;
    if (link.rank == comm().rank()) {
      own_room = place;
    } else {
      requests_[posted++] = channel_.receive(link.rank, place, link.count * size);
    }
  }
  std::span<const std::byte> staying;
  for (const Link& link : leaving) {
    const std::byte* data = link.run < 0 ? static_cast<const std::byte*>(packed) + link.first * size
                                         : static_cast<const std::byte*>(unpacked) + link.run * size;
    if (link.rank == comm().rank()) {
      staying = std::span(data, link.count * size);
    } else {
      requests_[posted++] = channel_.send(link.rank, data, link.count * size);
    }
  }
  std::ranges::copy(staying, own_room);
  if (posted > 0) channel_.wait(std::span(requests_).first(posted));
}

}  // namespace mpimgr::core
