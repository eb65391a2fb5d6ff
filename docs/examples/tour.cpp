// The C++ interface: inferred types and counts, structs, lambdas, objects and requests.
#include <cereal/types/map.hpp>
#include <mpimgr/cereal.hpp>
#include <mpimgr/mpimgr.hpp>
#include <numeric>

struct Particle {
  std::array<double, 3> position;
  int id;
};
MPIMGR_STRUCT(Particle, position, id);

int main() {
  const mpimgr::Environment env;
  const auto world = mpimgr::Comm::world();
  const int rank = world.rank(), size = world.size(), root = 0;

  const double total = world.allreduce(0.5, mpimgr::sum);
  std::vector<double> field(100, rank);
  world.allreduce(field, field, mpimgr::max);  // In place.

  std::vector<std::vector<int>> pieces;
  if (rank == root) pieces.assign(size, {1, 2, 3});
  const std::vector<int> mine = world.scatter(pieces, root);

  const std::vector<Particle> particles = world.allgather(Particle{{0, 0, 1}, rank});

  const int modulus = 7;
  const int residue = world.allreduce(5, [modulus](int a, int b) { return (a + b) % modulus; });
  const mpimgr::Op<int> gcd([](int a, int b) { return std::gcd(a, b); },
                            {.commutative = true, .identity = 0});
  const int before = world.exscan(12, gcd);

  std::map<std::string, double> settings;
  if (rank == root) settings = {{"tolerance", 1e-8}};
  world.bcast(settings, root);

  const int next = (rank + 1) % size, previous = (rank + size - 1) % size;
  mpimgr::Request sending = world.isend(std::string(rank, '*'), next);  // Owns the string.
  mpimgr::Pending<int> counting = world.iallreduce(1, mpimgr::sum);
  const auto stars = world.recv<std::string>(previous);  // Of any length.
  const int count = counting.get();
  sending.wait();

  const bool right = total == 0.5 * size && field[0] == size - 1 && mine[2] == 3 &&
                     particles[rank].id == rank && residue == 5 * size % 7 &&
                     before == (rank == 0 ? 0 : 12) && settings.contains("tolerance") &&
                     std::ssize(stars) == previous && count == size;
  return right ? 0 : 1;
}
