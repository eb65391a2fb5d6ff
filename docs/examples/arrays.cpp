// Saves each rank's particles in one .npy file, and restores them in even shares.
#include <cstdio>
#include <mpimgr/mpimgr.hpp>

struct Particle {
  std::array<double, 3> position;
  int64_t id;
};
MPIMGR_STRUCT(Particle, position, id);

int main() {
  const mpimgr::Environment environment;
  const auto world = mpimgr::Comm::world();
  const std::string path = "particles.npy";

  // Rank r starts with 2 r + 1 particles, so the even share is the number of ranks.
  const int64_t first = int64_t{world.rank()} * world.rank();
  std::vector<Particle> particles;
  for (int64_t id = first; id <= first + 2 * world.rank(); ++id) particles.push_back({{0.5 * id, 0, 1}, id});
  mpimgr::write_array(world, path, particles);

  const std::vector<Particle> restored = mpimgr::read_array<Particle>(world, path);
  std::printf("rank %d restored %zu particles\n", world.rank(), restored.size());
  world.barrier();
  if (world.rank() == 0) std::remove(path.c_str());
  return std::ssize(restored) == world.size() && restored[0].id == int64_t{world.rank()} * world.size() ? 0
                                                                                                        : 1;
}
