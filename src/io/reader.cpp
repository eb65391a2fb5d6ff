#include "io/reader.hpp"

#include <cmath>

#include "io/one_file.hpp"

namespace mpimgr::core::io {

std::string Reader::size_place() const {
  return info_.lines > 0 ? text(path_, ": line ", info_.lines) : path_;
}

void Reader::require_fit(int indices, int values) const {
  if (info_.field == Field::complex && (value_type_ == MPIMGR_FLOAT32 || value_type_ == MPIMGR_FLOAT64)) {
    refuse_file(path_,
                "the file is complex, and its imaginary parts would be lost in a real type; read it as a "
                "complex one");
  }
  constexpr double row_bytes = 16, mebibyte = 1 << 20;
  const double entry_bytes = (indices * index_size(EntryStore::index_type_for(info_.rows, info_.cols)) +
                              values * value_size(value_type_)) *
                             (info_.symmetry == Symmetry::general ? 1 : 2);
  const double needed = (row_bytes * info_.rows + entry_bytes * info_.entries) / team_.size();
  if (needed > team_.memory()) {
    fail(MPIMGR_ERR_MEMORY, size_place(), ": a matrix of ", info_.rows, " x ", info_.cols, " with ",
         info_.entries, " entries needs ", static_cast<int64_t>(std::ceil(needed / mebibyte)),
         " MiB of memory a rank, but the limit is ", static_cast<int64_t>(team_.memory() / mebibyte), " MiB");
  }
}

void Reader::require_one_file() {
  team_.together([&] { opened_.emplace(path_).require_size(info_.file_size, team_.rank()); });
  io::require_one_file(team_, *opened_);
}

void Reader::require_unchanged() {
  team_.together([&] {
    if (opened_) opened_->require_unchanged();
  });
}

Partition Reader::even_owners() {
  Partition owners;
  team_.together([&] { owners = Partition::uniform(info_.rows, team_.size()); });
  return owners;
}

// Only a general file is transposed.
Csr Reader::collect(const Partition& owners, bool transposed, mpimgr_type index_type, int32_t base) {
  const int64_t cols = transposed ? info_.rows : info_.cols;
  const int64_t even_share =
      divide_up(info_.entries, team_.size()) * (info_.symmetry == Symmetry::general ? 1 : 2);
  std::unique_ptr<Collector> collector;
  team_.together([&] { collector = team_.make_collector(owners, cols, value_type_, even_share); });
  const auto take = [&](Batch& batch) {
    if (transposed) std::swap(batch.rows, batch.cols);
    collector->add(batch);
  };
  read_entries(take, [&] { collector->flush(); });
  require_unchanged();
  Csr local;
  team_.together([&] {
    EntryStore store = std::move(collector->store());
    collector.reset();
    resolve_mirrors(store, owners);
    if (index_type == 0) index_type = narrowest_index(cols, store.count());
    // The order in which duplicates arrive depends on the number of ranks, and their sum may not.
    local = store.to_csr(owners.size(team_.rank()), cols, index_type, base, Summation::by_value);
    if (!info_.boolean) return;
    with_value_type(value_type_, [&]<class V>(V) {
      auto* values = reinterpret_cast<V*>(local.writable_values());
      std::replace_if(values, values + local.entries(), [](V value) { return value != V{}; }, V{1});
    });
  });
  return local;
}

Csr Reader::read_rows(const Partition& owners, mpimgr_type index_type, int32_t base) {
  return collect(owners, false, index_type, base);
}

Bytes Reader::read_vector(const Partition& owners) {
  const bool is_column = info_.rows == owners.size() && info_.cols == 1;
  Csr column = is_column ? read_rows(owners, 0, 0) : collect(owners, true, 0, 0);
  Bytes values;
  team_.together([&] {
    column = sort_and_sum(std::move(column));
    const int64_t size = value_size(value_type_);
    values = Bytes(column.rows() * size, std::byte{});
    for (int64_t row = 0; row < column.rows(); ++row) {
      const int64_t entry = column.offset(row);
      if (entry < column.offset(row + 1))
        std::copy_n(column.values() + entry * size, size, &values[row * size]);
    }
  });
  return values;
}

}  // namespace mpimgr::core::io
