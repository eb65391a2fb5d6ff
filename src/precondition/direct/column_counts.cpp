#include "precondition/direct/column_counts.hpp"

#include <numeric>

namespace mpimgr::core {
namespace {

constexpr int32_t no_vertex = -1;

// For each vertex, the other ends of the edges that have it at the given end.
class EdgeLists {
 public:
  EdgeLists(int64_t vertices, std::span<const Edge> edges, int32_t Edge::* end, int32_t Edge::* other)
      : starts_(vertices + 1, 0), others_(std::ssize(edges)) {
    for (const Edge& edge : edges) ++starts_[edge.*end];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    for (const Edge& edge : edges) others_[--starts_[edge.*end]] = edge.*other;
  }
  std::span<const int32_t> operator[](int32_t vertex) const {
    return {others_.data() + starts_[vertex], others_.data() + starts_[vertex + 1]};
  }

 private:
  Buffer<int32_t> starts_, others_;
};

// A forest that grows by hanging a root below another vertex, and finds roots quickly.
class GrowingForest {
 public:
  explicit GrowingForest(int64_t vertices) : above_(vertices) { std::iota(above_.begin(), above_.end(), 0); }
  void hang(int32_t root, int32_t parent) { above_[root] = parent; }
  int32_t root_of(int32_t vertex) {
    while (above_[vertex] != vertex) vertex = above_[vertex] = above_[above_[vertex]];
    return vertex;
  }

 private:
  Buffer<int32_t> above_;
};

// Each vertex's parent, which is a higher one. A root has the parent `vertices`.
Buffer<int32_t> elimination_tree(int32_t vertices, std::span<const Edge> edges) {
  const EdgeLists lower(vertices, edges, &Edge::high, &Edge::low);
  Buffer<int32_t> parents(vertices, vertices);
  GrowingForest forest(vertices);
  for (int32_t j = 0; j < vertices; ++j) {
    for (const int32_t i : lower[j]) {
      if (const int32_t root = forest.root_of(i); root != j) forest.hang(root, parents[root] = j);
    }
  }
  return parents;
}

}  // namespace

// Row i of the factor is a subtree with the root i, whose leaves are among i's lower neighbours. A weight of
// 1 on each leaf, and of -1 where neighbouring leaves meet and above the root, makes the sum below any vertex
// 1 if the vertex is in the subtree, and 0 otherwise.
ColumnCounts count_columns(int64_t vertices, std::span<const Edge> edges) {
  const auto n = static_cast<int32_t>(vertices);
  const Buffer<int32_t> parents = elimination_tree(n, edges);
  Buffer<int32_t> sizes(n + 1, 1), postorder(n), unused_end(n + 1, n), visits(n);
  for (int32_t j = 0; j < n; ++j) sizes[parents[j]] += sizes[j];
  for (int32_t j = n - 1; j >= 0; --j) {
    unused_end[j] = postorder[j] = unused_end[parents[j]] - 1;
    unused_end[parents[j]] -= sizes[j];
    visits[postorder[j]] = j;
  }

  const EdgeLists higher(n, edges, &Edge::low, &Edge::high);
  Buffer<int32_t> counts(vertices + 1, 0), latest(n, no_vertex);
  GrowingForest finished(n + 1);
  for (const int32_t j : visits) {
    if (sizes[j] == 1) ++counts[j];
    --counts[parents[j]];
    // A neighbour that is no leaf meets the one before it at itself, so its two weights cancel.
    for (const int32_t i : higher[j]) {
      ++counts[j];
      if (latest[i] != no_vertex) --counts[finished.root_of(latest[i])];
      latest[i] = j;
    }
    finished.hang(j, parents[j]);
  }
  for (int32_t j = 0; j < n; ++j) counts[parents[j]] += counts[j];
  counts.resize(n);
  return {std::move(counts), std::move(postorder)};
}

}  // namespace mpimgr::core
