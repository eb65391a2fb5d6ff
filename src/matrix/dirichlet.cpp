#include "matrix/dirichlet.hpp"

#include <cstring>
#include <numeric>

#include "base/pages.hpp"
#include "base/scalar.hpp"
#include "comm/together.hpp"

namespace mpimgr::core {
namespace {

// For each owned unknown: 1 and its value if it is fixed, and otherwise 0 and 0.
struct OwnedValues {
  Buffer<std::uint8_t> is_fixed;
  Bytes values;
};

Buffer<int64_t> checked_rows(const FixedValues& fixed, int64_t size, int32_t rank) {
  CsrFormat{.base = fixed.base}.validate();
  require(fixed.count >= 0, "count is ", fixed.count, ", but may not be negative");
  require(fixed.rows != nullptr || fixed.count == 0, "rows is NULL, but count is ", fixed.count);
  require(fixed.values != nullptr || fixed.count == 0, "values is NULL, but count is ", fixed.count);
  Buffer<int64_t> rows(fixed.count);
  for (int64_t k = 0; k < fixed.count; ++k) {
    require(fixed.rows[k] >= fixed.base && fixed.rows[k] - fixed.base < size, "rows[", k, "] is ",
            fixed.rows[k], ", but the matrix has ", size, " rows (index base ", fixed.base, "), on rank ",
            rank);
    rows[k] = fixed.rows[k] - fixed.base;
  }
  return rows;
}

// Which of two values for one unknown is taken would depend on the ranks, so the owners send their choices
// back.
OwnedValues send_to_owners(const StoredMatrix& matrix, const FixedValues& fixed) {
  Comm& comm = matrix.comm();
  const int64_t size = matrix.value_bytes();
  OwnedValues owned;
  Buffer<int64_t> rows;
  Buffer<std::uint8_t> ones;
  Bytes given, chosen;
  TypeRef flag, value;
  OpRef replace;
  together(comm, [&] {
    matrix.require_same_sides();
    rows = checked_rows(fixed, matrix.rows().global_size(), comm.rank());
    owned = {Buffer<std::uint8_t>(matrix.local_rows(), 0), zeroed_bytes(matrix.local_rows() * size)};
    ones = Buffer<std::uint8_t>(fixed.count, 1);
    given.resize(fixed.count * size);
    chosen.resize(fixed.count * size);
    // Adding zero makes the two zeros one.
    with_value_type(matrix.value_type(), [&]<class V>(V zero) {
      const auto* values = static_cast<const V*>(fixed.values);
      std::transform(values, values + fixed.count, reinterpret_cast<V*>(given.data()),
                     [&](V number) { return number + zero; });
    });
    flag = find_type(MPIMGR_UINT8);
    value = find_type(matrix.value_type());
    replace = find_op(MPIMGR_REPLACE);
  });
  ExchangePlan plan(comm, matrix.layout().rows, rows, size);
  plan.begin_reduce(flag, replace, ones.data(), owned.is_fixed.data());
  plan.end();
  plan.begin_reduce(value, replace, given.data(), owned.values.data());
  plan.end();
  plan.begin_copy(value, owned.values.data(), chosen.data());
  plan.end();
  together(comm, [&] {
    for (int64_t k = 0; k < fixed.count; ++k) {
      require(std::memcmp(&given[k * size], &chosen[k * size], size) == 0, "row ", fixed.rows[k],
              " is given two different values; one is values[", k, "] of rank ", comm.rank());
    }
  });
  return owned;
}

// On a grid too, the entry (i, i) lies with the owner of i.
int64_t owned_row(const StoredMatrix& matrix, const Constraints::Entry& on_diagonal) {
  return matrix.rows().owners().find_local(matrix.comm().rank(), matrix.global_row(on_diagonal.row));
}

void require_diagonals(const StoredMatrix& matrix, const Buffer<std::uint8_t>& named,
                       std::span<const Constraints::Entry> found, int32_t base) {
  if (std::accumulate(named.begin(), named.end(), size_t{0}) == found.size()) return;
  Buffer<std::uint8_t> unseen{std::span(named)};
  for (const Constraints::Entry& entry : found) unseen[owned_row(matrix, entry)] = 0;
  const int64_t missing = std::ranges::find(unseen, 1) - unseen.begin();
  fail(MPIMGR_ERR_ARGUMENT, "row ", matrix.rows().owners().global(matrix.comm().rank(), missing) + base,
       " has no entry on the diagonal; assemble one there, which may be zero");
}

// Collective set-up. What the matrix remembers of earlier constraints goes on in the new ones.
void impose(StoredMatrix& matrix, Buffer<std::uint8_t> named, int32_t base) {
  const RankEntries& mine = matrix.rank_entries();
  const Space& space = matrix.rows();
  Buffer<std::uint8_t> named_rows, named_ghosts;  // Of the rank's entries.
  TypeRef flag;
  together(matrix.comm(), [&] {
    named_rows.resize(mine.owned->rows());
    named_ghosts.resize(mine.ghost_numbers->count());
    flag = find_type(MPIMGR_UINT8);
  });
  matrix.copy_to_stored_rows(flag, named.data(), named_rows.data());
  matrix.copy_to_ghost_columns(flag, named.data(), named_ghosts.data());

  Constraints made;
  std::array<Commit, 2> commits;
  together(matrix.comm(), [&] {
    made.is_fixed = Buffer<std::uint8_t>(std::span<const std::uint8_t>(named));
    made.is_lost = Buffer<std::uint8_t>(named.size(), 0);
    if (const std::optional<Constraints>& earlier = matrix.constraints) {
      std::ranges::transform(named, earlier->is_fixed, made.is_fixed.begin(), std::bit_or());
      std::ranges::copy(earlier->is_lost, made.is_lost.begin());
      made.removed = Buffer<Constraints::Entry>(std::span(earlier->removed));
    }
    const Buffer<int64_t> ghosts = mine.ghost_numbers->columns();
    for (const bool ghost : {false, true}) {
      const auto replace = [&](int64_t row, int32_t column, const void* stored) -> const void* {
        const Scalar value = space.load(stored);
        if (named_rows[row] == 0) {
          if (value != 0.0) made.removed.push_back({row, column, ghost, value});
          return &any_zero;
        }
        if (matrix.global_row(row) != (ghost ? ghosts[column] : mine.owned_columns.global(column)))
          return &any_zero;
        made.diagonal.push_back({row, column, ghost, value != 0.0 ? value : 1});
        return value != 0.0 ? nullptr : one_of(space.type());
      };
      commits[ghost ? 1 : 0] =
          (ghost ? mine.ghost : mine.owned)
              ->prepare_clearing({named_rows.data(), ghost ? named_ghosts.data() : named.data(), replace});
    }
    require_diagonals(matrix, named, made.diagonal, base);
    if (matrix.reproducible()) {
      std::ranges::sort(made.removed, {},
                        [](const Constraints::Entry& entry) { return std::pair(entry.row, entry.column); });
    }
  });
  matrix.change_entries([&] {
    for (const Commit& commit : commits) commit();
  });
  made.is_named = std::move(named);
  matrix.constraints = std::move(made);
}

// Subtracts the removed entries times the fixed values from `sums`. The terms of a reproducible matrix's row
// are neighbours, by rising column, and are added up first.
template <class V>
void subtract_removed(std::span<const Constraints::Entry> removed, const V* owned, const V* ghosts, V* sums) {
  for (size_t k = 0; k < removed.size();) {
    const int64_t row = removed[k].row;
    V sum{};
    for (; k < removed.size() && removed[k].row == row; ++k)
      sum += times(as_value<V>(removed[k].value), (removed[k].is_ghost ? ghosts : owned)[removed[k].column]);
    sums[row] -= sum;
  }
}

// Local. That the constraints which the matrix has allow these.
void require_compatible(const StoredMatrix& matrix, const OwnedValues& owned, int32_t base) {
  const Constraints& earlier = *matrix.constraints;
  for (int64_t i = 0; i < matrix.local_rows(); ++i) {
    const auto row = [&] { return matrix.rows().owners().global(matrix.comm().rank(), i) + base; };
    if (earlier.is_current && owned.is_fixed[i] != earlier.is_named[i]) {
      fail(MPIMGR_ERR_STATE, "the matrix is already constrained, ",
           owned.is_fixed[i] != 0 ? "without" : "with", " row ", row(),
           "; name all the rows in one call, or refill the matrix first");
    }
    if (earlier.is_lost[i] != 0 && matrix.rows().load(&owned.values[i * matrix.value_bytes()]) != 0.0) {
      fail(
          MPIMGR_ERR_STATE, "row ", row(),
          " cannot be fixed at a value other than zero: the matrix was changed "
          "while it was constrained, so the entries of that column are not known; give it the values that it "
          "has without constraints first");
    }
  }
}

}  // namespace

void constrain(StoredMatrix& matrix, const FixedValues& fixed, void* b, void* x) {
  OwnedValues owned = send_to_owners(matrix, fixed);
  std::optional<Constraints>& constraints = matrix.constraints;
  const bool on_grid = matrix.layout().grid_cols > 1;
  Bytes ghost_values, sums;
  TypeRef type;
  together(matrix.comm(), [&] {
    if (constraints) require_compatible(matrix, owned, fixed.base);
    ghost_values.resize(matrix.rank_entries().ghost_numbers->count() * matrix.value_bytes());
    if (on_grid) sums = Bytes(matrix.rank_entries().owned->rows() * matrix.value_bytes(), std::byte{0});
    type = find_type(matrix.value_type());
  });
  if (!constraints || !constraints->is_current) impose(matrix, std::move(owned.is_fixed), fixed.base);

  matrix.copy_to_ghost_columns(type, owned.values.data(), ghost_values.data());
  with_value_type(matrix.value_type(), [&]<class V>(V) {
    const auto* values = reinterpret_cast<const V*>(owned.values.data());
    subtract_removed(constraints->removed, values, reinterpret_cast<const V*>(ghost_values.data()),
                     static_cast<V*>(on_grid ? sums.data() : b));
    if (on_grid) matrix.add_to_owned_rows(sums.data(), b);
    for (const Constraints::Entry& entry : constraints->diagonal) {
      const int64_t i = owned_row(matrix, entry);
      static_cast<V*>(b)[i] = times(as_value<V>(entry.value), values[i]);
      if (x != nullptr) static_cast<V*>(x)[i] = values[i];
    }
  });
}

}  // namespace mpimgr::core
