#include "matrix/build/route_planner.hpp"

#include <optional>

#include "base/scalar.hpp"
#include "base/search.hpp"
#include "base/shares.hpp"
#include "comm/typed.hpp"
#include "halo/directory.hpp"
#include "sparse/column_order.hpp"

namespace mpimgr::core {
namespace {

// Which rank holds each given entry.
class Holders {
 public:
  // Collective set-up.
  Holders(Comm& comm, const Layout& layout, const GivenIndices& given)
      : layout_(layout), given_(given), rank_(comm.rank()) {
    if (!layout.rows.distributed()) return;
    Buffer<int64_t> rows;
    together(comm, [&] {
      rows = given.distinct_rows([&](int64_t row) { return layout.rows.find_local(rank_, row) < 0; });
    });
    foreign_positions_ = locate(comm, layout.rows, rows);
    together(comm, [&] { foreign_rows_.emplace(std::move(rows)); });
  }

  // Calls visit(holder, row, first, last) for runs of the given entries; `row` counts the holder's rows.
  template <class F>
  void for_each_run(const F& visit) const {
    given_.for_each_run([&](int64_t row, int64_t first, int64_t last) {
      const int64_t position = position_of(row);
      const int32_t owner = layout_.rows.part_at(position);
      if (layout_.grid_cols == 1) return visit(owner, position - layout_.rows.start(owner), first, last);
      for (int64_t k = first; k < last; ++k) {
        const int32_t grid_col = layout_.cols.owner(given_.column(k)) % layout_.grid_cols;
        visit(layout_.leader(owner) + grid_col, position - layout_.first_held(owner), k, k + 1);
      }
    });
  }

 private:
  int64_t position_of(int64_t row) const {
    if (!foreign_rows_) return layout_.rows.position(row);
    const int64_t local = layout_.rows.find_local(rank_, row);
    return local >= 0 ? layout_.rows.start(rank_) + local : foreign_positions_[foreign_rows_->find(row)];
  }

  const Layout& layout_;
  const GivenIndices& given_;
  int32_t rank_;
  // With distributed owners: the other ranks' rows that this rank gives entries for.
  std::optional<RisingIndices> foreign_rows_;
  Buffer<int64_t> foreign_positions_;
};

// The steps after the links are known. I can count the columns, and each rank's rows and sources.
template <class I>
class SourcePlanner {
 public:
  SourcePlanner(Comm& comm, const Holders& holders, const GivenIndices& given, ValueRoutes& routes)
      : comm_(comm), holders_(holders), given_(given), routes_(routes) {}

  // Collective set-up. `staying` counts the given entries of each of this rank's rows, and `next` is as
  // RankLinks has left it.
  void plan(Buffer<int64_t> staying, Buffer<int64_t> next, int64_t cols, Csr* pattern) {
    starts_ = std::move(staying);
    exchange_positions(next);
    together(comm_, [&] {
      list_by_row();
      sort_rows();
      mark_entries();
      if (pattern != nullptr) *pattern = make_pattern(cols);
      arrived_ = {};
      keep_what_is_needed();
    });
  }

 private:
  struct Position {
    I row, column;
  };

  int64_t rows() const { return starts_.size() - 1; }
  I column_of(int64_t source) const {
    return source < given_.count() ? I(given_.column(source)) : arrived_[source - given_.count()].column;
  }

  void exchange_positions(Buffer<int64_t>& next) {
    Buffer<Position> leaving;
    together(comm_, [&] {
      leaving.resize(routes_.links.sent());
      outgoing_.resize(leaving.size());
      arrived_.resize(routes_.links.received());
      if (leaving.empty()) return;
      holders_.for_each_run(
          [&, self = comm_.rank()](int32_t holder, int64_t row, int64_t first, int64_t last) {
            if (holder == self) return;
            for (int64_t k = first, at = std::exchange(next[holder], next[holder] + last - first); k < last;
                 ++k) {
              leaving[at] = {I(row), I(given_.column(k))};
              outgoing_[at++] = I(k);
            }
          });
    });
    routes_.links.forward(leaving.data(), arrived_.data(), sizeof(Position));
  }

  // A counting sort. Each row's start serves as its cursor, and so ends as the next row's.
  void list_by_row() {
    for (const Position& position : arrived_) ++starts_[position.row];
    std::exclusive_scan(starts_.begin(), starts_.end(), starts_.begin(), int64_t{0});
    sources_.reserve(starts_[rows()] + ValueRoutes::lookahead);
    sources_.resize(starts_[rows()]);
    holders_.for_each_run([&, self = comm_.rank()](int32_t holder, int64_t row, int64_t first, int64_t last) {
      if (holder != self) return;
      I* listed = &sources_[std::exchange(starts_[row], starts_[row] + last - first)];
      std::iota(listed, listed + (last - first), I(first));
    });
    for (int64_t k = 0; k < arrived_.size(); ++k)
      sources_[starts_[arrived_[k].row]++] = I(given_.count() + k);
    std::shift_right(starts_.begin(), starts_.end(), 1);
    starts_[0] = 0;
  }

  void sort_rows() {
    const auto sources_before = [&](int64_t row) { return starts_[row]; };
    for_shares(rows(), threads_for(sources_.size(), entries_a_thread), sources_before, [&](Range mine) {
      ColumnOrder<I> order;
      Buffer<I> columns, unsorted;
      for (int64_t row = mine.first; row < mine.last; ++row) {
        const int64_t length = starts_[row + 1] - starts_[row];
        I* listed = sources_.data() + starts_[row];
        columns.resize(length);
        for (int64_t k = 0; k < length; ++k) columns[k] = column_of(listed[k]);
        if (std::ranges::adjacent_find(columns, std::greater_equal()) == columns.end()) {
          for (int64_t k = 0; k < length; ++k) listed[k] = ~listed[k];
          continue;
        }
        order.sort(columns.data(), length);
        unsorted.resize(length);
        std::copy_n(listed, length, unsorted.data());
        for (int64_t k = 0; k < length; ++k) {
          const bool last = k + 1 == length || order.column(k + 1) != order.column(k);
          listed[k] = unsorted[order.place(k)] ^ -I{last};
        }
      }
    });
  }

  void mark_entries() {
    routes_.marks.resize(sources_.size() / ValueRoutes::entries_a_mark + 1);
    int64_t entries = 0, first = 0, most = 1;
    for (int64_t k = 0; k < sources_.size(); ++k) {
      if (entries % ValueRoutes::entries_a_mark == 0)
        routes_.marks[entries / ValueRoutes::entries_a_mark] = first;
      const bool last = sources_[k] < 0;
      most = std::max(most, k + 1 - first);
      first = last ? k + 1 : first;
      entries += int64_t{last};
    }
    entries_ = entries;
    routes_.most_sources = most;
  }

  Csr make_pattern(int64_t cols) const {
    Csr pattern(rows(), cols, entries_, {type_id<I>, routes_.value_type, 0});
    I *offsets = pattern.writable_offsets<I>(), *columns = pattern.writable_columns<I>();
    I entry = offsets[0] = 0;
    for (int64_t row = 0; row < rows(); ++row) {
      for (int64_t k = starts_[row]; k < starts_[row + 1]; ++k) {
        if (sources_[k] < 0) columns[entry++] = column_of(~sources_[k]);
      }
      offsets[row + 1] = entry;
    }
    return pattern;
  }

  // Values that are neighbours need no list, and are not copied.
  void keep_what_is_needed() {
    const int64_t size = value_size(routes_.value_type);
    bool packs = false;
    for (RankLinks::Link& link : routes_.links.sends()) {
      const I* chosen = &outgoing_[link.first];
      if (chosen[link.count - 1] - chosen[0] == link.count - 1) link.run = chosen[0];
      packs = packs || link.run < 0;
    }
    if (packs) {
      routes_.sent.resize(outgoing_.size() * size);
      routes_.outgoing = Bytes(std::move(outgoing_));
    }
    routes_.received.resize(routes_.links.received() * size);
    if (entries_ == 0) return;
    const auto breaks_run = [&](I a, I b) { return b != a - 1 || ~b == given_.count(); };
    if (routes_.most_sources == 1 && std::ranges::adjacent_find(sources_, breaks_run) == sources_.end()) {
      routes_.first_source = ~sources_[0];
      routes_.marks = {};
    } else {
      std::fill_n(sources_.extend(ValueRoutes::lookahead), ValueRoutes::lookahead, 0);
      routes_.sources = Bytes(std::move(sources_));
    }
  }

  Comm& comm_;
  const Holders& holders_;
  const GivenIndices& given_;
  ValueRoutes& routes_;

  Buffer<I> outgoing_, sources_;
  Buffer<Position> arrived_;
  Buffer<int64_t> starts_;  // Of each row's sources, and their end. At first, their numbers.
  int64_t entries_ = 0;
};

}  // namespace

ValueRoutes plan_routes(Comm& comm, const Layout& layout, const GivenIndices& given, Summation order,
                        Csr* pattern) {
  ValueRoutes routes;
  routes.value_type = given.value_type();
  routes.order = order;
  routes.given_count = given.count();
  const Holders holders(comm, layout, given);
  const int64_t rows = layout.rows_held(comm.rank()), cols = layout.cols.size();
  Buffer<int64_t> staying, leaving;
  together(comm, [&] {
    staying = Buffer<int64_t>(checked_add(rows, 1, "the number of row offsets"), 0);
    leaving = Buffer<int64_t>(comm.size(), 0);
    holders.for_each_run([&, self = comm.rank()](int32_t holder, int64_t row, int64_t first, int64_t last) {
      (holder == self ? staying[row] : leaving[holder]) += last - first;
    });
  });
  routes.links = RankLinks(comm, leaving);
  const int64_t most = largest(comm, std::max(rows, given.count() + routes.links.received()));
  routes.index_type = narrowest_index(cols, most);
  with_index_type(routes.index_type, [&]<class I>(I) {
    SourcePlanner<I>(comm, holders, given, routes)
        .plan(std::move(staying), std::move(leaving), cols, pattern);
  });
  return routes;
}

}  // namespace mpimgr::core
