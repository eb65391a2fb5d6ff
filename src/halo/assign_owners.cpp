#include "halo/assign_owners.hpp"

#include <numeric>

#include "comm/typed.hpp"
#include "halo/directory.hpp"
#include "halo/point_balance.hpp"
#include "sparse/csr.hpp"

namespace mpimgr::core {
namespace {

// The block of each point, counted from 0. Checks that the ranks list each block once.
Buffer<int64_t> blocks_of_points(Comm& comm, const BlockPoints& points) {
  const Buffer<int64_t> counts = allgather(comm, points.count);
  // A rank without points may pass no array, whatever the others do.
  const bool numbered = largest(comm, points.indices != nullptr && points.count > 0 ? 1 : 0) != 0;
  Buffer<int64_t> blocks, rising;
  together(comm, [&] {
    const Partition in_rank_order = Partition::from_sizes(counts);
    checked_multiply(in_rank_order.size(), points.block_size, "the number of indices");
    blocks = in_rank_order.indices(comm.rank());
    if (!numbered || points.count == 0) return;
    require(points.indices != nullptr, "indices is NULL on rank ", comm.rank(), ", but not on all ranks");
    blocks = checked_indices({points.indices, points.indices + points.count}, points.index_base,
                             in_rank_order.size(), comm.rank());
    rising = Buffer<int64_t>(std::span(points.indices, points.count));
    std::ranges::sort(rising);
    if (const int64_t* twice = std::ranges::adjacent_find(rising); twice != rising.end()) {
      fail(MPIMGR_ERR_ARGUMENT, "the index ", *twice, " is listed twice by rank ", comm.rank());
    }
  });
  if (numbered) distribute_owners(comm, rising, points.index_base);
  return blocks;
}

}  // namespace

Partition assign_owners(Comm& comm, std::span<const int64_t> blocks, const int32_t* destinations,
                        int64_t block_size) {
  Buffer<int64_t> arrived = send_each<int64_t>(comm, blocks, destinations), mine;
  together(comm, [&] {
    std::ranges::sort(arrived);
    mine.resize(arrived.size() * block_size);
    for (int64_t k = 0; k < arrived.size(); ++k) {
      std::iota(&mine[k * block_size], &mine[k * block_size] + block_size, arrived[k] * block_size);
    }
  });
  return distribute_owners(comm, mine);
}

Partition owners_by_coordinates(Comm& comm, const BlockPoints& points) {
  Buffer<int32_t> destinations;
  together(comm, std::array{Agreed{"block_size", points.block_size}}, [&] {
    require(points.count >= 0, "count is ", points.count, ", but may not be negative");
    require(points.block_size >= 1, "block_size is ", points.block_size, ", but may not be negative");
    CsrFormat{.base = points.index_base}.validate();
    destinations.resize(points.count);
  });
  const Buffer<int64_t> blocks = blocks_of_points(comm, points);
  balance_points(comm, {points.dimensions, points.coordinates, points.count}, points.weights,
                 destinations.data());
  return assign_owners(comm, blocks, destinations.data(), points.block_size);
}

}  // namespace mpimgr::core
