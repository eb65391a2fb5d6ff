#include "precondition/multigrid/aggregation.hpp"

#include <bit>
#include <numeric>

#include "base/mix.hpp"
#include "comm/typed.hpp"

namespace mpimgr::core {
namespace {

class PairFinder {
 public:
  PairFinder(Comm& comm, const LevelRows& links, double bound)
      : comm_(comm),
        links_(links),
        arrays_(links.arrays<double>()),
        update_(comm, links),
        least_tie_(2 / bound) {
    together(comm, [&] {
      inverse_masses_.resize(links.columns());
      partners_.resize(links.columns());
      for (int64_t i = 0; i < links.rows(); ++i) {
        const double mass = links.masses[i].level;
        inverse_masses_[i] = mass == 0 ? 0 : 1 / mass;
        partners_[i] = mass == 0 ? left_out : unpaired;
      }
    });
    update_(inverse_masses_);
    update_(partners_);
  }

  // Local. Pairs this rank's rows in their order, which keeps the shape of a grid. A row that is tied most
  // strongly to another rank's waits.
  void pair_own_rows(double clearly) {
    const auto [rows, offsets, columns, values] = arrays_;
    for (int32_t i = 0; i < rows; ++i) {
      if (partners_[i] != unpaired) continue;
      int32_t best = -1;
      double to_beat = least_tie_;
      for (int32_t k = offsets[i]; k < offsets[i + 1]; ++k) {
        const int32_t j = columns[k];
        const double strength = tie(i, k);
        if (partners_[j] != unpaired || j == i) continue;
        // Among ties that are about equal, the first own row wins.
        if (strength >= to_beat || (best >= rows && j < rows && strength * clearly * clearly >= to_beat)) {
          best = j;
          to_beat = std::max(to_beat, clearly * strength);
        }
      }
      if (best >= 0 && best < rows) {
        partners_[i] = best;
        partners_[best] = i;
      }
    }
  }

  // In each round every row that is left chooses a neighbour, and those that choose each other are paired.
  void pair_by_choices() {
    Buffer<int32_t> waiting;
    Buffer<int64_t> choices;
    together(comm_, [&] {
      choices = Buffer<int64_t>(links_.columns(), -1);
      for (int32_t i = 0; i < arrays_.rows; ++i) {
        if (partners_[i] == unpaired) waiting.push_back(i);
      }
      chosen_.resize(waiting.size());
    });
    for (int round = 0; round < most_rounds; ++round) {
      update_(partners_);
      for (int64_t w = 0; w < waiting.size(); ++w) {
        chosen_[w] = best_neighbour(waiting[w], [&](int32_t k) {
          return partners_[arrays_.columns[k]] == unpaired ? tie(waiting[w], k) : 0;
        });
        choices[waiting[w]] = chosen_[w] < 0 ? -1 : global(chosen_[w]);
      }
      update_(choices);
      int64_t kept = 0;
      for (int64_t w = 0; w < waiting.size(); ++w) {
        const int32_t i = waiting[w], j = chosen_[w];
        if (j >= 0 && choices[j] == global(i)) partners_[i] = j;
        if (j >= 0 && partners_[i] == unpaired) waiting[kept++] = i;
      }
      waiting.resize(kept);
      if (largest(comm_, kept) == 0) break;
    }
    update_(partners_);
  }

  // An aggregate belongs to the owner of its pair's first row, and they are numbered in the order of those.
  Aggregates number() {
    const int32_t rows = arrays_.rows;
    Buffer<int64_t> numbers;
    Buffer<std::array<int32_t, 2>> late, joining;  // A row, and the column whose aggregate it takes.
    int64_t count = 0;
    together(comm_, [&] {
      numbers.resize(links_.columns());
      for (int32_t i = 0; i < rows; ++i) {
        numbers[i] = no_aggregate;
        const auto partner = static_cast<int32_t>(partners_[i]);
        if (partner == unpaired) {
          // Only its own mass counts: two heavy rows must not meet through a light one.
          const int32_t j = best_neighbour(i, [&](int32_t k) {
            return partners_[arrays_.columns[k]] >= 0 ? -2 * arrays_.values[k] * inverse_masses_[i] : 0;
          });
          if (j >= 0) joining.push_back({i, j});
          if (j < 0) numbers[i] = count++;
        } else if (partner >= rows && global(partner) < global(i)) {
          late.push_back({i, partner});
        } else if (partner >= 0) {
          numbers[i] = partner < i ? numbers[partner] : count++;
        }
      }
    });
    const Buffer<int64_t> counts = allgather(comm_, count);
    Aggregates made;
    together(comm_, [&] { made.owners = Partition::from_sizes(counts); });
    if (const int64_t start = made.owners.start(comm_.rank()); start > 0) {
      for (int32_t i = 0; i < rows; ++i) numbers[i] += numbers[i] == no_aggregate ? 0 : start;
    }
    for (const auto* followers : {&late, &joining}) {
      update_(numbers);
      for (const auto [i, j] : *followers) numbers[i] = numbers[j];
    }
    numbers.resize(rows);
    made.of_row = std::move(numbers);
    return made;
  }

 private:
  static constexpr int64_t unpaired = -1, left_out = -2;
  static constexpr int most_rounds = 6;

  int64_t global(int32_t column) const { return links_.global(comm_.rank(), column); }
  double tie(int32_t i, int32_t k) const {
    return -arrays_.values[k] * (inverse_masses_[i] + inverse_masses_[arrays_.columns[k]]);
  }

  // By the strength of each entry; or -1. Both ends rank a link alike. Among ties of about one strength,
  // a grid's rows agree at once on every other link along its first axis, and a hash decides elsewhere.
  template <class Strength>
  int32_t best_neighbour(int32_t i, const Strength& strength_of) const {
    int32_t best = -1;
    std::array<std::uint64_t, 2> best_rank{};
    const int64_t own = global(i);
    for (int32_t k = arrays_.offsets[i]; k < arrays_.offsets[i + 1]; ++k) {
      const int32_t j = arrays_.columns[k];
      const double strength = strength_of(k);
      if (!(strength >= least_tie_) || j == i) continue;
      // Two classes to a power of two, which the ties of constant stencils do not lie between.
      const std::uint64_t strength_class = std::bit_cast<std::uint64_t>(1.0717 * strength) >> 51U;
      if (strength_class < best_rank[0]) continue;
      const auto low = static_cast<std::uint64_t>(std::min(own, global(j)));
      const auto distance = static_cast<std::uint64_t>(std::abs(own - global(j)));
      const std::uint64_t nearness = std::countl_zero(distance), even = ~(low / distance) & 1U;
      const std::array rank{strength_class,
                            (nearness << 57U) | (even << 56U) | (mix(mix(low) + distance) >> 8U)};
      if (rank > best_rank) std::tie(best, best_rank) = std::pair(j, rank);
    }
    return best;
  }

  Comm& comm_;
  const LevelRows& links_;
  LevelRows::Arrays<double> arrays_;
  GhostUpdate update_;
  double least_tie_;
  Buffer<double> inverse_masses_;
  Buffer<int64_t> partners_;  // Local columns; those of ghosts tell only that there is one.
  Buffer<int32_t> chosen_;
};

}  // namespace

Aggregates pair_rows(Comm& comm, const LevelRows& links, const Pairing& pairing) {
  PairFinder finder(comm, links, pairing.bound);
  if (!pairing.reproducible) finder.pair_own_rows(pairing.clearly);
  finder.pair_by_choices();
  return finder.number();
}

Aggregates compose(Comm& comm, Aggregates first, const Aggregates& second) {
  const int64_t start = first.owners.start(comm.rank()), count = second.of_row.size();
  Buffer<int64_t> foreign, places;
  together(comm, [&] {
    for (int64_t& aggregate : first.of_row) {
      if (aggregate >= start && aggregate < start + count) {
        aggregate = second.of_row[aggregate - start];
      } else if (aggregate != no_aggregate) {
        foreign.push_back(aggregate);
        places.push_back(&aggregate - first.of_row.data());
      }
    }
  });
  const Buffer<int64_t> fetched = fetch_elements(comm, first.owners, second.of_row.data(), foreign);
  for (int64_t k = 0; k < places.size(); ++k) first.of_row[places[k]] = fetched[k];
  return {second.owners, std::move(first.of_row)};
}

}  // namespace mpimgr::core
