// levels KIND SIZE: multigrid's counts for a generated matrix whose rows go to the ranks in boxes. Each is
// the largest of any rank's.
#include <cmath>
#include <mpimgr/mpimgr.hpp>

#include "kinds.hpp"
#include "timing.hpp"

int main(int /*argc*/, char** argv) {
  const mpimgr::Environment env;
  const auto world = mpimgr::Comm::world();
  const auto whole = world.rank() == 0 ? bench::make_matrix<double>(std::string(argv[1]) + ":" + argv[2])
                                       : bench::Arrays<double>();
  const int64_t side = std::stoi(argv[2]), boxes = std::lround(std::cbrt(world.size()));
  mpimgr::MatrixOptions options;
  if (boxes > 1) {
    std::vector<int32_t> owners(side * side * side);
    for (int64_t i = 0; i < std::ssize(owners); ++i) {
      for (const int64_t at : {i / side / side, i / side % side, i % side})
        owners[i] = owners[i] * boxes + at * boxes / side;
    }
    options.rows = mpimgr::Partition::from_owners(owners, world.size());
  }
  const auto a = mpimgr::Matrix<double>::scatter(world, mpimgr::Csr<double>(whole.wrap()), 0, options);
  std::vector<double> b;
  for (const int64_t i : a.owned()) b.push_back(static_cast<double>(i * 7919 % 1013) / 1013);

  mpimgr::Solver<double> solver(a, {.preconditioner = mpimgr::Preconditioner::multigrid});
  solver.solve(b);
  const auto levels = solver.levels();
  const int32_t messages = std::ranges::max(levels, {}, &mpimgr_level_info::neighbours).neighbours;
  bench::report({{"iterations", solver.convergence().iterations},
                 {"levels", levels.size()},
                 {"finest_messages", world.allreduce(levels[0].neighbours, mpimgr::max)},
                 {"most_messages", world.allreduce(messages, mpimgr::max)},
                 {"bytes", world.allreduce(solver.info().bytes, mpimgr::max)}});
}
