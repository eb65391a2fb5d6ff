#include "operator/sector_sum.hpp"

#include <map>

#include "base/scalar.hpp"
#include "comm/typed.hpp"
#include "operator/block_exchange.hpp"

namespace mpimgr::core {
namespace {

// The most low states that have one number of ones.
constexpr int64_t longest_sector_block = 462;
static_assert(BasisBlocks::most_low_bits == 11);

// A sum of words on the high or on the low bits: weights by flips and signs.
using HalfWords = std::map<std::pair<std::uint64_t, std::uint64_t>, Scalar>;

// With many words the blocks are shorter, so that the tables stay at a few million entries.
int low_bits_for(size_t words) {
  return std::clamp(22 - static_cast<int>(std::bit_width(words)), 5, BasisBlocks::most_low_bits);
}

// A sum of words on the low bits, as a matrix for each two kinds of block.
template <class V>
class LowMatrix {
 public:
  LowMatrix(const BasisBlocks& blocks, const HalfWords& words) : kinds_(blocks.kinds()) {
    is_identity_ = words == HalfWords{{{0, 0}, 1}};
    if (is_identity_) return;
    std::vector<std::vector<Entry>> by_kinds(size_t{1} * kinds_ * kinds_);
    for (auto first = words.begin(), last = first; first != words.end(); first = last) {
      const std::uint64_t flips = first->first.first;
      last = words.lower_bound({flips + 1, 0});
      for (int kind = 0; kind < kinds_; ++kind) {
        if (flips == 0) diagonal_starts_.push_back(diagonal_.size());
        for (const std::uint16_t low : blocks.lows(kind)) {
          Scalar sum;
          for (auto word = first; word != last; ++word)
            sum += pauli_sign(low & word->first.second) * word->second;
          if (flips == 0) {
            diagonal_.push_back(as_value<V>(sum));
          } else if (sum != 0.0) {
            by_kinds[kind * kinds_ + blocks.kind_of_low(low ^ flips)].push_back(
                {as_value<V>(sum), blocks.place_of(low), blocks.place_of(low ^ flips)});
          }
        }
      }
    }
    for (const std::vector<Entry>& some : by_kinds) {
      starts_.push_back(entries_.size());
      std::ranges::copy(some, entries_.extend(std::ssize(some)));
    }
    starts_.push_back(entries_.size());
  }

  // y += factor M x. scale(v) is factor times v.
  template <class Scale>
  void add_product(const Scale& scale, int y_kind, V* __restrict y, int64_t length, int x_kind,
                   const V* __restrict x, bool diagonal_only) const {
    if (y_kind == x_kind && is_identity_) {
      for (int64_t i = 0; i < length; ++i) y[i] += scale(x[i]);
    } else if (y_kind == x_kind && !diagonal_.empty()) {
      const V* diagonal = &diagonal_[diagonal_starts_[y_kind]];
      for (int64_t i = 0; i < length; ++i) y[i] += scale(times(diagonal[i], x[i]));
    }
    if (entries_.empty() || diagonal_only) return;
    const int64_t* bounds = &starts_[y_kind * kinds_ + x_kind];
    for (const Entry& entry : std::span(entries_.data() + bounds[0], entries_.data() + bounds[1]))
      y[entry.row] += scale(times(entry.value, x[entry.column]));
  }

  int64_t bytes() const { return diagonal_.bytes() + entries_.bytes() + starts_.bytes(); }

 private:
  // They lie flip after flip, so that neighbours add to different rows.
  struct Entry {
    V value;
    std::uint16_t row, column;
  };

  int kinds_;
  bool is_identity_;
  Buffer<V> diagonal_;
  Buffer<Entry> entries_;
  Buffer<int64_t> diagonal_starts_, starts_;
};

template <class V>
class SectorSum final : public PauliOperator {
 public:
  // What the ranks plan together.
  struct Sources {
    BasisBlocks blocks;
    Buffer<int64_t> highs;   // Of the blocks in which this rank has rows.
    Buffer<int64_t> flips;   // The words' flips of high bits, rising from 0.
    Buffer<int64_t> places;  // Of the block that each of those flips leads to, for each of those blocks.
    BlockExchange exchange;
    int64_t volume = 0;
  };

  SectorSum(const Space& space, const PauliBasis& basis, std::vector<PauliWord> words, Sources sources)
      : PauliOperator(space, basis, std::move(words)), sources_(std::move(sources)) {}

  void apply(const Apply& apply) override {
    const V alpha = apply.alpha != nullptr ? *static_cast<const V*>(apply.alpha) : V{1};
    const V beta = apply.beta != nullptr ? *static_cast<const V*>(apply.beta) : V{0};
    for (int64_t vector = 0; vector < apply.vectors; ++vector) {
      sources_.exchange.fetch(static_cast<const V*>(apply.x) + vector * local_rows());
      V* y = static_cast<V*>(apply.y) + vector * local_rows();
      for_blocks(form(apply), nullptr, [&](Range range, const V* sums) {
        if (beta == V{0}) {
          for (int64_t i = range.first; i < range.last; ++i) y[i] = times(alpha, *sums++);
        } else {
          for (int64_t i = range.first; i < range.last; ++i) y[i] = times(alpha, *sums++) + times(beta, y[i]);
        }
        if (apply.finished != nullptr) (*apply.finished)(range);
      });
    }
  }

  void diagonal(void* out) override {
    std::array<V, longest_sector_block> ones;
    ones.fill(V{1});
    for_blocks(form(), ones.data(), [&](Range range, const V* sums) {
      std::copy_n(sums, range.size(), static_cast<V*>(out) + range.first);
    });
  }

  int64_t halo() const override { return sources_.exchange.halo(); }
  OperatorCosts costs() const override {
    return {.halo = halo(),
            .volume = sources_.volume,
            .bytes = bytes() + sources_.exchange.bytes() + sources_.highs.bytes() + sources_.places.bytes(),
            .format = "paulis",
            .neighbours = sources_.exchange.messages()};
  }

 private:
  // A sum of words on the high bits, which all flip the same, times one on the low bits.
  struct Part {
    int64_t flip;                                           // Its place in Sources::flips.
    std::vector<std::pair<std::uint64_t, Scalar>> weights;  // By signs.
    LowMatrix<V> low;
  };
  struct Parts final : Form {
    int64_t bytes() const override {
      int64_t total = std::span(all).size_bytes();
      for (const Part& part : all) total += part.low.bytes();
      return total;
    }
    std::vector<Part> all;
  };

  // Words with the same high half share a low matrix. Of the rest, those with the same low half share a
  // factor.
  std::shared_ptr<const Form> arrange(std::span<const Scalar> coefficients) const override {
    const BasisBlocks& blocks = sources_.blocks;
    std::map<std::uint64_t, std::map<std::uint64_t, HalfWords>> by_high;
    for (size_t k = 0; k < coefficients.size(); ++k) {
      const auto [flips, signs] = words()[k];
      if (coefficients[k] == 0.0) continue;
      by_high[blocks.high_of(flips)][blocks.high_of(signs)][{blocks.low_of(flips), blocks.low_of(signs)}] +=
          words()[k].weight(coefficients[k]);
    }
    auto parts = std::make_shared<Parts>();
    for (const auto& [flips, by_signs] : by_high) {
      const int64_t flip =
          std::ranges::lower_bound(sources_.flips, static_cast<int64_t>(flips)) - sources_.flips.begin();
      std::map<HalfWords::key_type, decltype(Part::weights)> by_low;
      for (const auto& [signs, lows] : by_signs) {
        if (lows.size() > 1) {
          parts->all.push_back({flip, {{signs, 1}}, {blocks, lows}});
        } else {
          by_low[lows.begin()->first].emplace_back(signs, lows.begin()->second);
        }
      }
      for (const auto& [low, weights] : by_low) parts->all.push_back({flip, weights, {blocks, {{low, 1}}}});
    }
    return parts;
  }

  // Calls take(rows, sums) for this rank's rows of each block. If `ones` is given, the sums are the diagonal.
  void for_blocks(const Form& sum, const V* ones, FunctionRef<void(Range, const V*)> take) const {
    const int64_t start = rows().owners().start(comm().rank()), count = sources_.highs.size();
    const auto first_row = [&](int64_t b) {
      return b == count ? local_rows()
                        : std::max<int64_t>(sources_.blocks.first_index(sources_.highs[b]) - start, 0);
    };
    for_shares(count, std::min(threads_for(local_rows(), entries_a_thread / 4), range_threads()), first_row,
               [&](Range mine) {
                 alignas(cache_line) std::array<V, longest_sector_block> sums;
                 for (int64_t b = mine.first; b < mine.last; ++b) {
                   const int64_t first = sources_.blocks.first_index(sources_.highs[b]) - start;
                   const int64_t length = sum_block(static_cast<const Parts&>(sum), b, ones, sums.data());
                   const Range range{std::max<int64_t>(first, 0), std::min(first + length, local_rows()),
                                     mine.thread};
                   take(range, sums.data() + (range.first - first));
                 }
               });
  }

  // Returns the block's length.
  int64_t sum_block(const Parts& parts, int64_t b, const V* ones, V* sums) const {
    const std::uint64_t high = sources_.highs[b];
    const int kind = sources_.blocks.kind_of(high);
    const int64_t length = sources_.blocks.length(high);
    std::fill_n(sums, length, V{});
    for (const Part& part : parts.all) {
      const int64_t place = sources_.places[b * sources_.flips.size() + part.flip];
      if (place == BlockExchange::no_block || (ones != nullptr && part.flip != 0)) continue;
      Scalar sum;
      for (const auto& [signs, weight] : part.weights) sum += pauli_sign(high & signs) * weight;
      const V factor = as_value<V>(sum);
      const auto add = [&](const auto& scale) {
        part.low.add_product(
            scale, kind, sums, length, sources_.blocks.kind_of(high ^ sources_.flips[part.flip]),
            ones != nullptr ? ones : sources_.exchange.template block<V>(place), ones != nullptr);
      };
      if (factor == V{1}) {
        add([](V value) { return value; });
      } else if (std::imag(factor) != 0) {
        add([=](V value) { return times(factor, value); });
      } else if (factor != V{0}) {
        add([real = std::real(factor)](V value) { return real * value; });
      }
    }
    return length;
  }

  Sources sources_;
};

template <class V>
std::shared_ptr<PauliOperator> sector_sum_of(const Space& space, const PauliBasis& basis,
                                             std::vector<PauliWord> words) {
  Comm& comm = space.comm();
  std::optional<typename SectorSum<V>::Sources> sources;
  together(comm, [&] {
    BasisBlocks blocks(basis, low_bits_for(words.size()));
    Buffer<int64_t> highs =
        blocks.covering(space.owners().start(comm.rank()), space.owners().start(comm.rank() + 1));
    Buffer<int64_t> flips(1, 0), wanted;
    for (const PauliWord word : words) flips.push_back(static_cast<int64_t>(blocks.high_of(word.flips)));
    flips = sorted_distinct(std::move(flips));
    for (const int64_t high : highs) {
      for (const int64_t flip : flips) wanted.push_back(high ^ flip);
    }
    sources = {std::move(blocks), std::move(highs), std::move(flips), std::move(wanted), {}};
  });
  sources->exchange = BlockExchange(space, sources->blocks, sources->places);
  sources->volume = allreduce(comm, sources->exchange.halo(), MPIMGR_SUM);
  std::shared_ptr<PauliOperator> sum;
  together(comm, [&] {
    sum = std::make_shared<SectorSum<V>>(space, basis, std::move(words), std::move(*sources));
  });
  return sum;
}

}  // namespace

std::shared_ptr<PauliOperator> make_sector_sum(const Space& space, const PauliBasis& basis,
                                               std::vector<PauliWord> words) {
  return with_value_type(space.type(),
                         [&]<class V>(V) { return sector_sum_of<V>(space, basis, std::move(words)); });
}

}  // namespace mpimgr::core
