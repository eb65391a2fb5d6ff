// A ring of cells: each rank reads its two neighbours' edge cells, and then adds to them.
#include <array>
#include <mpimgr/mpimgr.hpp>
#include <numeric>
#include <vector>

int main() {
  const mpimgr::Environment env;
  const auto world = mpimgr::Comm::world();
  const int64_t cells = 10 * int64_t{world.size()};

  const auto owners = mpimgr::Partition::uniform(cells, world.size());
  const int64_t first = owners.start(world.rank()), count = owners.size(world.rank());
  const std::array<int64_t, 2> wanted{(first + cells - 1) % cells, (first + count) % cells};
  mpimgr::Exchange plan(world, owners, wanted);

  std::vector<double> mine(count), ghosts(2);
  std::iota(mine.begin(), mine.end(), double(first));
  plan.begin_copy(mine, ghosts);
  // Work that needs no ghosts goes here.
  plan.end();
  plan.reduce(ghosts, mine, mpimgr::sum);  // Begins and ends.

  return ghosts[0] == double(wanted[0]) && mine[0] == 2 * double(first) && mine[1] == double(first + 1) ? 0
                                                                                                        : 1;
}
