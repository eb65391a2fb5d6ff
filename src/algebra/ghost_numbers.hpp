// Numbers the distinct ghost columns in rising order, in memory that follows the entries, not the matrix's
// width: by a bitmap where the columns lie close enough together, and by sorting otherwise.
#pragma once

#include <span>
#include <vector>

#include "base/buffer.hpp"

namespace mpimgr::core {

class GhostNumbers {
 public:
  GhostNumbers() = default;
  // MPIMGR_ERR_UNSUPPORTED if there are more distinct columns than 32 bits can number.
  explicit GhostNumbers(const std::vector<std::span<const int64_t>>& lists);

  int32_t count() const { return static_cast<int32_t>(count_); }
  void number(std::span<const int64_t> columns, int32_t* numbers) const;
  // The column of each number.
  Buffer<int64_t> columns() const;
  // Keeps the smaller of the two forms, though the bitmap is the faster.
  void compact();
  int64_t bytes() const { return words_.bytes() + distinct_.bytes(); }

 private:
  struct Word {
    uint32_t bits;   // For 32 columns.
    int32_t before;  // The ghosts in earlier words.
  };

  int64_t least_ = 0, count_ = 0;
  // One of these is empty.
  Buffer<Word> words_;
  Buffer<int64_t> distinct_;
};

}  // namespace mpimgr::core
