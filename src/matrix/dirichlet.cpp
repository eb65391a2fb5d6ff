#include "matrix/dirichlet.hpp"

#include <cstring>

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
    owned = {Buffer<std::uint8_t>(matrix.local_rows(), 0), Bytes(matrix.local_rows() * size, std::byte{0})};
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

// The entries of one rank that an elimination changes.
class Elimination {
 public:
  // Collective set-up.
  Elimination(const StoredMatrix& matrix, const Buffer<std::uint8_t>& named)
      : matrix_(matrix), named_(named) {
    const RankEntries& mine = matrix.rank_entries();
    TypeRef flag;
    together(matrix.comm(), [&] {
      named_rows_.resize(mine.owned->rows());
      named_ghosts_.resize(mine.ghost_numbers->count());
      flag = find_type(MPIMGR_UINT8);
    });
    matrix.copy_to_stored_rows(flag, named.data(), named_rows_.data());
    matrix.copy_to_ghost_columns(flag, named.data(), named_ghosts_.data());
  }

  // Local. Finds the entries, and adds those that it will remove to `removed`.
  void prepare(Buffer<Constraints::Removed>& removed, int32_t base) {
    const RankEntries& mine = matrix_.rank_entries();
    const Space& space = matrix_.rows();
    const int32_t rank = matrix_.comm().rank();
    Buffer<std::uint8_t> unseen{std::span(named_)};
    const auto change = [&](int32_t row, int64_t column, void* place) {
      const Scalar value = space.load(place);
      Scalar fresh = 0;
      if (named_rows_[row] == 0) {
        if (value != 0.0) removed.push_back({row, column, value});
      } else if (column == matrix_.global_row(row)) {
        // On a grid too, the entry (i, i) lies with the owner of i.
        fresh = value != 0.0 ? value : 1;
        diagonal_.push_back({row, column, fresh});
        unseen[space.owners().find_local(rank, column)] = 0;
      }
      space.store(fresh, place);
    };
    const Buffer<int64_t> ghosts = mine.ghost_numbers->columns();
    commits_[0] = mine.owned->prepare_edit(
        {named_rows_.data(), named_.data(), [&](int32_t row, int32_t column, void* place) {
           change(row, mine.owned_columns.global(column), place);
         }});
    commits_[1] = mine.ghost->prepare_edit(
        {named_rows_.data(), named_ghosts_.data(),
         [&](int32_t row, int32_t column, void* place) { change(row, ghosts[column], place); }});
    if (const auto* missing = std::ranges::find(unseen, 1); missing != unseen.end()) {
      fail(MPIMGR_ERR_ARGUMENT, "row ", space.owners().global(rank, missing - unseen.begin()) + base,
           " has no entry on the diagonal; assemble one there, which may be zero");
    }
  }

  // Local. This rank's rows of the matrix that corrects a right-hand side.
  Csr correction(std::span<const Constraints::Removed> removed) const {
    Buffer<int64_t> rows, columns;
    Bytes values;
    const auto keep = [&](const Constraints::Removed& entry, Scalar value) {
      rows.push_back(matrix_.held_row(entry.row));
      columns.push_back(entry.column);
      matrix_.rows().store(value, values.extend(matrix_.value_bytes()));
    };
    for (const auto& entry : diagonal_) keep(entry, entry.value);
    for (const auto& entry : removed) {
      if (named_rows_[entry.row] == 0) keep(entry, -entry.value);
    }
    const Triplets triplets{
        rows.size(), rows.data(), columns.data(), values.data(), {MPIMGR_INT64, matrix_.value_type(), 0}};
    const Layout& layout = matrix_.layout();
    return from_triplets(layout.rows_held(matrix_.comm().rank()), layout.cols.size(), {&triplets, 1},
                         triplets.format);
  }

  void commit() const {
    for (const Commit& part : commits_) part();
  }

 private:
  const StoredMatrix& matrix_;
  const Buffer<std::uint8_t>& named_;
  Buffer<std::uint8_t> named_rows_, named_ghosts_;  // Of the rank's entries.
  Buffer<Constraints::Removed> diagonal_;
  std::array<Commit, 2> commits_;
};

// Collective set-up. What the matrix remembers of earlier constraints goes on in the new ones.
void impose(StoredMatrix& matrix, Buffer<std::uint8_t> named, int32_t base) {
  Elimination elimination(matrix, named);
  Constraints made;
  Csr correction;
  together(matrix.comm(), [&] {
    made.is_fixed = Buffer<std::uint8_t>(std::span<const std::uint8_t>(named));
    made.is_lost = Buffer<std::uint8_t>(named.size(), 0);
    if (const std::optional<Constraints>& earlier = matrix.constraints) {
      std::ranges::transform(named, earlier->is_fixed, made.is_fixed.begin(), std::bit_or());
      std::ranges::copy(earlier->is_lost, made.is_lost.begin());
      made.removed = Buffer<Constraints::Removed>(std::span(earlier->removed));
    }
    elimination.prepare(made.removed, base);
    correction = elimination.correction(made.removed);
  });
  made.correction = StoredMatrix::from_placed(matrix.comm(), {matrix.layout(), std::move(correction)},
                                              matrix.reproducible());
  matrix.change_entries([&] { elimination.commit(); });
  made.is_named = std::move(named);
  matrix.constraints = std::move(made);
}

// Local. That the constraints which the matrix has allow these.
void require_compatible(const StoredMatrix& matrix, const OwnedValues& owned, int32_t base) {
  const Constraints& earlier = *matrix.constraints;
  for (int64_t i = 0; i < matrix.local_rows(); ++i) {
    const auto row = [&] { return matrix.rows().owners().global(matrix.comm().rank(), i) + base; };
    if (earlier.correction && owned.is_fixed[i] != earlier.is_named[i]) {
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
  if (constraints) together(matrix.comm(), [&] { require_compatible(matrix, owned, fixed.base); });
  if (!constraints || !constraints->correction) impose(matrix, std::move(owned.is_fixed), fixed.base);

  const int64_t size = matrix.value_bytes();
  for (int64_t i = 0; i < matrix.local_rows(); ++i) {
    if (constraints->is_named[i] == 0) continue;
    std::memset(static_cast<std::byte*>(b) + i * size, 0, size);
    if (x != nullptr) std::memcpy(static_cast<std::byte*>(x) + i * size, &owned.values[i * size], size);
  }
  constraints->correction->apply({.x = owned.values.data(), .y = b, .beta = one_of(matrix.value_type())});
}

}  // namespace mpimgr::core
