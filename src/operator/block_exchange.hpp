// Brings a rank whole blocks of a state vector. Those that it owns stay where they are, and the others travel
// straight from their owners' vectors.
#pragma once

#include "comm/channel.hpp"
#include "operator/pauli_basis.hpp"
#include "operator/space.hpp"

namespace mpimgr::core {

class BlockExchange {
 public:
  static constexpr int64_t no_block = INT64_MIN;

  BlockExchange() = default;
  // Collective set-up. The owners are contiguous. `wanted` has the high bits of blocks, which may repeat.
  // Each becomes its block's place, or no_block if no state has those bits.
  BlockExchange(const Space& space, const BasisBlocks& blocks, std::span<int64_t> wanted);

  // Collective. It allocates nothing.
  void fetch(const void* x);
  // The elements of a block of the vector that was last fetched from.
  template <class V>
  const V* block(int64_t place) const {
    return place >= 0 ? reinterpret_cast<const V*>(x_) + place
                      : reinterpret_cast<const V*>(ghosts_.data()) + ~place;
  }

  // What this rank receives.
  int64_t halo() const { return ghosts_.size() / value_bytes_; }
  int32_t messages() const { return static_cast<int32_t>(receives_.size()); }
  int64_t bytes() const { return ghosts_.bytes() + receives_.bytes() + sends_.bytes() + requests_.bytes(); }

 private:
  // Elements of one owner, from its local index `first`.
  struct Transfer {
    int64_t rank, first, count;
  };

  void plan_receives(const Space& space, const BasisBlocks& blocks, std::span<int64_t> wanted);

  Channel channel_;
  int64_t value_bytes_ = 1;
  Buffer<Transfer> receives_, sends_;  // The receives fill the ghosts in their order.
  Buffer<MPI_Request> requests_;
  Bytes ghosts_;
  const std::byte* x_ = nullptr;
};

}  // namespace mpimgr::core
