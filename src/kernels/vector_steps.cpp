// Highway compiles this file once for each instruction set. The steps need only what the compiler's own
// vector types offer, so the same code also serves a build without Highway.
#include "kernels/vector_steps.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "base/scalar.hpp"
#include "config.hpp"

#if MPIMGR_HAVE_SIMD
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/vector_steps.cpp"
#include "kernels/simd.hpp"
HWY_BEFORE_NAMESPACE();
namespace mpimgr::core::HWY_NAMESPACE::steps {
constexpr int register_bytes = std::clamp<int>(HWY_MAX_BYTES, 16, 64);
#else
namespace mpimgr::core::steps {
constexpr int register_bytes = 16;
#endif

// One register of reals. Complex numbers lie as in memory: real, imaginary, real, ...
template <class Real, int Bytes = register_bytes>
struct Lanes {
  using Register [[gnu::vector_size(Bytes)]] = Real;
  static constexpr int64_t count = Bytes / sizeof(Real);

  // The lanes past `used` are zero, and their memory is not touched.
  [[gnu::always_inline]] static Lanes load_cached(const void* array, int64_t at, int64_t used) {
    Lanes lanes{};
    std::memcpy(&lanes.values, static_cast<const Real*>(array) + at, used * sizeof(Real));
    return lanes;
  }
  // Steps take turns on short runs, so the processor's own prefetch never gets ahead.
  template <int AheadBytes = 8192>
  [[gnu::always_inline]] static void prefetch(const void* array, int64_t at) {
    constexpr int64_t ahead = AheadBytes / sizeof(Real);
    __builtin_prefetch(static_cast<const Real*>(array) + at + ahead, 0, 2);
  }
  [[gnu::always_inline]] static Lanes load(const void* array, int64_t at, int64_t used) {
    prefetch(array, at);
    return load_cached(array, at, used);
  }
  [[gnu::always_inline]] void store(void* array, int64_t at, int64_t used) const {
    std::memcpy(static_cast<Real*>(array) + at, &values, used * sizeof(Real));
  }
  [[gnu::always_inline]] static Lanes pairs(Real even, Real odd) {
    Lanes lanes{};
    for (int i = 0; i < count; ++i) lanes.values[i] = i % 2 == 0 ? even : odd;
    return lanes;
  }
  // Lane i takes lane (i & Keep) ^ Flip.
  template <int Keep, int Flip, int... I>
  [[gnu::always_inline]] Lanes shuffled(std::integer_sequence<int, I...> /*lanes*/) const {
    return {Register{values[(I & Keep) ^ Flip]...}};
  }
  using Indices = std::make_integer_sequence<int, count>;
  [[gnu::always_inline]] Lanes swapped() const { return shuffled<~0, 1>(Indices()); }
  [[gnu::always_inline]] Lanes real_parts() const { return shuffled<~1, 0>(Indices()); }
  [[gnu::always_inline]] Lanes imaginary_parts() const { return shuffled<~1, 1>(Indices()); }
  // GCC 12 makes five instructions of __builtin_convertvector, and one of this.
  template <class Wide, int... I>
  [[gnu::always_inline]] Wide widened(std::integer_sequence<int, I...> /*lanes*/) const {
    return {typename Wide::Register{values[I]...}};
  }
  [[gnu::always_inline]] Lanes operator+(const Lanes& other) const { return {values + other.values}; }
  [[gnu::always_inline]] Lanes operator*(const Lanes& other) const { return {values * other.values}; }

  Register values;
};

// Calls step(at, used) for each register of the reals from `first` up to `last`.
template <int64_t Count, class Step>
[[gnu::always_inline]] inline void by_registers(int64_t first, int64_t last, const Step& step) {
  for (; first + Count <= last; first += Count) step(first, Count);
  if (first < last) step(first, last - first);
}

template <class Real, bool ComplexFactors, int Terms>
void combine_few(void* out, const Term* terms, int64_t first, int64_t last) {
  using L = Lanes<Real>;
  std::array<L, Terms> real, imaginary;
  std::array<const void*, Terms> vectors;
  for (int k = 0; k < Terms; ++k) {
    const std::complex<Real> factor(terms[k].factor);
    real[k] = L::pairs(factor.real(), factor.real());
    imaginary[k] = L::pairs(-factor.imag(), factor.imag());
    vectors[k] = terms[k].vector;
  }
  by_registers<L::count>(first, last, [=](int64_t at, int64_t used) __attribute__((always_inline)) {
    L sum{};
#pragma GCC unroll 3
    for (int k = 0; k < Terms; ++k) {
      const L x = L::load(vectors[k], at, used);
      const L term = ComplexFactors ? real[k] * x + imaginary[k] * x.swapped() : real[k] * x;
      sum = k == 0 ? term : sum + term;
    }
    sum.store(out, at, used);
  });
}

template <class Real, bool ComplexFactors>
void combine_reals(void* out, std::span<const Term> terms, int64_t first, int64_t last) {
  if (terms.empty()) return std::fill(static_cast<Real*>(out) + first, static_cast<Real*>(out) + last, 0);
  constexpr std::array by_count{combine_few<Real, ComplexFactors, 1>, combine_few<Real, ComplexFactors, 2>,
                                combine_few<Real, ComplexFactors, 3>};
  by_count[std::min<size_t>(terms.size(), 3) - 1](out, terms.data(), first, last);
  for (size_t k = 3; k < terms.size(); k += 2) {
    const size_t more = std::min<size_t>(terms.size() - k, 2);
    const std::array<Term, 3> next{Term{1, out}, terms[k], terms[k + more - 1]};
    by_count[more](out, next.data(), first, last);
  }
}

template <class V>
void combine(void* out, std::span<const Term> terms, int64_t first, int64_t last) {
  if constexpr (is_complex<V>) {
    if (std::ranges::any_of(terms, [](const Term& term) { return term.factor.imag() != 0; }))
      return combine_reals<RealOf<V>, true>(out, terms, 2 * first, 2 * last);
  }
  constexpr int parts = is_complex<V> ? 2 : 1;
  combine_reals<RealOf<V>, false>(out, terms, parts * first, parts * last);
}

template <class V>
void multiply_elements(void* out, const void* d, const void* x, int64_t first, int64_t last) {
  using L = Lanes<RealOf<V>>;
  constexpr int parts = is_complex<V> ? 2 : 1;
  const L signs = L::pairs(-1, 1);
  by_registers<L::count>(
      parts * first, parts * last, [=](int64_t at, int64_t used) __attribute__((always_inline)) {
        const L a = L::load(d, at, used), b = L::load(x, at, used);
        const L product = parts == 2 ? a.real_parts() * b + signs * a.imaginary_parts() * b.swapped() : a * b;
        product.store(out, at, used);
      });
}

template <class V>
Scalar dot(const void* x, const void* y, int64_t first, int64_t last) {
  using Wide = Lanes<double>;
  using Narrow = Lanes<RealOf<V>, Wide::count * sizeof(RealOf<V>)>;
  constexpr int parts = is_complex<V> ? 2 : 1, strands = 4;
  // Of x[i] y[i], and of x[i] y[i ^ 1]. Several strands hide the latency of an add.
  std::array<Wide, strands> straight{}, crossed{};
  const auto add = [&](int strand, int64_t at, int64_t used) __attribute__((always_inline)) {
    const Wide a = Narrow::load(x, at, used).template widened<Wide>(typename Narrow::Indices());
    const Wide b = Narrow::load(y, at, used).template widened<Wide>(typename Narrow::Indices());
    straight[strand] = straight[strand] + a * b;
    if (parts == 2) crossed[strand] = crossed[strand] + a * b.swapped();
  };
  int64_t at = parts * first;
  for (; at + strands * Wide::count <= parts * last; at += strands * Wide::count) {
#pragma GCC unroll 4
    for (int strand = 0; strand < strands; ++strand) add(strand, at + strand * Wide::count, Wide::count);
  }
  for (; at < parts * last; at += Wide::count) add(0, at, std::min(Wide::count, parts * last - at));

  const Wide reals = (straight[0] + straight[1]) + (straight[2] + straight[3]);
  const Wide imaginaries = (crossed[0] + crossed[1]) + (crossed[2] + crossed[3]);
  Scalar sum = 0;
  for (int i = 0; i < Wide::count; i += 2)
    sum += Scalar(reals.values[i] + reals.values[i + 1], imaginaries.values[i] - imaginaries.values[i + 1]);
  return sum;
}

// The sums of a tile of dots or of a rotation fill half of the registers.
constexpr int tile_height = 4, tile_width = register_bytes == 64 ? 4 : 2;

// The dots of up to tile_height `xs` with Width `ys`. The sums of one y lie `stride` after those of the last.
template <class V, int Width>
void add_tile_of_dots(VectorList xs, void* const* ys, int64_t first, int64_t last, double* sums,
                      int64_t stride) {
  using Wide = Lanes<double>;
  using Narrow = Lanes<RealOf<V>, Wide::count * sizeof(RealOf<V>)>;
  constexpr int parts = is_complex<V> ? 2 : 1;
  std::array<const void*, tile_height + Width> vectors;
  for (int i = 0; i < tile_height; ++i) vectors[i] = xs[std::min<size_t>(i, xs.size() - 1)];
  std::copy_n(ys, Width, vectors.begin() + tile_height);
  std::array<std::array<Wide, tile_height>, Width * parts> totals{};
  const auto add = [&](int64_t at, int64_t used) __attribute__((always_inline)) {
    std::array<Wide, tile_height + Width> loaded;
#pragma GCC unroll 8
    for (int k = 0; k < tile_height + Width; ++k)
      loaded[k] = Narrow::load(vectors[k], at, used).template widened<Wide>(typename Narrow::Indices());
#pragma GCC unroll 4
    for (int j = 0; j < Width * parts; ++j) {
      const Wide y =
          j % parts == 0 ? loaded[tile_height + j / parts] : loaded[tile_height + j / parts].swapped();
#pragma GCC unroll 4
      for (int i = 0; i < tile_height; ++i) totals[j][i] = totals[j][i] + loaded[i] * y;
    }
  };
  by_registers<Wide::count>(parts * first, parts * last, add);
  const auto final_totals = totals;  // Indexing `totals` by a variable would keep it out of the registers.
  for (int j = 0; j < Width * parts; ++j) {
    for (int i = 0; i < std::ssize(xs); ++i) {
      const auto& lanes = final_totals[j][i].values;
      double even = 0, odd = 0;
      for (int lane = 0; lane < Wide::count; lane += 2) {
        even += lanes[lane];
        odd += lanes[lane + 1];
      }
      sums[(i + j / parts * stride) * parts + j % parts] += j % parts == 0 ? even + odd : even - odd;
    }
  }
}

template <class V>
void add_dots(VectorList xs, VectorList ys, int64_t first, int64_t last, double* sums) {
  constexpr int parts = is_complex<V> ? 2 : 1, widest = tile_width / parts;
  const int64_t height = std::ssize(xs);
  for (int64_t j = 0; j < std::ssize(ys);) {
    const int64_t left = std::ssize(ys) - j, width = left >= widest ? widest : std::min<int64_t>(left, 2);
    const auto add_tile = width == widest ? add_tile_of_dots<V, widest>
                          : width == 2    ? add_tile_of_dots<V, std::min(2, widest)>
                                          : add_tile_of_dots<V, 1>;
    for (int64_t i = 0; i < height; i += tile_height) {
      add_tile(xs.subspan(i, std::min<int64_t>(tile_height, height - i)), &ys[j], first, last,
               sums + (i + j * height) * parts, height);
    }
    j += width;
  }
}

// Writes `used` reals of Height outputs, from the pieces of all inputs.
template <class Real, int Height>
void rotate_piece(const Real* pieces, int64_t inputs, const Real* weights, void* const* out, int64_t at,
                  int64_t used) {
  using L = Lanes<Real>;
  constexpr int64_t piece = Rotation::piece_bytes / sizeof(Real), span = tile_width * L::count;
  for (int64_t done = 0; done < used; done += span) {
    std::array<std::array<L, tile_width>, Height> sums{};
    for (int64_t i = 0; i < inputs; ++i) {
#pragma GCC unroll 4
      for (int k = 0; k < tile_width; ++k) {
        const L x = L::load_cached(pieces, i * piece + done + k * L::count, L::count);
#pragma GCC unroll 4
        for (int j = 0; j < Height; ++j) sums[j][k] = sums[j][k] + L{x.values * weights[i + j * inputs]};
      }
    }
#pragma GCC unroll 4
    for (int j = 0; j < Height; ++j) {
      std::array<Real, span> partial;
      Real* place = static_cast<Real*>(out[j]) + at + done;
      const bool whole = done + span <= used;
#pragma GCC unroll 4
      for (int k = 0; k < tile_width; ++k)
        sums[j][k].store(whole ? place : partial.data(), k * L::count, L::count);
      if (!whole) std::copy_n(partial.begin(), used - done, place);
    }
  }
}

// A complex weight is two real ones: for the input, and for i times the input.
template <class Real>
void rotate_reals(const Rotation& rotation, int64_t first, int64_t last, Real* pieces) {
  using L = Lanes<Real>;
  constexpr int64_t piece = Rotation::piece_bytes / sizeof(Real);
  const int64_t copies = rotation.complex_weights ? 2 : 1, inputs = copies * std::ssize(rotation.in);
  const auto* weights = static_cast<const Real*>(rotation.weights);
  const L signs = L::pairs(-1, 1);
  for (int64_t at = first; at < last; at += piece) {
    const int64_t used = std::min(piece, last - at);
    if (used < piece) std::fill_n(pieces, inputs * piece, 0);
    for (int64_t i = 0; i < inputs; i += copies) {
      const void* input = rotation.in[i / copies];
      by_registers<L::count>(0, used, [=](int64_t k, int64_t lanes) __attribute__((always_inline)) {
        L::template prefetch<2 * Rotation::piece_bytes>(input, at + k);
        const L x = L::load_cached(input, at + k, lanes);
        x.store(pieces, i * piece + k, L::count);
        if (copies == 2) (signs * x.swapped()).store(pieces, (i + 1) * piece + k, L::count);
      });
    }
    for (int64_t j = 0; j < std::ssize(rotation.out);) {
      const bool full = j + tile_height <= std::ssize(rotation.out);
      (full ? rotate_piece<Real, tile_height> : rotate_piece<Real, 1>)(pieces, inputs, weights + j * inputs,
                                                                       &rotation.out[j], at, used);
      j += full ? tile_height : 1;
    }
  }
}

template <class V>
void rotate(const Rotation& rotation, int64_t first, int64_t last, void* scratch) {
  constexpr int parts = is_complex<V> ? 2 : 1;
  rotate_reals(rotation, parts * first, parts * last, static_cast<RealOf<V>*>(scratch));
}

VectorSteps for_type(mpimgr_type type) {
  return with_value_type(type, []<class V>(V) {
    return VectorSteps{combine<V>, multiply_elements<V>, dot<V>, add_dots<V>, rotate<V>};
  });
}

}  // namespace steps

#if MPIMGR_HAVE_SIMD
HWY_AFTER_NAMESPACE();
#if HWY_ONCE
mpimgr::core::VectorSteps mpimgr::core::vector_steps(mpimgr_type type) {
  return MPIMGR_FOR_TARGET(steps::for_type)(type);
}
#endif
#else
mpimgr::core::VectorSteps mpimgr::core::vector_steps(mpimgr_type type) { return steps::for_type(type); }
#endif
