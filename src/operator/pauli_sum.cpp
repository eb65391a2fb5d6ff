#include "operator/pauli_sum.hpp"

#include <cmath>
#include <cstring>

#include "base/scalar.hpp"
#include "base/threads.hpp"
#include "comm/typed.hpp"

namespace mpimgr::core {
namespace {

// Room for one tile of any type.
struct alignas(cache_line) PauliTile {
  std::byte* at(int64_t bytes) { return room.data() + bytes; }
  std::array<std::byte, pauli_tile * sizeof(double)> room{};
};

}  // namespace

std::shared_ptr<PauliOperator> PauliSum::make(const Space& space, const PauliBasis& basis,
                                              std::vector<PauliWord> words) {
  Comm& comm = space.comm();
  std::vector<std::uint64_t> flips;
  together(comm, [&] {
    for (const PauliWord word : words) flips.push_back(word.flips);
  });
  PauliExchange exchange(space, flips, space.is_complex() ? pauli_tile / 2 : pauli_tile);
  const int64_t volume = allreduce(comm, exchange.halo(), MPIMGR_SUM);
  std::shared_ptr<PauliOperator> sum;
  together(comm, [&] {
    sum = std::make_shared<PauliSum>(space, basis, std::move(words), std::move(exchange), volume);
  });
  return sum;
}

PauliSum::PauliSum(const Space& space, const PauliBasis& basis, std::vector<PauliWord> words,
                   PauliExchange exchange, int64_t volume)
    : PauliOperator(space, basis, std::move(words)),
      reals_a_value_(space.is_complex() ? 2 : 1),
      first_row_(space.owners().start(space.comm().rank())),
      volume_(volume),
      kernel_(pauli_kernel(space.type(), space.exact())),
      exchange_(std::move(exchange)),
      sources_(this->words().size() * reals_a_value_) {}

OperatorCosts PauliSum::costs() const {
  return {.halo = exchange_.halo(),
          .volume = volume_,
          .bytes = bytes() + exchange_.bytes() + static_cast<int64_t>(std::span(sources_).size_bytes()),
          .format = "paulis",
          .neighbours = exchange_.messages()};
}

void PauliSum::apply(const Apply& apply) {
  const Scalar alpha = apply.alpha != nullptr ? rows().load(apply.alpha) : 1;
  const Scalar beta = apply.beta != nullptr ? rows().load(apply.beta) : 0;
  const std::span steps = exchange_.steps();
  const PauliPasses& sum = static_cast<const Passes&>(form(apply));
  for (int64_t vector = 0; vector < apply.vectors; ++vector) {
    const int64_t place = vector * rows().local_bytes();
    exchange_.begin(static_cast<const std::byte*>(apply.x) + place);
    for (int64_t step = 0; step < std::ssize(steps); ++step) {
      exchange_.await(step);
      apply_step(sum, steps[step], alpha, beta, static_cast<std::byte*>(apply.y) + place, apply.finished);
    }
    exchange_.end();
  }
}

void PauliSum::apply_step(const PauliPasses& sum, const PauliExchange::Step& step, Scalar alpha, Scalar beta,
                          void* y, const RangeWork* finished) {
  const std::span offsets = exchange_.offsets();
  const int64_t piece = exchange_.piece_length(), piece_reals = piece * reals_a_value_;
  PauliTiles tiles{.first_pass = sum.find(offsets[step.first_offset] * piece_reals),
                   .last_pass = sum.find((offsets[step.last_offset - 1] + 1) * piece_reals),
                   .sources = sources_.data(),
                   .source_mask = static_cast<std::uint64_t>(piece_reals - 1)};
  for (int64_t p = tiles.first_pass, offset = step.first_offset; p < tiles.last_pass; ++p) {
    while (offsets[offset] < static_cast<int64_t>(sum.passes[p].flips / piece_reals)) ++offset;
    sources_[p] = exchange_.source(step, offset);
  }

  // The kernel's factors are real. So a complex alpha is split into a power of two, for the kernel, and a
  // `turn` of about length 1, which comes last: y = turn (2^k A x + (beta / turn) y).
  const double larger_part = std::max(std::abs(alpha.real()), std::abs(alpha.imag()));
  tiles.alpha = alpha.imag() == 0 ? alpha.real() : std::ldexp(1.0, std::ilogb(larger_part));
  const Scalar turn = alpha.imag() == 0 ? 1 : alpha / tiles.alpha;
  const Scalar kept = step.first_offset > 0 ? 1 : beta == 0.0 ? 0 : beta / turn;
  tiles.beta = kept.imag() == 0 ? kept.real() : 1;
  const bool last_stage = step.last_offset == std::ssize(offsets);

  constexpr int64_t range_reals = 8 * pauli_tile, work_a_thread = 1 << 17;
  const int64_t first = std::max(step.piece * piece, first_row_);
  const int64_t last = std::min((step.piece + 1) * piece, first_row_ + local_rows());
  const int64_t length = range_reals / reals_a_value_, first_range = first / length;
  const int64_t ranges = divide_up(last, length) - first_range;
  const int64_t work =
      std::min(ranges, work_a_thread) * range_reals * (tiles.last_pass - tiles.first_pass + 1);
  const int threads = std::min(threads_for(work, work_a_thread), range_threads());
  parallel_for(threads, threads, [&](int64_t thread) {
    for (int64_t k = ranges * thread / threads; k < ranges * (thread + 1) / threads; ++k) {
      const int64_t start = (first_range + k) * length;
      const Range range{std::max(start, first) - first_row_, std::min(start + length, last) - first_row_,
                        static_cast<int>(thread)};
      if (kept.imag() != 0) rows().combine(range, y, {{kept, y}});
      multiply_range(sum, tiles, range, y);
      if (last_stage && turn != 1.0) rows().combine(range, y, {{turn, y}});
      if (last_stage && finished != nullptr) (*finished)(range);
    }
  });
}

void PauliSum::multiply_range(const PauliPasses& sum, PauliTiles tiles, Range range, void* y) const {
  const int64_t real_bytes = value_bytes() / reals_a_value_, origin = first_row_ * reals_a_value_;
  const int64_t last = origin + range.last * reals_a_value_;
  for (int64_t first = origin + range.first * reals_a_value_; first < last; first = tiles.last) {
    std::byte* place = static_cast<std::byte*>(y) + (first - origin) * real_bytes;
    tiles.first = first - first % pauli_tile;
    if (first == tiles.first && last - first >= pauli_tile) {
      tiles.last = last - last % pauli_tile;
      tiles.y = place;
      kernel_(sum, tiles);
      continue;
    }
    // The rest of this tile is another rank's, or is past the end.
    PauliTile whole;
    tiles.last = tiles.first + pauli_tile;
    tiles.y = whole.at(0);
    std::byte* mine = whole.at((first - tiles.first) * real_bytes);
    const int64_t bytes = (std::min(last, tiles.last) - first) * real_bytes;
    if (tiles.beta != 0) std::memcpy(mine, place, bytes);
    kernel_(sum, tiles);
    std::memcpy(place, mine, bytes);
  }
}

// The words that flip nothing, times a vector of ones.
void PauliSum::diagonal(void* out) {
  PauliTile ones;
  for (int64_t i = 0; i < pauli_tile / reals_a_value_; ++i) rows().store(1, ones.at(i * value_bytes()));
  const PauliPasses& sum = static_cast<const Passes&>(form());
  const std::array<const void*, 2> sources{ones.at(0), ones.at(0)};
  const PauliTiles tiles{
      .last_pass = sum.find(reals_a_value_), .sources = sources.data(), .source_mask = pauli_tile - 1};
  rows().sweep([&](Range range) { multiply_range(sum, tiles, range, out); });
}

}  // namespace mpimgr::core
