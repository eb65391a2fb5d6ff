// The words that flip the same bits share the products conj(x[r]) x[r ^ flips], and differ in the signs with
// which they add them up. Within a block, one Walsh-Hadamard transform gives those sums for all signs at
// once.
#include <map>

#include "base/exact_sum.hpp"
#include "base/scalar.hpp"
#include "base/shares.hpp"
#include "comm/typed.hpp"
#include "operator/block_exchange.hpp"
#include "operator/measurements.hpp"
#include "operator/pauli_words.hpp"

namespace mpimgr::core {
namespace {

// Two stages at a time, which halves the passes.
void walsh_hadamard(double* values, int64_t length) {
  int64_t step = 1;
  for (; 4 * step <= length; step *= 4) {
    for (double* run = values; run != values + length; run += 4 * step) {
      double* __restrict a = run, * __restrict b = a + step, * __restrict c = b + step, * __restrict d = c + step;
      for (int64_t i = 0; i < step; ++i) {
        const double ab = a[i] + b[i], a_b = a[i] - b[i], cd = c[i] + d[i], c_d = c[i] - d[i];
        a[i] = ab + cd;
        b[i] = a_b + c_d;
        c[i] = ab - cd;
        d[i] = a_b - c_d;
      }
    }
  }
  for (int64_t i = 0; step < length && i < step; ++i)
    values[i + step] = std::exchange(values[i], values[i] + values[i + step]) - values[i + step];
}

// Words with the same flips, whose numbers of Ys are all even or all odd. The even ones need the products'
// real parts, and the odd ones the imaginary parts.
struct MeasuredGroup {
  std::uint64_t low_flips;
  bool odd;
  std::vector<int64_t> words;
};

// One thread's sums. The blocks' shares are added without rounding, so their order does not matter.
class WordSums {
 public:
  static constexpr int lowest = Decoded<double>::lowest;
  static constexpr int64_t digits = ExactSum::words_for(lowest, std::numeric_limits<double>::max_exponent);

  WordSums(const BasisBlocks& blocks, std::span<const PauliWord> words)
      : blocks_(blocks),
        words_(words),
        digits_(std::ssize(words) * digits, 0),
        products_(int64_t{1} << blocks.low_bits()),
        signs_(products_.size()) {
    for (int64_t bits = 0; bits < signs_.size(); ++bits) signs_[bits] = pauli_sign(bits);
  }

  ExactSum operator[](int64_t word) { return {std::span(&digits_[word * digits], digits), lowest}; }
  Buffer<int64_t>& all_digits() { return digits_; }

  // `x` is the block with these high bits, and `other` the one that the group's flips lead to.
  template <class V>
  void add_block(const MeasuredGroup& group, std::uint64_t high, const V* x, int other_kind, const V* other) {
    const std::span lows = blocks_.lows(blocks_.kind_of(high));
    const bool transforms =
        3 * std::ssize(group.words) * std::ssize(lows) > blocks_.low_bits() * products_.size();
    if (transforms && std::ssize(lows) < products_.size()) std::ranges::fill(products_, 0);
    const bool is_whole = blocks_.kinds() == 1;
    for (size_t i = 0; i < lows.size(); ++i) {
      const std::uint64_t partner = lows[i] ^ group.low_flips;
      const int64_t place = is_whole ? static_cast<int64_t>(partner) : blocks_.place_of(partner);
      const std::span others = blocks_.lows(other_kind);
      const bool exists = is_whole || (place < std::ssize(others) && others[place] == partner);
      const Scalar a = x[i], b = exists ? Scalar(other[place]) : 0;
      if constexpr (is_complex<V>) {
        products_[lows[i]] =
            group.odd ? a.real() * b.imag() - a.imag() * b.real() : a.real() * b.real() + a.imag() * b.imag();
      } else {
        products_[lows[i]] = a.real() * b.real();
      }
    }
    if (transforms) walsh_hadamard(products_.data(), products_.size());
    for (const int64_t k : group.words) {
      const std::uint64_t signs = words_[k].signs, low_signs = blocks_.low_of(signs);
      const double sum =
          transforms ? products_[static_cast<int64_t>(low_signs)] : signed_sum(lows, low_signs);
      (*this)[k].add(pauli_sign(high & blocks_.high_of(signs)) * (words_[k].count_y() % 4 < 2 ? sum : -sum));
    }
  }

 private:
  double signed_sum(std::span<const std::uint16_t> lows, std::uint64_t signs) const {
    const auto term = [&](size_t i) {
      return signs_[static_cast<int64_t>(lows[i] & signs)] * products_[lows[i]];
    };
    std::array<double, 4> sums{};
    size_t i = 0;
    for (; i + sums.size() <= lows.size(); i += sums.size()) {
      for (size_t lane = 0; lane < sums.size(); ++lane) sums[lane] += term(i + lane);
    }
    for (; i < lows.size(); ++i) sums[0] += term(i);
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
  }

  const BasisBlocks& blocks_;
  std::span<const PauliWord> words_;
  Buffer<int64_t> digits_;
  Buffer<double> products_, signs_;  // By low state.
};

// By their flips of high bits. In a real state, the odd words are zero.
std::map<std::uint64_t, std::vector<MeasuredGroup>> measured_groups(const BasisBlocks& blocks,
                                                                    std::span<const PauliWord> words,
                                                                    bool complex) {
  std::map<std::pair<std::uint64_t, bool>, std::vector<int64_t>> by_flips;
  for (int64_t k = 0; k < std::ssize(words); ++k) {
    const bool odd = words[k].count_y() % 2 != 0;
    if (complex || !odd) by_flips[{words[k].flips, odd}].push_back(k);
  }
  std::map<std::uint64_t, std::vector<MeasuredGroup>> groups;
  for (auto& [key, members] : by_flips)
    groups[blocks.high_of(key.first)].push_back({blocks.low_of(key.first), key.second, std::move(members)});
  return groups;
}

// Collective set-up. One pass over the state, for the groups with these flips of high bits.
void measure_groups(const Space& space, const BasisBlocks& blocks, std::span<const int64_t> highs,
                    std::uint64_t flips, std::span<const MeasuredGroup> groups, const void* x,
                    std::span<WordSums> sums) {
  Buffer<int64_t> places;
  together(space.comm(), [&] {
    for (const int64_t high : highs) {
      places.push_back(high);
      places.push_back(high ^ static_cast<int64_t>(flips));
    }
  });
  BlockExchange exchange(space, blocks, places);
  exchange.fetch(x);
  with_value_type(space.type(), [&]<class V>(V) {
    for_shares(std::ssize(highs), static_cast<int>(sums.size()), [&](Range mine) {
      for (int64_t b = mine.first; b < mine.last; ++b) {
        if (places[2 * b + 1] == BlockExchange::no_block) continue;
        for (const MeasuredGroup& group : groups) {
          sums[mine.thread].add_block(group, highs[b], exchange.block<V>(places[2 * b]),
                                      blocks.kind_of(highs[b] ^ flips), exchange.block<V>(places[2 * b + 1]));
        }
      }
    });
  });
}

}  // namespace

void pauli_expectations(const Space& space, const PauliBasis& basis, int64_t count, const char* const* words,
                        const void* x, double* expectations) {
  Comm& comm = space.comm();
  std::vector<PauliWord> read;
  std::optional<BasisBlocks> blocks;
  std::map<std::uint64_t, std::vector<MeasuredGroup>> groups;
  Buffer<int64_t> highs;
  std::vector<WordSums> sums;
  std::array agreed{Agreed{"count", count}, Agreed{"the checksum of the words", 0}};
  together(comm, agreed, [&] {
    require(count >= 0, "count is ", count, ", but may not be negative");
    require(expectations != nullptr || count == 0, "expectations is NULL");
    read = read_pauli_words(basis.qubits(), count, words, MPIMGR_COMPLEX128);
    agreed[1].value = fingerprint_of(read);
    groups = measured_groups(blocks.emplace(basis, BasisBlocks::most_low_bits), read, space.is_complex());
    // A block is summed whole, by the owner of its first state.
    const int64_t start = space.owners().start(comm.rank());
    for (const int64_t high : blocks->covering(start, start + space.local_size())) {
      if (blocks->first_index(high) >= start) highs.push_back(high);
    }
    for (int thread = threads_for(space.local_size(), entries_a_thread); thread > 0; --thread)
      sums.emplace_back(*blocks, read);
    find_reduction(MPIMGR_INT64, MPIMGR_SUM);
  });
  for (const auto& [flips, some] : groups) measure_groups(space, *blocks, highs, flips, some, x, sums);
  for (int64_t k = 0; k < count; ++k) {
    sums[0][k].carry();
    for (size_t thread = 1; thread < sums.size(); ++thread) sums[0][k].add(sums[thread][k]);
  }
  allreduce(comm, sums[0].all_digits().data(), sums[0].all_digits().size(), MPIMGR_SUM);
  for (int64_t k = 0; k < count; ++k) expectations[k] = sums[0][k].round<double>();
}

}  // namespace mpimgr::core
