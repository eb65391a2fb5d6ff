// A rank's rows with the columns renumbered: first those that the rank owns, and then the others in which it
// has entries, its ghosts. Both kinds keep their order, and no entry moves.
//
//   rank 1 owns 4-7     global columns  2 4 5 9
//   ghosts {2, 9}       local columns   4 0 1 5
#pragma once

#include "partition/partition.hpp"
#include "sparse/csr.hpp"

namespace mpimgr::core {

class LocalColumns {
 public:
  LocalColumns() = default;
  // Local. It borrows from `csr`, which has global columns.
  LocalColumns(const Csr& csr, const Partition& owners, int32_t rank);

  // With base 0.
  const Csr& csr() const { return csr_; }
  std::span<const int64_t> ghosts() const { return ghosts_; }
  int64_t bytes() const { return offsets_.bytes() + columns_.bytes() + ghosts_.bytes(); }

 private:
  template <class I, class From>
  void renumber(const From* given, int64_t count, int32_t base, const Partition& owners, int32_t rank);

  Bytes offsets_, columns_;  // Empty where the given ones serve.
  Buffer<int64_t> ghosts_;
  Csr csr_;
};

}  // namespace mpimgr::core
