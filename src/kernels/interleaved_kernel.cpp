// The group format's product with several vectors whose elements are interleaved, so that one load of x
// serves them all. Highway compiles this file once for each instruction set, and it also builds without
// Highway.
#include "config.hpp"
#include "kernels/group_cursor.hpp"

#if MPIMGR_HAVE_SIMD
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/interleaved_kernel.cpp"
#include "kernels/simd.hpp"
HWY_BEFORE_NAMESPACE();
namespace mpimgr::core::HWY_NAMESPACE::interleaved {
constexpr size_t register_bytes = std::clamp<size_t>(HWY_MAX_BYTES, 16, 64);
#else
namespace mpimgr::core::interleaved {
constexpr size_t register_bytes = 16;
#endif

// One product's place in the matrix.
template <class V, bool Coded, class Column>
struct Cursor {
  static constexpr size_t bytes = std::min(register_bytes, interleaved_vectors * sizeof(V));
  static constexpr int lanes = bytes / sizeof(V), parts = interleaved_vectors / lanes;
  using Register [[gnu::vector_size(bytes)]] = V;

  // Multiplies by one group's units, and moves past them.
  template <int Height, bool Bundled>
  [[gnu::always_inline]] void multiply(Group group) {
    const int64_t length = group.length;
    for (int32_t unit = 0; unit < group.units; ++unit) {
      Register sums[Height][parts] = {};
      for (int64_t k = 0; k < length; ++k) {
        values.prefetch_value_after(place + k * Height);
#pragma GCC unroll 4
        for (int i = 0; i < Height; ++i) {
          const Column* column = columns + (Bundled ? k * Height + i : k);
          if (Bundled || i == 0) __builtin_prefetch(x + int64_t{column[x_lookahead]} * parts);
          const V value = values.at(place + (Bundled ? k * Height + i : i * length + k));
#pragma GCC unroll 4
          for (int p = 0; p < parts; ++p) sums[i][p] += value * x[int64_t{*column} * parts + p];
        }
      }
#pragma GCC unroll 4
      for (int i = 0; i < Height; ++i) {
        V products[interleaved_vectors];
        for (int p = 0; p < parts; ++p) {
          const Register scaled = alpha * sums[i][p];
          std::memcpy(products + p * lanes, &scaled, sizeof scaled);
        }
        V* to = y + (Bundled ? rows[i] : *rows + i);
        for (int64_t v = 0; v < vectors; ++v) to[v * y_stride] += products[v];
      }
      rows += Bundled ? Height : 1;
      columns += Bundled ? Height * length : length;
      place += Height * length;
    }
  }

  GroupValues<V, V, Coded> values;
  int64_t place;
  const Column* columns;
  const uint16_t* rows;
  V alpha;
  const Register* x;
  V* y;
  int64_t vectors, y_stride;
};

template <class V, bool Coded, class Column>
void multiply_groups(const GroupPattern& pattern, const Values& values, const Operands& operands,
                     const Column* columns) {
  using At = Cursor<V, Coded, Column>;
  At at{GroupValues<V, V, Coded>(values),
        0,
        columns,
        pattern.rows.data(),
        *static_cast<const V*>(operands.alpha),
        static_cast<const typename At::Register*>(operands.interleaved) +
            int64_t{pattern.first_column} * At::parts,
        static_cast<V*>(operands.y),
        operands.vectors,
        operands.y_stride};
  for (const Group group : pattern.groups) {
    switch (group.bundled ? 0 : group.height) {
      case 0: at.template multiply<bundle_rows, true>(group); break;
      case 1: at.template multiply<1, false>(group); break;
      case 2: at.template multiply<2, false>(group); break;
      case 3: at.template multiply<3, false>(group); break;
      default: at.template multiply<4, false>(group);
    }
  }
}

template <class V>
void multiply_values(const GroupPattern& pattern, const Values& values, const Operands& operands) {
  const auto with = [&](const auto* columns) {
    values.coded() ? multiply_groups<V, true>(pattern, values, operands, columns)
                   : multiply_groups<V, false>(pattern, values, operands, columns);
  };
  pattern.wide.empty() ? with(pattern.narrow.data()) : with(pattern.wide.data());
}

InterleavedKernel for_type(mpimgr_type type) {
  return type == MPIMGR_FLOAT32 ? multiply_values<float> : multiply_values<double>;
}

}  // namespace interleaved

#if MPIMGR_HAVE_SIMD
HWY_AFTER_NAMESPACE();
#if HWY_ONCE
mpimgr::core::InterleavedKernel mpimgr::core::interleaved_kernel(mpimgr_type type) {
  return MPIMGR_FOR_TARGET(interleaved::for_type)(type);
}
#endif
#else
mpimgr::core::InterleavedKernel mpimgr::core::interleaved_kernel(mpimgr_type type) {
  return interleaved::for_type(type);
}
#endif
