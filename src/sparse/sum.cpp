#include "sparse/sum.hpp"

#include <numeric>

#include "sparse/arithmetic.hpp"

namespace mpimgr::core {
namespace {

template <class I>
std::span<const I> columns_in_row(const Csr& csr, int64_t row) {
  return {csr.columns<I>() + csr.offsets<I>()[row], csr.columns<I>() + csr.offsets<I>()[row + 1]};
}

// Counting has no branch to mispredict.
template <class I>
int64_t columns_below(std::span<const I> row, I column) {
  I count = 0;
  for (const I other : row) count += I{other < column};
  return count;
}

template <class I>
int64_t columns_in_either(std::span<const I> a, std::span<const I> b) {
  if (b.size() == 1) return std::ssize(a) + 1 - std::ranges::count(a, b[0]);
  if (std::ranges::equal(a, b)) return std::ssize(a);
  std::size_t i = 0, j = 0, count = 0;
  for (; i < a.size() && j < b.size(); ++count) {
    const I x = a[i], y = b[j];
    i += x <= y ? 1 : 0;
    j += y <= x ? 1 : 0;
  }
  return static_cast<int64_t>(count + (a.size() - i) + (b.size() - j));
}

}  // namespace

CsrSum::CsrSum(Csr a, Csr b) : a_(std::move(a)), b_(std::move(b)), entries_(a_.entries()) {
  const mpimgr_type index_type = narrowest_index(a_.cols(), a_.entries() + b_.entries());
  a_ = in_index_type(std::move(a_), index_type);
  b_ = in_index_type(std::move(b_), index_type);
  with_index_type(index_type, [&]<class I>(I) {
    const auto same = [](const I* x, const I* y, int64_t count) { return std::equal(x, x + count, y); };
    if (same(a_.offsets<I>(), b_.offsets<I>(), a_.rows() + 1) &&
        same(a_.columns<I>(), b_.columns<I>(), entries_))
      return;
    Buffer<I> lengths(a_.rows() + 1);
    for_row_shares(a_.entries() >= b_.entries() ? a_ : b_,
                   threads_for(a_.entries() + b_.entries(), entries_a_thread), [&](Range rows) {
                     for (int64_t row = rows.first; row < rows.last; ++row)
                       lengths[row] =
                           I(columns_in_either(columns_in_row<I>(a_, row), columns_in_row<I>(b_, row)));
                   });
    lengths[a_.rows()] = 0;
    std::exclusive_scan(lengths.begin(), lengths.end(), lengths.begin(), I{0});
    entries_ = lengths[a_.rows()];
    if (entries_ != a_.entries()) offsets_ = Bytes(std::move(lengths));
  });
}

Csr CsrSum::pattern() const {
  Csr out(a_.rows(), a_.cols(), entries_, a_.format());
  with_index_type(a_.index_type(), [&]<class I>(I) {
    std::copy_n(offsets<I>(), a_.rows() + 1, out.writable_offsets<I>());
    for_row_shares(out, threads_for(entries_, entries_a_thread), [&](Range rows) {
      I* next = out.writable_columns<I>() + out.offset(rows.first);
      for (int64_t row = rows.first; row < rows.last; ++row)
        next = std::ranges::set_union(columns_in_row<I>(a_, row), columns_in_row<I>(b_, row), next).out;
    });
  });
  return out;
}

template <class I, class V>
void CsrSum::add_rows(const Terms& terms, Range rows, V* out) const {
  const V alpha = as_value<V>(terms.alpha), beta = as_value<V>(terms.beta);
  const V *a = static_cast<const V*>(terms.a) + a_.offset(rows.first),
          *b = static_cast<const V*>(terms.b) + b_.offset(rows.first);
  const auto add_both = [&](int64_t count) {
    for (int64_t k = 0; k < count; ++k) out[k] = times_factor(alpha, a[k]) + times_factor(beta, b[k]);
  };
  const I* starts = offsets<I>();
  if (entries_ == a_.entries() && entries_ == b_.entries())
    return add_both(starts[rows.last] - starts[rows.first]);
  for (int64_t row = rows.first; row < rows.last; ++row) {
    const std::span<const I> x = columns_in_row<I>(a_, row), y = columns_in_row<I>(b_, row);
    const std::size_t length = starts[row + 1] - starts[row];
    if (length == x.size() && length == y.size()) {
      add_both(length);
    } else if (length == x.size() && y.size() <= 1) {
      for (std::size_t k = 0; k < length; ++k) out[k] = times_factor(alpha, a[k]);
      if (!y.empty()) out[columns_below(x, y[0])] += times_factor(beta, *b);
    } else {
      for (std::size_t i = 0, j = 0, k = 0; k < length; ++k) {
        if (j == y.size() || (i < x.size() && x[i] < y[j])) {
          out[k] = times_factor(alpha, a[i++]);
        } else if (i == x.size() || y[j] < x[i]) {
          out[k] = times_factor(beta, b[j++]);
        } else {
          out[k] = times_factor(alpha, a[i++]) + times_factor(beta, b[j++]);
        }
      }
    }
    a += x.size();
    b += y.size();
    out += length;
  }
}

void CsrSum::add(const Terms& terms, Range rows, void* out) const noexcept {
  with_index_type(a_.index_type(), [&]<class I>(I) {
    with_value_type(a_.value_type(), [&]<class V>(V) { add_rows<I>(terms, rows, static_cast<V*>(out)); });
  });
}

void CsrSum::add(const Terms& terms, void* out) const {
  with_index_type(a_.index_type(), [&]<class I>(I) {
    const I* starts = offsets<I>();
    for_shares(
        a_.rows(), threads_for(entries_, entries_a_thread), [&](int64_t row) { return row + starts[row]; },
        [&](Range rows) {
          add(terms, rows, static_cast<std::byte*>(out) + starts[rows.first] * value_size(a_.value_type()));
        });
  });
}

Csr sum(std::complex<double> alpha, const Csr& a, std::complex<double> beta, const Csr& b) {
  const CsrSum plan(a.view(), b.view());
  Csr result = plan.pattern();
  plan.add({alpha, a.values(), beta, b.values()}, result.writable_values());
  return result;
}

}  // namespace mpimgr::core
