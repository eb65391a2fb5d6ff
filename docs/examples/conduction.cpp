// conduction [CELLS [FILE.vtkhdf]]: heat flows from a hot plate to a cold one, through a cube that holds
// balls of a thousand times its conductivity.
#include <cmath>
#include <cstdio>
#include <mpimgr/mpimgr.hpp>

namespace {

// Calls visit(i, j, k) for this rank's cells, in the order of its vectors.
template <class Visit>
void for_cells(const mpimgr::Domain& cube, const Visit& visit) {
  const auto &start = cube.start(), &count = cube.count();
  for (int64_t i = start[0]; i < start[0] + count[0]; ++i) {
    for (int64_t j = start[1]; j < start[1] + count[1]; ++j) {
      for (int64_t k = start[2]; k < start[2] + count[2]; ++k) visit(i, j, k);
    }
  }
}

}  // namespace

int main(int argc, char** argv) {
  const mpimgr::Environment env;
  const auto world = mpimgr::Comm::world();
  const int64_t n = argc > 1 ? std::stoi(argv[1]) : 24;

  // Halo cells past the walls stay 0, so no heat crosses those.
  mpimgr::Domain cube(world, {n, n, n});
  std::vector<double> conductivity(cube.padded_size()), heat = conductivity, temperature = conductivity;
  const auto from_centre = [&](int64_t i) { return std::fmod(3 * (double(i) + 0.5) / double(n), 1) - 0.5; };
  for_cells(cube, [&](int64_t i, int64_t j, int64_t k) {
    conductivity[cube.index(i, j, k)] =
        std::hypot(from_centre(i), from_centre(j), from_centre(k)) < 0.35 ? 1000 : 1;
  });
  cube.halo(conductivity);

  // Finite volumes, with the plates at the two ends of the first axis.
  const std::vector<std::vector<int32_t>> offsets{{0, 0, 0}, {-1, 0, 0}, {1, 0, 0}, {0, -1, 0},
                                                  {0, 1, 0}, {0, 0, -1}, {0, 0, 1}};
  std::vector<double> weights;
  for_cells(cube, [&](int64_t i, int64_t j, int64_t k) {
    const double own = conductivity[cube.index(i, j, k)];
    const size_t diagonal = weights.size();
    weights.push_back(i == 0 || i == n - 1 ? 2 * own : 0);
    for (const auto& step : std::span(offsets).subspan(1)) {
      const double other = conductivity[cube.index(i + step[0], j + step[1], k + step[2])];
      weights.push_back(-2 * own * other / (own + other));
      weights[diagonal] -= weights.back();
    }
    if (i == 0) heat[cube.index(i, j, k)] = 2 * own;
  });
  const auto a = cube.stencil_matrix(offsets, weights);

  const double start = mpimgr::wall_time();
  mpimgr::Solver<double> solver(a);
  const auto report = cube.solve(solver, heat, temperature);
  const double seconds = mpimgr::wall_time() - start;
  if (argc > 2) cube.save(argv[2], {{"temperature", temperature}, {"conductivity", conductivity}});

  if (world.rank() == 0) {
    std::printf("%s solved for %ld temperatures in %ld iterations and %.2f s.\n", solver.info().description,
                long{a.rows()}, long{report.iterations}, seconds);
    for (const auto& level : solver.levels())
      std::printf("  a level of %8ld rows and %8ld entries, on %d of the ranks\n", long{level.rows},
                  long{level.entries}, level.ranks);
  }

  // The cube is its own mirror image, so the mean temperature is halfway between the plates'.
  double sum = 0;
  for_cells(cube, [&](int64_t i, int64_t j, int64_t k) { sum += temperature[cube.index(i, j, k)]; });
  return std::abs(world.allreduce(sum, mpimgr::sum) / double(a.rows()) - 0.5) < 1e-5 ? 0 : 1;
}
