// How many entries are stored in each way, and what those ways are called.
#pragma once

#include <array>
#include <cstdint>

namespace mpimgr::core {

// A way of storing is one layout plus any of the other flags.
struct StorageKind {
  static constexpr int slices = 0, groups16 = 1, groups32 = 2, half = 3, layouts = 4;
  static constexpr int table = 4, packed = 8, reordered = 16, real = 32, count = 64;
};

struct StorageCounts {
  using Text = std::array<char, 1024>;

  StorageCounts& operator+=(const StorageCounts& other);
  // The entries whose kinds have any of these flags.
  std::int64_t with(int flags) const;
  std::int64_t total() const;
  bool mostly_compressed() const { return 2 * with(StorageKind::table | StorageKind::real) > total(); }
  // Such as "slices+table 98%, groups16 2%". It allocates nothing, so it can follow a change that must not
  // fail.
  Text describe() const;

  std::array<std::int64_t, StorageKind::count> entries{};
};

}  // namespace mpimgr::core
