// The values of one format, as a sequence of items: one complex value, two real ones, or the 8 of one
// diagonal of a slice. Where few items differ, each is stored once and the sequence holds one-byte codes.
// Items are compared by their bits, so nothing is lost.
#pragma once

#include <array>
#include <cstdint>

#include "kernels/arena.hpp"

namespace mpimgr::core {

struct Values {
  Stored<std::byte> items;  // The sequence itself, or else the table that the codes index.
  Stored<uint8_t> codes;

  bool coded() const { return !codes.empty(); }
  int64_t bytes() const { return items.bytes() + codes.bytes(); }
  // The sequence; it is written out in `scratch` if it has to be.
  const std::byte* sequence(int64_t item_size, Bytes& scratch) const;
};

Values store_values(const Bytes& sequence, int64_t item_size, bool try_codes, Arena& arena);

// Code that only moves values serves all types of one size: with_bits(size, [&]<class B>(B) { ... })
template <int Size>
struct [[gnu::may_alias]] Bits {
  std::array<unsigned char, Size> bytes;
};
template <class F>
void with_bits(int64_t value_size, F&& body) {
  switch (value_size) {
    case 4: return body(Bits<4>{});
    case 8: return body(Bits<8>{});
    default: return body(Bits<16>{});
  }
}

}  // namespace mpimgr::core
