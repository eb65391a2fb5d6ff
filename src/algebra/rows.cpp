#include "algebra/rows.hpp"

#include <cstring>
#include <map>
#include <vector>

#include "base/scalar.hpp"
#include "comm/typed.hpp"
#include "halo/directory.hpp"

namespace mpimgr::core {
namespace {

// What a rank sends in one round: enough to hide the round's collectives, and little enough to stay in cache.
constexpr int64_t round_bytes = int64_t{1} << 21;

// So many entries for one of the receiver's rows.
struct Fragment {
  int64_t row, entries;
};

// One round's three messages to one rank.
struct Outbox {
  Buffer<Fragment> fragments;
  Bytes columns, values;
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
    const OpaqueType byte(1);
    do {
      together(comm_, [&] { pack(); });
      sparse_exchange(comm_, parcels_, byte, arrivals_, into(inbox_));
      unpack();
    } while (largest(comm_, local_.entries() - entry_) > 0);
  }

  void pack() {
    // An outbox that was in use keeps its memory, as the next rows often go the same way.
    std::erase_if(outboxes_, [](const auto& box) { return box.second.fragments.empty(); });
    for (auto& [rank, box] : outboxes_) {
      box.fragments.clear();
      box.columns.clear();
      box.values.clear();
    }
    latest_.assign(to_.grid_cols, {-1, nullptr});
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
        room -= (last - entry_) * entry_bytes + int64_t{sizeof(Fragment)};
        add(outbox(leader, grid_col), position - to_.rows.start(leader), last);
      }
    }
    parcels_.clear();
    for (const auto& [rank, box] : outboxes_) {
      if (box.fragments.empty()) continue;
      parcels_.push_back({rank, box.fragments.data(), box.fragments.bytes()});
      if (counting()) continue;
      parcels_.push_back({rank, box.columns.data(), box.columns.size()});
      parcels_.push_back({rank, box.values.data(), box.values.size()});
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

  Outbox& outbox(int32_t leader, int32_t grid_col) {
    auto& [known_leader, box] = latest_[grid_col];
    if (std::exchange(known_leader, leader) != leader) box = &outboxes_[leader + grid_col];
    return *box;
  }

  void add(Outbox& box, int64_t row, int64_t last) {
    const int64_t first = std::exchange(entry_, last), count = last - first;
    if (box.fragments.empty() || box.fragments.end()[-1].row != row) box.fragments.push_back({row, 0});
    box.fragments.end()[-1].entries += count;
    if (counting()) return;
    convert_indices(local_.columns() + first * index_size(local_.index_type()), local_.format(),
                    box.columns.extend(count * index_size_), result_.format(), count);
    std::copy_n(local_.values() + first * value_size_, count * value_size_,
                box.values.extend(count * value_size_));
  }

  void unpack() {
    const std::byte* message = inbox_.data();
    for (int64_t m = 0; m < arrivals_.counts.size(); m += counting() ? 1 : 3) {
      const std::byte* const end = message + arrivals_.counts[m];
      const std::byte *columns = end, *values = counting() ? end : end + arrivals_.counts[m + 1];
      for (Fragment fragment{}; message != end; message += sizeof fragment) {
        std::memcpy(&fragment, message, sizeof fragment);
        const int64_t at = std::exchange(next_[fragment.row], next_[fragment.row] + fragment.entries);
        if (counting()) continue;
        std::memcpy(result_.writable_columns() + at * index_size_, columns, fragment.entries * index_size_);
        std::memcpy(result_.writable_values() + at * value_size_, values, fragment.entries * value_size_);
        columns += fragment.entries * index_size_;
        values += fragment.entries * value_size_;
      }
      message = values;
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
  std::map<int32_t, Outbox> outboxes_;
  std::vector<std::pair<int32_t, Outbox*>> latest_;  // For each grid column, the last grid row's outbox.
  std::vector<Parcel> parcels_;

  Arrivals arrivals_;
  Bytes inbox_;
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
