#include "solve/facts.hpp"

#include <cmath>
#include <limits>

#include "base/scalar.hpp"
#include "comm/typed.hpp"
#include "solve/saddle_point.hpp"

namespace mpimgr::core {
namespace {

// Rows within this factor of each other count as equally large.
constexpr double equal_rows = 16;

template <class V>
double rough_size(V value) {
  return static_cast<double>(std::abs(std::real(value))) + std::abs(std::imag(value));
}

// Collective.
void summarise_diagonal(const Space& space, MatrixFacts& facts) {
  // The largest real part, the largest of its negatives, the largest imaginary part in size, and the largest
  // negative of an entry's size.
  constexpr double none = -std::numeric_limits<double>::infinity();
  std::array<double, 4> most{none, none, 0, none};
  with_value_type(space.type(), [&]<class V>(V) {
    for (const V entry : std::span(static_cast<const V*>(facts.diagonal[0]), space.local_size())) {
      most = {std::max<double>(most[0], std::real(entry)), std::max<double>(most[1], -std::real(entry)),
              std::max<double>(most[2], std::abs(std::imag(entry))), std::max(most[3], -rough_size(entry))};
    }
  });
  allreduce(space.comm(), most.data(), std::ssize(most), MPIMGR_MAX);
  const double largest = most[0], least = -most[1];
  // Assembly can leave rounding errors in the imaginary parts of a Hermitian matrix's diagonal.
  const bool real = most[2] <= 8 * space.epsilon() * std::max(largest, -least);
  // The identity stands in for a constant diagonal, unless the squares of that scale would overflow or
  // vanish.
  const bool moderate = std::abs(largest) > 1e-10 && std::abs(largest) < 1e10;
  facts.definite_diagonal = real && (least > 0 || largest < 0);
  facts.saddle_point = real && (least == 0) != (largest == 0);
  facts.constant_diagonal = real && least == largest && moderate;
  facts.least_diagonal = -most[3];
  facts.largest_diagonal = std::max({largest, -least, most[2]});
}

// Collective. The sizes come from products with random vectors, so that a function has them too. Those have
// elements of up to 2, and so a row that its diagonal dominates has just that size.
template <class V>
void weigh_rows(const Space& space, const V* au, const V* av, MatrixFacts& facts) {
  const auto* diagonal = facts.diagonal.size() > 0 ? static_cast<const V*>(facts.diagonal[0]) : nullptr;
  const auto size_of = [&](int64_t i) {
    const double size = std::max(std::max(rough_size(au[i]), rough_size(av[i])) / 4,
                                 diagonal != nullptr ? rough_size(diagonal[i]) : 0);
    return size <= std::numeric_limits<double>::max() ? size : 0;
  };
  std::array<double, 2> most{0, -std::numeric_limits<double>::infinity()};
  for (int64_t i = 0; i < space.local_size(); ++i) {
    if (const double size = size_of(i); size > 0) most = {std::max(most[0], size), std::max(most[1], -size)};
  }
  allreduce(space.comm(), most.data(), std::ssize(most), MPIMGR_MAX);
  if (most[0] == 0) return;
  facts.largest_row = facts.weighted_row = most[0];
  facts.least_row = -most[1];
  if (facts.largest_row <= equal_rows * facts.least_row) return;

  const int middle = (std::ilogb(facts.least_row) + std::ilogb(facts.largest_row)) / 2;
  const int reach = space.is_single() ? 50 : 400;
  facts.weighted_row = std::ldexp(1.0, middle);
  together(space.comm(), [&] { facts.root_weights = WorkVectors(space, 1); });
  space.sweep([&](Range range) {
    for (int64_t i = range.first; i < range.last; ++i) {
      const double size = size_of(i);
      const int exponent = size > 0 ? std::clamp((middle - std::ilogb(size)) >> 1, -reach, reach) : 0;
      static_cast<V*>(facts.root_weights[0])[i] = static_cast<RealOf<V>>(std::ldexp(1.0, exponent));
    }
  });
}

// Collective. `ones` and `product` are vectors to spare. Information crosses a mesh by one row an iteration,
// until it meets a wall or is damped away. Both show in the rows' sums: walls as sums in few rows, and
// damping as sums in all, whose size gives the usual bound for CG. With neither, the mesh's width decides.
void examine_row_sums(Operator& a, void* ones, void* product, Sums& sums, MatrixFacts& facts) {
  with_value_type(a.value_type(),
                  [&]<class V>(V) { std::fill_n(static_cast<V*>(ones), a.local_rows(), V(1)); });
  a.multiply(ones, product, [&](Range range) {
    sums.add_dot(0, range, ones, product);
    sums.add_dot(1, range, ones, facts.diagonal[0]);
  });
  sums.reduce();
  const auto rows = static_cast<double>(a.rows().global_size());
  const double total = std::abs(sums[0]), damping = total / std::abs(sums[1]);
  const double rows_with_sums = std::pow(total / a.norm(a.rows(), product), 2);
  const double to_walls =
      damping > 100 * a.rows().epsilon() ? 14 * std::min(rows / rows_with_sums, std::sqrt(rows)) : 0;
  // Only a flat mesh has as few as four neighbours.
  const double across =
      a.costs().entries <= 5 * a.rows().global_size() ? 4 * std::sqrt(rows) : 5 * std::cbrt(rows);
  const double iterations = std::max(to_walls, std::min(13.5 / std::sqrt(damping), across));
  facts.jacobi_iterations = std::isfinite(iterations) ? iterations : 0;
  facts.negative_sums = std::real(sums[0] / sums[1]) < -1e-4;
}

}  // namespace

MatrixFacts find_facts(Operator& a) {
  const Space& space = a.rows();
  MatrixFacts facts;
  facts.rows = space.global_size();
  facts.entries = a.costs().entries;
  facts.entries_a_rank = facts.entries / (a.reproducible() ? 2 : a.comm().size());
  facts.stored = a.stored() != nullptr;
  facts.single = space.is_single();
  WorkVectors work;
  std::optional<Sums> sums;
  together(a.comm(), [&] {
    work = WorkVectors(space, 4);
    facts.diagonal = WorkVectors(space, a.has_diagonal() ? 1 : 0);
    sums.emplace(space, 2);
    find_reduction(MPIMGR_FLOAT64, MPIMGR_MAX);
  });
  if (a.has_diagonal()) {
    a.diagonal(facts.diagonal[0]);
    summarise_diagonal(space, facts);
    if (facts.saddle_point) estimate_schur_diagonal(a, facts.diagonal[0], work);
  }
  const auto test_symmetry = [&](const void* weights) {
    facts.hermitian = acts_hermitian(a, work, *sums, weights);
    // The test's vectors are real, so its sums are u^T A v and the conjugate of v^T A u.
    facts.complex_symmetric = space.is_complex() && !facts.hermitian &&
                              std::abs((*sums)[0] - std::conj((*sums)[1])) <=
                                  64 * space.epsilon() * (a.norm(space, work[2]) + a.norm(space, work[3]));
  };
  test_symmetry(nullptr);
  with_value_type(space.type(), [&]<class V>(V) {
    weigh_rows(space, static_cast<const V*>(work[2]), static_cast<const V*>(work[3]), facts);
  });
  // Large rows hide the others from the first test.
  if ((facts.hermitian || facts.complex_symmetric) && facts.root_weights.size() > 0)
    test_symmetry(facts.root_weights[0]);
  facts.hermitian = a.known_hermitian().value_or(facts.hermitian);
  if (facts.stored) examine_row_sums(a, work[0], work[1], *sums, facts);
  return facts;
}

}  // namespace mpimgr::core
