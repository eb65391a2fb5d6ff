#include "algebra/ghost_numbers.hpp"

#include <bit>

namespace mpimgr::core {
namespace {

// A portable build has no instruction for this, and std::popcount would be a call.
int32_t count_bits(uint32_t bits) {
  bits -= bits >> 1 & 0x55555555U;
  bits = (bits & 0x33333333U) + (bits >> 2 & 0x33333333U);
  return static_cast<int32_t>((((bits + (bits >> 4)) & 0x0f0f0f0fU) * 0x01010101U) >> 24);
}

}  // namespace

GhostNumbers::GhostNumbers(const std::vector<std::span<const int64_t>>& lists) : least_(INT64_MAX) {
  int64_t most = 0, entries = 0;
  for (const auto list : lists) {
    for (const int64_t column : list) {
      least_ = std::min(least_, column);
      most = std::max(most, column);
    }
    entries += std::ssize(list);
  }
  if (entries == 0) return;

  if (const int64_t words = (most - least_) / 32 + 1; words <= entries) {
    words_ = Buffer<Word>(words, {});
    for (const auto list : lists) {
      for (const int64_t column : list) {
        const auto at = static_cast<uint64_t>(column - least_);
        words_[at / 32].bits |= 1U << at % 32;
      }
    }
    for (Word& word : words_) {
      word.before = count();
      count_ += count_bits(word.bits);
    }
  } else {
    distinct_.reserve(entries);
    for (const auto list : lists) std::ranges::copy(list, distinct_.extend(std::ssize(list)));
    std::ranges::sort(distinct_);
    distinct_.resize(std::unique(distinct_.begin(), distinct_.end()) - distinct_.begin());
    distinct_.shrink_to_fit();
    count_ = distinct_.size();
  }
  if (count_ > INT32_MAX) {
    fail(MPIMGR_ERR_UNSUPPORTED, "one rank's entries use ", count_,
         " columns of other ranks, but the limit is ", INT32_MAX, "; use more ranks");
  }
}

Buffer<int64_t> GhostNumbers::columns() const {
  Buffer<int64_t> all(count_);
  int64_t* next = std::ranges::copy(distinct_, all.begin()).out;
  for (int64_t w = 0; w < words_.size(); ++w) {
    for (uint32_t bits = words_[w].bits; bits != 0; bits &= bits - 1)
      *next++ = least_ + 32 * w + std::countr_zero(bits);
  }
  return all;
}

void GhostNumbers::compact() {
  if (words_.size() <= count_) return;
  distinct_ = columns();
  words_ = {};
}

void GhostNumbers::number(std::span<const int64_t> columns, int32_t* numbers) const {
  if (words_.empty()) {
    for (const int64_t column : columns) {
      *numbers++ = static_cast<int32_t>(std::ranges::lower_bound(distinct_, column) - distinct_.begin());
    }
    return;
  }
  for (const int64_t column : columns) {
    const auto at = static_cast<uint64_t>(column - least_);
    const Word word = words_[at / 32];
    *numbers++ = word.before + count_bits(word.bits & ((1U << at % 32) - 1));
  }
}

}  // namespace mpimgr::core
