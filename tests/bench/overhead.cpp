// What a one-double allreduce costs over raw MPI, beside Boost.MPI.
#include <mpimgr/mpimgr.hpp>

#include "timing.hpp"

#if BENCH_HAVE_BOOST
#include <boost/mpi/collectives.hpp>
#endif

namespace {

void time_allreduce(const mpimgr::Comm& world, const mpimgr::Comm& checked, MPI_Comm raw) {
  // The loop lies inside the contender, so that calling that is no part of the figure.
  constexpr int calls = 2000;
  const double ranks = world.size();
  const auto repeated = [&](auto sum_of) {
    return bench::Contender{[=] {
      double total = 0;
      for (int call = 0; call < calls; ++call) total += sum_of(1.0);
      if (total != calls * ranks) throw std::runtime_error("a sum is wrong");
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

}  // namespace

int main() {
  const mpimgr::Environment environment;
  const mpimgr::Comm world = mpimgr::Comm::world();
  const mpimgr::Environment checking({.check = true});
  const mpimgr::Comm checked = world.dup();
  time_allreduce(world, checked, MPI_COMM_WORLD);
}
