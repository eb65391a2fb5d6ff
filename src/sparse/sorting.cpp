// Sorted rows: from unsorted ones, and from triplets.
#include <numeric>
#include <vector>

#include "base/scalar.hpp"
#include "base/shares.hpp"
#include "sparse/column_order.hpp"
#include "sparse/csr.hpp"

namespace mpimgr::core {
namespace {

// Counts the places where the columns fail to rise, in a loop that vectorises, and excuses those at which a
// row starts.
template <class I>
bool columns_rise(const Csr& csr, Range range) {
  const I *offsets = csr.offsets<I>(), *columns = csr.columns<I>();
  const I base = csr.base(), begin = offsets[range.first] - base, end = offsets[range.last] - base;
  I falls = 0;
  for (int64_t k = int64_t{begin} + 1; k < end; ++k) falls += I{columns[k] <= columns[k - 1]};
  for (int64_t row = range.first; row < range.last; ++row) {
    const I k = offsets[row] - base;
    if (k > begin && offsets[row + 1] > offsets[row]) falls -= I{columns[k] <= columns[k - 1]};
  }
  return falls == 0;
}

// Sorts one row at a time, writing it at or before where it was.
template <class I>
class RowSorter {
 public:
  RowSorter(Csr& csr, Summation order)
      : columns_(csr.writable_columns<I>()), values_(csr.writable_values()), order_(order) {}

  // Returns the end of what it wrote.
  template <class V>
  int64_t sort(int64_t begin, int64_t end, int64_t out) {
    V* values = reinterpret_cast<V*>(values_);
    const int64_t length = end - begin;
    if (std::adjacent_find(columns_ + begin, columns_ + end, std::greater_equal()) == columns_ + end) {
      if (out != begin) {
        std::copy(columns_ + begin, columns_ + end, columns_ + out);
        std::copy(values + begin, values + end, values + out);
      }
      return out + length;
    }
    by_column_.sort(columns_ + begin, length);
    scratch_.resize(length * int64_t{sizeof(V)});
    V* sorted = reinterpret_cast<V*>(scratch_.data());
    for (int64_t k = 0; k < length; ++k) sorted[k] = values[begin + by_column_.place(k)];
    for (int64_t k = 0; k < length; ++out) {
      const I column = by_column_.column(k);
      int64_t next = k + 1;
      while (order_ != Summation::none && next < length && by_column_.column(next) == column) ++next;
      columns_[out] = column;
      values[out] = order_ == Summation::by_value && next > k + 1
                        ? sum_by_value(sorted + k, next - k)
                        : std::accumulate(sorted + k + 1, sorted + next, sorted[k]);
      k = next;
    }
    return out;
  }

 private:
  I* columns_;
  std::byte* values_;
  Summation order_;
  ColumnOrder<I> by_column_;
  Bytes scratch_;
};

// One thread's rows, and the entries [begin, end) that they have.
struct ThreadShare {
  Range rows;
  int64_t begin, end;
  bool sorted;
};

template <class I>
void sort_share(Csr& csr, ThreadShare& share, Summation order) {
  RowSorter<I> sorter(csr, order);
  const auto sort =
      with_value_type(csr.value_type(), []<class V>(V) { return &RowSorter<I>::template sort<V>; });
  I* offsets = csr.writable_offsets<I>();
  int64_t begin = share.begin, out = begin;
  for (int64_t row = share.rows.first; row < share.rows.last; ++row) {
    // The offset after the last row is the next thread's to write.
    const int64_t end = row + 1 < share.rows.last ? offsets[row + 1] - csr.base() : share.end;
    offsets[row] = I(out + csr.base());
    out = (sorter.*sort)(std::exchange(begin, end), end, out);
  }
  share.end = out;
}

// Closes the gaps that summing left after each share.
template <class I>
void close_gaps(Csr& csr, const std::vector<ThreadShare>& shares) {
  const int64_t size = value_size(csr.value_type());
  I *offsets = csr.writable_offsets<I>(), *columns = csr.writable_columns<I>();
  std::byte* values = csr.writable_values();
  int64_t out = 0;
  for (const ThreadShare& share : shares) {
    if (const int64_t gap = share.begin - out; gap > 0) {
      std::copy(columns + share.begin, columns + share.end, columns + out);
      std::copy(values + share.begin * size, values + share.end * size, values + out * size);
      for (int64_t row = share.rows.first; row < share.rows.last; ++row) offsets[row] -= I(gap);
    }
    out += share.end - share.begin;
  }
  offsets[csr.rows()] = I(out + csr.base());
  csr.truncate(out);
}

// Calls visit(row, k) for each triplet k in the rows of `range`, which count from `first_row`.
template <class J, class Visit>
void for_triplets_in(const Triplets& piece, int64_t first_row, Range range, const Visit& visit) {
  const J* rows = static_cast<const J*>(piece.rows);
  const int64_t shift = first_row + piece.format.base, count = piece.count;
  for (int64_t k = 0; k < count; ++k) {
    const int64_t row = rows[k] - shift;
    if (row >= range.first && row < range.last) visit(row, k);
  }
}

// Each thread reads all the row indices and takes its own rows, which keeps a row's entries in the order
// given.
template <class I>
void deal_triplets(Csr& csr, std::span<const Triplets> pieces, int64_t first_row) {
  constexpr int most_readers = 8;
  const int threads = std::min(threads_for(csr.entries(), entries_a_thread), most_readers);
  I* offsets = csr.writable_offsets<I>();
  std::fill_n(offsets, csr.rows() + 1, 0);
  for_shares(csr.rows(), threads, [&](Range range) {
    for (const Triplets& piece : pieces) {
      with_index_type(piece.format.index_type, [&]<class J>(J) {
        for_triplets_in<J>(piece, first_row, range, [=](int64_t row, int64_t) { ++offsets[row]; });
      });
    }
  });
  I start = csr.base();
  for (int64_t row = 0; row <= csr.rows(); ++row) start += std::exchange(offsets[row], start);
  std::vector<Range> ranges(threads);
  for (int share = 0; share < threads; ++share) ranges[share] = share_of_rows(csr, share, threads);

  // Each row's offset serves as its cursor, and so ends as the next row's.
  parallel_for(threads, threads, [&](int64_t share) {
    for (const Triplets& piece : pieces) {
      with_index_type(piece.format.index_type, [&]<class J>(J) {
        with_value_type(csr.value_type(), [&]<class V>(V) {
          const int64_t base = csr.base(), shift = base - piece.format.base;
          for_triplets_in<J>(piece, first_row, ranges[share],
                             [=, columns = csr.writable_columns<I>(), values = csr.writable_values<V>()](
                                 int64_t row, int64_t k) {
                               const int64_t at = offsets[row]++ - base;
                               columns[at] = I(static_cast<const J*>(piece.columns)[k] + shift);
                               values[at] = static_cast<const V*>(piece.values)[k];
                             });
        });
      });
    }
  });
  std::copy_backward(offsets, offsets + csr.rows(), offsets + csr.rows() + 1);
  offsets[0] = csr.base();
}

}  // namespace

Csr sort_and_sum(Csr csr, Summation order) {
  const int threads = threads_for(csr.entries(), entries_a_thread);
  std::vector<ThreadShare> shares(threads);
  with_index_type(csr.index_type(), [&]<class I>(I) {
    for_row_shares(csr, threads, [&](Range rows) {
      shares[rows.thread] = {rows, csr.offset(rows.first), csr.offset(rows.last), columns_rise<I>(csr, rows)};
    });
    if (std::all_of(shares.begin(), shares.end(), [](const ThreadShare& share) { return share.sorted; }))
      return;
    if (!csr.owns()) csr = csr.copy();
    parallel_for(threads, threads, [&](int64_t share) {
      if (!shares[share].sorted) sort_share<I>(csr, shares[share], order);
    });
    close_gaps<I>(csr, shares);
  });
  return csr;
}

Csr group_by_row(int64_t rows, int64_t cols, std::span<const Triplets> pieces, CsrFormat format,
                 int64_t first_row) {
  int64_t count = 0;
  for (const Triplets& piece : pieces) count += piece.count;
  Csr csr(rows, cols, count, format);
  with_index_type(format.index_type, [&]<class I>(I) { deal_triplets<I>(csr, pieces, first_row); });
  return csr;
}

Csr from_triplets(int64_t rows, int64_t cols, std::span<const Triplets> pieces, CsrFormat format,
                  Summation order, int64_t first_row) {
  return sort_and_sum(group_by_row(rows, cols, pieces, format, first_row), order);
}

}  // namespace mpimgr::core
