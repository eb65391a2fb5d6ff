// Aggregates that are a root and its neighbours. No two roots are within two links of each other, and the
// rows that lie between join a neighbour's aggregate.
#include <cmath>

#include "base/mix.hpp"
#include "comm/typed.hpp"
#include "precondition/multigrid/aggregation.hpp"

namespace mpimgr::core {
namespace {

class RootFinder {
 public:
  RootFinder(Comm& comm, const LevelRows& links, double threshold)
      : comm_(comm), links_(links), arrays_(links.arrays<double>()), update_(comm, links) {
    const auto [rows, offsets, columns, values] = arrays_;
    together(comm, [&] {
      least_links_ = Buffer<double>(links.columns(), 0);
      states_.resize(links.columns());
      keys_.resize(links.columns());
      nearby_keys_.resize(links.columns());
    });
    for (int32_t i = 0; i < rows; ++i) {
      for (int32_t k = offsets[i]; k < offsets[i + 1]; ++k)
        least_links_[i] = std::max(least_links_[i], columns[k] == i ? 0 : threshold * values[k]);
      states_[i] = least_links_[i] > 0 ? free : alone;
    }
    update_(least_links_);
  }

  // Local. Takes this rank's rows in their order, which packs the aggregates of a grid tightly.
  void choose_own_roots() {
    for (int32_t i = 0; i < arrays_.rows; ++i) {
      bool can = states_[i] == free;
      if (can)
        for_neighbours(i, [&](int32_t j, double) { can = can && j < arrays_.rows && states_[j] == free; });
      if (!can) continue;
      states_[i] = root;
      for_neighbours(i, [&](int32_t j, double) { states_[j] = taken; });
    }
  }

  // In each round, the rows that could be roots draw lots, and those win that beat all within two links.
  void choose_by_lots() {
    for (int round = 0; round < most_rounds; ++round) {
      update_(states_);
      int64_t candidates = 0;
      for (int32_t i = 0; i < arrays_.rows; ++i) {
        bool can = states_[i] == free;
        if (can) for_neighbours(i, [&](int32_t j, double) { can = can && states_[j] == free; });
        keys_[i] = can ? mix(links_.global(comm_.rank(), i)) | 1U : 0;
        candidates += can ? 1 : 0;
      }
      if (largest(comm_, candidates) == 0) break;
      update_(keys_);
      for (int32_t i = 0; i < arrays_.rows; ++i)
        nearby_keys_[i] = states_[i] == free ? best_key(i, keys_) : 0;
      update_(nearby_keys_);
      for (int32_t i = 0; i < arrays_.rows; ++i) {
        if (keys_[i] != 0 && keys_[i] == best_key(i, nearby_keys_)) states_[i] = root;
      }
      update_(states_);
      for (int32_t i = 0; i < arrays_.rows; ++i) {
        if (states_[i] == free)
          for_neighbours(i, [&](int32_t j, double) { states_[i] = states_[j] == root ? taken : states_[i]; });
      }
    }
  }

  // An aggregate belongs to its root's owner, and they are numbered in the order of their roots.
  Aggregates number() {
    const int32_t rows = arrays_.rows;
    const Buffer<int64_t> counts =
        allgather(comm_, int64_t{std::count(states_.data(), states_.data() + rows, root)});
    Aggregates made;
    Buffer<int64_t> numbers;
    together(comm_, [&] {
      made.owners = Partition::from_sizes(counts);
      made.of_row.resize(rows);
      numbers.resize(links_.columns());
    });
    int64_t next = made.owners.start(comm_.rank());
    for (int32_t i = 0; i < rows; ++i) made.of_row[i] = states_[i] == root ? next++ : no_aggregate;
    for (int distance = 1; distance <= 2; ++distance) {
      std::copy_n(made.of_row.data(), rows, numbers.data());
      update_(numbers);
      for (int32_t i = 0; i < rows; ++i) {
        if (numbers[i] != no_aggregate) continue;
        double strongest = 0;
        for_neighbours(i, [&](int32_t j, double link) {
          if (numbers[j] == no_aggregate || link <= 1.001 * strongest) return;
          strongest = link;
          made.of_row[i] = numbers[j];
        });
      }
    }
    return made;
  }

 private:
  static constexpr int64_t free = 0, root = 1, taken = 2, alone = 3;
  static constexpr int most_rounds = 30;

  // A link counts if it is strong for either end.
  template <class Visit>
  void for_neighbours(int32_t i, const Visit& visit) const {
    for (int32_t k = arrays_.offsets[i]; k < arrays_.offsets[i + 1]; ++k) {
      const int32_t j = arrays_.columns[k];
      const double link = arrays_.values[k];
      if (j != i && link > 0 && link >= std::min(least_links_[i], least_links_[j])) visit(j, link);
    }
  }

  std::uint64_t best_key(int32_t i, const Buffer<std::uint64_t>& keys) const {
    std::uint64_t best = keys[i];
    for_neighbours(i, [&](int32_t j, double) { best = std::max(best, keys[j]); });
    return best;
  }

  Comm& comm_;
  const LevelRows& links_;
  LevelRows::Arrays<double> arrays_;
  GhostUpdate update_;
  Buffer<double> least_links_;  // That are strong for each row.
  Buffer<int64_t> states_;
  Buffer<std::uint64_t> keys_, nearby_keys_;
};

}  // namespace

Aggregates group_neighbourhoods(Comm& comm, const LevelRows& links, double threshold, bool reproducible) {
  RootFinder finder(comm, links, threshold);
  if (!reproducible) finder.choose_own_roots();
  finder.choose_by_lots();
  return finder.number();
}

}  // namespace mpimgr::core
