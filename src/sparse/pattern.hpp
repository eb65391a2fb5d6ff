// A valid matrix's pattern as planning sees it: entries at one position count once.
#pragma once

#include "sparse/csr.hpp"

namespace mpimgr::core {

class PatternReader {
 public:
  explicit PatternReader(const Csr& csr) : csr_(csr) {}
  // The row's distinct columns, rising and counted from 0; they last until the next call.
  std::span<const int64_t> row(int64_t row);

 private:
  const Csr& csr_;
  Buffer<int64_t> columns_;
};

// For each row, and one past the last, the distinct entries before it.
Buffer<int64_t> distinct_offsets(const Csr& csr);

}  // namespace mpimgr::core
