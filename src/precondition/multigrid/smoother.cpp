#include "precondition/multigrid/smoother.hpp"

#include <cmath>
#include <numbers>

#include "comm/typed.hpp"

namespace mpimgr::core {
namespace {

struct RowCounts {
  int64_t without_diagonal = 0, turned = 0, not_finite = 0;
};

template <class V>
RowCounts examine_own_rows(LevelRows& level, const RowExamination& how, V* weights) {
  const auto [finest, by_diagonal, noise] = how;
  // The smoother alone deals with a row whose diagonal is this many times the rest.
  constexpr double dominant = 2;
  const auto [rows, offsets, columns, values] = level.arrays<V>();
  RowCounts counts;
  for (int32_t i = 0; i < rows; ++i) {
    V diagonal = 0;
    double sum = 0;
    for (int32_t k = offsets[i]; k < offsets[i + 1]; ++k) {
      diagonal += columns[k] == i ? values[k] : V(0);
      sum += std::abs(values[k]);
    }
    const double size = std::abs(diagonal);
    RowMass& mass = level.masses[i];
    if (finest) mass = {0, size};
    const bool is_null = size <= noise * mass.finest;
    counts.without_diagonal += finest && size == 0 && sum > 0 ? 1 : 0;
    counts.not_finite += std::isfinite(sum) ? 0 : 1;
    counts.turned +=
        !is_null && std::real(diagonal) * std::copysign(1.0, mass.level) < 0 && mass.level != 0 ? 1 : 0;
    weights[i] = is_null ? V(0) : conjugate(diagonal) / size / (by_diagonal ? size : sum);
    mass.level = is_null || size >= dominant * (sum - size) ? 0 : std::copysign(size, std::real(diagonal));
  }
  return counts;
}

}  // namespace

Bytes examine_rows(Comm& comm, LevelRows& rows, const RowExamination& how) {
  Bytes weights;
  std::array<int64_t, 3> counts{};
  together(comm, [&] {
    rows.masses.resize(rows.rows());
    with_wide_type(rows.local.value_type(), [&]<class V>(V) {
      weights.resize(rows.rows() * sizeof(V));
      const RowCounts own = examine_own_rows(rows, how, reinterpret_cast<V*>(weights.data()));
      counts = {own.without_diagonal, own.turned, own.not_finite};
    });
  });
  allreduce(comm, counts.data(), std::ssize(counts), MPIMGR_SUM);
  const auto [without_diagonal, turned, not_finite] = counts;
  if (not_finite > 0)
    fail(MPIMGR_ERR_UNSUPPORTED, "multigrid does not suit a matrix with a NaN or an infinity");
  if (without_diagonal > 0) {
    fail(MPIMGR_ERR_UNSUPPORTED, "multigrid does not suit this matrix: ", without_diagonal,
         " of its rows have a zero on the diagonal");
  }
  if (10 * turned > rows.owners.size()) {
    fail(MPIMGR_ERR_UNSUPPORTED,
         "multigrid does not suit this matrix: it is indefinite, as a coarse level of ", rows.owners.size(),
         " rows shows");
  }
  return weights;
}

// By the power method, whose Rayleigh quotient is within a tenth after a few steps.
double largest_smoothed_eigenvalue(Level& level) {
  const Space& space = level.space();
  Sums& sums = *level.sums;
  void *x = level.work[level_x], *ax = level.work[level_b], *weights = level.smoother.weights[0];
  space.sweep([&](Range range) { space.fill_random(range, x, 1); });
  double estimate = 1;
  for (int step = 0; step < 8; ++step) {
    void* next = level.work[step % 2 == 0 ? level_spare : level_x];
    level.a->multiply(x, ax, [&](Range range) {
      space.multiply_elements(range, next, weights, ax);
      sums.add_dot(0, range, x, ax);
      sums.add_dot(1, range, next, ax);
    });
    sums.reduce(2);
    if (sums[0] == 0.0) return 1;
    estimate = std::abs(sums[1] / sums[0]);
    // The shift takes the lower half of the spectrum out twice as fast.
    space.combine(next, {{1 / estimate, next}, {step == 0 ? 0 : -0.4, x}});
    x = next;
  }
  return 1.1 * estimate;
}

std::vector<double> smoothing_factors(int steps, bool hermitian) {
  std::vector<double> factors;
  for (int step = 1; step <= steps; ++step) {
    const double root = std::pow(std::sin(std::numbers::pi * step / (2 * steps + 1)), 2);
    factors.push_back(hermitian ? 1 / root : 1.3);
  }
  std::ranges::reverse(factors);
  return factors;
}

}  // namespace mpimgr::core
