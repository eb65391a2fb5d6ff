#include "comm/exact.hpp"

#include <algorithm>

#include "base/exact_arrays.hpp"
#include "base/scalar.hpp"
#include "comm/typed.hpp"
#include "kernels/exact_products.hpp"

namespace mpimgr::core {
namespace {

// body(Real{}, parts): a complex number is two parts.
template <class F>
decltype(auto) with_real_parts(mpimgr_type type, F body) {
  return with_value_type(type, [&]<class V>(V) { return body(RealOf<V>{}, is_complex<V> ? 2 : 1); });
}

template <class Real>
ExactTotals<double, 2> local_products(const Real* x, const Real* y, int64_t count, int parts) {
  static const AddExactProducts add = exact_products_for(type_id<Real>);
  return exact_products(x, y, count, parts, add);
}

template <class Real, class Totals>
void round_over_ranks(Comm& comm, Totals totals, int parts, void* result) {
  allreduce(comm, totals.words.data(), parts * totals.length, MPIMGR_SUM);
  for (int part = 0; part < parts; ++part)
    static_cast<Real*>(result)[part] = totals.part(part).template round<Real>();
}

// The ranks first agree on the exponents in use, so that an element travels as a few words, not seventy.
template <class Real>
void sum_each(Comm& comm, const Real* send, Real* recv, int64_t count) {
  constexpr int none = -(1 << 20);
  std::array<int32_t, 2> largest{none, none};  // Of the exponents, and of their negatives.
  for (int64_t i = 0; i < count; ++i) {
    const Decoded<Real> term(send[i]);
    if (term.finite() && term.mantissa != 0)
      largest = {std::max(largest[0], term.exponent), std::max(largest[1], -term.exponent)};
  }
  allreduce(comm, largest.data(), 2, MPIMGR_MAX);
  const int highest = largest[0] + std::numeric_limits<Real>::digits, lowest = std::min(-largest[1], highest);
  const int length = ExactSum::words_for(lowest, highest);

  std::array<int64_t, 8192> words;
  const auto sum = [&](int64_t i) { return ExactSum(std::span(words).subspan(i * length, length), lowest); };
  const int64_t chunk = std::ssize(words) / length;
  for (int64_t first = 0; first < count; first += chunk) {
    const int64_t piece = std::min(chunk, count - first);
    std::fill_n(words.begin(), piece * length, 0);
    for (int64_t i = 0; i < piece; ++i) sum(i).add(send[first + i]);
    allreduce(comm, words.data(), piece * length, MPIMGR_SUM);
    for (int64_t i = 0; i < piece; ++i) recv[first + i] = sum(i).template round<Real>();
  }
}

}  // namespace

void exact_sum(Comm& comm, const void* values, int64_t count, mpimgr_type type, void* sum) {
  with_real_parts(type, [&]<class Real>(Real, int parts) {
    round_over_ranks<Real>(comm, exact_total(static_cast<const Real*>(values), count, parts), parts, sum);
  });
}

void exact_dot(Comm& comm, const void* x, const void* y, int64_t count, mpimgr_type type, void* dot) {
  with_real_parts(type, [&]<class Real>(Real, int parts) {
    round_over_ranks<Real>(
        comm, local_products(static_cast<const Real*>(x), static_cast<const Real*>(y), count, parts), parts,
        dot);
  });
}

double exact_norm(Comm& comm, const void* x, int64_t count, mpimgr_type type) {
  return with_real_parts(type, [&]<class Real>(Real, int parts) {
    const auto* reals = static_cast<const Real*>(x);
    auto squares = local_products(reals, reals, count * parts, 1);
    allreduce(comm, squares.words.data(), squares.length, MPIMGR_SUM);
    return squares.part(0).square_root();
  });
}

void exact_allreduce(Comm& comm, const void* send, void* recv, int64_t count, mpimgr_type type) {
  with_real_parts(type, [&]<class Real>(Real, int parts) {
    sum_each(comm, static_cast<const Real*>(send), static_cast<Real*>(recv), count * parts);
  });
}

}  // namespace mpimgr::core
