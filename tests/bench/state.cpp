// Checkpoints beside .npy files, a move in place beside hand-written messages, and planning for ghosts.
//   state save SIDE C|F FOLDER     state migrate ITEMS     state ghosts POINTS
#include <mpimgr/mpimgr.hpp>
#include <random>

#include "timing.hpp"

namespace {

struct Particle {
  std::array<double, 3> position, velocity;
  int64_t id;
};
MPIMGR_STRUCT(Particle, position, velocity, id);

void save(const mpimgr::Comm& world, int64_t side, bool column_major, const std::string& folder) {
  const mpimgr::Domain domain(world, {side, side, side}, {.column_major = column_major});
  std::vector<std::vector<double>> fields(5, std::vector<double>(domain.padded_size(), 0.1));
  mpimgr::SavedFields named;
  for (const std::vector<double>& field : fields) named.emplace_back(std::to_string(named.size()), field);
  const auto as_npy = [&] {
    for (size_t k = 0; k < fields.size(); ++k) domain.write(fields[k], folder + "/" + named[k].name + ".npy");
  };
  const auto seconds =
      bench::medians({{[&] { domain.save(folder + "/state.vtkhdf", named, {{"step", 7}}); }}, {as_npy}}, 7);
  bench::report({{"mpimgr", seconds[0]}, {"npy", seconds[1]}});
}

// On 2 ranks. The leavers are found, packed and swapped; what arrives is not even put into the array.
void migrate(const mpimgr::Comm& world, int64_t count) {
  std::mt19937 random(world.rank());
  const int other = 1 - world.rank();
  std::vector<int32_t> destinations(count, world.rank());
  for (int32_t& rank : destinations) rank = random() % 20 == 0 ? other : rank;
  std::vector<Particle> particles(count), leaving, arriving;
  const auto by_hand = [&] {
    leaving.clear();
    for (int64_t k = 0; k < count; ++k) {
      if (destinations[k] == other) leaving.push_back(particles[k]);
    }
    int sent = static_cast<int>(leaving.size() * sizeof(Particle)), received = 0;
    MPI_Sendrecv(&sent, 1, MPI_INT, other, 0, &received, 1, MPI_INT, other, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    arriving.resize(received / sizeof(Particle));
    MPI_Sendrecv(leaving.data(), sent, MPI_BYTE, other, 0, arriving.data(), received, MPI_BYTE, other, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  };
  const auto restore = [&] { particles.resize(count); };
  const auto seconds =
      bench::medians({{[&] { mpimgr::Migration(world, destinations).in_place(particles); }, restore},
                      {by_hand, restore},
                      {[&] { arriving = mpimgr::migrate(world, particles, destinations); }, restore}},
                     21);
  bench::report({{"mpimgr", seconds[0]}, {"by_hand", seconds[1]}, {"copying", seconds[2]}});
}

// A periodic liquid of density 0.85 in slabs, some of whose points have wrapped round.
void ghosts(const mpimgr::Comm& world, int64_t count) {
  const double length = std::cbrt(double(count * world.size()) / 0.85);
  std::mt19937 random(world.rank());
  std::uniform_real_distribution<double> unit;
  std::vector<std::array<double, 3>> points(count), positions;
  for (auto& point : points)
    point = {std::fmod(length * (world.rank() + unit(random)) / world.size() + 0.1, length),
             length * unit(random), length * unit(random)};
  const auto plan = [&] {
    return mpimgr::Exchange::from_points(world, points, 2.8, {length, length, length});
  };
  auto kept = plan();
  const auto seconds = bench::medians({{plan}, {[&] { kept.first.copy_points(points, kept.second); }}}, 5);
  bench::report({{"plan", seconds[0]}, {"copy", seconds[1]}, {"ghosts", double(kept.second.size())}});
}

}  // namespace

int main(int argc, char** argv) {
  const mpimgr::Environment environment;
  const auto world = mpimgr::Comm::world();
  const std::vector<std::string> words(argv, argv + argc);
  if (words.at(1) == "save") save(world, std::stoll(words.at(2)), words.at(3) == "F", words.at(4));
  if (words[1] == "migrate") migrate(world, std::stoll(words.at(2)));
  if (words[1] == "ghosts") ghosts(world, std::stoll(words.at(2)));
}
