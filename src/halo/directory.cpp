#include "halo/directory.hpp"

#include <numeric>

#include "base/mix.hpp"
#include "comm/typed.hpp"
#include "halo/exchange_plan.hpp"

namespace mpimgr::core {
namespace {

std::uint64_t hash_of_owner(int64_t index, int32_t rank) { return mix(mix(index) + rank); }

void require_rising(std::span<const int64_t> indices, int32_t rank) {
  const auto before = std::ranges::adjacent_find(indices, std::greater_equal<>());
  if (before == indices.end()) return;
  fail(MPIMGR_ERR_ARGUMENT, "indices[", before + 1 - indices.begin(), "] is ", before[1], " on rank ", rank,
       " and follows ", before[0], ", but a rank's indices must rise, as its vectors do");
}

// Tells the homes the position of each of this rank's indices, and returns those that it keeps itself.
Buffer<int64_t> fill_directory(Comm& comm, const Partition& by_position, std::span<const int64_t> mine,
                               int32_t base) {
  const int64_t start = by_position.start(comm.rank());
  Partition homes;
  Buffer<int64_t> positions, directory;
  TypeRef type;
  OpRef greatest;
  together(comm, [&] {
    homes = Partition::uniform(by_position.size(), comm.size());
    directory = Buffer<int64_t>(homes.size(comm.rank()), -1);
    positions.resize(std::ssize(mine));
    std::iota(positions.begin(), positions.end(), start);
    type = find_type(MPIMGR_INT64);
    greatest = find_op(MPIMGR_MAX);
  });
  ExchangePlan plan(comm, homes, mine, sizeof(int64_t));
  plan.begin_reduce(type, greatest, positions.data(), directory.data());
  plan.end();

  // Of two ranks that list one index, the lower reads back the other's position. There are as many entries in
  // the lists as indices, so if none is listed twice, none is missing.
  plan.begin_copy(type, directory.data(), positions.data());
  plan.end();
  together(comm, [&] {
    for (int64_t k = 0; k < positions.size(); ++k) {
      if (positions[k] == start + k) continue;
      fail(MPIMGR_ERR_ARGUMENT, "the index ", mine[k] + base, " is listed by both rank ", comm.rank(),
           " and rank ", by_position.part_at(positions[k]));
    }
  });
  return directory;
}

}  // namespace

Buffer<int64_t> checked_indices(std::span<const int64_t> indices, int32_t base, int64_t size, int32_t rank) {
  Buffer<int64_t> from_zero(std::ssize(indices));
  for (int64_t k = 0; k < from_zero.size(); ++k) {
    require(indices[k] >= base && indices[k] - base < size, "indices[", k, "] is ", indices[k], " on rank ",
            rank, ", but the ranks have ", size, " indices in all (index base ", base, ")");
    from_zero[k] = indices[k] - base;
  }
  return from_zero;
}

Partition distribute_owners(Comm& comm, std::span<const int64_t> indices, int32_t base) {
  const Buffer<int64_t> sizes = allgather(comm, std::ssize(indices));
  Partition by_position;
  Buffer<int64_t> mine;
  Reduction sum;
  together(comm, [&] {
    by_position = Partition::from_sizes(sizes);
    mine = checked_indices(indices, base, by_position.size(), comm.rank());
    require_rising(indices, comm.rank());
    sum = find_reduction(MPIMGR_UINT64, MPIMGR_SUM);
  });
  const int64_t start = by_position.start(comm.rank());
  const bool in_place = mine.empty() || (mine[0] == start && mine.end()[-1] == start + mine.size() - 1);
  if (largest(comm, in_place ? 0 : 1) == 0) return by_position;

  Buffer<int64_t> directory = fill_directory(comm, by_position, mine, base);
  std::uint64_t hash = 0;
  for (const int64_t index : mine) hash += hash_of_owner(index, comm.rank());
  allreduce(comm, &hash, &hash, 1, sum);
  Partition owners;
  together(comm, [&] {
    owners = Partition::from_piece(by_position,
                                   {comm.rank(), RisingIndices(std::move(mine)), std::move(directory), hash});
  });
  return owners;
}

std::uint64_t owners_key(const Partition& owners) {
  if (owners.contiguous() || owners.distributed()) return owners.fingerprint();
  std::uint64_t hash = 0;
  for (int64_t index = 0; index < owners.size(); ++index) hash += hash_of_owner(index, owners.owner(index));
  return Partition::from_piece(owners, {0, RisingIndices({}), {}, hash}).fingerprint();
}

Buffer<int64_t> locate(Comm& comm, const Partition& owners, std::span<const int64_t> indices) {
  Buffer<int64_t> positions;
  Partition homes;
  together(comm, [&] {
    positions.resize(std::ssize(indices));
    if (owners.distributed()) {
      owners.require_known(comm.rank());
      homes = Partition::uniform(owners.size(), comm.size());
    } else {
      std::ranges::transform(indices, positions.begin(), [&](int64_t i) { return owners.position(i); });
    }
  });
  if (!owners.distributed()) return positions;
  ExchangePlan plan(comm, homes, indices, sizeof(int64_t));
  plan.begin_copy(find_type(MPIMGR_INT64), owners.directory().data(), positions.data());
  plan.end();
  return positions;
}

void move_vector(Comm& comm, const Partition& from, const Partition& to, mpimgr_type type, const void* in,
                 void* out) {
  Buffer<int64_t> wanted;
  TypeRef element;
  together(comm, [&] {
    wanted = to.indices(comm.rank());
    element = find_type(type);
  });
  ExchangePlan plan(comm, from, wanted, element->size);
  plan.begin_copy(element, in, out);
  plan.end();
}

}  // namespace mpimgr::core
