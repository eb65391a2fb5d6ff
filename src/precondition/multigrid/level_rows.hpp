// A level's matrix while the hierarchy is built: plain CSR in double precision, whatever the matrix's own.
//
// The calls with a communicator are collective set-up calls. Throughout this folder, sums are taken in an
// order that follows the global indices, so that a hierarchy need not depend on the ranks.
#pragma once

#include "algebra/local_columns.hpp"
#include "algebra/rows.hpp"
#include "base/range.hpp"
#include "base/scalar.hpp"
#include "comm/together.hpp"
#include "halo/exchange_plan.hpp"

namespace mpimgr::core {

// Sums of the diagonal entries of the rows that a row stands for.
struct RowMass {
  double level = 0;   // Of the latest level, with their sign. Zero keeps the row out of all aggregates.
  double finest = 0;  // Of the finest level, in size. Its rounding errors are those of this row's entries.
};

struct LevelRows {
  template <class V>
  struct Arrays {
    int32_t rows;
    const int32_t *offsets, *columns;
    V* values;
  };
  template <class V>
  Arrays<V> arrays() const {
    return {static_cast<int32_t>(local.rows()), local.offsets<int32_t>(), local.columns<int32_t>(),
            const_cast<V*>(local.values<V>())};
  }
  int64_t rows() const { return local.rows(); }
  // The rank's own rows, and then its ghosts.
  int64_t columns() const { return rows() + ghosts.size(); }
  int64_t global(int32_t rank, int64_t column) const {
    return column < rows() ? owners.global(rank, column) : ghosts[column - rows()];
  }

  Partition owners;
  Csr local;  // With columns as in LocalColumns, in any order.
  Buffer<int64_t> ghosts;
  Buffer<RowMass> masses;
  // If it was made from Rows: their arrays, which share the values with `local`.
  Csr given;
  LocalColumns numbering;
};

// A statistic of a large level is taken from one row in 17 or 101, primes so that grids do not align with
// them.
inline bool is_sampled(const LevelRows& rows, int32_t rank, int32_t row) {
  const int64_t size = rows.owners.size(), global = rows.global(rank, row);
  return size <= 10000 || (size <= 200000 ? global % 17 == 0 : global % 101 == 0);
}

// Local. out = factor x over the range, for value types that are both real or both complex.
void convert_values(const void* x, mpimgr_type from, void* out, mpimgr_type to, double factor, Range range);

// Local. The same matrix times `factor`, with values of that type. It is real or complex as before.
Csr with_values_as(Csr csr, mpimgr_type type, double factor = 1);

// `rows` must own its arrays, and its columns have the same owners. The masses are left to the caller.
LevelRows level_rows_of(Comm& comm, Rows rows);
// Local. The reverse: `factor` times the matrix, in that value type, with sorted rows.
Csr with_global_columns(const LevelRows& rows, int32_t rank, mpimgr_type type, double factor = 1);
// The same matrix and masses with other owners.
LevelRows moved_to(Comm& comm, const LevelRows& rows, const Partition& owners);

// Brings the ghosts' values to the end of an array that has one for each of a LevelRows' columns.
class GhostUpdate {
 public:
  GhostUpdate(Comm& comm, const LevelRows& rows)
      : plan_(comm, rows.owners, rows.ghosts, sizeof(double)), type_(find_type(MPIMGR_INT64)) {}

  // Collective.
  template <class T>
    requires(sizeof(T) == sizeof(int64_t))
  void operator()(Buffer<T>& values) {
    plan_.begin_copy(type_, values.data(), values.data() + plan_.owned());
    plan_.end();
  }

 private:
  ExchangePlan plan_;
  TypeRef type_;
};

// The elements at those global indices, of a vector with those owners.
template <class T>
Buffer<T> fetch_elements(Comm& comm, const Partition& owners, const T* own,
                         std::span<const int64_t> indices) {
  static_assert(sizeof(T) % sizeof(int64_t) == 0);
  ExchangePlan plan(comm, owners, indices, sizeof(T));
  Buffer<T> fetched;
  together(comm, [&] { fetched.resize(std::ssize(indices)); });
  plan.begin_copy(find_type(sizeof(T) == sizeof(int64_t) ? MPIMGR_INT64 : MPIMGR_COMPLEX128), own,
                  fetched.data());
  plan.end();
  return fetched;
}

// The same vector with other owners.
template <class T>
Buffer<T> moved_to(Comm& comm, const Partition& from, const T* own, const Partition& to) {
  Buffer<int64_t> indices;
  together(comm, [&] { indices = to.indices(comm.rank()); });
  return fetch_elements(comm, from, own, indices);
}

}  // namespace mpimgr::core
