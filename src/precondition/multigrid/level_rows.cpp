#include "precondition/multigrid/level_rows.hpp"

namespace mpimgr::core {
namespace {

// Calls body(From, To) for two value types that are both real or both complex.
template <class F>
void with_like_types(mpimgr_type from, mpimgr_type to, F&& body) {
  with_value_type(from, [&]<class From>(From) {
    with_value_type(to, [&]<class To>(To) {
      if constexpr (is_complex<From> == is_complex<To>) body(From{}, To{});
    });
  });
}

// Rows are short, and nearly in order.
template <class I, class From, class To>
void write_sorted_rows(const LevelRows& rows, int32_t rank, double factor, Csr& out) {
  const auto [count, offsets, columns, values] = rows.arrays<From>();
  I* out_columns = out.writable_columns<I>();
  To* out_values = out.writable_values<To>();
  std::copy_n(offsets, count + 1, out.writable_offsets<I>());
  const int64_t start = rows.owners.start(rank);
  for (int32_t i = 0; i < count; ++i) {
    const bool is_long = offsets[i + 1] - offsets[i] > 200;
    for (int32_t k = offsets[i]; k < offsets[i + 1]; ++k) {
      const auto column =
          static_cast<I>(columns[k] < count ? start + columns[k] : rows.ghosts[columns[k] - count]);
      int32_t place = k;
      for (; !is_long && place > offsets[i] && out_columns[place - 1] > column; --place) {
        out_columns[place] = out_columns[place - 1];
        out_values[place] = out_values[place - 1];
      }
      out_columns[place] = column;
      out_values[place] = static_cast<To>(values[k] * factor);
    }
  }
}

}  // namespace

void convert_values(const void* x, mpimgr_type from, void* out, mpimgr_type to, double factor, Range range) {
  with_like_types(from, to, [&]<class From, class To>(From, To) {
    constexpr int64_t parts = is_complex<From> ? 2 : 1;
    for (int64_t i = parts * range.first; i < parts * range.last; ++i)
      static_cast<RealOf<To>*>(out)[i] =
          static_cast<RealOf<To>>(factor * static_cast<const RealOf<From>*>(x)[i]);
  });
}

Csr with_values_as(Csr csr, mpimgr_type type, double factor) {
  if (csr.value_type() == type && factor == 1) return csr;
  Csr out(csr.rows(), csr.cols(), csr.entries(), {csr.index_type(), type, csr.base()});
  const int64_t size = index_size(csr.index_type());
  std::copy_n(csr.offsets(), (csr.rows() + 1) * size, out.writable_offsets());
  std::copy_n(csr.columns(), csr.entries() * size, out.writable_columns());
  convert_values(csr.values(), csr.value_type(), out.writable_values(), type, factor, {0, csr.entries()});
  return out;
}

LevelRows level_rows_of(Comm& comm, Rows rows) {
  LevelRows made;
  together(comm, [&] {
    made.owners = rows.owners;
    made.given = std::move(rows.local);
    made.numbering = LocalColumns(made.given, made.owners, comm.rank());
    made.local = made.numbering.csr().view();
    if (made.local.index_type() != MPIMGR_INT32) {
      fail(MPIMGR_ERR_UNSUPPORTED, "multigrid takes fewer than 2^31 entries a rank, but one has ",
           made.local.entries());
    }
    made.ghosts = Buffer<int64_t>(made.numbering.ghosts());
  });
  return made;
}

Csr with_global_columns(const LevelRows& rows, int32_t rank, mpimgr_type type, double factor) {
  if (rows.given.owns()) return with_values_as(rows.given.view(), type, factor);
  const int64_t size = rows.owners.size(), entries = rows.local.entries();
  Csr out(rows.rows(), size, entries, {narrowest_index(size, entries), type, 0});
  with_index_type(out.index_type(), [&]<class I>(I) {
    with_like_types(rows.local.value_type(), type, [&]<class From, class To>(From, To) {
      if constexpr (std::is_same_v<RealOf<From>, double>)
        write_sorted_rows<I, From, To>(rows, rank, factor, out);
    });
  });
  return sort_and_sum(std::move(out));
}

LevelRows moved_to(Comm& comm, const LevelRows& rows, const Partition& owners) {
  Csr global;
  together(comm, [&] { global = with_global_columns(rows, comm.rank(), rows.local.value_type()); });
  LevelRows moved =
      level_rows_of(comm, {owners, move_entries(comm, {rows.owners, rows.owners}, global, {owners, owners})});
  moved.masses = moved_to(comm, rows.owners, rows.masses.data(), owners);
  return moved;
}

}  // namespace mpimgr::core
