#include "algebra/parts.hpp"

#include <cmath>
#include <numeric>

#include "algebra/local_columns.hpp"
#include "base/scalar.hpp"
#include "comm/typed.hpp"
#include "halo/directory.hpp"
#include "halo/exchange_plan.hpp"

namespace mpimgr::core {
namespace {

// Appends the wanted elements of a vector to this rank's own.
template <class T>
void append_elements(Comm& comm, const Partition& owners, std::span<const int64_t> wanted,
                     Buffer<T>& elements) {
  TypeRef type;
  T* room = nullptr;
  together(comm, [&] {
    type = find_type(type_id<T>);
    room = elements.extend(std::ssize(wanted));
  });
  ExchangePlan plan(comm, owners, wanted, sizeof(T));
  plan.begin_copy(type, elements.data(), room);
  plan.end();
}

// The indices that a mask chooses.
struct ChosenIndices {
  Buffer<int64_t> numbers;  // For each owned index: how many chosen ones lie before it, or -1.
  Partition owners;
};

// They are counted where rank order is global order.
ChosenIndices choose_indices(Comm& comm, const Partition& owners, const int32_t* mask) {
  ChosenIndices chosen;
  Buffer<int64_t> in_order, mine;
  Partition ordered;
  together(comm, [&] {
    chosen.numbers.resize(owners.size(comm.rank()));
    in_order.resize(chosen.numbers.size());
    for (int64_t i = 0; i < in_order.size(); ++i) chosen.numbers[i] = mask == nullptr || mask[i] != 0 ? 1 : 0;
    ordered = owners.by_position();
  });
  const auto move = [&](const Partition& from, const Partition& to, const Buffer<int64_t>& in,
                        Buffer<int64_t>& out) {
    if (owners.contiguous()) {
      std::ranges::copy(in, out.begin());
    } else {
      move_vector(comm, from, to, MPIMGR_INT64, in.data(), out.data());
    }
  };
  move(owners, ordered, chosen.numbers, in_order);
  const Buffer<int64_t> counts = allgather(comm, std::reduce(in_order.begin(), in_order.end()));
  int64_t next = std::reduce(counts.begin(), counts.begin() + comm.rank());
  for (int64_t& flag : in_order) flag = flag != 0 ? next++ : -1;
  move(ordered, owners, in_order, chosen.numbers);
  together(comm, [&] {
    for (const int64_t number : chosen.numbers) {
      if (number >= 0) mine.push_back(number);
    }
  });
  chosen.owners = distribute_owners(comm, mine);
  return chosen;
}

// `csr` has local columns, and `numbers` the new number of each.
template <class I>
Csr chosen_entries(const Csr& csr, const ChosenIndices& rows, std::span<const int64_t> numbers, int64_t cols,
                   int32_t rank) {
  int64_t entries = 0;
  for (int64_t row = 0; row < csr.rows(); ++row) {
    if (rows.numbers[row] < 0) continue;
    for (int64_t k = csr.offset(row); k < csr.offset(row + 1); ++k)
      entries += numbers[csr.column(k)] >= 0 ? 1 : 0;
  }
  Csr part(rows.owners.size(rank), cols, entries, {type_id<I>, csr.value_type(), 0});
  with_value_type(csr.value_type(), [&]<class V>(V) {
    I *offsets = part.writable_offsets<I>(), done = *offsets = 0;
    for (int64_t row = 0; row < csr.rows(); ++row) {
      if (rows.numbers[row] < 0) continue;
      for (int64_t k = csr.offset(row); k < csr.offset(row + 1); ++k) {
        const int64_t number = numbers[csr.column(k)];
        if (number < 0) continue;
        part.writable_columns<I>()[done] = I(number);
        part.writable_values<V>()[done++] = csr.values<V>()[k];
      }
      *++offsets = done;
    }
  });
  return part;
}

// The factors are multiplied first, so that (i, j) and (j, i) get the same, unless that leaves the range.
template <class V>
V scaled_entry(V left, V value, V right) {
  const V both = times_factor(left, right);
  if (std::isnormal(std::max(std::abs(std::real(both)), std::abs(std::imag(both)))))
    return times_factor(both, value);
  if (std::abs(left) < std::abs(right)) std::swap(left, right);
  return times_factor(left, times_factor(right, value));
}

template <class V>
void scale_values(Comm& comm, Placed& entries, const V* left, const V* right) {
  const Layout& layout = entries.layout;
  const int32_t rank = comm.rank();
  const auto copy_of = [](const V* given, int64_t count) {
    return given != nullptr ? Buffer<V>(std::span(given, count)) : Buffer<V>(count, V{1});
  };
  LocalColumns columns;
  Buffer<V> of_rows, of_columns;
  Buffer<int64_t> held;  // On a grid, a rank has entries in other ranks' rows.
  together(comm, [&] {
    columns = LocalColumns(entries.local, layout.cols, rank);
    of_rows = copy_of(left, layout.rows.size(rank));
    of_columns = copy_of(right, layout.cols.size(rank));
    for (int64_t row = 0; layout.grid_cols > 1 && row < layout.rows_held(rank); ++row)
      held.push_back(layout.rows.global_at(layout.first_held(rank) + row));
  });
  if (layout.grid_cols > 1) append_elements(comm, layout.rows, held, of_rows);
  append_elements(comm, layout.cols, columns.ghosts(), of_columns);
  const Csr& csr = columns.csr();
  const V* of_held = of_rows.end() - csr.rows();
  V* values = entries.local.writable_values<V>();
  for (int64_t row = 0; row < csr.rows(); ++row) {
    for (int64_t k = csr.offset(row); k < csr.offset(row + 1); ++k)
      values[k] = scaled_entry(of_held[row], values[k], of_columns[csr.column(k)]);
  }
}

}  // namespace

Placed submatrix(Comm& comm, const Rows& rows, const Partition& col_owners, const int32_t* row_mask,
                 const int32_t* col_mask) {
  const ChosenIndices chosen_rows = choose_indices(comm, rows.owners, row_mask);
  ChosenIndices chosen_cols = choose_indices(comm, col_owners, col_mask);
  LocalColumns columns;
  together(comm, [&] { columns = LocalColumns(rows.local, col_owners, comm.rank()); });
  append_elements(comm, col_owners, columns.ghosts(), chosen_cols.numbers);
  Placed part{{chosen_rows.owners, chosen_cols.owners}, {}};
  together(comm, [&] {
    const int64_t cols = chosen_cols.owners.size();
    part.local = with_index_type(narrowest_index(cols, rows.local.entries()), [&]<class I>(I) {
      return chosen_entries<I>(columns.csr(), chosen_rows, chosen_cols.numbers, cols, comm.rank());
    });
  });
  return part;
}

void scale_entries(Comm& comm, Placed& entries, const void* left, const void* right) {
  with_value_type(entries.local.value_type(), [&]<class V>(V) {
    scale_values(comm, entries, static_cast<const V*>(left), static_cast<const V*>(right));
  });
}

Csr diagonal_entries(Comm& comm, const Layout& layout, mpimgr_type value_type, const void* diagonal) {
  Csr csr;
  together(comm, [&] {
    const Buffer<int64_t> columns = layout.rows.indices(comm.rank());
    const int64_t count = columns.size();
    Buffer<int64_t> offsets(count + 1);
    std::iota(offsets.begin(), offsets.end(), 0);
    csr = Csr::borrow(count, layout.cols.size(), count, offsets.data(), columns.data(), diagonal,
                      {MPIMGR_INT64, value_type, 0})
              .copy();
  });
  if (layout.grid_cols > 1) csr = move_entries(comm, {layout.rows, {}}, csr, layout);
  return csr;
}

}  // namespace mpimgr::core
