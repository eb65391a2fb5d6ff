// The ground-state energy of the spin-1/2 Heisenberg ring, by the Lanczos method. For 12 spins it is
// -5.387390917.
#include <cmath>
#include <cstdio>
#include <mpimgr/mpimgr.hpp>
#include <vector>

namespace {

constexpr int spins = 12;
constexpr int64_t states = int64_t{1} << spins;

// Each rank adds the bonds that it is dealt, for all states; assembly sums them.
mpimgr::Matrix<double> hamiltonian(const mpimgr::Comm& world) {
  std::vector<int64_t> rows, cols;
  std::vector<double> values;
  const auto add = [&](int64_t row, int64_t col, double value) {
    rows.push_back(row);
    cols.push_back(col);
    values.push_back(value);
  };
  for (int bond = world.rank(); bond < spins; bond += world.size()) {
    const int64_t pair = int64_t{1} << bond | int64_t{1} << (bond + 1) % spins;
    for (int64_t state = 0; state < states; ++state) {
      const bool aligned = (state & pair) == 0 || (state & pair) == pair;
      add(state, state, aligned ? 0.25 : -0.25);
      if (!aligned) add(state, state ^ pair, 0.5);
    }
  }
  return mpimgr::Matrix<double>::assemble(world, states, states, rows, cols, values);
}

// The least eigenvalue of a tridiagonal matrix, by bisection: it is below a shift that gives a negative
// pivot.
double least_eigenvalue(const std::vector<double>& diagonal, const std::vector<double>& beside) {
  double low = -spins, high = spins;
  while (high - low > 1e-12) {
    const double shift = (low + high) / 2;
    double pivot = 1;
    for (size_t i = 0; i < diagonal.size() && pivot > 0; ++i)
      pivot = diagonal[i] - shift - beside[i] * beside[i] / pivot;
    (pivot > 0 ? low : high) = shift;
  }
  return low;
}

}  // namespace

int main() {
  const mpimgr::Environment env;
  const auto world = mpimgr::Comm::world();
  const auto h = hamiltonian(world);

  std::vector<double> v, w = h.vector(mpimgr::Side::rows), diagonal, beside{0};
  for (const int64_t state : h.owned(mpimgr::Side::cols)) v.push_back(std::sin(double(state * state)));
  for (double length = h.norm(v); diagonal.size() < 60; beside.push_back(length = h.norm(v))) {
    for (double& element : v) element /= length;
    h.apply(mpimgr::Operation::plain, 1.0, v, -beside.back(), w);  // w = H v - beta w
    diagonal.push_back(h.dot(v, w));
    for (size_t i = 0; i < v.size(); ++i) w[i] -= diagonal.back() * v[i];
    std::swap(v, w);
  }

  const double energy = least_eigenvalue(diagonal, beside);
  if (world.rank() == 0) std::printf("ground-state energy %.9f\n", energy);
  return std::abs(energy + 5.387390917) < 1e-8 ? 0 : 1;
}
