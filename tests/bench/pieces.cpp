// Scatters a vector of 800 kB vectors, one a rank, from rank 0.
#include <mpimgr/mpimgr.hpp>
#include <numeric>

#include "timing.hpp"

#if BENCH_HAVE_BOOST
#include <boost/mpi/collectives/scatter.hpp>
#include <boost/serialization/vector.hpp>
#endif

namespace {

using Piece = std::vector<double>;

// The root sends from `flat`, where the pieces lie end to end.
Piece scatter_flat(const Piece& flat, const std::vector<Piece>& pieces) {
  std::vector<int> counts, starts(pieces.size());
  counts.reserve(pieces.size());
  for (const Piece& piece : pieces) counts.push_back(static_cast<int>(piece.size()));
  std::exclusive_scan(counts.begin(), counts.end(), starts.begin(), 0);
  int count = 0;
  MPI_Scatter(counts.data(), 1, MPI_INT, &count, 1, MPI_INT, 0, MPI_COMM_WORLD);
  Piece mine(count);
  MPI_Scatterv(flat.data(), counts.data(), starts.data(), MPI_DOUBLE, mine.data(), count, MPI_DOUBLE, 0,
               MPI_COMM_WORLD);
  return mine;
}

Piece piece_of(int rank) {
  Piece piece(100000);
  std::iota(piece.begin(), piece.end(), rank);
  return piece;
}

}  // namespace

int main() {
  const mpimgr::Environment environment;
  const auto world = mpimgr::Comm::world();
  std::vector<Piece> pieces;
  for (int rank = 0; world.rank() == 0 && rank < world.size(); ++rank) pieces.push_back(piece_of(rank));
  Piece flat;
  const auto flatten = [&] {
    flat.clear();
    for (const Piece& piece : pieces) flat.insert(flat.end(), piece.begin(), piece.end());
  };
  flatten();

  std::vector<std::pair<std::string, std::function<Piece()>>> ways{
      {"mpimgr", [&] { return world.scatter(pieces, 0); }},
      {"by hand", [&] { return flatten(), scatter_flat(flat, pieces); }},
      {"already flat", [&] { return scatter_flat(flat, pieces); }}};
#if BENCH_HAVE_BOOST
  ways.emplace_back("boost", [&] {
    Piece mine;
    boost::mpi::scatter(boost::mpi::communicator(), pieces, mine, 0);
    return mine;
  });
#endif
  std::vector<bench::Contender> contenders;
  for (const auto& way : ways) {
    if (way.second() != piece_of(world.rank())) world.abort();
    // An untimed run first, so that none pays for the heap and caches that the one before left.
    contenders.push_back({way.second, way.second});
  }
  const std::vector<double> seconds = bench::medians(contenders, 31, 10);
  std::vector<std::pair<std::string, double>> figures(ways.size());
  for (std::size_t k = 0; k < ways.size(); ++k) figures[k] = {ways[k].first, seconds[k]};
  bench::report(figures);
}
