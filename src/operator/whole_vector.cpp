#include "operator/whole_vector.hpp"

#include <cstring>

#include "comm/typed.hpp"

namespace mpimgr::core {
namespace {

// What only the root needs: each rank's bytes, and for owners that are not contiguous, room for the whole
// vector in order of position.
struct Staging {
  Buffer<int64_t> counts;
  Bytes by_position;
  Buffer<int64_t> globals;  // By position, if the owners are distributed.

  int64_t global_at(const Partition& owners, int64_t position) const {
    return owners.distributed() ? globals[position] : owners.global_at(position);
  }
};

Staging prepare(Comm& comm, const Partition& owners, int64_t size, const void* whole, const void* local,
                int32_t root) {
  Staging staging;
  Buffer<int64_t> mine;
  const Agreed agreed{"root", root};
  together(comm, {&agreed, 1}, [&] {
    comm.require_rank(root, "root");
    if (owners.distributed()) mine = owners.indices(comm.rank());
    require(local != nullptr || owners.size(comm.rank()) == 0, "local is NULL on rank ", comm.rank());
    if (comm.rank() != root) return;
    require(whole != nullptr || owners.size() == 0, "whole is NULL on the root");
    for (int32_t rank = 0; rank < comm.size(); ++rank) staging.counts.push_back(owners.size(rank) * size);
    if (!owners.contiguous()) staging.by_position.resize(owners.size() * size);
  });
  if (owners.distributed()) staging.globals = gatherv(comm, mine.data(), mine.size(), root).values;
  return staging;
}

}  // namespace

void scatter_vector(Comm& comm, const Partition& owners, int64_t size, const void* whole, void* local,
                    int32_t root) {
  Staging staging = prepare(comm, owners, size, whole, local, root);
  if (std::byte* staged = staging.by_position.data()) {
    for (int64_t position = 0; position < owners.size(); ++position) {
      const int64_t global = staging.global_at(owners, position);
      std::memcpy(staged + position * size, static_cast<const std::byte*>(whole) + global * size, size);
    }
    whole = staged;
  }
  scatterv(comm, whole, {staging.counts.data()}, local, owners.size(comm.rank()) * size,
           *builtin_types[MPIMGR_BYTE], root);
}

void gather_vector(Comm& comm, const Partition& owners, int64_t size, const void* local, void* whole,
                   int32_t root) {
  Staging staging = prepare(comm, owners, size, whole, local, root);
  std::byte* staged = staging.by_position.data();
  gatherv(comm, local, owners.size(comm.rank()) * size, staged != nullptr ? staged : whole,
          {staging.counts.data()}, *builtin_types[MPIMGR_BYTE], root);
  if (staged == nullptr) return;
  for (int64_t position = 0; position < owners.size(); ++position) {
    const int64_t global = staging.global_at(owners, position);
    std::memcpy(static_cast<std::byte*>(whole) + global * size, staged + position * size, size);
  }
}

}  // namespace mpimgr::core
