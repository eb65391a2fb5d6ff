// Highway compiles this file once for each instruction set.
#include "kernels/half_kernels.hpp"

#include <bit>

#include "base/scalar.hpp"

#define HWY_TARGET_INCLUDE "kernels/half_kernels.cpp"
#include "kernels/simd.hpp"

HWY_BEFORE_NAMESPACE();
namespace mpimgr::core::HWY_NAMESPACE {

#if HWY_TARGET == HWY_SCALAR || HWY_TARGET == HWY_EMU128

HalfKernel half_kernel_for(mpimgr_type /*type*/) { return nullptr; }

#else

namespace hn = hwy::HWY_NAMESPACE;

// The sums of one vector's neighbouring rows, in registers. With complex values a, they are kept as
// (sum of Re(a) x) + i (sum of Im(a) x).
template <class V>
struct HalfTile {
  using Real = RealOf<V>;
  using Tag = hn::ScalableTag<Real>;
  using Register = hn::Vec<Tag>;
  static constexpr int64_t registers = 4, step = hn::MaxLanes(Tag()) * sizeof(Real) / sizeof(V);
  static constexpr int64_t rows = registers * step;
  static_assert(widest_tile % rows == 0);

  HWY_INLINE static Register load(const V* from) {
    return hn::LoadU(Tag(), reinterpret_cast<const Real*>(from));
  }
  HWY_INLINE static void prefetch(const V* from) {
    for (int64_t i = 0; i < rows; i += cache_line / sizeof(V)) __builtin_prefetch(from + i);
  }
  HWY_INLINE static Register times_i(Register a) {
    return hn::Mul(hn::Reverse2(Tag(), a), hn::OddEven(hn::Set(Tag(), 1), hn::Set(Tag(), -1)));
  }

  HWY_INLINE void clear() {
    for (int i = 0; i < registers; ++i) first[i] = second[i] = hn::Zero(Tag());
  }
  HWY_INLINE void add(int i, Register as, bool conjugated, const V* x) {
    const Register xs = load(x + i * step);
    if constexpr (is_complex<V>) {
      first[i] = hn::MulAdd(hn::DupEven(as), xs, first[i]);
      second[i] = hn::MulAdd(hn::Mul(hn::DupOdd(as), hn::Set(Tag(), conjugated ? -1 : 1)), xs, second[i]);
    } else {
      first[i] = hn::MulAdd(as, xs, first[i]);
    }
  }
  // False, with nothing written, unless the sums are finite.
  HWY_INLINE bool finish(V alpha, bool overwrite, V* y) {
    auto finite = hn::FirstN(Tag(), hn::MaxLanes(Tag()));
#pragma GCC unroll 4
    for (int i = 0; i < registers; ++i) {
      if constexpr (is_complex<V>) first[i] = hn::Add(first[i], times_i(second[i]));
      finite = hn::And(finite, hn::IsFinite(first[i]));
    }
    if (!hn::AllTrue(Tag(), finite)) return false;
#pragma GCC unroll 4
    for (int i = 0; i < registers; ++i) {
      Register sum = hn::Mul(first[i], hn::Set(Tag(), std::real(alpha)));
      if constexpr (is_complex<V>) sum = hn::MulAdd(times_i(first[i]), hn::Set(Tag(), alpha.imag()), sum);
      sum = hn::Add(sum, overwrite ? hn::Zero(Tag()) : load(y + i * step));
      hn::StoreU(sum, Tag(), reinterpret_cast<Real*>(y + i * step));
    }
    return true;
  }

  Register first[registers], second[registers];
};

// Any one tile, of which only the rows in `wanted` are written. Where it meets an end of x, it reads a copy
// that goes on with zeros.
template <class V>
HWY_NOINLINE void multiply_edge_tile(const HalfProduct& product, int64_t row, Range wanted, int64_t vector) {
  using Tile = HalfTile<V>;
  const V* x = static_cast<const V*>(product.operands.x) + vector * product.rows;
  V* y = static_cast<V*>(product.operands.y) + vector * product.rows;
  V copy[Tile::rows];
  const auto copy_of = [&](const V* from, int64_t start, Range inside) {
    for (int64_t i = 0; i < Tile::rows; ++i)
      copy[i] = start + i >= inside.first && start + i < inside.last ? from[start + i] : V{};
    return copy;
  };
  Tile tile;
  tile.clear();
  const auto add = [&](const V* values, int64_t column, bool conjugated) HWY_ATTR {
    if (column <= -Tile::rows || column >= product.rows) return;
    const bool inside = column >= 0 && column + Tile::rows <= product.rows;
    const V* near = inside ? x + column : copy_of(x, column, {0, product.rows});
#pragma GCC unroll 4
    for (int i = 0; i < Tile::registers; ++i)
      tile.add(i, Tile::load(values + i * Tile::step), conjugated, near);
  };
  const V* values = static_cast<const V*>(product.values) + row;
  add(values, row, product.conjugated.on);
  for (const int64_t shift : product.shifts.subspan(1)) {
    values += product.stride;
    add(values, row + shift, product.conjugated.above);
    add(values - shift, row - shift, product.conjugated.below);
  }
  if (!product.overwrite) copy_of(y, row, wanted);
  if (!tile.finish(*static_cast<const V*>(product.operands.alpha), product.overwrite, copy))
    return product.redo(wanted, vector);
  std::copy(copy + (wanted.first - row), copy + (wanted.last - row), y + wanted.first);
}

// Prefetches values, one array's tile at each call. Memory serves many interleaved streams a third slower, so
// with many arrays it goes through the next block of rows array by array. With few, a block is one tile.
template <class V>
class ValuePrefetcher {
 public:
  ValuePrefetcher(const HalfProduct& product, int64_t row, int64_t ahead)
      : stride_(product.stride), block_bits_(product.shifts.size() > 6 ? page_bits : 0) {
    const int64_t block = tile << block_bits_, inside = row & (block - 1);
    next_block_ = static_cast<const V*>(product.values) + row - inside + std::max(block, ahead);
    turn_ = inside / tile * std::ssize(product.shifts);
  }

  HWY_INLINE void prefetch() {
    const int64_t array = turn_ >> block_bits_;
    HalfTile<V>::prefetch(next_block_ + array * stride_ + (turn_ - (array << block_bits_)) * tile);
    ++turn_;
  }

 private:
  static constexpr int64_t tile = HalfTile<V>::rows;
  static constexpr int page_bits = std::countr_zero(4096 / (tile * sizeof(V)));

  const V* next_block_;
  int64_t stride_, turn_;
  int block_bits_;  // A block has 2 to this power tiles.
};

// Whole tiles that stay inside x. `Vectors` vectors, from number `first` on, share each load of the matrix.
template <int Vectors, class V>
HWY_NOINLINE void multiply_inner_tiles(const HalfProduct& product, Range rows, int64_t first) {
  using Tile = HalfTile<V>;
  constexpr int64_t ahead = 1024 / sizeof(V), line = cache_line / sizeof(V);
  const int64_t length = product.rows, stride = product.stride;
  const V alpha = *static_cast<const V*>(product.operands.alpha);
  const V* x = static_cast<const V*>(product.operands.x) + first * length;
  V* y = static_cast<V*>(product.operands.y) + first * length;
  const auto prefetch = [](const V* from) HWY_ATTR { Tile::prefetch(from + ahead); };
  for (int64_t row = rows.first; row < rows.last; row += Tile::rows) {
    Tile tiles[Vectors];
#pragma GCC unroll 4
    for (int v = 0; v < Vectors; ++v) {
      tiles[v].clear();
      prefetch(x + v * length + row + product.farthest);
      prefetch(y + v * length + row);
    }
    const auto add = [&](const V* values, int64_t column, bool conjugated) HWY_ATTR {
#pragma GCC unroll 4
      for (int i = 0; i < Tile::registers; ++i) {
        const auto as = Tile::load(values + i * Tile::step);
#pragma GCC unroll 4
        for (int v = 0; v < Vectors; ++v) tiles[v].add(i, as, conjugated, x + v * length + column);
      }
    };
    const V* values = static_cast<const V*>(product.values) + row;
    int64_t fetched = 0;
    ValuePrefetcher<V> next(product, row, ahead);
    next.prefetch();
    add(values, row, product.conjugated.on);
    for (const int64_t shift : product.shifts.subspan(1)) {
      values += stride;
      next.prefetch();
      // Several vectors push what the far diagonals read out of the L2 cache. Neighbouring ones read the same
      // x.
      if (Vectors > 1 && shift > 8 * ahead) {
        prefetch(values - shift);
        if (std::abs(shift - fetched) > 2 * line) {
          fetched = shift;
          for (int v = 0; v < Vectors; ++v) {
            prefetch(x + v * length + row - shift);
            prefetch(x + v * length + row + shift);
          }
        }
      }
      add(values, row + shift, product.conjugated.above);
      add(values - shift, row - shift, product.conjugated.below);
    }
    unsigned unfinished = 0;
#pragma GCC unroll 4
    for (int v = 0; v < Vectors; ++v)
      unfinished |= tiles[v].finish(alpha, product.overwrite, y + v * length + row) ? 0U : 1U << v;
    for (; unfinished != 0; unfinished &= unfinished - 1)
      product.redo({row, row + Tile::rows}, first + __builtin_ctz(unfinished));
  }
}

// Tiles start at multiples of their length, so that a row's result does not depend on where a range does.
template <class V>
void multiply_half(const HalfProduct& product, Range rows) {
  constexpr int64_t tile = HalfTile<V>::rows;
  constexpr int together = is_complex<V> ? 1 : HWY_TARGET == HWY_AVX2 ? 2 : 4;  // As the registers hold.
  const int64_t vectors = product.operands.vectors;
  const int64_t inner_end = std::min(rows.last, product.rows - product.farthest) / tile * tile;
  for (int64_t row = rows.first / tile * tile; row < rows.last;) {
    int64_t vector = 0;
    if (row >= std::max(rows.first, product.farthest) && row < inner_end) {
      const Range inner{std::exchange(row, inner_end), inner_end};
      for (; vector + together <= vectors; vector += together)
        multiply_inner_tiles<together, V>(product, inner, vector);
      for (; vector < vectors; ++vector) multiply_inner_tiles<1, V>(product, inner, vector);
    } else {
      const Range wanted{std::max(row, rows.first), std::min(row + tile, rows.last)};
      for (; vector < vectors; ++vector) multiply_edge_tile<V>(product, row, wanted, vector);
      row += tile;
    }
  }
}

HalfKernel half_kernel_for(mpimgr_type type) {
  return with_value_type(type, []<class V>(V) -> HalfKernel { return multiply_half<V>; });
}

#endif

}  // namespace mpimgr::core::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace mpimgr::core {

HalfKernel half_kernel(mpimgr_type type) {
  if (simd_target() == std::string_view("none")) return nullptr;
  return MPIMGR_FOR_TARGET(half_kernel_for)(type);
}

}  // namespace mpimgr::core
#endif
