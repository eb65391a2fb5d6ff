// A complex Hamiltonian on one rank goes out one block row at a time, to compute y = H x, and each block
// comes back doubled.
#include <algorithm>
#include <complex>
#include <cstdio>
#include <mpimgr/mpimgr.hpp>

using Complex = std::complex<double>;
using Csr = mpimgr::Csr<Complex>;

namespace {

std::vector<Complex> times(const Csr& a, std::span<const Complex> x) {
  const auto offsets = a.offsets(), columns = a.columns();
  const auto values = a.values();
  std::vector<Complex> y(a.rows());
  for (size_t row = 0; row < y.size(); ++row) {
    for (int32_t k = offsets[row]; k < offsets[row + 1]; ++k) y[row] += values[k] * x[columns[k]];
  }
  return y;
}

bool small_matrix_splits() {
  const std::vector<int32_t> rows{0, 2, 0, 2}, columns{0, 3, 3, 3};
  const std::vector<double> values{5, 1, 6, 2};
  const auto a = mpimgr::Csr<double>::from_triplets(3, 4, rows, columns, values);

  const mpimgr::Blocks blocks(a, mpimgr::Partition::uniform(3, 2), mpimgr::Partition::uniform(4, 2));
  const auto corner = blocks(1, 1);  // 1 x 2, with the value 3 in its column 1
  const auto again = blocks.join();  // the arrays of `a`

  return corner.columns()[0] == 1 && corner.values()[0] == 3 &&
         std::ranges::equal(again.values(), a.values());
}

}  // namespace

int main() {
  const mpimgr::Environment environment;
  auto world = mpimgr::Comm::world();
  const int root = world.size() - 1, qubits = 8;
  const Csr hamiltonian = Csr::generate("spin", qubits);  // The other ranks need it only to check the answer.
  std::vector<Complex> x(1 << qubits);
  for (size_t i = 0; i < x.size(); ++i) x[i] = std::polar(1.0, 0.1 * static_cast<double>(i));

  const auto cuts = mpimgr::Partition::uniform(1 << qubits, world.size());
  const auto my_x = std::span(x).subspan(cuts.start(world.rank()), cuts.size(world.rank()));
  mpimgr::Blocks<Complex> blocks;
  if (world.rank() == root) blocks = mpimgr::Blocks(hamiltonian, cuts, cuts);

  std::vector<Complex> y;
  for (int i = 0; i < world.size(); ++i) {
    Csr mine = blocks.scatter_row(world, i, root);  // rank j has block (i, j)
    const std::vector<Complex> y_i = world.allreduce(times(mine, my_x), mpimgr::sum);
    y.insert(y.end(), y_i.begin(), y_i.end());

    for (Complex& value : mine.writable_values()) value *= 2;
    blocks.gather_row(world, mine, i, root);
  }

  const auto near = [](double scale) {
    return [=](Complex found, Complex expected) { return std::abs(found - scale * expected) < 1e-12; };
  };
  bool right = small_matrix_splits() && std::ranges::equal(y, times(hamiltonian, x), near(1));
  if (world.rank() == root) {
    right = right && std::ranges::equal(times(blocks.join(), x), y, near(2));
    std::printf("H x from %d x %d blocks is %s\n", blocks.rows(), blocks.cols(), right ? "right" : "wrong");
  }
  return right ? 0 : 1;
}
