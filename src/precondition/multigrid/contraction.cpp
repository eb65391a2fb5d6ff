#include "precondition/multigrid/contraction.hpp"

#include <numeric>

#include "algebra/ghost_numbers.hpp"
#include "comm/typed.hpp"

namespace mpimgr::core {
namespace {

template <class V, Summed summed>
class Contraction {
  using Sum = std::conditional_t<summed == Summed::entries, V, double>;

 public:
  Contraction(Comm& comm, const LevelRows& fine, const Aggregates& aggregates)
      : comm_(comm),
        fine_(fine),
        aggregates_(aggregates),
        first_(aggregates.owners.start(comm.rank())),
        count_(static_cast<int32_t>(aggregates.owners.size(comm.rank()))),
        of_ghost_(fetch_elements(comm, fine.owners, aggregates.of_row.data(), fine.ghosts)) {}

  LevelRows run() {
    send_foreign_rows();
    LevelRows coarse;
    together(comm_, [&] {
      coarse.owners = aggregates_.owners;
      number_columns(coarse);
      list_members();
      sum_rows(coarse);
    });
    return coarse;
  }

 private:
  // A term of an aggregate's row, from a row on another rank. Negative columns stand for the masses.
  struct Term {
    int64_t row, column;
    Sum value;
  };
  static constexpr int64_t level_mass = -1, finest_mass = -2;

  static Sum term_of(V value) {
    if constexpr (summed == Summed::entries) {
      return value;
    } else {
      return std::real(times(conjugate(value), value));
    }
  }
  bool is_own(int64_t aggregate) const { return aggregate >= first_ && aggregate < first_ + count_; }

  void send_foreign_rows() {
    const auto [rows, offsets, columns, values] = fine_.arrays<V>();
    Buffer<Term> terms;
    std::vector<Parcel> parcels;
    together(comm_, [&] {
      for (int32_t i = 0; i < rows && comm_.size() > 1; ++i) {
        const int64_t row = aggregates_.of_row[i];
        if (row == no_aggregate || is_own(row)) continue;
        terms.push_back({row, level_mass, fine_.masses[i].level});
        terms.push_back({row, finest_mass, fine_.masses[i].finest});
        for (int32_t k = offsets[i]; k < offsets[i + 1]; ++k) {
          const int64_t column =
              columns[k] < rows ? aggregates_.of_row[columns[k]] : of_ghost_[columns[k] - rows];
          if (column != no_aggregate) terms.push_back({row, column, term_of(values[k])});
        }
      }
      const auto owner_of = [&](const Term& term) { return aggregates_.owners.owner(term.row); };
      std::ranges::stable_sort(terms, {}, owner_of);
      for (const Term& term : terms) {
        if (parcels.empty() || parcels.back().rank != owner_of(term))
          parcels.push_back({owner_of(term), &term, 0});
        ++parcels.back().count;
      }
    });
    Delivered<Term> delivered = sparse_exchange<Term>(comm_, parcels);
    arrived_ = std::move(delivered.values);
    for (int64_t k = 0; k < delivered.sources.size() && delivered.sources[k] < comm_.rank(); ++k)
      from_lower_ranks_ += static_cast<int32_t>(delivered.counts[k]);
  }

  // Gives each column its aggregate's local number. Those without one get the number after the last.
  void number_columns(LevelRows& coarse) {
    Buffer<int64_t> foreign;
    const auto for_all_columns = [&](const auto& visit) {
      int64_t place = 0;
      for (const int64_t aggregate : aggregates_.of_row) visit(aggregate, place++);
      for (const int64_t aggregate : of_ghost_) visit(aggregate, place++);
      for (const Term& term : arrived_) visit(term.column, place++);
    };
    numbers_.resize(fine_.columns() + arrived_.size());
    Buffer<int64_t> foreign_places, empty_places;
    for_all_columns([&](int64_t aggregate, int64_t place) {
      numbers_[place] = static_cast<int32_t>(aggregate - first_);
      if (is_own(aggregate)) return;
      (aggregate < 0 ? empty_places : foreign_places).push_back(place);
      if (aggregate >= 0) foreign.push_back(aggregate);
    });
    const GhostNumbers ghosts({foreign});
    Buffer<int32_t> ghost_numbers(foreign.size());
    ghosts.number(foreign, ghost_numbers.data());
    coarse.ghosts = ghosts.columns();
    nowhere_ = count_ + ghosts.count();
    for (int64_t k = 0; k < foreign.size(); ++k) numbers_[foreign_places[k]] = count_ + ghost_numbers[k];
    for (const int64_t place : empty_places) numbers_[place] = nowhere_;
  }

  // An aggregate's members are its own rows and its arrived terms, which are numbered after the columns. They
  // are listed in the order of the rows' owners.
  void list_members() {
    const auto rows = static_cast<int32_t>(fine_.rows()), terms = static_cast<int32_t>(fine_.columns());
    const auto for_members = [&](const auto& visit) {
      for (int32_t k = 0; k < from_lower_ranks_; ++k) visit(arrived_[k].row - first_, terms + k);
      for (int32_t i = 0; i < rows; ++i) {
        if (numbers_[i] < count_) visit(numbers_[i], i);
      }
      for (int32_t k = from_lower_ranks_; k < arrived_.size(); ++k)
        visit(arrived_[k].row - first_, terms + k);
    };
    member_offsets_ = Buffer<int32_t>(count_ + 2, 0);
    for_members([&](int64_t aggregate, int32_t) { ++member_offsets_[aggregate + 2]; });
    std::partial_sum(member_offsets_.begin(), member_offsets_.end(), member_offsets_.begin());
    members_.resize(member_offsets_[count_ + 1]);
    for_members(
        [&](int64_t aggregate, int32_t member) { members_[member_offsets_[aggregate + 1]++] = member; });
  }

  void sum_rows(LevelRows& coarse) const {
    const auto [rows, offsets, columns, values] = fine_.arrays<V>();
    coarse.local = Csr(count_, nowhere_ + 1, count_ > 0 ? fine_.local.entries() + arrived_.size() + 1 : 0,
                       {MPIMGR_INT32, type_id<Sum>, 0});
    coarse.masses.resize(count_);
    int32_t *out_offsets = coarse.local.writable_offsets<int32_t>(),
            *out = coarse.local.writable_columns<int32_t>();
    Sum* out_values = coarse.local.writable_values<Sum>();
    Buffer<int32_t> places_of_columns(nowhere_ + 1, -1);
    int32_t *places = places_of_columns.data(), end = out_offsets[0] = 0;
    const int32_t *numbers = numbers_.data(), *member_offsets = member_offsets_.data(),
                  *members = members_.data();
    const int32_t count = count_, nowhere = nowhere_;
    for (int32_t row = 0; row < count; ++row) {
      const int32_t start = end;
      const auto add = [&](int32_t column, Sum value) {
        if (places[column] >= start) {
          out_values[places[column]] += value;
        } else if (column != nowhere) {
          places[column] = end;
          out[end] = column;
          out_values[end++] = value;
        }
      };
      RowMass mass;
      for (int32_t m = member_offsets[row], last_member = member_offsets[row + 1]; m < last_member; ++m) {
        const int32_t i = members[m];
        if (i < rows) {
          mass = {mass.level + fine_.masses[i].level, mass.finest + fine_.masses[i].finest};
          for (int32_t k = offsets[i], last = offsets[i + 1]; k < last; ++k)
            add(numbers[columns[k]], term_of(values[k]));
          continue;
        }
        const Term& term = arrived_[i - fine_.columns()];
        if (term.column < 0) (term.column == level_mass ? mass.level : mass.finest) += std::real(term.value);
        add(numbers[i], term.value);
      }
      out_offsets[row + 1] = end;
      coarse.masses[row] = mass;
    }
    coarse.local.truncate(end);
  }

  Comm& comm_;
  const LevelRows& fine_;
  const Aggregates& aggregates_;
  int64_t first_;  // Of this rank's aggregates.
  int32_t count_, nowhere_ = 0, from_lower_ranks_ = 0;
  Buffer<int64_t> of_ghost_;
  Buffer<Term> arrived_;
  Buffer<int32_t> numbers_, member_offsets_, members_;
};

}  // namespace

LevelRows contract(Comm& comm, const LevelRows& fine, const Aggregates& aggregates, Summed summed) {
  return with_wide_type(fine.local.value_type(), [&]<class V>(V) {
    if (summed == Summed::entries) return Contraction<V, Summed::entries>(comm, fine, aggregates).run();
    return Contraction<V, Summed::squared_sizes>(comm, fine, aggregates).run();
  });
}

}  // namespace mpimgr::core
