#include "precondition/direct/order.hpp"

#include <cmath>
#include <cstring>
#include <numeric>

#include "precondition/direct/column_counts.hpp"
#include "precondition/direct/eigen_calls.hpp"
#include "precondition/direct/wide.hpp"

namespace mpimgr::core {
namespace {

Buffer<int32_t> places_in(std::span<const int32_t> unknowns) {
  Buffer<int32_t> places(std::ssize(unknowns));
  for (int32_t place = 0; place < places.size(); ++place) places[unknowns[place]] = place;
  return places;
}

// Its values are not set.
Csr pattern_without_dense_rows(const Csr& a) {
  Csr kept(a.rows(), a.cols(), a.entries(), a.format());
  auto* offsets = kept.writable_offsets<int32_t>();
  offsets[0] = 0;
  for (int64_t i = 0; i < a.rows(); ++i) {
    const int64_t count = is_dense_row(a, i) ? 0 : a.offset(i + 1) - a.offset(i);
    std::copy_n(a.columns<int32_t>() + a.offset(i), count, kept.writable_columns<int32_t>() + offsets[i]);
    offsets[i + 1] = static_cast<int32_t>(offsets[i] + count);
  }
  kept.truncate(offsets[a.rows()]);
  return kept;
}

// A row makes a clique of A^T A. Joining its first unknown to the others gives the same fill.
Buffer<Edge> edges_of(const Csr& a, Pivots pivots, const Buffer<int32_t>& places) {
  Buffer<int32_t> joined{std::span<const int32_t>(places)};
  if (pivots == Pivots::any) {
    std::ranges::fill(joined, INT32_MAX);
    for_each_entry(a, [&](int32_t i, int32_t j, int32_t) { joined[i] = std::min(joined[i], places[j]); });
  }
  Buffer<Edge> edges;
  edges.reserve(a.entries());
  for_each_entry(a, [&](int32_t i, int32_t j, int32_t) {
    if (joined[i] != places[j])
      edges.push_back({std::min(joined[i], places[j]), std::max(joined[i], places[j])});
  });
  return edges;
}

}  // namespace

bool is_dense_row(const Csr& a, int64_t row) {
  const int64_t count = a.offset(row + 1) - a.offset(row);
  return count * count > 100 * a.cols();
}

Pivots suitable_pivots(const Csr& a) {
  int64_t large = 0;
  with_wide_type(a.value_type(), [&]<class V>(V) {
    for_each_entry(a, [&](int32_t i, int32_t j, int32_t k) {
      if (i == j && magnitude(a.values<V>()[k]) >= 0.01) ++large;
    });
  });
  return 1000 * (a.rows() - large) <= a.rows() ? Pivots::diagonal : Pivots::any;
}

EliminationOrder find_order(const Csr& a, Pivots pivots) {
  const Csr pattern = pivots == Pivots::any ? pattern_without_dense_rows(a) : a.view();
  const Buffer<int32_t> unknowns =
      pivots == Pivots::any ? column_minimum_degree(pattern) : symmetric_minimum_degree(pattern);
  const ColumnCounts columns = count_columns(a.rows(), edges_of(pattern, pivots, places_in(unknowns)));

  int64_t dense_rows = 0;
  for (int64_t i = 0; pivots == Pivots::any && i < a.rows(); ++i) dense_rows += is_dense_row(a, i) ? 1 : 0;
  EliminationOrder order{pivots, Buffer<int32_t>(a.rows())};
  for (int64_t j = 0; j < a.rows(); ++j) {
    order.unknowns[columns.postorder[j]] = unknowns[j];
    const auto count = static_cast<double>(columns.counts[j] + dense_rows);
    order.entries += count;
    order.squares += count * count;
  }
  return order;
}

Csr in_order(const Csr& a, std::span<const int32_t> unknowns) {
  const Buffer<int32_t> places = places_in(unknowns);
  const int64_t size = value_size(a.value_type());
  Csr ordered(a.rows(), a.cols(), a.entries(), a.format());
  auto* offsets = ordered.writable_offsets<int32_t>();
  offsets[0] = 0;
  for (int64_t i = 0; i < a.rows(); ++i) {
    const int64_t first = a.offset(unknowns[i]), count = a.offset(unknowns[i] + 1) - first;
    for (int64_t k = 0; k < count; ++k)
      ordered.writable_columns<int32_t>()[offsets[i] + k] = places[a.columns<int32_t>()[first + k]];
    std::copy_n(a.values() + first * size, count * size, ordered.writable_values() + offsets[i] * size);
    offsets[i + 1] = static_cast<int32_t>(offsets[i] + count);
  }
  return ordered;
}

}  // namespace mpimgr::core
