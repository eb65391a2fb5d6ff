#include "matrix/value_update.hpp"

#include "base/scalar.hpp"
#include "kernels/storage_builder.hpp"

namespace mpimgr::core {
namespace {

// Deals values out to the two parts, which have room for one more each.
void split_values(const Stored<uint64_t>& bits, int64_t count, int64_t size, const void* values, void* owned,
                  void* ghost) {
  with_bits(size, [&]<class B>(B) {
    const auto* from = static_cast<const B*>(values);
    auto *to_owned = static_cast<B*>(owned), *to_ghost = static_cast<B*>(ghost);
    for (int64_t first = 0; first < count; first += 64) {
      uint64_t word = bits[first / 64];
      for (int64_t k = first, last = std::min(first + 64, count); k < last; ++k, word >>= 1) {
        const B value = from[k];
        *to_owned = *to_ghost = value;
        to_ghost += word & 1;
        to_owned += ~word & 1;
      }
      __builtin_prefetch(from + first + 512);
    }
  });
}

}  // namespace

ValueUpdate::ValueUpdate(RankEntries& mine, const void* values, const ValueRoutes* routes,
                         const WriteValues* write)
    : mine_(mine),
      values_(static_cast<const std::byte*>(values)),
      routes_(routes),
      write_(write),
      workspaces_(threads_for(mine.entries(), 2 * entries_a_thread)),
      has_ghost_values_(mine.owned->bands(), false) {
  const int64_t size = value_size(mine.type), bands = mine.owned->bands();
  int64_t most_entries = 0, most_owned = 0;
  for (int64_t b = 0; b < bands; ++b) {
    most_entries = std::max(most_entries, mine.first_entry(b + 1) - mine.first_entry(b));
    if (!mine.ghost_bits[b].empty()) most_owned = std::max(most_owned, mine.owned->entries_in(b) + 1);
  }
  for (Workspace& workspace : workspaces_) {
    if (routes != nullptr) workspace.sums.resize(routes->scratch_bytes(most_entries));
    if (write != nullptr) workspace.sums.resize(most_entries * size);
    workspace.owned.resize(most_owned * size);
  }
  if (most_owned > 0) ghost_values_.resize((mine.ghost->entries() + bands) * size);

  const auto threads = static_cast<int>(workspaces_.size());
  commit_owned_ = mine.owned->prepare_values({threads, owned_});
  if (!commit_owned_) new_owned_ = plain_with_values(*mine.owned, {threads, owned_});
  commit_ghost_ = mine.ghost->prepare_values({threads, ghost_});
}

void ValueUpdate::commit() {
  const bool was_compressed = mine_.owned->counts().mostly_compressed();
  if (new_owned_) {
    mine_.owned = std::move(new_owned_);
  } else {
    commit_owned_();
  }
  commit_ghost_();
  // A matrix that starts with few different values, such as zeros, has not yet been looked at for symmetry.
  if (!was_compressed || mine_.owned->counts().mostly_compressed()) return;
  if (auto half = halved(*mine_.owned)) mine_.owned = std::move(half);
}

const void* ValueUpdate::values_of(int64_t band, int thread, bool ghost) {
  const int64_t size = value_size(mine_.type), first = mine_.first_entry(band);
  const int64_t count = mine_.first_entry(band + 1) - first;
  Workspace& workspace = workspaces_[thread];
  const auto all = [&]() -> const void* {
    if (write_ != nullptr) {
      (*write_)(mine_.owned->rows_of(band, thread), workspace.sums.data());
      return workspace.sums.data();
    }
    return routes_ != nullptr ? routes_->sum(values_, first, count, workspace.sums.data())
                              : values_ + first * size;
  };
  if (mine_.ghost_bits[band].empty()) return all();
  std::byte* ghosts = &ghost_values_[(mine_.ghost->first_entry(band) + band) * size];
  if (!ghost || !has_ghost_values_[band])
    split_values(mine_.ghost_bits[band], count, size, all(), workspace.owned.data(), ghosts);
  has_ghost_values_[band] = true;
  return ghost ? ghosts : workspace.owned.data();
}

}  // namespace mpimgr::core
