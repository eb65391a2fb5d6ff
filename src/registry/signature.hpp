// What two ranks must agree on to exchange data: the sequence of scalars, wherever they lie in memory. So
// struct {double x, y;} matches two doubles, and does not match struct {double x; int64_t y;}.
#pragma once

#include <cstdint>

namespace mpimgr::core {

// A polynomial hash of the sequence, so that joining and repeating need not walk it.
struct Signature {
  std::uint64_t hash = 0;
  std::uint64_t shift = 1;  // The polynomial's variable to the power of the sequence's length.

  static Signature of_scalar(std::int32_t id);
  Signature then(Signature next) const;
  Signature repeated(std::int64_t count) const;
  bool operator==(const Signature&) const = default;
};

}  // namespace mpimgr::core
