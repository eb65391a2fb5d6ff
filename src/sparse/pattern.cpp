#include "sparse/pattern.hpp"

#include <numeric>

#include "base/shares.hpp"

namespace mpimgr::core {

std::span<const int64_t> PatternReader::row(int64_t row) {
  const int64_t begin = csr_.offset(row);
  columns_.resize(csr_.offset(row + 1) - begin);
  for (int64_t k = 0; k < columns_.size(); ++k) columns_[k] = csr_.column(begin + k);
  if (!std::is_sorted(columns_.begin(), columns_.end())) std::sort(columns_.begin(), columns_.end());
  return {columns_.begin(), std::unique(columns_.begin(), columns_.end())};
}

Buffer<int64_t> distinct_offsets(const Csr& csr) {
  Buffer<int64_t> offsets(csr.rows() + 1);
  offsets[0] = 0;
  for_row_shares(csr, threads_for(csr.entries(), entries_a_thread), [&](Range range) {
    PatternReader reader(csr);
    for (int64_t row = range.first; row < range.last; ++row) offsets[row + 1] = std::ssize(reader.row(row));
  });
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  return offsets;
}

}  // namespace mpimgr::core
