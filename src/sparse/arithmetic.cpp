#include "sparse/arithmetic.hpp"

#include <cstring>
#include <numeric>

namespace mpimgr::core {
namespace {

// Each thread reads all the entries and takes those of its own rows of the result, whose offsets serve as
// cursors: offset i + 1 starts as the start of row i, and ends as its end.
template <class I, class V>
void deal_by_column(const Csr& csr, std::span<const int64_t> names, Csr& out) {
  const I *offsets = csr.offsets<I>(), *columns = csr.columns<I>();
  I* next = out.writable_offsets<I>() + 1;
  std::fill_n(next - 1, out.rows() + 1, 0);
  for (int64_t k = 0; k < csr.entries(); ++k) ++next[columns[k]];
  std::exclusive_scan(next, next + out.rows(), next, I{0});
  constexpr int most_readers = 8;
  const int threads = std::min(threads_for(csr.entries(), entries_a_thread), most_readers);
  for_shares(out.rows(), threads, [&](Range mine) {
    const int64_t first = mine.first, last = mine.last;
    I* out_columns = out.writable_columns<I>();
    V* out_values = out.writable_values<V>();
    const V* values = csr.values<V>();
    for (int64_t row = 0; row < csr.rows(); ++row) {
      const I name = I(names[row]);
      for (int64_t k = offsets[row], end = offsets[row + 1]; k < end; ++k) {
        if (columns[k] < first || columns[k] >= last) continue;
        const I at = next[columns[k]]++;
        out_columns[at] = name;
        out_values[at] = values[k];
      }
    }
  });
}

}  // namespace

int64_t bytes_of(const Csr& csr) {
  return (csr.rows() + 1 + csr.entries()) * index_size(csr.index_type()) +
         csr.entries() * value_size(csr.value_type());
}

Csr transpose(const Csr& csr, bool conjugate, std::span<const int64_t> names, int64_t cols) {
  const mpimgr_type index_type = narrowest_index(std::max(cols, csr.cols()), csr.entries());
  Csr out(csr.cols(), cols, csr.entries(), {index_type, csr.value_type(), 0});
  with_value_type(csr.value_type(), [&]<class V>(V) {
    with_index_type(index_type, [&]<class I>(I) {
      deal_by_column<I, V>(in_index_type(csr.view(), index_type), names, out);
    });
    if (!conjugate) return;
    for (V& value : std::span(out.writable_values<V>(), out.entries())) value = core::conjugate(value);
  });
  return out;
}

Csr pick_rows(const Csr& csr, std::span<const int64_t> rows, mpimgr_type index_type, Cargo cargo) {
  int64_t entries = 0;
  for (const int64_t row : rows) entries += csr.offset(row + 1) - csr.offset(row);
  Csr out(std::ssize(rows), csr.cols(), entries, {index_type, csr.value_type(), 0});
  const int64_t size = value_size(csr.value_type());
  with_index_type(csr.index_type(), [&]<class From>(From) {
    with_index_type(index_type, [&]<class I>(I) {
      I *offsets = out.writable_offsets<I>(), *columns = out.writable_columns<I>();
      I done = *offsets++ = 0;
      for (const int64_t row : rows) {
        const int64_t first = csr.offset(row), length = csr.offset(row + 1) - first;
        if (cargo != Cargo::values) {
          for (int64_t k = 0; k < length; ++k)
            columns[done + k] = I(csr.columns<From>()[first + k] - csr.base());
        }
        if (cargo != Cargo::pattern)
          std::memcpy(out.writable_values() + done * size, csr.values() + first * size, length * size);
        *offsets++ = done += I(length);
      }
    });
  });
  return out;
}

}  // namespace mpimgr::core
