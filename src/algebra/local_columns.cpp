#include "algebra/local_columns.hpp"

#include "algebra/ghost_numbers.hpp"
#include "base/scalar.hpp"

namespace mpimgr::core {

LocalColumns::LocalColumns(const Csr& csr, const Partition& owners, int32_t rank) {
  const int64_t owned = owners.size(rank), entries = csr.entries();
  const CsrFormat format{narrowest_index(std::min(csr.cols(), owned + entries), entries), csr.value_type(),
                         0};
  if (format != csr.format()) {
    offsets_.resize((csr.rows() + 1) * index_size(format.index_type));
    convert_indices(csr.offsets(), csr.format(), offsets_.data(), format, csr.rows() + 1);
  }
  if (format != csr.format() || owned != csr.cols()) {
    with_index_type(csr.index_type(), [&]<class From>(From) {
      with_index_type(format.index_type, [&]<class I>(I) {
        renumber<I>(csr.columns<From>(), entries, csr.base(), owners, rank);
      });
    });
  }
  csr_ = Csr::borrow(csr.rows(), owned + ghosts_.size(), entries,
                     offsets_.empty() ? csr.offsets() : offsets_.data(),
                     columns_.empty() ? csr.columns() : columns_.data(), csr.values(), format);
}

// A ghost is first marked as negative. Most pieces have none, and take only a loop that is vectorised.
template <class I, class From>
void LocalColumns::renumber(const From* given, int64_t count, int32_t base, const Partition& owners,
                            int32_t rank) {
  constexpr int64_t piece = 256;
  const int64_t owned = owners.size(rank);
  Buffer<I> columns(count);
  Buffer<int64_t> foreign, mixed_pieces;
  for (int64_t first = 0; first < count; first += piece) {
    const int64_t last = std::min(first + piece, count);
    if (owners.contiguous() && owned > 0) {
      const auto least = From(owners.start(rank) + base), most = From(least + (owned - 1));
      From signs = 0;
      for (int64_t k = first; k < last; ++k) {
        signs |= (given[k] - least) | (most - given[k]);
        columns[k] = I(given[k] - least);
      }
      if (signs >= 0) continue;
    }
    mixed_pieces.push_back(first);
    for (int64_t k = first; k < last; ++k) {
      columns[k] = I(owners.find_local(rank, given[k] - base));
      if (columns[k] < 0) foreign.push_back(given[k] - base);
    }
  }
  const GhostNumbers numbering({foreign});
  Buffer<int32_t> numbers(foreign.size());
  numbering.number(foreign, numbers.data());
  const int32_t* next = numbers.data();
  for (const int64_t first : mixed_pieces) {
    for (int64_t k = first; k < std::min(first + piece, count); ++k) {
      if (columns[k] < 0) columns[k] = I(owned + *next++);
    }
  }
  ghosts_ = numbering.columns();
  columns_ = Bytes(std::move(columns));
}

}  // namespace mpimgr::core
