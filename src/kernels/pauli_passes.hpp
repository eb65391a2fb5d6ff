// A sum of Pauli words, arranged for multiplying. A word takes element r of y from element r ^ flips of x,
// with a sign that is the parity of r & signs:
//
//   word   flips  signs   y[r] +=
//   XZ     10     01      (-1)^(bit 0 of r) x[r ^ 2]
//   YY     11     11      (-i)^2 (-1)^(bit 1 + bit 0 of r) x[r ^ 3]
//
// Complex vectors are seen as real ones with one more bit, the lowest. Multiplying by i flips that bit and
// takes a sign from it, just as a letter does; so all that follows is real, and its indices count reals.
#pragma once

#include <mpimgr/c/builtins.h>

#include <array>
#include <bit>
#include <complex>
#include <cstdint>
#include <span>
#include <vector>

#include "base/buffer.hpp"

namespace mpimgr::core {

// X sets a bit of `flips`, Z one of `signs`, and Y one of each.
struct PauliWord {
  std::uint64_t flips = 0, signs = 0;

  int count_y() const { return std::popcount(flips & signs); }
  // The word's entry in row 0, times that coefficient.
  std::complex<double> weight(std::complex<double> coefficient) const {
    for (int turn = 0; turn < count_y() % 4; ++turn) coefficient = {coefficient.imag(), -coefficient.real()};
    return coefficient;
  }
};

// -1 if an odd number of the bits are set, and otherwise 1.
inline double pauli_sign(std::uint64_t bits) { return 1 - 2 * __builtin_parityll(bits); }

// The reals of y that are worked on at once. A tile starts at a multiple of this.
inline constexpr int64_t pauli_tile = 128;

// The words that flip the same bits make one pass over x. On a tile their sum is a sum of parts, each a
// fixed pattern times a factor that depends on the bits above the tile.
struct PauliPasses {
  struct Weight {
    std::uint64_t signs;  // Above the tile.
    double value;
  };
  // Most factors have at most two values, which a parity chooses between. Any further weights are added.
  struct Part {
    int64_t pattern;  // Where it starts in `patterns`, or `all_ones`.
    std::uint64_t signs = 0;
    std::array<double, 2> by_parity{};
    int64_t first_weight = 0, last_weight = 0;
  };
  struct Pass {
    std::uint64_t flips;
    int64_t first_part, last_part;
  };
  static constexpr int64_t all_ones = 0;

  // One coefficient a word. For a real type, every word has an even number of Ys.
  PauliPasses(std::span<const PauliWord> words, std::span<const std::complex<double>> coefficients,
              mpimgr_type type);

  double factor(const Part& part, std::uint64_t tile_start) const {
    double sum = part.by_parity[std::popcount(tile_start & part.signs) & 1];
    for (int64_t k = part.first_weight; k < part.last_weight; ++k) {
      const std::uint64_t odd = std::popcount(tile_start & weights[k].signs);
      sum += std::bit_cast<double>(std::bit_cast<std::uint64_t>(weights[k].value) ^ (odd << 63U));
    }
    return sum;
  }
  // The first pass whose flips are at least these.
  int64_t find(std::uint64_t flips) const;
  int64_t bytes() const;

  std::vector<Pass> passes;  // By rising flips.
  std::vector<Part> parts;
  std::vector<Weight> weights;
  Bytes patterns;  // Reals of the type's precision.
};

// y = beta y + alpha (some passes) x, on whole tiles. With beta 0, y is not read. The passes are added one
// after another, so the bits of y do not depend on how they are shared out among calls.
struct PauliTiles {
  int64_t first_pass = 0, last_pass = 0;
  // Pass p takes the real with index i from sources[p][i & source_mask].
  const void* const* sources = nullptr;
  std::uint64_t source_mask = 0;
  int64_t first = 0, last = 0;  // Global indices of reals.
  void* y = nullptr;            // Real number `first`.
  double alpha = 1, beta = 0;
};

using PauliKernel = void (*)(const PauliPasses&, const PauliTiles&);

// The fastest for this processor. A `reproducible` one fuses no multiply with an add, so that its bits do not
// depend on the processor either.
PauliKernel pauli_kernel(mpimgr_type type, bool reproducible);
// Null where there is no SIMD target. Only in a build with SIMD.
PauliKernel simd_pauli_kernel(bool single, bool fused);

}  // namespace mpimgr::core
