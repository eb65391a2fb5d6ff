// The values of one format, as a sequence of items: one complex value, two real ones, or the 8 of one
// diagonal of a slice. Two kinds of compression may apply, and neither loses a bit:
//
// - Where few items differ, each is stored once in a table, and the sequence holds one-byte codes.
// - Where complex values are all real, their imaginary parts are left out, which halves each item.
#pragma once

#include <array>
#include <cstdint>

#include "kernels/arena.hpp"

namespace mpimgr::core {

struct Values {
  Stored<std::byte> items;  // The sequence itself, or else the table that the codes index.
  Stored<uint8_t> codes;
  Stored<uint8_t> repeats;  // What the format has noted about the codes.
  int64_t real_size = 0;    // If `items` holds only the real parts of complex values, the bytes of one.
  // Then also a bit for each of those whose imaginary part is -0, as after a negation. Empty if none is.
  Stored<uint64_t> negative_zeros;

  bool coded() const { return !codes.empty(); }
  bool real_parts_only() const { return real_size != 0; }
  // Whether `items` is the whole sequence, so that any other values fit in its place.
  bool plain() const { return !items.empty() && !coded() && !real_parts_only(); }
  int64_t bytes() const { return items.bytes() + codes.bytes() + repeats.bytes() + negative_zeros.bytes(); }
  // The sequence; it is written out in `scratch` if it has to be.
  const std::byte* sequence(int64_t item_size, Bytes& scratch) const;
  // The value with that number in the sequence. An imaginary part of -0 may come as 0.
  void read(int64_t place, int64_t value_size, int64_t item_size, void* out) const;
};

// The compression that is worth trying.
struct Compression {
  bool codes = false;
  int64_t real_size = 0;  // For complex values, the bytes of a real part; otherwise 0.
};

// Every update replaces all compressed values, and overwrites plain ones where they lie. So the two never
// share a slab, in which one plain array would keep the dead ones mapped.
struct ValueArenas {
  Arena plain, compressed;
};

// It may change `sequence`, or take its memory.
Values store_values(Bytes& sequence, int64_t item_size, Compression compression, ValueArenas& arenas);

struct ValueChange {
  int64_t place;
  const void* value;
};
// Compressed values with some of them changed. The changes within one item must follow each other.
Values changed_values(const Values& values, std::span<const ValueChange> changes, int64_t value_size,
                      int64_t item_size, Compression compression, ValueArenas& arenas);

// Values of double precision times a factor, rounded to single precision. Those that would come near the
// subnormal range, where arithmetic is slow, become zero.
void round_to_single(const double* from, int64_t count, double factor, float* to);
Values in_single_precision(const Values& values, double factor, ValueArenas& arenas);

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
