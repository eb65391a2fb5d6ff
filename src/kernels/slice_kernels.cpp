// Highway compiles this file once for each instruction set.
//
// The kernels multiply a diagonal's gaps like its entries. That adds 0, unless x is infinite or NaN there; so
// a slice that meets such a value is done again by a plain loop that follows the masks.
#include "kernels/slice_kernels.hpp"

#include <optional>

#include "base/scalar.hpp"

#define HWY_TARGET_INCLUDE "kernels/slice_kernels.cpp"
#include "kernels/simd.hpp"

HWY_BEFORE_NAMESPACE();
namespace mpimgr::core::HWY_NAMESPACE {

#if HWY_TARGET == HWY_SCALAR || HWY_TARGET == HWY_EMU128

SliceKernels slice_kernels_for(mpimgr_type /*type*/, bool /*ordered*/) { return {}; }

#else

namespace hn = hwy::HWY_NAMESPACE;

template <class V>
HWY_INLINE void prefetch_slice(const V* first) {
  for (size_t at = 0; at < slice_rows * sizeof(V); at += 64)
    __builtin_prefetch(reinterpret_cast<const char*>(first) + at);
}

// Else the compiler adds a slice's row to x anew for each diagonal.
template <class V>
HWY_INLINE const V* in_a_register(const V* address) {
  asm("" : "+r"(address));
  return address;
}

// The items of a Values, one after another. V is the type that is stored, which is real if the imaginary
// parts were left out.
template <class V, bool Coded>
class Items {
 public:
  explicit Items(const Values& values)
      : items_(reinterpret_cast<const V*>(values.items.data())), codes_(values.codes.data()) {}

  const V* operator[](int64_t d) const { return items_ + (Coded ? codes_[d] : d) * slice_rows; }
  void prefetch(int64_t d) const {
    if constexpr (!Coded) prefetch_slice((*this)[d] + 4096 / sizeof(V));
  }
  void skip(int64_t count) {
    if constexpr (Coded) {
      codes_ += count;
    } else {
      items_ += count * slice_rows;
    }
  }

 private:
  const V* items_;
  const uint8_t* codes_;
};

// 8 values in registers. Complex ones lie as in memory: real, imaginary, real, ...
template <class V>
struct SliceVector {
  using Real = RealOf<V>;
  static constexpr size_t reals = slice_rows * sizeof(V) / sizeof(Real);
  using Tag = hn::CappedTag<Real, reals>;
  static constexpr size_t lanes = hn::MaxLanes(Tag()), count = reals / lanes;

  template <class F>
  HWY_INLINE static SliceVector make(F vector) {
    SliceVector made;
#pragma GCC unroll 8
    for (size_t i = 0; i < count; ++i) made.part[i] = vector(i);
    return made;
  }
  HWY_INLINE static SliceVector all(Real real, Real imaginary) {
    return make([&](size_t)
                    HWY_ATTR { return hn::OddEven(hn::Set(Tag(), imaginary), hn::Set(Tag(), real)); });
  }
  HWY_INLINE static SliceVector zero() {
    return make([](size_t) HWY_ATTR { return hn::Zero(Tag()); });
  }
  HWY_INLINE static SliceVector load(const V* from) {
    return make([&](size_t i)
                    HWY_ATTR { return hn::LoadU(Tag(), reinterpret_cast<const Real*>(from) + i * lanes); });
  }
  // Each of 8 real numbers, in the lanes of both parts of a complex one.
  HWY_INLINE static SliceVector load_twice(const Real* from) {
    static constexpr hwy::MakeSigned<Real> halves[16] = {0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 6, 6, 7, 7};
    return make([&](size_t i) HWY_ATTR {
      const auto once = hn::ZeroExtendVector(Tag(), hn::LoadU(hn::Half<Tag>(), from + i * lanes / 2));
      return hn::TableLookupLanes(once, hn::SetTableIndices(Tag(), halves));
    });
  }
  // A diagonal that is stored as S, ready to multiply a vector of V.
  template <class S>
  HWY_INLINE static SliceVector load_diagonal(const S* from) {
    if constexpr (std::is_same_v<S, V>) {
      return load(from);
    } else {
      return load_twice(from);
    }
  }
  HWY_INLINE void store(V* to) const {
#pragma GCC unroll 8
    for (size_t i = 0; i < count; ++i) hn::StoreU(part[i], Tag(), reinterpret_cast<Real*>(to) + i * lanes);
  }

  // These work on each real number by itself.
  HWY_INLINE SliceVector plus(const SliceVector& a) const {
    return make([&](size_t i) HWY_ATTR { return hn::Add(part[i], a.part[i]); });
  }
  HWY_INLINE SliceVector plus(const SliceVector& a, const SliceVector& b) const {
    return make([&](size_t i) HWY_ATTR { return hn::MulAdd(a.part[i], b.part[i], part[i]); });
  }
  HWY_INLINE SliceVector times(const SliceVector& a) const {
    return make([&](size_t i) HWY_ATTR { return hn::Mul(part[i], a.part[i]); });
  }
  HWY_INLINE bool has_negative_zero() const {
    const hn::RebindToUnsigned<Tag> words;
    const auto negative_zero = hn::BitCast(words, hn::SignBit(Tag()));
    auto found = hn::Eq(hn::BitCast(words, part[0]), negative_zero);
    for (size_t i = 1; i < count; ++i)
      found = hn::Or(found, hn::Eq(hn::BitCast(words, part[i]), negative_zero));
    return !hn::AllFalse(words, found);
  }
  HWY_INLINE SliceVector swapped() const {
    return make([&](size_t i) HWY_ATTR { return hn::Reverse2(Tag(), part[i]); });
  }
  HWY_INLINE SliceVector real_parts() const {
    return make([&](size_t i) HWY_ATTR { return hn::DupEven(part[i]); });
  }
  HWY_INLINE SliceVector imaginary_parts() const {
    return make([&](size_t i) HWY_ATTR { return hn::DupOdd(part[i]); });
  }
  HWY_INLINE bool finite() const {
    auto good = hn::IsFinite(part[0]);
    for (size_t i = 1; i < count; ++i) good = hn::And(good, hn::IsFinite(part[i]));
    return hn::AllTrue(Tag(), good);
  }

  HWY_INLINE SliceVector times(V factor) const {
    const SliceVector scaled = zero().plus(*this, all(std::real(factor), std::real(factor)));
    if constexpr (is_complex<V>) return scaled.plus(swapped(), all(-factor.imag(), factor.imag()));
    return scaled;
  }

  hn::Vec<Tag> part[count];
};

// A sum of products. With complex values a, it is kept as (sum of Re(a) x) + i (sum of Im(a) x).
template <class V, class S>
struct Sum {
  HWY_INLINE void add(const SliceVector<V>& as, const V* x) {
    const auto xs = SliceVector<V>::load(x);
    if constexpr (is_complex<S>) {
      first = first.plus(as.real_parts(), xs);
      second = second.plus(as.imaginary_parts(), xs);
    } else {
      first = first.plus(as, xs);
    }
  }
  HWY_INLINE SliceVector<V> total() const {
    if constexpr (is_complex<S>) return first.plus(second.swapped(), SliceVector<V>::all(-1, 1));
    return first;
  }

  SliceVector<V> first, second;
};

// Calls entry(row, column, value) for the entries of one slice.
template <class V, bool Coded, class F>
HWY_NOINLINE void for_entries(const SlicePattern& pattern, Slice slice, Items<V, Coded> items, F entry) {
  for (int32_t d = 0; d < slice.count; ++d) {
    for (unsigned mask = pattern.masks[slice.first + d]; mask != 0; mask &= mask - 1) {
      const int lane = __builtin_ctz(mask);
      entry(slice.row + lane, slice.row + lane + pattern.shifts[slice.first + d], items[d][lane]);
    }
  }
}

// Multiplies `Copies` pairs of x and y, which lie that far apart, by one slice. They share each of its loads.
template <int Copies, class V, class S, bool Coded>
HWY_INLINE void multiply_slice(const SlicePattern& pattern, Slice slice, const int32_t* shifts,
                               Items<S, Coded> items, V alpha, const V* x, int64_t x_stride, V* y,
                               int64_t y_stride, int64_t next_band) {
  // Sums that do not wait for each other: one a copy, or for one copy and real values two that take turns.
  constexpr int turns = Copies == 1 && !is_complex<S> ? 2 : 1;
  const int64_t row = slice.row, count = slice.count;
  const V* near = in_a_register(x + row);
  Sum<V, S> sums[Copies * turns];
  for (auto& sum : sums) sum = {SliceVector<V>::zero(), SliceVector<V>::zero()};
  const auto add = [&](int64_t d, int turn) HWY_ATTR {
    items.prefetch(d);
    const auto as = SliceVector<V>::load_diagonal(items[d]);
#pragma GCC unroll 4
    for (int v = 0; v < Copies; ++v) sums[v + turn].add(as, near + shifts[d] + v * x_stride);
  };
  int64_t d = 0;
  for (; d + turns <= count; d += turns) {
    for (int turn = 0; turn < turns; ++turn) add(d + turn, turn);
  }
  if (turns > 1 && d < count) add(d, 0);

  unsigned unfinished = 0;
#pragma GCC unroll 4
  for (int v = 0; v < Copies; ++v) {
    const SliceVector<V> total = turns > 1 ? sums[0].total().plus(sums[turns - 1].total()) : sums[v].total();
    V* to = y + v * y_stride + row;
    prefetch_slice(to + next_band);
    prefetch_slice(near + v * x_stride + shifts[count - 1] + 1024 / sizeof(V));
    if (total.finite()) [[likely]] {
      SliceVector<V>::load(to).plus(total.times(alpha)).store(to);
    } else {
      unfinished |= 1U << v;
    }
  }
  for (; unfinished != 0; unfinished &= unfinished - 1) [[unlikely]] {
    const int v = __builtin_ctz(unfinished);
    for_entries(pattern, slice, items, [=](int32_t i, int32_t j, V value) {
      y[v * y_stride + i] += times(alpha, times(value, x[v * x_stride + j]));
    });
  }
}

// Takes `Vectors` vectors, from number `first` on. With one, slices that repeat each other go together
// instead.
template <int Vectors, class V, class S, bool Coded>
HWY_NOINLINE void multiply(const SlicePattern& pattern, Items<S, Coded> items, const uint8_t* repeats,
                           const Operands& operands, int64_t first) {
  const V alpha = *static_cast<const V*>(operands.alpha);
  const int64_t x_stride = operands.x_stride, y_stride = operands.y_stride, next_band = pattern.rows;
  const V* x = static_cast<const V*>(operands.x) + first * x_stride;
  V* y = static_cast<V*>(operands.y) + first * y_stride;
  const int32_t* all_shifts = pattern.shifts.data();
  const Slice* slices = pattern.slices.data();
  for (int64_t k = 0, count = pattern.slices.size(); k < count;) {
    const Slice slice = slices[k];
    const int32_t* shifts = all_shifts + slice.first;
    if constexpr (Vectors == 1 && Coded && !is_complex<V>) {
      if (repeats[k] != 0) {
        multiply_slice<repeated_slices>(pattern, slice, shifts, items, alpha, x, slice_rows, y, slice_rows,
                                        next_band);
        items.skip(int64_t{repeated_slices} * slice.count);
        k += repeated_slices;
        continue;
      }
    }
    multiply_slice<Vectors>(pattern, slice, shifts, items, alpha, x, x_stride, y, y_stride, next_band);
    items.skip(slice.count);
    ++k;
  }
}

// Real values only. Each row gets the bits that it would in any other format: a gap adds a zero, which
// changes nothing but the sign of a zero, and that shows only if y is -0.
template <class V, bool Coded>
HWY_NOINLINE void multiply_in_order(const SlicePattern& pattern, Items<V, Coded> items,
                                    const Operands& operands, int64_t vector) {
  using Vector = SliceVector<V>;
  const V alpha = *static_cast<const V*>(operands.alpha);
  const V* x = static_cast<const V*>(operands.x) + vector * operands.x_stride;
  V* y = static_cast<V*>(operands.y) + vector * operands.y_stride;
  for (const Slice& slice : pattern.slices) {
    const int32_t* shifts = &pattern.shifts[slice.first];
    const V* near = in_a_register(x + slice.row);
    Vector sum = Vector::zero();
#pragma GCC unroll 2
    for (int64_t d = 0; d < slice.count; ++d) {
      items.prefetch(d);
      sum = sum.plus(Vector::load(items[d]).times(Vector::load(near + shifts[d])));
    }
    const Vector old = Vector::load(y + slice.row), scaled = sum.times(Vector::all(alpha, alpha));
    if (scaled.finite() && !old.has_negative_zero()) [[likely]] {
      old.plus(scaled).store(y + slice.row);
    } else {
      std::array<std::optional<V>, slice_rows> sums;
      for_entries(pattern, slice, items, [&](int32_t i, int32_t j, V value) {
        std::optional<V>& row = sums[i - slice.row];
        row = row ? *row + value * x[j] : value * x[j];
      });
      for (int lane = 0; lane < slice_rows; ++lane) {
        if (const std::optional<V> row = sums[lane]) y[slice.row + lane] += alpha * *row;
      }
    }
    items.skip(slice.count);
  }
}

// Adds each entry times its row's x to its column's y.
//
// Neighbouring diagonals overlap in y, and a load must wait for a store that it overlaps. So they are taken
// far apart, and several slices with as many diagonals take turns.
template <class V, class S, bool Coded>
HWY_NOINLINE void multiply_transposed(const SlicePattern& pattern, Items<S, Coded> items,
                                      const Operands& operands, int64_t vector, bool conjugated) {
  using Vector = SliceVector<V>;
  const V alpha = *static_cast<const V*>(operands.alpha);
  const V* x = static_cast<const V*>(operands.x) + vector * operands.x_stride;
  V* y = static_cast<V*>(operands.y) + vector * operands.y_stride;
  const int32_t* all_shifts = pattern.shifts.data();
  const RealOf<V> sign = conjugated ? -1 : 1;

  // False, with nothing done, if the slices differ in their counts or their rows of x are not finite.
  const auto take = [&]<int Slices>(const Slice* slices, std::integral_constant<int, Slices>) HWY_ATTR {
    const int64_t count = slices[0].count, apart = std::max<int64_t>(count / 5, 3);
    Vector xs[Slices], turned[Slices];
#pragma GCC unroll 4
    for (int k = 0; k < Slices; ++k) {
      xs[k] = Vector::load(x + slices[k].row).times(alpha);
      if (slices[k].count != count || !xs[k].finite()) return false;
      turned[k] = Vector::zero().plus(xs[k].swapped(), Vector::all(-sign, sign));
    }
    for (int64_t start = 0, ahead = Slices * count; start < apart; ++start) {
      for (int64_t d = start; d < count; d += apart) {
#pragma GCC unroll 4
        for (int k = 0; k < Slices; ++k) {
          items.prefetch(ahead++);
          const int64_t column = int64_t{slices[k].row} + all_shifts[slices[k].first + d];
          const auto as = Vector::load_diagonal(items[k * count + d]), old = Vector::load(y + column);
          (is_complex<S> ? old.plus(as.real_parts(), xs[k]).plus(as.imaginary_parts(), turned[k])
                         : old.plus(as, xs[k]))
              .store(y + column);
        }
      }
    }
    items.skip(Slices * count);
    return true;
  };

  // As many as the registers hold.
  constexpr int together = is_complex<V> ? 1 : std::max<int>(4 / Vector::count, 1);
  const Slice* end = pattern.slices.data() + pattern.slices.size();
  for (const Slice* slice = pattern.slices.data(); slice != end; ++slice) {
    if (together > 1 && end - slice >= together && take(slice, std::integral_constant<int, together>())) {
      slice += together - 1;
    } else if (!take(slice, std::integral_constant<int, 1>())) {
      for_entries(pattern, *slice, items, [=](int32_t i, int32_t j, V value) {
        y[j] += times(conjugated ? conjugate(value) : value, times(alpha, x[i]));
      });
      items.skip(slice->count);
    }
  }
}

// Calls body(items) with the Items that suit the values of a matrix of type V.
template <class V, class F>
void with_items(const Values& values, F body) {
  const auto stored_as = [&]<class S>(S) {
    values.coded() ? body(Items<S, true>(values)) : body(Items<S, false>(values));
  };
  values.real_parts_only() ? stored_as(RealOf<V>{}) : stored_as(V{});
}

template <class V>
void multiply_all(const SlicePattern& pattern, const Values& values, const Operands& operands) {
  with_items<V>(values, [&]<class S, bool Coded>(Items<S, Coded> items) {
    constexpr int together = is_complex<V> ? 1 : 4;  // Complex sums would not fit the registers.
    int64_t vector = 0;
    for (; vector + together <= operands.vectors; vector += together)
      multiply<together, V>(pattern, items, nullptr, operands, vector);
    for (; vector < operands.vectors; ++vector)
      multiply<1, V>(pattern, items, values.repeats.data(), operands, vector);
  });
}

template <class V>
void multiply_all_transposed(const SlicePattern& pattern, const Values& values, const Operands& operands,
                             bool conjugated) {
  with_items<V>(values, [&](auto items) {
    for (int64_t vector = 0; vector < operands.vectors; ++vector) {
      multiply_transposed<V>(pattern, items, operands, vector, conjugated);
    }
  });
}

template <class V>
void multiply_all_in_order(const SlicePattern& pattern, const Values& values, const Operands& operands) {
  with_items<V>(values, [&](auto items) {
    for (int64_t vector = 0; vector < operands.vectors; ++vector)
      multiply_in_order(pattern, items, operands, vector);
  });
}

SliceKernels slice_kernels_for(mpimgr_type type, bool ordered) {
  return with_value_type(type, [&]<class V>(V) {
    SliceKernels kernels{multiply_all<V>, multiply_all_transposed<V>};
    if constexpr (is_complex<V>) {
      if (ordered) kernels = {};
    } else {
      if (ordered) kernels.multiply = multiply_all_in_order<V>;
    }
    return kernels;
  });
}

#endif

}  // namespace mpimgr::core::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace mpimgr::core {

SliceKernels slice_kernels(mpimgr_type type, bool ordered) {
  if (simd_target() == std::string_view("none")) return {};
  return MPIMGR_FOR_TARGET(slice_kernels_for)(type, ordered);
}

}  // namespace mpimgr::core
#endif
