// PlainStorage's transposed product. Any band may add to any element of y, so threads need partial sums.
#include "base/scalar.hpp"
#include "base/shares.hpp"
#include "kernels/plain_storage.hpp"

namespace mpimgr::core {

Range PlainStorage::reach_of(const Format& format) const {
  return format.renumbered ? Range{0, hot_columns_.size()} : format.column_range;
}

// A thread's own columns lie as its rows do, which suits entries near the diagonal.
PlainStorage::TransposedPlan PlainStorage::plan_transposed(int threads) const {
  std::vector<PartialSums::Plan> in_y(threads), in_packed(threads);
  const auto column_beside = [&](int64_t band) {
    return static_cast<int64_t>(__int128_t{first_row(band)} * properties_.cols / rows());
  };
  for (int thread = 0; thread < threads; ++thread) {
    const Range bands = bands_of(thread, threads);
    in_y[thread].own = {column_beside(bands.first), column_beside(bands.last)};
    in_packed[thread].own = {thread == 0 ? 0 : hot_columns_.size(), hot_columns_.size()};
    for (int64_t b = bands.first; b < bands.last; ++b) {
      for (const auto& format : bands_[b].formats()) {
        (format->renumbered ? in_packed : in_y)[thread].reaches.push_back(reach_of(*format));
      }
    }
  }
  return {threads, {properties_.type, std::move(in_y)}, {properties_.type, std::move(in_packed)}};
}

void PlainStorage::prepare_transposed() noexcept {
  const int wanted = threads_for(entries(), entries_a_thread);
  if (std::exchange(transposed_threads_wanted_, wanted) == wanted) return;
  transposed_ = {};
  try {
    // The partial sums must be a small part of the work, and of the memory.
    for (int threads = wanted; threads > 1; threads /= 2) {
      TransposedPlan plan = plan_transposed(threads);
      if (plan.in_y.elements() + plan.in_packed.elements() > entries() / 2) continue;
      plan.in_y.allocate();
      plan.in_packed.allocate();
      transposed_ = std::move(plan);
      return;
    }
  } catch (const std::exception&) {
    // A product may not fail on one rank alone, so without the memory it runs on one thread.
    transposed_ = {};
  }
}

void PlainStorage::multiply_bands_transposed(Range bands, const MultiplyArguments& product, bool conjugate) {
  const int thread = bands.thread;
  for (int64_t b = bands.first; b < bands.last; ++b) {
    const void* x = element(product.x, first_row(b));
    for (const auto& format : bands_[b].formats()) {
      void* y = format->renumbered
                    ? transposed_.in_packed.destination(thread, reach_of(*format), packed_.data())
                    : transposed_.in_y.destination(thread, reach_of(*format), product.y);
      format->multiply_transposed({product.alpha, x, y, product.vectors, rows(), properties_.cols},
                                  conjugate);
    }
  }
}

void PlainStorage::unpack_into(void* y, Range hot) {
  transposed_.in_packed.add_into(packed_.data(), hot);
  with_value_type(properties_.type, [&]<class V>(V) {
    const auto* packed = reinterpret_cast<const V*>(packed_.data());
    for (int64_t k = hot.first; k < hot.last; ++k) static_cast<V*>(y)[hot_columns_[k]] += packed[k];
  });
}

void PlainStorage::multiply_transposed(const MultiplyArguments& product, bool conjugate) {
  if (entries() == 0) return;
  prepare_transposed();
  const int threads = transposed_.threads;
  // Partial sums have room for one vector.
  const int64_t at_once =
      threads == 1 && product.vectors > 1 && gains_from_sharing_bands() ? product.vectors : 1;
  for (int64_t first = 0; first < product.vectors; first += at_once) {
    void* y = element(product.y, first * properties_.cols);
    const MultiplyArguments part{at_once, product.alpha, element(product.x, first * rows()), y};
    std::ranges::fill(packed_, std::byte{0});
    for_band_shares(threads, [&](Range mine) { multiply_bands_transposed(mine, part, conjugate); });
    if (transposed_.in_y.elements() > 0)
      for_shares(properties_.cols, threads, [&](Range mine) { transposed_.in_y.add_into(y, mine); });
    if (!hot_columns_.empty())
      for_shares(hot_columns_.size(), threads, [&](Range mine) { unpack_into(y, mine); });
  }
}

}  // namespace mpimgr::core
