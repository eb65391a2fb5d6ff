// The natural frequencies of a cantilever of length 1, in cubic beam elements.
#include <cmath>
#include <cstdio>
#include <mpimgr/mpimgr.hpp>

using Matrix = mpimgr::Matrix<double>;

int main() {
  const mpimgr::Environment environment;
  const mpimgr::Comm world = mpimgr::Comm::world();
  constexpr int elements = 100, unknowns = 2 * (elements + 1);  // Each node has a deflection and a slope.
  constexpr double h = 1.0 / elements;
  constexpr std::array bending{12, 6, -12, 6, 6, 4, -6, 2, -12, -6, 12, -6, 6, 2, -6, 4};
  constexpr std::array inertia{156, 22, 54, -13, 22, 4, 13, -3, 54, 13, 156, -22, -13, -3, -22, 4};

  std::vector<int> rows, cols;
  std::vector<double> stiffnesses, masses;
  for (int element = world.rank(); element < elements; element += world.size()) {
    for (int entry = 0; entry < 16; ++entry) {
      const int i = entry / 4, j = entry % 4;
      const double unit = std::pow(h, i % 2 + j % 2);
      rows.push_back(2 * element + i);
      cols.push_back(2 * element + j);
      stiffnesses.push_back(bending[entry] * unit / (h * h * h));
      masses.push_back(inertia[entry] * unit * h / 420);
    }
  }
  Matrix k = Matrix::assemble(world, unknowns, unknowns, rows, cols, stiffnesses);
  const Matrix m = Matrix::assemble(world, unknowns, unknowns, rows, cols, masses, {.like = k});
  std::vector<double> loads = k.vector(mpimgr::Side::rows);
  k.constrain(std::array{0, 1}, std::array{0.0, 0.0}, loads);

  const auto modes = k.eigenpairs(3, {.mass = m});
  const auto near_120 = k.eigenpairs(1, {.mass = m, .near = 120 * 120});
  const Matrix heavier = 4.0 * m;
  const auto slower = k.eigenpairs(3, {.mass = heavier}, modes.vectors);

  // The frequencies are the squares of the roots of cos(x) cosh(x) = -1.
  const std::array found{modes.values[0], modes.values[1], modes.values[2], near_120.values[0]};
  const std::array roots{1.875104069, 4.694091133, 7.854757438, 10.99554073};
  bool right = std::abs(4 * slower.values[2] / found[2] - 1) < 1e-6;
  for (size_t mode = 0; mode < found.size(); ++mode) {
    if (world.rank() == 0)
      std::printf("mode %zu: angular frequency %.3f\n", mode + 1, std::sqrt(found[mode]));
    right = right && std::abs(std::pow(found[mode], 0.25) / roots[mode] - 1) < 1e-6;
  }
  return right ? 0 : 1;
}
