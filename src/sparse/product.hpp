// The product of two local matrices: its pattern is found once, and then serves any values.
//
// Each entry is summed from +0, in the order of A's row, and no multiply is fused with an add. So its bits do
// not depend on the threads, or on which rows are worked on together.
#pragma once

#include <functional>

#include "sparse/csr.hpp"

namespace mpimgr::core {

// How a row's columns follow from those of the row before it. An empty row after another does so both ways.
enum RowLikeness : std::uint8_t { same_columns = 1, next_columns = 2 };

// B is given as two matrices of one width, `upper` above `lower`, so that a rank can add other ranks' rows to
// its own without a copy. Rows may be unsorted. Besides the result, each thread needs a value and an index
// for every column from B's least to its greatest.
class CsrProduct {
 public:
  // Each in the order of that matrix's entries.
  struct Values {
    const void *a, *upper, *lower;
  };
  // The least and the greatest column that has an entry.
  struct Extent {
    int64_t least = INT64_MAX, most = -1;

    void include(const Csr& csr);
    int64_t width() const { return most < 0 ? 0 : most - least + 1; }
  };

  CsrProduct() = default;
  // It keeps the matrices, which may borrow their arrays, and never reads their values.
  CsrProduct(Csr a, Csr upper, Csr lower, Extent of_b);

  int64_t entries() const { return runs_.end()[-1].entry; }
  int64_t bytes() const { return runs_.bytes() + columns_.bytes() + b_likeness_.bytes(); }
  // With sorted rows, and values that are yet to be written. Unless `names` is empty, it rises, and B's
  // column j is called names[j].
  Csr pattern(int64_t cols, std::span<const int64_t> names = {}) const;
  // The values of all rows.
  void multiply(Values values, void* out) const;
  // A function that writes those of some rows, and cannot fail. That many threads may call it at once.
  std::function<void(Range, void*)> multiplier(Values values, int threads) const;

 private:
  // Rows of the product whose columns follow from the first one's, as those of the rows that they are made
  // from do: the unknowns of one node, or a line of a stencil.
  struct Run {
    int64_t row, entry;  // The first ones.
    int64_t start;       // Of the first row's columns, in columns_.
    int32_t shift;       // From one row's columns to the next one's: 0 or 1.
  };
  template <class I>
  class Factors;
  template <class I>
  class PatternFinder;
  template <class I, class V>
  class Multiplier;

  int threads() const { return threads_for(entries() + a_.entries(), 2 * entries_a_thread); }
  // Calls body(runs) on each thread.
  void for_run_shares(FunctionRef<void(Range)> body) const;

  Csr a_, upper_, lower_;  // With one index type, and base 0.
  Extent extent_;
  Buffer<std::uint8_t> b_likeness_;
  Buffer<Run> runs_;  // The last has no rows, and marks the end of the others.
  Bytes columns_;
  int64_t longest_group_row_ = 0;  // Among those that share their columns with others.
};

// With sorted rows, base 0 and the narrowest index type. An entry whose terms cancel stays, as a zero.
Csr product(const Csr& a, const Csr& b);

}  // namespace mpimgr::core
