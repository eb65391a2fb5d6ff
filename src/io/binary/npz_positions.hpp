// Where each element of a SciPy matrix's `data` belongs, for each of the formats that save_npz writes.
#pragma once

#include "io/binary/npz.hpp"
#include "io/entries.hpp"

namespace mpimgr::core::io {

class NpzPositions {
 public:
  using Position = EntryStore::Position;

  virtual ~NpzPositions() = default;
  // How many elements at the end of `data` are spare room, which SciPy ignores.
  virtual int64_t spare() const { return 0; }
  // Of the next element, in the order that they are stored. One that is not in the matrix has the row -1.
  virtual Position next() = 0;
  // After the last element: checks what is left of the indices, and their checksums.
  virtual void finish() = 0;
};

// Checks that the arrays' shapes go together. `npz` must outlive the result.
std::unique_ptr<NpzPositions> open_positions(const Npz& npz, const std::string& format, int64_t rows,
                                             int64_t cols, const NpzArray& data);

}  // namespace mpimgr::core::io
