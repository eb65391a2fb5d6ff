// What two ranks must agree on to exchange data: the sequence of scalars, wherever they lie in memory. So
// struct {double x, y;} matches two doubles, and does not match struct {double x; int64_t y;}.
#pragma once

#include <cstdint>

namespace mpimgr::core {

// A polynomial hash of the sequence, so that joining and repeating need not walk it.
struct Signature {
  std::uint64_t hash = 0;
  std::uint64_t shift = 1;  // The polynomial's variable to the power of the sequence's length.

  // An odd hash and a variable of 1 mod 4 give every count of one scalar a hash of its own.
  static Signature of_scalar(std::uint64_t id) {
    return {(2 * id + 1) * 0x9E3779B97F4A7C15, 0x5851F42D4C957F2D};
  }
  Signature then(Signature next) const { return {hash * next.shift + next.hash, shift * next.shift}; }
  Signature repeated(std::int64_t count) const {
    Signature all;
    for (Signature power = *this; count > 0; count /= 2, power = power.then(power)) {
      if (count % 2 != 0) all = all.then(power);
    }
    return all;
  }
  bool operator==(const Signature&) const = default;
};

}  // namespace mpimgr::core
