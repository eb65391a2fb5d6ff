#include "operator/vectors.hpp"

#include <limits>

#include "base/scalar.hpp"

namespace mpimgr::core {
namespace {

int checked_products(int64_t products) {
  if (products > std::numeric_limits<int>::max())
    fail(MPIMGR_ERR_MEMORY, "there is no room for ", products, " dot products at once");
  return static_cast<int>(products);
}

}  // namespace

Vectors::Vectors(const Space& space, int64_t count, Room room)
    : space_(space),
      memory_(space, count),
      list_(count),
      sums_(space, checked_products(room.products)),
      thread_scratch_(room.rotated > 0 ? (space.is_complex() ? 2 : 1) * count * Rotation::piece_bytes : 0),
      weights_(checked_multiply(count, room.rotated * space.value_bytes(), "the size of a rotation")),
      scratch_(range_threads() * thread_scratch_) {
  for (int64_t k = 0; k < count; ++k) list_[k] = memory_[k];
}

void Vectors::gram(VectorList xs, VectorList ys, Scalar* products) {
  const auto count = static_cast<int>(xs.size() * ys.size());
  space_.sweep([&](Range range) { sums_.add_dots(0, range, xs, ys); });
  sums_.reduce(count);
  for (int k = 0; k < count; ++k) products[k] = sums_[k];
}

void Vectors::rotate(VectorList in, VectorList out, const Scalar* weights) {
  const std::span given(weights, in.size() * out.size());
  const bool complex_weights =
      space_.is_complex() && std::ranges::any_of(given, [](Scalar weight) { return weight.imag() != 0; });
  with_value_type(space_.type(), [&]<class V>(V) {
    auto* next = reinterpret_cast<RealOf<V>*>(weights_.data());
    for (const Scalar weight : given) {
      *next++ = static_cast<RealOf<V>>(weight.real());
      if (complex_weights) *next++ = static_cast<RealOf<V>>(weight.imag());
    }
  });
  const Rotation rotation{in, out, weights_.data(), complex_weights};
  space_.sweep(
      [&](Range range) { space_.rotate(range, rotation, scratch_.data() + range.thread * thread_scratch_); });
}

}  // namespace mpimgr::core
