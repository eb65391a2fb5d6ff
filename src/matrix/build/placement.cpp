#include "matrix/build/placement.hpp"

#include <array>

#include "comm/together.hpp"
#include "matrix/build/strategies.hpp"

namespace mpimgr::core {
namespace {

void require_fit(const std::optional<Partition>& partition, const char* name, int64_t size, const char* unit,
                 int32_t ranks) {
  if (!partition) return;
  require(partition->parts() == ranks, name, " has ", partition->parts(), " parts, but the communicator has ",
          ranks, " ranks");
  require(partition->size() == size, name, " has ", partition->size(), " indices, but the matrix has ", size,
          " ", unit);
}

// Each rank looks at its own rows, so this serves distributed owners too.
void require_whole_blocks(const MatrixOptions& options, int64_t rows, int32_t rank) {
  const int64_t size = options.block_size;
  require(size >= 1, "options->block_size is ", size, ", but may not be negative");
  require(rows % size == 0, "options->block_size is ", size, ", which does not divide the ", rows, " rows");
  if (size == 1 || !options.rows) return;
  const Partition& owners = *options.rows;
  for (int64_t local = 0; local < owners.size(rank); local += size) {
    const int64_t first = owners.global(rank, local), last = local + size - 1;
    const bool whole =
        first % size == 0 && last < owners.size(rank) && owners.global(rank, last) == first + size - 1;
    require(whole, "options->block_size is ", size, ", but rank ", rank, " owns only some rows of block ",
            first / size, " (counted from 0)");
  }
}

}  // namespace

void check_options(Comm& comm, const MatrixOptions& options, int64_t rows, int64_t cols) {
  check_same(comm, options.rows ? &*options.rows : nullptr, "options->rows");
  check_same(comm, options.cols ? &*options.cols : nullptr, "options->cols");
  const std::array agreed{Agreed{"options->strategy", options.strategy},
                          Agreed{"options->block_size", options.block_size},
                          Agreed{"options->reproducible", int64_t{options.reproducible}}};
  together(comm, agreed, [&] {
    validate_strategy(options.strategy);
    require(!options.rows || options.strategy == MPIMGR_PARTITION_ROWS, "options->strategy is ",
            options.strategy, ", but options->rows already gives the owners");
    if (options.reproducible && options.strategy == MPIMGR_PARTITION_GRID) {
      fail(
          MPIMGR_ERR_UNSUPPORTED,
          "the grid strategy cannot be reproducible: how it cuts a row's sum depends on the number of ranks");
    }
    if (options.cols && options.cols->distributed() && options.strategy == MPIMGR_PARTITION_GRID) {
      fail(MPIMGR_ERR_UNSUPPORTED,
           "the grid strategy places an entry by its column's owner, so options->cols ",
           "cannot be a distributed partition");
    }
    if (options.owners_of_another) {
      require(options.rows->size() == rows && options.cols->size() == cols, "options->like is ",
              options.rows->size(), " x ", options.cols->size(), ", but the matrix is ", rows, " x ", cols);
      require_fit(options.rows, "options->like", rows, "rows", comm.size());
    }
    require_fit(options.rows, "options->rows", rows, "rows", comm.size());
    require_fit(options.cols, "options->cols", cols, "columns", comm.size());
    require_whole_blocks(options, rows, comm.rank());
  });
}

std::optional<Layout> fixed_layout(const MatrixOptions& options, int64_t rows, int64_t cols, int32_t parts) {
  if (options.strategy != MPIMGR_PARTITION_ROWS) return std::nullopt;
  const Partition owners = options.rows ? *options.rows : uniform_blocks(rows, parts, options.block_size);
  return Layout{owners, options.cols ? *options.cols : default_cols(owners, cols), 1, options.block_size};
}

Layout choose_layout(Comm& comm, const Rows& rows, const MatrixOptions& options) {
  const int64_t cols = rows.local.cols();
  check_options(comm, options, rows.owners.size(), cols);
  Layout layout;
  if (options.strategy == MPIMGR_PARTITION_ROWS) {
    together(comm, [&] { layout = *fixed_layout(options, rows.owners.size(), cols, comm.size()); });
  } else {
    layout = run_strategy(comm, rows, options.strategy, options.block_size);
  }
  if (options.cols) layout.cols = *options.cols;
  layout.block_size = options.block_size;
  return layout;
}

Placed place(Comm& comm, Rows rows, const MatrixOptions& options) {
  const Layout layout = choose_layout(comm, rows, options);
  if (layout.grid_cols > 1 || !(layout.rows == rows.owners)) {
    rows.local = move_entries(comm, {rows.owners, {}}, rows.local, layout);
  }
  together(comm, [&] { rows.local = sort_and_sum(std::move(rows.local), options.summation()); });
  return {layout, std::move(rows.local)};
}

}  // namespace mpimgr::core
