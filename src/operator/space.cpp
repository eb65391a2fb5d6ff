#include "operator/space.hpp"

#include <limits>

#include "base/mix.hpp"
#include "base/scalar.hpp"
#include "base/shares.hpp"

namespace mpimgr::core {

Space::Space(Comm& comm, Partition owners, mpimgr_type type, bool exact)
    : comm_(comm.shared_from_this()),
      owners_(std::move(owners)),
      type_(type),
      exact_(exact),
      value_bytes_(value_size(type)),
      local_size_(owners_.size(comm.rank())),
      steps_(vector_steps(type)) {}

double Space::epsilon() const {
  return is_single() ? std::numeric_limits<float>::epsilon() : std::numeric_limits<double>::epsilon();
}

void Space::sweep(RangeWork work) const {
  constexpr int64_t range_bytes = 8192, ranges_a_thread = 16;
  const int64_t length = range_bytes / value_bytes_, ranges = divide_up(local_size_, length);
  for_shares(ranges, threads_for(ranges, ranges_a_thread), [&](Range mine) {
    for (int64_t k = mine.first; k < mine.last; ++k)
      work({k * length, std::min((k + 1) * length, local_size_), mine.thread});
  });
}

void Space::fill_random(Range range, void* out, std::uint64_t seed) const {
  const std::uint64_t start = mix(seed);
  with_value_type(type_, [&]<class V>(V) {
    for (int64_t i = range.first; i < range.last; ++i) {
      const std::uint64_t bits = mix(start + owners_.global(comm_->rank(), i));
      const double size = 1 + static_cast<double>(static_cast<int64_t>(bits >> 12U)) * 0x1p-52;
      const double sign = 1 - 2 * static_cast<int>(bits & 1U);
      static_cast<V*>(out)[i] = static_cast<RealOf<V>>(sign * size);
    }
  });
}

Scalar Space::load(const void* value) const {
  return with_value_type(type_, [&]<class V>(V) { return Scalar(*static_cast<const V*>(value)); });
}

void Space::store(Scalar value, void* out) const {
  with_value_type(type_, [&]<class V>(V) {
    if constexpr (core::is_complex<V>) {
      *static_cast<V*>(out) = V(value);
    } else {
      *static_cast<V*>(out) = static_cast<V>(value.real());
    }
  });
}

WorkVectors::WorkVectors(const Space& space, int64_t count) : count_(count) {
  constexpr int64_t page = 4096, stagger = 9 * cache_line;
  const int64_t bytes = checked_multiply(space.local_size(), space.value_bytes(), "the size of a vector");
  stride_ = bytes < page ? (bytes / cache_line + 1) * cache_line : divide_up(bytes, page) * page + stagger;
  bytes_.resize(checked_multiply(count, stride_, "the size of the work vectors"));
}

}  // namespace mpimgr::core
