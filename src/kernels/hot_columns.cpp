#include "kernels/hot_columns.hpp"

#include <bit>
#include <numeric>
#include <vector>

#include "base/scalar.hpp"
#include "base/shares.hpp"
#include "base/tuning.hpp"

namespace mpimgr::core {
namespace {

constexpr int classes = 16;

// 0 for the most used. Within a class, columns keep their order, so packing reads x forwards.
int class_of(uint32_t uses) { return std::countl_zero(uses) / 2; }

// Whether the columns are used very unevenly, judged by a sample of about one entry in 8 columns. Were they
// used evenly, one sampled entry in 16 would meet a column already met.
bool is_skewed(const std::vector<std::span<int32_t>>& lists, int64_t entries, int32_t cols) {
  const int64_t step = std::max<int64_t>(8 * entries / cols, 1);
  std::vector<bool> met(cols);
  int64_t sampled = 0, repeats = 0;
  for (const auto list : lists) {
    for (size_t k = 0; k < list.size(); k += step, ++sampled) {
      repeats += met[list[k]] ? 1 : 0;
      met[list[k]] = true;
    }
  }
  return 4 * repeats > sampled;
}

}  // namespace

Buffer<int32_t> renumber_hot_columns(std::span<const Band> bands, const MatrixProperties& properties) {
  const int64_t value_bytes = value_size(properties.type);
  if (properties.cols * value_bytes <= tuning().cache_bytes) return {};
  std::vector<std::span<int32_t>> lists;
  int64_t entries = 0;
  for (const Band& band : bands) {
    for (const auto& format : band.formats())
      entries += std::ssize(lists.emplace_back(format->free_columns()));
  }
  if (entries < properties.cols || !is_skewed(lists, entries, properties.cols)) return {};

  // Each column's uses, and later its new number.
  Buffer<uint32_t> numbers(properties.cols, 0);
  for (const auto list : lists) {
    for (const int32_t column : list) numbers[column] += numbers[column] != UINT32_MAX ? 1 : 0;
  }
  std::array<int32_t, classes + 2> starts{};
  for (const uint32_t uses : numbers) ++starts[class_of(uses) + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  // Packing must be a small part of the work, and of the memory.
  const int32_t used = starts[classes];
  if (used > entries / 5) return {};

  Buffer<int32_t> order(used);
  for (int32_t column = 0; column < properties.cols; ++column) {
    if (numbers[column] == 0) continue;
    numbers[column] = starts[class_of(numbers[column])]++;
    order[numbers[column]] = column;
  }
  for_shares(std::ssize(lists), threads_for(entries, entries_a_thread), [&](Range mine) {
    for (int64_t i = mine.first; i < mine.last; ++i) {
      for (int32_t& column : lists[i]) column = static_cast<int32_t>(numbers[column]);
    }
  });
  for (const Band& band : bands) {
    for (const auto& format : band.formats()) format->note_renumbered();
  }
  return order;
}

}  // namespace mpimgr::core
