#include "sparse/arithmetic.hpp"

#include <cstring>
#include <numeric>

#include "base/scalar.hpp"
#include "base/threads.hpp"

namespace mpimgr::core {
namespace {

Csr with_indices_from_zero(const Csr& csr, mpimgr_type index_type) {
  return csr.index_type() == index_type && csr.base() == 0 ? csr.view() : csr.copy(index_type, 0);
}

// A real factor multiplies each part of a complex value alone, so an infinite part leaves the other as it is.
template <class V>
class SumFactor {
 public:
  explicit SumFactor(std::complex<double> factor) {
    if constexpr (is_complex<V>) {
      factor_ = V(factor);
    } else {
      factor_ = V(factor.real());
    }
  }
  V operator*(V value) const {
    return std::imag(factor_) == 0 ? std::real(factor_) * value : times(factor_, value);
  }

 private:
  V factor_;
};

template <class I>
int64_t columns_in_either(const I* a, const I* a_end, const I* b, const I* b_end) {
  if (std::equal(a, a_end, b, b_end)) return a_end - a;
  int64_t count = 0;
  for (; a != a_end && b != b_end; ++count) {
    const I x = *a, y = *b;
    a += x <= y ? 1 : 0;
    b += y <= x ? 1 : 0;
  }
  return count + (a_end - a) + (b_end - b);
}

template <class I, class V>
void merge_rows(SumFactor<V> alpha, const Csr& a, SumFactor<V> beta, const Csr& b, RowRange rows, Csr& out) {
  const I *a_columns = a.columns<I>(), *b_columns = b.columns<I>();
  const V *a_values = a.values<V>(), *b_values = b.values<V>();
  I* columns = out.writable_columns<I>();
  V* values = out.writable_values<V>();
  for (int64_t row = rows.first; row < rows.last; ++row) {
    int64_t i = a.offsets<I>()[row], j = b.offsets<I>()[row], k = out.offsets<I>()[row];
    const int64_t i_end = a.offsets<I>()[row + 1], j_end = b.offsets<I>()[row + 1];
    if (const int64_t length = out.offsets<I>()[row + 1] - k; length == i_end - i && length == j_end - j) {
      for (int64_t e = 0; e < length; ++e) {
        columns[k + e] = a_columns[i + e];
        values[k + e] = alpha * a_values[i + e] + beta * b_values[j + e];
      }
      continue;
    }
    for (; i < i_end || j < j_end; ++k) {
      if (j == j_end || (i < i_end && a_columns[i] < b_columns[j])) {
        columns[k] = a_columns[i];
        values[k] = alpha * a_values[i++];
      } else if (i == i_end || b_columns[j] < a_columns[i]) {
        columns[k] = b_columns[j];
        values[k] = beta * b_values[j++];
      } else {
        columns[k] = a_columns[i];
        values[k] = alpha * a_values[i++] + beta * b_values[j++];
      }
    }
  }
}

template <class I>
Csr sum_of_like_formats(std::complex<double> alpha, const Csr& a, std::complex<double> beta, const Csr& b) {
  const int threads = threads_for(a.entries() + b.entries(), entries_a_thread);
  const Csr& larger = a.entries() >= b.entries() ? a : b;
  Buffer<I> lengths(a.rows() + 1);
  parallel_for(threads, threads, [&](int64_t share) {
    const I *x = a.offsets<I>(), *y = b.offsets<I>(), *p = a.columns<I>(), *q = b.columns<I>();
    const RowRange rows = share_of_rows(larger, share, threads);
    for (int64_t row = rows.first; row < rows.last; ++row)
      lengths[row] = I(columns_in_either(p + x[row], p + x[row + 1], q + y[row], q + y[row + 1]));
  });
  lengths[a.rows()] = 0;
  Csr out(a.rows(), a.cols(), std::reduce(lengths.begin(), lengths.end()), a.format());
  std::exclusive_scan(lengths.begin(), lengths.end(), out.writable_offsets<I>(), I{0});
  with_value_type(a.value_type(), [&]<class V>(V) {
    parallel_for(threads, threads, [&](int64_t share) {
      merge_rows<I>(SumFactor<V>(alpha), a, SumFactor<V>(beta), b, share_of_rows(out, share, threads), out);
    });
  });
  return out;
}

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
  parallel_for(threads, threads, [&](int64_t share) {
    const int64_t first = out.rows() * share / threads, last = out.rows() * (share + 1) / threads;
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

Csr sum(std::complex<double> alpha, const Csr& a, std::complex<double> beta, const Csr& b) {
  const mpimgr_type index_type = narrowest_index(a.cols(), a.entries() + b.entries());
  return with_index_type(index_type, [&]<class I>(I) {
    return sum_of_like_formats<I>(alpha, with_indices_from_zero(a, index_type), beta,
                                  with_indices_from_zero(b, index_type));
  });
}

Csr transpose(const Csr& csr, bool conjugate, std::span<const int64_t> names, int64_t cols) {
  const mpimgr_type index_type = narrowest_index(std::max(cols, csr.cols()), csr.entries());
  Csr out(csr.cols(), cols, csr.entries(), {index_type, csr.value_type(), 0});
  with_value_type(csr.value_type(), [&]<class V>(V) {
    with_index_type(index_type, [&]<class I>(I) {
      deal_by_column<I, V>(with_indices_from_zero(csr, index_type), names, out);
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
