// Exact sums and dot products of 10^7 doubles a rank, beside plain ordered loops and one MPI_Allreduce.
#include <mpimgr/mpimgr.hpp>
#include <numeric>
#include <random>

#include "timing.hpp"

namespace {

double over_ranks(double local) {
  MPI_Allreduce(MPI_IN_PLACE, &local, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  return local;
}

}  // namespace

int main() {
  const mpimgr::Environment environment;
  const auto world = mpimgr::Comm::world();
  std::mt19937_64 random(world.rank());
  std::uniform_real_distribution<double> uniform;
  // In the order of KINDS in parts/exact.py.
  const std::vector<std::function<double()>> kinds{
      [&] { return uniform(random); },
      [&] { return std::ldexp(uniform(random) - 0.5, static_cast<int>(random() % 600) - 300); },
      [&] { return random() % 2 == 0 ? 0 : uniform(random) - 0.5; }, [] { return 0.1; }};
  std::vector<double> x(10000000), y(x.size());
  for (const auto& draw : kinds) {
    std::generate(x.begin(), x.end(), draw);
    std::reverse_copy(x.begin(), x.end(), y.begin());
    std::array<double, 4> results{};
    const std::vector<double> seconds = bench::medians(
        {{[&] { results[0] = world.exact_sum(x); }},
         {[&] { results[1] = over_ranks(std::accumulate(x.begin(), x.end(), 0.0)); }},
         {[&] { results[2] = world.exact_dot(x, y); }},
         {[&] { results[3] = over_ranks(std::inner_product(x.begin(), x.end(), y.begin(), 0.0)); }}},
        9);
    for (const int k : {0, 2}) {
      if (std::abs(results[k] - results[k + 1]) > 1e-6 * std::abs(results[k])) world.abort();
    }
    bench::report({{"exact sum", seconds[0]},
                   {"plain sum", seconds[1]},
                   {"exact dot", seconds[2]},
                   {"plain dot", seconds[3]}});
  }
}
