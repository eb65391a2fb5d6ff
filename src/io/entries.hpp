// Entries in no order, on their way to a Csr.
#pragma once

#include <optional>

#include "sparse/csr.hpp"

namespace mpimgr::core::io {

// Few enough entries to stay in the cache, with zero-based global indices. One that mirrors an entry of a
// symmetric file has the column ~c in place of c.
struct Batch {
  static constexpr int64_t usual_count = 1 << 16;

  Buffer<int64_t> rows, cols;
  Bytes values;
  int64_t count = 0;

  void make_room(int64_t entries, int64_t value_bytes) {
    rows.resize(entries);
    cols.resize(entries);
    values.resize(entries * value_bytes);
  }
};

// Collects the entries of some rows, counted from 0, with indices of the given type.
class EntryStore {
 public:
  EntryStore(mpimgr_type index_type, mpimgr_type value_type);
  // The narrowest for a matrix of this shape.
  static mpimgr_type index_type_for(int64_t rows, int64_t cols);

  const CsrFormat& format() const { return format_; }
  int64_t count() const { return count_; }
  void reserve(int64_t entries);

  // Where to write `entries` more.
  struct Room {
    void *rows, *cols, *values;
  };
  Room extend(int64_t entries);
  void append(const Batch& batch, int64_t first_row);

  struct Position {
    int64_t row, col;
  };
  // The first position that has both a stored entry and a mirror image.
  std::optional<Position> find_mirror_clash() const;
  // Makes mirror images ordinary entries, which to_csr() needs.
  void forget_mirroring();

  // Sorts and sums the entries, and leaves the store empty.
  Csr to_csr(int64_t rows, int64_t cols, mpimgr_type index_type, int32_t base, Summation order);

 private:
  CsrFormat format_;
  Bytes rows_, cols_, values_;
  int64_t count_ = 0;
};

}  // namespace mpimgr::core::io
