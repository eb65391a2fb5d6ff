#include "matrix/algebra.hpp"

#include "algebra/parts.hpp"
#include "algebra/transpose.hpp"
#include "comm/together.hpp"
#include "matrix/build/make.hpp"
#include "sparse/sum.hpp"

namespace mpimgr::core {

std::shared_ptr<StoredMatrix> store_result(Comm& comm, Placed result, MatrixOptions options,
                                           bool of_reproducible) {
  const Layout& layout = result.layout;
  if (options.strategy == MPIMGR_PARTITION_ROWS) {
    if (!options.cols && !(options.rows && layout.rows.size() == layout.cols.size()))
      options.cols = layout.cols;
    if (!options.rows) options.rows = layout.rows;
  }
  if (of_reproducible && options.strategy != MPIMGR_PARTITION_GRID) options.reproducible = true;
  return make_matrix(comm, {layout.rows, std::move(result.local)}, options);
}

std::shared_ptr<StoredMatrix> transposed(const StoredMatrix& a, bool conjugate,
                                         const MatrixOptions& options) {
  const Layout swapped{a.layout().cols, a.layout().rows};
  Rows rows = transpose(a.comm(), a.owned_rows(), swapped.rows, conjugate);
  return store_result(a.comm(), {swapped, std::move(rows.local)}, options, a.reproducible());
}

std::shared_ptr<StoredMatrix> submatrix(const StoredMatrix& a, const int32_t* row_mask,
                                        const int32_t* col_mask, const MatrixOptions& options) {
  Placed part = submatrix(a.comm(), a.owned_rows(), a.layout().cols, row_mask, col_mask);
  return store_result(a.comm(), std::move(part), options, a.reproducible());
}

void scale_in_place(StoredMatrix& a, const void* left, const void* right) {
  Placed entries;
  together(a.comm(), [&] { entries = a.entries(); });
  scale_entries(a.comm(), entries, left, right);
  a.update(entries.local.values());
}

void add_diagonal(StoredMatrix& a, const void* diagonal) {
  Comm& comm = a.comm();
  const int64_t rows = a.rows().global_size(), cols = a.cols().global_size();
  require(rows == cols, "the matrix is ", rows, " x ", cols, ", so it is not square");
  Csr all = diagonal_entries(comm, a.layout(), a.value_type(), diagonal);
  together(comm, [&] { all = sum(1, a.entries().local, 1, all); });
  if (largest(comm, all.entries() - a.rank_entries().entries()) == 0) return a.update(all.values());
  if (a.refill_routes) {
    fail(MPIMGR_ERR_STATE,
         "the matrix lacks entries on its diagonal, and is refillable, so its pattern is fixed; ",
         "assemble the whole diagonal, which may be zero");
  }
  a.take_entries_of(*StoredMatrix::from_placed(comm, {a.layout(), std::move(all)}, a.reproducible()));
}

}  // namespace mpimgr::core
