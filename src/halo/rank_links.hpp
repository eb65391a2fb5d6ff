// The one router of items between ranks: an all-to-all that is planned once, and can then carry any array of
// the items there or back. It keeps only the ranks that this one deals with.
//
// With the destinations {1, 0, 1} on rank 0 and {0} on rank 1, the items {a, b, c} and {d} are sent as
// {b, a, c} and {d}, and arrive as {b, d} and {a, c}.
#pragma once

#include <vector>

#include "comm/channel.hpp"

namespace mpimgr::core {

class RankLinks {
 public:
  // The items that travel between this rank and one rank. A side's links follow each other, by rising rank.
  struct Link {
    int32_t rank;
    int64_t first, count;
    int64_t run = -1;  // Of a send: where the items lie side by side in forward()'s `unpacked`, if they do.
  };

  RankLinks() = default;
  // Collective set-up. `next` has the number of items for each rank. Each becomes the place of that rank's
  // first item among those sent.
  RankLinks(Comm& comm, std::span<int64_t> next);
  // Collective set-up. Each item goes to that rank, or for MPIMGR_NO_RANK to none. `order` becomes the items
  // in the order in which they are sent: by destination, and then as given. The ranks are trusted.
  static RankLinks to_destinations(Comm& comm, std::span<const int32_t> destinations, Buffer<int64_t>& order);
  // Local. The links of the parts that the items consist of. The two functions give the number of parts of
  // each item that is sent, and of each that is received.
  RankLinks of_parts(FunctionRef<int64_t(int64_t)> sent, FunctionRef<int64_t(int64_t)> received) const;
  // Local. The links of the items that change their rank.
  RankLinks without_own() const;

  Comm& comm() const { return channel_.comm(); }
  std::span<Link> sends() { return sends_; }
  int64_t sent() const { return items_of(sends_); }
  int64_t received() const { return items_of(receives_); }

  // Collective. They move items of `size` bytes, and allocate nothing.
  void forward(const void* sent, void* received, int64_t size, const void* unpacked = nullptr) const {
    transfer(sends_, sent, unpacked, receives_, received, size);
  }
  void back(const void* received, void* sent, int64_t size) const {
    transfer(receives_, received, nullptr, sends_, sent, size);
  }

 private:
  static int64_t items_of(const std::vector<Link>& links) {
    return links.empty() ? 0 : links.back().first + links.back().count;
  }
  void transfer(std::span<const Link> leaving, const void* packed, const void* unpacked,
                std::span<const Link> arriving, void* room, int64_t size) const;

  Channel channel_;
  std::vector<Link> sends_, receives_;
  mutable std::vector<MPI_Request> requests_;
};

}  // namespace mpimgr::core
