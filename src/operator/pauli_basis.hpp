// The basis states that a Pauli sum acts on, in rising order: all 2^qubits of them, or those of a sector,
// which have a given number of bits set. Qubit 0 is a state's highest bit.
//
//   4 qubits, 2 ones     index  0     1     2     3     4     5
//                        state  00 11 01 01 01 10 10 01 10 10 11 00
//
// The states with the same high bits are neighbours, and make a block. With two low bits there are four
// blocks above, and the middle two have the same low states.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "base/buffer.hpp"

namespace mpimgr::core {

// The bytes of a whole vector of any type must be countable in an int64_t.
inline constexpr int32_t most_qubits = 58;

class PauliBasis {
 public:
  // The arguments are trusted.
  PauliBasis(int32_t qubits, std::optional<int32_t> ones) : qubits_(qubits), ones_(ones) {}

  int32_t qubits() const { return qubits_; }
  std::optional<int32_t> ones() const { return ones_; }
  int64_t size() const;
  bool contains(std::uint64_t state) const;
  int64_t index_of(std::uint64_t state) const;
  std::uint64_t state_at(int64_t index) const;
  // The next one. That of the last is no state.
  std::uint64_t after(std::uint64_t state) const;

 private:
  int32_t qubits_;
  std::optional<int32_t> ones_;
};

// A block is known by its high bits, shifted down.
class BasisBlocks {
 public:
  static constexpr int most_low_bits = 11;

  BasisBlocks(const PauliBasis& basis, int low_bits);

  int low_bits() const { return low_bits_; }
  std::uint64_t low_of(std::uint64_t bits) const { return bits & ((1U << low_bits_) - 1); }
  std::uint64_t high_of(std::uint64_t bits) const { return bits >> low_bits_; }

  // Blocks of one kind have the same low states. In a sector the kind is the number of their ones, and
  // otherwise it is 0. It is negative for high bits that no state has.
  int kind_of(std::uint64_t high) const;
  int kinds() const { return static_cast<int>(lows_.size()); }
  int kind_of_low(std::uint64_t low) const;
  std::span<const std::uint16_t> lows(int kind) const { return lows_[kind]; }
  // Among those of its kind.
  std::uint16_t place_of(std::uint64_t low) const { return places_[low]; }

  int64_t first_index(std::uint64_t high) const {
    return basis_.index_of(high << low_bits_ | lows(kind_of(high))[0]);
  }
  int64_t length(std::uint64_t high) const { return std::ssize(lows(kind_of(high))); }
  // The blocks that hold any of these indices.
  Buffer<int64_t> covering(int64_t first, int64_t last) const;

 private:
  PauliBasis basis_;
  int low_bits_;
  std::vector<std::vector<std::uint16_t>> lows_;
  std::vector<std::uint16_t> places_;
};

}  // namespace mpimgr::core
