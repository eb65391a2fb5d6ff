#include "halo/rank_links.hpp"

#include <numeric>

#include "comm/typed.hpp"

namespace mpimgr::core {

RankLinks::RankLinks(Comm& comm, std::span<int64_t> next) : channel_(comm) {
  Buffer<Parcel> counts;
  together(comm, [&] {
    for (int32_t rank = 0; rank < comm.size(); ++rank) {
      const Link link{rank, sent(), next[rank]};
      next[rank] = link.first;
      if (link.count > 0) sends_.push_back(link);
    }
    for (const Link& link : sends_) counts.push_back({link.rank, &link.count, 1});
  });
  const Delivered<int64_t> heard = sparse_exchange<int64_t>(comm, counts);
  together(comm, [&] {
    for (int64_t k = 0; k < heard.sources.size(); ++k)
      receives_.push_back({heard.sources[k], received(), heard.values[k]});
    requests_.resize(sends_.size() + receives_.size());
  });
}

RankLinks RankLinks::to_destinations(Comm& comm, std::span<const int32_t> destinations,
                                     Buffer<int64_t>& order) {
  Buffer<int64_t> next;
  together(comm, [&] {
    next = Buffer<int64_t>(comm.size(), 0);
    for (const int32_t rank : destinations) {
      if (rank != MPIMGR_NO_RANK) ++next[rank];
    }
    order.resize(std::reduce(next.begin(), next.end()));
  });
  RankLinks links(comm, next);
  for (int64_t k = 0; k < std::ssize(destinations); ++k) {
    if (destinations[k] != MPIMGR_NO_RANK) order[next[destinations[k]]++] = k;
  }
  return links;
}

RankLinks RankLinks::of_parts(FunctionRef<int64_t(int64_t)> sent,
                              FunctionRef<int64_t(int64_t)> received) const {
  RankLinks parts = *this;
  for (const auto& [links, parts_of] :
       {std::pair(&parts.sends_, sent), std::pair(&parts.receives_, received)}) {
    int64_t done = 0;
    for (Link& link : *links) {
      const int64_t first = done;
      for (int64_t item = link.first; item < link.first + link.count; ++item) done += parts_of(item);
      link = {link.rank, first, done - first};
    }
  }
  return parts;
}

RankLinks RankLinks::without_own() const {
  RankLinks others = *this;
  for (std::vector<Link>* links : {&others.sends_, &others.receives_}) {
    std::erase_if(*links, [this](const Link& link) { return link.rank == comm().rank(); });
    int64_t done = 0;
    for (Link& link : *links) link.first = std::exchange(done, done + link.count);
  }
  return others;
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
