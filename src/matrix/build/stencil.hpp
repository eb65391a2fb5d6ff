// A stencil on this rank's box of a grid, as rows of a matrix. A row has an entry for each offset, in their
// order, but for those that lead past an edge that is not periodic.
//
//   4 cells, offsets {-1, 0, 1}:  row 0 has the columns {0, 1}, or if the grid is periodic {3, 0, 1}.
#pragma once

#include "halo/decomposition.hpp"
#include "matrix/stored_matrix.hpp"

namespace mpimgr::core {

class Stencil {
 public:
  // Local. Validates the offsets.
  Stencil(const Decomposition& grid, int32_t rank, const int32_t* offsets, int32_t points,
          mpimgr_type value_type);

  std::uint64_t fingerprint() const;
  // Local. The numbers of this rank's cells in the whole grid, which rise.
  Buffer<int64_t> cells() const;
  // Local. These validate the coefficients, which are as mpimgr_domain_stencil_matrix takes them.
  Csr rows(const void* coefficients, int64_t count) const;
  Bytes values(const void* coefficients, int64_t count) const;

 private:
  // The slowest comes first.
  struct Dimension {
    int64_t cells, start, count;
    bool periodic;
    std::vector<int64_t> offsets;

    // Where offset k leads from that cell; -1 past an edge.
    int64_t neighbour(int64_t cell, int64_t k) const;
  };
  template <class Visit>
  void for_each_line(Visit visit) const;
  template <class Entry, class EndRow>
  void for_each_entry(Entry entry, EndRow end_row) const;
  void write_values(const void* coefficients, int64_t count, std::byte* out) const;

  std::vector<Dimension> dimensions_;
  int64_t points_, own_cells_ = 1, all_cells_ = 1, entries_ = 0;
  mpimgr_type value_type_;
};

// Collective set-up, which validates as mpimgr_domain_stencil_matrix says.
std::shared_ptr<StoredMatrix> stencil_matrix(Comm& comm, const Decomposition& grid, const int32_t* offsets,
                                             int32_t points, const void* coefficients, int64_t count,
                                             mpimgr_type value_type, bool reproducible);

}  // namespace mpimgr::core
