// A string that is fixed at both ends, by implicit steps of M u'' + K u = 0.
#include <cmath>
#include <cstdio>
#include <mpimgr/mpimgr.hpp>
#include <numbers>

using Matrix = mpimgr::Matrix<double>;

int main() {
  const mpimgr::Environment environment;
  const mpimgr::Comm world = mpimgr::Comm::world();
  constexpr int cells = 200;
  constexpr double h = 1.0 / cells;

  // D takes the nodes' values to the cells' slopes, and A to their means.
  std::vector<int> rows, cols;
  std::vector<double> slopes, means;
  for (int cell = world.rank(); cell < cells; cell += world.size()) {
    rows.insert(rows.end(), {cell, cell});
    cols.insert(cols.end(), {cell, cell + 1});
    slopes.insert(slopes.end(), {-1 / h, 1 / h});
    means.insert(means.end(), {0.5, 0.5});
  }
  const Matrix d =
      Matrix::assemble(world, cells, cells + 1, rows, cols, slopes, {.strategy = mpimgr::Strategy::entries});
  const Matrix a = Matrix::assemble(world, cells, cells + 1, rows, cols, means, {.like = d});

  std::vector<bool> inner;
  std::vector<double> u;
  for (const int64_t node : d.owned(mpimgr::Side::cols)) {
    inner.push_back(node > 0 && node < cells);
    if (inner.back()) u.push_back(std::sin(std::numbers::pi * h * static_cast<double>(node)));
  }
  const Matrix k = (h * d.transpose() * d).submatrix(inner, inner);
  const Matrix m = (h * a.transpose() * a).submatrix(inner, inner);

  // Half a period turns the string over. These are the trapezoidal rule's steps, in two sizes.
  const std::vector<double> start = u;
  std::vector<double> v(u.size()), change(u.size());
  Matrix system = m + k;
  mpimgr::Solver solver(system);
  for (const int steps : {20, 40}) {
    const double dt = 0.5 / steps;
    system.set_sum(1, m, dt * dt / 4, k);  // The solver follows the new values.
    for (int step = 0; step < steps; ++step) {
      std::vector<double> b = m * v;
      k.apply(mpimgr::Operation::plain, -dt * dt / 2, u, dt, b);
      solver.solve(b, change);
      for (size_t i = 0; i < u.size(); ++i) {
        u[i] += change[i];
        v[i] = 2 * change[i] / dt - v[i];
      }
    }
  }
  const double overlap = k.dot(start, u) / k.dot(start, start);
  if (world.rank() == 0) std::printf("overlap with the start: %.4f\n", overlap);
  return std::abs(overlap + 1) < 1e-4 ? 0 : 1;
}
