// What the communicator costs over raw MPI, beside Boost.MPI: a one-double allreduce, and a scatter of
// vectors.
#include <mpimgr/mpimgr.hpp>
#include <numeric>

#include "timing.hpp"

#if BENCH_HAVE_BOOST
#include <boost/mpi/collectives.hpp>
#include <boost/serialization/vector.hpp>
#endif

namespace {

void expect(bool holds) {
  if (holds) return;
  std::fputs("a result is wrong\n", stderr);
  MPI_Abort(MPI_COMM_WORLD, 1);
}

void time_allreduce(const mpimgr::Comm& world, const mpimgr::Comm& checked, MPI_Comm raw) {
  // The loop lies inside the contender, so that calling that is no part of the figure.
  constexpr int calls = 2000;
  const double ranks = world.size();
  const auto repeated = [&](auto sum_of) {
    return bench::Contender{[=] {
      double total = 0;
      for (int call = 0; call < calls; ++call) total += sum_of(1.0);
      expect(total == calls * ranks);
    }};
  };
  const auto from_c = [&](mpimgr_comm* comm) {
    return repeated([=](double x) {
      double sum = 0;
      mpimgr_allreduce(comm, &x, &sum, 1, MPIMGR_FLOAT64, MPIMGR_SUM);
      return sum;
    });
  };
  std::vector contenders{repeated([=](double x) {
                           double sum = 0;
                           MPI_Allreduce(&x, &sum, 1, MPI_DOUBLE, MPI_SUM, raw);
                           return sum;
                         }),
                         from_c(world.handle()),
                         repeated([&](double x) { return world.allreduce(x, mpimgr::sum); }),
                         from_c(checked.handle())};
#if BENCH_HAVE_BOOST
  const boost::mpi::communicator boosted(raw, boost::mpi::comm_attach);
  contenders.push_back(
      repeated([&](double x) { return boost::mpi::all_reduce(boosted, x, std::plus<double>()); }));
#endif
  const std::vector<double> seconds = bench::medians(contenders, 201);
  bench::report({{"raw", seconds[0] / calls},
                 {"c", seconds[1] / calls},
                 {"cpp", seconds[2] / calls},
                 {"checked", seconds[3] / calls},
                 {"boost", BENCH_HAVE_BOOST ? seconds.back() / calls : 0}});
}

void time_scatter(const mpimgr::Comm& world, MPI_Comm raw) {
  constexpr int length = 100'000;
  const int rank = world.rank(), ranks = world.size();
  std::vector<std::vector<double>> pieces;
  // The hand-written code is given its elements end to end, and is spared the copy that would take.
  std::vector<double> joined;
  for (int r = 0; r < ranks && rank == 0; ++r) {
    pieces.emplace_back(length, r + 1);
    joined.insert(joined.end(), pieces[r].begin(), pieces[r].end());
  }
  const auto verify = [&](const std::vector<double>& mine) {
    expect(mine.size() == length && mine.back() == rank + 1);
  };
  const auto by_hand = [&] {
    std::vector<int> counts(ranks, length), starts(ranks);
    std::exclusive_scan(counts.begin(), counts.end(), starts.begin(), 0);
    int count = 0;
    MPI_Scatter(counts.data(), 1, MPI_INT, &count, 1, MPI_INT, 0, raw);
    std::vector<double> mine(count);
    MPI_Scatterv(joined.data(), counts.data(), starts.data(), MPI_DOUBLE, mine.data(), count, MPI_DOUBLE, 0,
                 raw);
    verify(mine);
  };
  std::vector<bench::Contender> contenders{{by_hand}, {[&] { verify(world.scatter(pieces, 0)); }}};
#if BENCH_HAVE_BOOST
  const boost::mpi::communicator boosted(raw, boost::mpi::comm_attach);
  contenders.push_back({[&] {
    std::vector<double> mine;
    boost::mpi::scatter(boosted, pieces, mine, 0);
    verify(mine);
  }});
#endif
  const std::vector<double> seconds = bench::medians(contenders, 41, 10);
  bench::report({{"raw", seconds[0]}, {"cpp", seconds[1]}, {"boost", BENCH_HAVE_BOOST ? seconds.back() : 0}});
}

}  // namespace

int main() {
  const mpimgr::Environment environment;
  const mpimgr::Comm world = mpimgr::Comm::world();
  const mpimgr::Environment checking({.check = true});
  const mpimgr::Comm checked = world.dup();
  time_allreduce(world, checked, MPI_COMM_WORLD);
  time_scatter(world, MPI_COMM_WORLD);
}
