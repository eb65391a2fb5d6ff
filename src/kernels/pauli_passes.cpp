#include "kernels/pauli_passes.hpp"

#include <map>

#include "base/scalar.hpp"
#include "config.hpp"

namespace mpimgr::core {
namespace {

constexpr std::uint64_t within_tile = pauli_tile - 1;

// Weights by their signs, and those by their flips.
using SignWeights = std::map<std::uint64_t, double>;
using RealWords = std::map<std::uint64_t, SignWeights>;

bool has_single_reals(mpimgr_type type) { return type == MPIMGR_FLOAT32 || type == MPIMGR_COMPLEX64; }

RealWords real_words(std::span<const PauliWord> words, std::span<const std::complex<double>> coefficients,
                     bool complex) {
  RealWords reals;
  for (size_t k = 0; k < words.size(); ++k) {
    const auto [flips, signs] = words[k];
    const std::complex<double> value = words[k].weight(coefficients[k]);
    if (complex) {
      reals[2 * flips][2 * signs] += value.real();
      reals[2 * flips + 1][2 * signs + 1] -= value.imag();
    } else {
      reals[flips][signs] += value.real();
    }
  }
  for (auto& [flips, weights] : reals) std::erase_if(weights, [](const auto& at) { return at.second == 0; });
  std::erase_if(reals, [](const auto& at) { return at.second.empty(); });
  return reals;
}

// Keeps one copy of each pattern.
class PatternTable {
 public:
  PatternTable(Bytes& patterns, bool single) : patterns_(patterns), single_(single) { place_of({{0, 1}}); }

  // The pattern that is the sum of these weights, whose signs lie within the tile.
  int64_t place_of(const SignWeights& weights) {
    const auto [at, added] = places_.try_emplace(weights, std::ssize(places_) * pauli_tile);
    if (added) single_ ? append<float>(weights) : append<double>(weights);
    return at->second;
  }

 private:
  template <class Real>
  void append(const SignWeights& weights) {
    auto* pattern = reinterpret_cast<Real*>(patterns_.extend(pauli_tile * sizeof(Real)));
    for (std::uint64_t i = 0; i < pauli_tile; ++i) {
      double sum = 0;
      for (const auto& [signs, value] : weights) sum += std::popcount(i & signs) % 2 == 0 ? value : -value;
      pattern[i] = static_cast<Real>(sum);
    }
  }

  Bytes& patterns_;
  bool single_;
  std::map<SignWeights, int64_t> places_;
};

template <class Real>
void multiply_tile_plainly(const PauliPasses& sum, const PauliTiles& tiles, std::uint64_t start, Real* y) {
  const auto beta = static_cast<Real>(tiles.beta);
  for (int64_t i = 0; i < pauli_tile; ++i) y[i] = beta == 0 ? 0 : beta * y[i];
  for (int64_t p = tiles.first_pass; p < tiles.last_pass; ++p) {
    const PauliPasses::Pass& pass = sum.passes[p];
    std::array<Real, pauli_tile> entries{};
    for (int64_t k = pass.first_part; k < pass.last_part; ++k) {
      const auto factor = static_cast<Real>(tiles.alpha * sum.factor(sum.parts[k], start));
      const Real* pattern = reinterpret_cast<const Real*>(sum.patterns.data()) + sum.parts[k].pattern;
      for (int64_t i = 0; i < pauli_tile; ++i) entries[i] += factor * pattern[i];
    }
    const auto* x = static_cast<const Real*>(tiles.sources[p]);
    const std::uint64_t first = (start ^ pass.flips) & tiles.source_mask;
    for (std::uint64_t i = 0; i < pauli_tile; ++i) y[i] += entries[i] * x[first ^ i];
  }
}

template <class Real>
void multiply_tiles_plainly(const PauliPasses& sum, const PauliTiles& tiles) {
  for (int64_t done = 0; done < tiles.last - tiles.first; done += pauli_tile)
    multiply_tile_plainly(sum, tiles, tiles.first + done, static_cast<Real*>(tiles.y) + done);
}

}  // namespace

PauliPasses::PauliPasses(std::span<const PauliWord> words, std::span<const std::complex<double>> coefficients,
                         mpimgr_type type) {
  PatternTable table(patterns, has_single_reals(type));
  const auto add_part = [&](const SignWeights& within, const SignWeights& above) {
    Part part{.pattern = table.place_of(within), .first_weight = std::ssize(weights)};
    for (const auto& [signs, value] : above) {
      if (part.signs != 0) {
        weights.push_back({signs, value});
        continue;
      }
      part.signs = signs;
      part.by_parity[0] += value;
      part.by_parity[1] += signs == 0 ? value : -value;
    }
    part.last_weight = std::ssize(weights);
    parts.push_back(part);
  };
  const bool complex = type == MPIMGR_COMPLEX64 || type == MPIMGR_COMPLEX128;
  for (const auto& [flips, by_signs] : real_words(words, coefficients, complex)) {
    // Words with the same signs above the tile share a pattern; of the rest, those with the same signs within
    // it share a factor.
    std::map<std::uint64_t, SignWeights> by_above, by_within;
    for (const auto& [signs, value] : by_signs) by_above[signs & ~within_tile][signs & within_tile] = value;
    const int64_t first = std::ssize(parts);
    for (const auto& [above, within] : by_above) {
      if (within.size() > 1) {
        add_part(within, {{above, 1}});
      } else {
        by_within[within.begin()->first][above] = within.begin()->second;
      }
    }
    for (const auto& [within, above] : by_within) add_part({{within, 1}}, above);
    passes.push_back({flips, first, std::ssize(parts)});
  }
}

int64_t PauliPasses::find(std::uint64_t flips) const {
  return std::ranges::lower_bound(passes, flips, {}, &Pass::flips) - passes.begin();
}

int64_t PauliPasses::bytes() const {
  return std::span(passes).size_bytes() + std::span(parts).size_bytes() + std::span(weights).size_bytes() +
         patterns.bytes();
}

PauliKernel pauli_kernel(mpimgr_type type, [[maybe_unused]] bool reproducible) {
  const bool single = has_single_reals(type);
#if MPIMGR_HAVE_SIMD
  if (const PauliKernel kernel = simd_pauli_kernel(single, !reproducible)) return kernel;
#endif
  return single ? multiply_tiles_plainly<float> : multiply_tiles_plainly<double>;
}

}  // namespace mpimgr::core
