// Choosing a distributed matrix's layout, and putting its entries there. The collective calls here are set-up
// calls, as in rows.hpp.
#pragma once

#include <optional>

#include "algebra/rows.hpp"
#include "partition/strategy.hpp"

namespace mpimgr::core {

// mpimgr_matrix_options. Owners of the rows exclude a strategy other than the default.
struct MatrixOptions {
  std::optional<Partition> rows, cols;
  int32_t block_size = 1;
  int32_t strategy = MPIMGR_PARTITION_ROWS;
  bool reproducible = false, refillable = false;
  bool owners_of_another = false;  // `rows` and `cols` come from options->like.

  Summation summation() const { return reproducible ? Summation::by_value : Summation::as_given; }
};

// Collective. That the options are the same on all ranks, go together, and fit a matrix of these sizes, on
// which the ranks are trusted to agree.
void check_options(Comm& comm, const MatrixOptions& options, int64_t rows, int64_t cols);

// Local. The layout, if checked options fix it whatever the entries are.
std::optional<Layout> fixed_layout(const MatrixOptions& options, int64_t rows, int64_t cols, int32_t parts);

// Collective. Checks the options, and gives the layout that they ask for.
Layout choose_layout(Comm& comm, const Rows& rows, const MatrixOptions& options);

// Collective. Chooses the layout and moves the rows there. The result's rows are sorted and have no
// duplicates. Rows that already lie right, and are so, are not copied: if they were borrowed, they still are.
Placed place(Comm& comm, Rows rows, const MatrixOptions& options);

}  // namespace mpimgr::core
