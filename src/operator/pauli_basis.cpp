#include "operator/pauli_basis.hpp"

#include <array>
#include <bit>

namespace mpimgr::core {
namespace {

// binomials[n][k] is the number of states of n qubits with k ones.
constexpr auto binomials = [] {
  std::array<std::array<int64_t, most_qubits + 1>, most_qubits + 1> table{};
  for (int n = 0; n <= most_qubits; ++n) {
    table[n][0] = 1;
    for (int k = 1; k <= n; ++k) table[n][k] = table[n - 1][k - 1] + table[n - 1][k];
  }
  return table;
}();

}  // namespace

int64_t PauliBasis::size() const { return ones_ ? binomials[qubits_][*ones_] : int64_t{1} << qubits_; }

bool PauliBasis::contains(std::uint64_t state) const { return !ones_ || std::popcount(state) == *ones_; }

// The states below one that first differ from it at its k-th one have k ones among the bits below that.
int64_t PauliBasis::index_of(std::uint64_t state) const {
  if (!ones_) return static_cast<int64_t>(state);
  int64_t index = 0;
  for (int k = 1; state != 0; state &= state - 1) index += binomials[std::countr_zero(state)][k++];
  return index;
}

std::uint64_t PauliBasis::state_at(int64_t index) const {
  if (!ones_) return index;
  std::uint64_t state = 0;
  for (int bit = qubits_ - 1, k = *ones_; k > 0 && bit >= 0; --bit) {
    if (index < binomials[bit][k]) continue;
    index -= binomials[bit][k--];
    state |= std::uint64_t{1} << bit;
  }
  return state;
}

// The highest bit of the lowest run of ones moves up, and the run's others go to the bottom.
std::uint64_t PauliBasis::after(std::uint64_t state) const {
  if (!ones_ || state == 0) return state + 1;
  const std::uint64_t carried = state + (state & -state);
  return carried | (state ^ carried) >> (std::countr_zero(state) + 2);
}

BasisBlocks::BasisBlocks(const PauliBasis& basis, int low_bits)
    : basis_(basis),
      low_bits_(std::min(low_bits, basis.qubits())),
      lows_(basis.ones() ? low_bits_ + 1 : 1),
      places_(1U << low_bits_) {
  for (std::size_t low = 0; low < places_.size(); ++low) {
    std::vector<std::uint16_t>& list = lows_[kind_of_low(low)];
    places_[low] = static_cast<std::uint16_t>(list.size());
    list.push_back(static_cast<std::uint16_t>(low));
  }
}

int BasisBlocks::kind_of(std::uint64_t high) const {
  const std::optional<int32_t> ones = basis_.ones();
  const int kind = ones ? *ones - std::popcount(high) : 0;
  return kind <= low_bits_ ? kind : -1;
}

int BasisBlocks::kind_of_low(std::uint64_t low) const { return basis_.ones() ? std::popcount(low) : 0; }

Buffer<int64_t> BasisBlocks::covering(int64_t first, int64_t last) const {
  Buffer<int64_t> highs;
  while (first < last) {
    const std::uint64_t high = high_of(basis_.state_at(first));
    highs.push_back(static_cast<int64_t>(high));
    first = first_index(high) + length(high);
  }
  return highs;
}

}  // namespace mpimgr::core
