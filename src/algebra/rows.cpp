#include "algebra/rows.hpp"

#include "base/scalar.hpp"
#include "comm/typed.hpp"
#include "halo/directory.hpp"
#include "halo/rank_links.hpp"

namespace mpimgr::core {
namespace {

// What a rank sends in one round: enough to hide the round's collectives, and little enough to stay in cache.
constexpr int64_t round_bytes = int64_t{1} << 21;

// So many entries for one of the receiver's rows.
struct Fragment {
  int64_t row, entries;
};

// Goes over the local entries twice, in rounds: first to tell each receiver the lengths of its rows, and
// then, when it has made room, to send the entries.
class Mover {
 public:
  Mover(Comm& comm, const Layout& from, const Csr& local, const Layout& to, int64_t budget)
      : comm_(comm), from_(from), local_(local), to_(to), budget_(budget) {}

  // Returns this rank's entries.
  int64_t count() {
    Buffer<int64_t> mine;
    together(comm_, [&] {
      next_ = Buffer<int64_t>(to_.rows_held(comm_.rank()), 0);
      if (to_.rows.distributed()) mine = from_.rows.indices(comm_.rank());
    });
    if (to_.rows.distributed()) located_ = locate(comm_, to_.rows, mine);
    run_rounds();
    int64_t entries = 0;
    for (int64_t& next : next_) entries += std::exchange(next, entries);
    return entries;
  }

  Csr move(int64_t entries, CsrFormat format, Cargo cargo) {
    together(comm_, [&] {
      result_ = Csr(next_.size(), local_.cols(), entries, format);
      with_index_type(format.index_type, [&]<class I>(I) {
        *std::transform(next_.begin(), next_.end(), result_.writable_offsets<I>(),
                        [&](int64_t offset) { return I(offset + format.base); }) = I(entries + format.base);
      });
    });
    index_size_ = index_size(format.index_type);
    value_size_ = cargo == Cargo::entries ? value_size(format.value_type) : 0;
    run_rounds();
    return std::move(result_);
  }

 private:
  bool counting() const { return index_size_ == 0; }

  void run_rounds() {
    row_ = entry_ = 0;
    do {
      together(comm_, [&] { cut_fragments(); });
      const RankLinks links = RankLinks::to_destinations(comm_, ranks_, order_);
      together(comm_, [&] {
        leaving_.resize(order_.size());
        std::ranges::transform(order_, leaving_.begin(), [&](int64_t k) { return fragments_[k]; });
        arrived_.resize(links.received());
      });
      links.forward(leaving_.data(), arrived_.data(), sizeof(Fragment));
      if (!counting()) send_entries(links);
      unpack();
    } while (largest(comm_, local_.entries() - entry_) > 0);
  }

  void cut_fragments() {
    fragments_.clear();
    ranks_.clear();
    starts_.clear();
    const int64_t first = from_.first_held(comm_.rank());
    const int64_t entry_bytes = index_size_ + value_size_;
    for (int64_t room = budget_; room > 0 && entry_ < local_.entries();) {
      while (local_.offset(row_ + 1) == entry_) ++row_;
      const int64_t end = std::min(local_.offset(row_ + 1), entry_ + budget_ / 16);
      const int64_t position =
          to_.rows.distributed() ? located_[row_] : to_.rows.position(from_.rows.global_at(first + row_));
      const int32_t leader = to_.leader(to_.rows.part_at(position));
      while (entry_ < end) {
        const auto [grid_col, last] = next_run(end);
        room -= (last - entry_) * entry_bytes + 4 * int64_t{sizeof(Fragment)};
        fragments_.push_back({position - to_.rows.start(leader), last - entry_});
        ranks_.push_back(leader + grid_col);
        starts_.push_back(std::exchange(entry_, last));
      }
    }
  }

  // The grid column of the next entry, and the end of the run of entries that go there with it.
  std::pair<int32_t, int64_t> next_run(int64_t end) const {
    if (to_.grid_cols == 1) return {0, end};
    const auto grid_col = [&](int64_t k) { return to_.cols.owner(local_.column(k)) % to_.grid_cols; };
    const int32_t first = grid_col(entry_);
    int64_t last = entry_ + 1;
    while (last < end && grid_col(last) == first) ++last;
    return {first, last};
  }

  void send_entries(const RankLinks& fragment_links) {
    RankLinks links;
    together(comm_, [&] {
      links = fragment_links.of_parts([&](int64_t k) { return leaving_[k].entries; },
                                      [&](int64_t k) { return arrived_[k].entries; });
      packed_.resize(links.sent() * std::max(index_size_, value_size_));
      columns_.resize(links.received() * index_size_);
      values_.resize(links.received() * value_size_);
    });
    for_each_run_of_entries([&](int64_t first, int64_t count, int64_t done) {
      convert_indices(local_.columns() + first * index_size(local_.index_type()), local_.format(),
                      packed_.data() + done * index_size_, result_.format(), count);
    });
    links.forward(packed_.data(), columns_.data(), index_size_);
    for_each_run_of_entries([&](int64_t first, int64_t count, int64_t done) {
      std::copy_n(local_.values() + first * value_size_, count * value_size_,
                  packed_.data() + done * value_size_);
    });
    links.forward(packed_.data(), values_.data(), value_size_);
  }

  // In the order in which they are sent. Neighbouring fragments make one run.
  void for_each_run_of_entries(FunctionRef<void(int64_t, int64_t, int64_t)> visit) const {
    for (int64_t k = 0, done = 0; k < order_.size();) {
      const int64_t first = starts_[order_[k]];
      int64_t count = 0;
      while (k < order_.size() && starts_[order_[k]] == first + count) count += leaving_[k++].entries;
      visit(first, count, std::exchange(done, done + count));
    }
  }

  void unpack() {
    int64_t done = 0;
    for (const auto [row, entries] : arrived_) {
      const int64_t at = std::exchange(next_[row], next_[row] + entries);
      if (counting()) continue;
      std::copy_n(columns_.data() + done * index_size_, entries * index_size_,
                  result_.writable_columns() + at * index_size_);
      std::copy_n(values_.data() + done * value_size_, entries * value_size_,
                  result_.writable_values() + at * value_size_);
      done += entries;
    }
  }

  Comm& comm_;
  const Layout& from_;
  const Csr& local_;
  const Layout& to_;
  int64_t budget_;
  int64_t index_size_ = 0, value_size_ = 0;  // As they travel; zero while counting.

  Buffer<int64_t> located_;      // Each local row's position, if the new owners are distributed.
  int64_t row_ = 0, entry_ = 0;  // The next to send.
  // This round's fragments, each one's destination and first entry, and the order in which they are sent.
  Buffer<Fragment> fragments_, leaving_;
  Buffer<int32_t> ranks_;
  Buffer<int64_t> starts_, order_;
  Bytes packed_;

  Buffer<Fragment> arrived_;
  Bytes columns_, values_;
  Buffer<int64_t> next_;  // For each row received: at first its length, and then where its next entry goes.
  Csr result_;
};

}  // namespace

void check_same(Comm& comm, const Partition* partition, const char* name) {
  const std::uint64_t mine = partition != nullptr ? partition->fingerprint() : 0;
  const std::uint64_t first = bcast(comm, mine, 0);
  together(comm, [&] {
    if (mine != first)
      fail(MPIMGR_ERR_MISMATCH, name, " on rank ", comm.rank(), " is not the same as on rank 0");
    if (partition != nullptr) partition->require_known(comm.rank());
  });
}

void validate_on_rank(const Csr& csr, int32_t rank) {
  try {
    validate(csr);
  } catch (const Error& error) {
    fail(error.status(), "on rank ", rank, ", ", error.what());
  }
}

Rows rows_on_root(Comm& comm, const Csr* csr, int32_t root) {
  check_root(comm, root);
  struct Shape {
    int64_t rows, cols;
    CsrFormat format;
  } shape{};
  together(comm, [&] {
    if (comm.rank() != root) return;
    validate(*csr);
    shape = {csr->rows(), csr->cols(), csr->format()};
  });
  shape = bcast(comm, shape, root);
  Rows rows;
  together(comm, [&] {
    rows = {Partition::all_in(root, shape.rows, comm.size()),
            comm.rank() == root ? csr->view() : Csr::empty(0, shape.cols, shape.format)};
  });
  return rows;
}

Rows own_rows(Comm& comm, const Csr& csr, const Partition* owners) {
  together(comm,
           std::array{Agreed{"the number of columns", csr.cols()},
                      agreed_type("the value type", csr.value_type())},
           [] {});
  check_same(comm, owners, "the row partition");
  const Buffer<int64_t> sizes = owners == nullptr ? allgather(comm, csr.rows()) : Buffer<int64_t>();
  Rows rows;
  together(comm, [&] {
    rows = {owners != nullptr ? *owners : Partition::from_sizes(sizes), csr.view()};
    require(rows.owners.parts() == comm.size(), "the row partition has ", rows.owners.parts(),
            " parts, but the communicator has ", comm.size(), " ranks");
    require(csr.rows() == rows.owners.size(comm.rank()), "csr has ", csr.rows(), " rows on rank ",
            comm.rank(), ", but the row partition gives that rank ", rows.owners.size(comm.rank()));
    validate_on_rank(csr, comm.rank());
  });
  return rows;
}

int64_t total_entries(Comm& comm, const Rows& rows) {
  Reduction sum;
  together(comm, [&] { sum = find_reduction(MPIMGR_INT64, MPIMGR_SUM); });
  int64_t entries = rows.local.entries();
  allreduce(comm, &entries, &entries, 1, sum);
  return entries;
}

Csr move_entries(Comm& comm, const Layout& from, const Csr& local, const Layout& to) {
  Mover mover(comm, from, local, to, round_bytes);
  const int64_t entries = mover.count();
  const mpimgr_type index_type = narrowest_index(local.cols(), largest(comm, entries));
  return mover.move(entries, {index_type, local.value_type(), 0}, Cargo::entries);
}

Rows whole_rows(Comm& comm, Placed placed) {
  const Layout& layout = placed.layout;
  if (layout.grid_cols == 1) return {layout.rows, std::move(placed.local)};
  Csr local = move_entries(comm, layout, placed.local, {layout.rows, layout.cols});
  placed.local = Csr();
  together(comm, [&] { local = sort_and_sum(std::move(local), Summation::none); });
  return {layout.rows, std::move(local)};
}

Csr gather_rows(Comm& comm, const Rows& rows, mpimgr_type index_type, int32_t base, int32_t root,
                Cargo cargo) {
  check_root(comm, root);
  const CsrFormat format = bcast(comm, CsrFormat{index_type, rows.local.value_type(), base}, root);
  const Layout from{rows.owners, {}};
  Layout to;
  together(comm, [&] {
    format.validate();
    to.rows = Partition::all_in(root, rows.owners.size(), comm.size());
  });
  // All ranks' rounds meet on the root.
  Mover mover(comm, from, rows.local, to, std::max(round_bytes / comm.size(), round_bytes / 128));
  return mover.move(mover.count(), format, cargo);
}

}  // namespace mpimgr::core
