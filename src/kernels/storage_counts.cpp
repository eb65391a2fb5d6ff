#include "kernels/storage_counts.hpp"

#include <algorithm>
#include <cstdio>
#include <numeric>

namespace mpimgr::core {

StorageCounts& StorageCounts::operator+=(const StorageCounts& other) {
  for (int kind = 0; kind < StorageKind::count; ++kind) entries[kind] += other.entries[kind];
  return *this;
}

std::int64_t StorageCounts::with(int flags) const {
  std::int64_t sum = 0;
  for (int kind = 0; kind < StorageKind::count; ++kind) sum += (kind & flags) != 0 ? entries[kind] : 0;
  return sum;
}

std::int64_t StorageCounts::total() const { return std::reduce(entries.begin(), entries.end()); }

StorageCounts::Text StorageCounts::describe() const {
  constexpr std::array layouts{"slices", "groups16", "groups32", "diagonals+half"};
  Text list{"empty"};
  const std::int64_t all = total();
  auto left = entries;
  for (std::size_t length = 0; all > 0 && length < list.size();) {
    const auto kind = std::ranges::max_element(left) - left.begin();
    const auto percent = static_cast<int>((200 * left[kind] + all) / (2 * all));
    if (percent == 0) break;
    left[kind] = 0;
    const auto word = [&](int flag, const char* name) { return (kind & flag) != 0 ? name : ""; };
    length += std::snprintf(&list[length], list.size() - length, "%s%s%s%s%s%s %d%%", length > 0 ? ", " : "",
                            layouts[kind % StorageKind::layouts], word(StorageKind::table, "+table"),
                            word(StorageKind::packed, "+packed"), word(StorageKind::reordered, "+reordered"),
                            word(StorageKind::real, "+real"), percent);
  }
  return list;
}

}  // namespace mpimgr::core
