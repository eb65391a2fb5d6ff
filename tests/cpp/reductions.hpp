#pragma once

#include <cmath>

#include "fixture.hpp"

TEST_F(Cpp, ALambdaSeesWhatItCapturesInEachCall) {
  for (const int step : {1, 10}) {
    const auto add_with_step = [step](int a, int b) { return a + b + step; };
    EXPECT_EQ(world.allreduce(0, add_with_step), step * (world.size() - 1));
  }
}

TEST_F(Cpp, ReductionsReturnFillAndWorkInPlace) {
  Ints values{rank, 1}, out;
  EXPECT_EQ(world.allreduce(values, mpimgr::sum), Ints({triangle, size}));
  EXPECT_EQ(world.reduce(values, mpimgr::max, root), rank == root ? Ints({root, 1}) : Ints());
  EXPECT_EQ(world.scan(1, mpimgr::sum), rank + 1);
  EXPECT_EQ(world.exscan(2, mpimgr::OpId::named("prod")), 1 << rank);
  EXPECT_EQ(world.allreduce(rank == root, mpimgr::lor), true);
  EXPECT_EQ(world.allreduce(std::array{1, rank}, mpimgr::sum)[1], triangle);
  world.allreduce(std::span(values).first(1), out, mpimgr::sum);
  EXPECT_EQ(out, Ints{triangle});
  world.reduce(values, values, mpimgr::sum, root);
  EXPECT_EQ(values, rank == root ? Ints({triangle, size}) : Ints({rank, 1}));
  EXPECT_ERROR(ArgumentError, "does not fit the type float64", world.allreduce(1.0, mpimgr::land));
}

TEST_F(Cpp, ReduceScatterCutsEvenlyOrByCounts) {
  Ints values = from(0, 2 * size);
  EXPECT_EQ(world.reduce_scatter(values, mpimgr::sum), from(2 * rank * size, 2, size));
  EXPECT_EQ(world.reduce_scatterv(all_ints(size), rising, mpimgr::max), ints_of(rank));
  world.reduce_scatter(values, values, mpimgr::sum);
  EXPECT_EQ(values[1], (2 * rank + 1) * size);
  EXPECT_ERROR(ArgumentError, "the counts reach to element",
               world.reduce_scatterv(Ints(), Counts(size, 1), mpimgr::sum));
}

TEST_F(Cpp, LocationsAreLocatedsOrPairs) {
  EXPECT_TRUE((world.allreduce(mpimgr::Located<double>{1.0 * rank, 100 + rank}, mpimgr::maxloc) ==
               mpimgr::Located<double>{1.0 * root, 100 + root}));
  EXPECT_EQ(world.allreduce(std::pair<float, std::int64_t>(1, -rank), mpimgr::minloc).second, -root);
}

TEST_F(Cpp, LambdasCaptureAndRunInRankOrder) {
  const int base = 10;
  using Digits = std::array<int, 2>;  // A number, and the base to the power of its length.
  const auto append = [](const Digits& a, const Digits& b) {
    return Digits{a[0] * b[1] + b[0], a[1] * b[1]};
  };
  EXPECT_EQ(world.allreduce(Digits{rank + 1, base}, append)[0], std::stoi(std::string("1234567", size)));
  EXPECT_EQ(world.allreduce(Ints{4, 7}, [base](auto a, auto b) { return (a + b) % base; }),
            Ints({4 * size % 10, 7 * size % 10}));

  const auto offset = std::make_shared<int>(1);
  {
    const mpimgr::Op<int> op([offset](int a, int b) { return a + b + *offset; },
                             {.commutative = true, .identity = -1, .name = "shifted"});
    EXPECT_EQ(world.exscan(0, op), rank - 1);
    EXPECT_EQ(mpimgr::OpId::named("shifted").id(), op.id());
  }
  EXPECT_EQ(offset.use_count(), 1);
}

struct alignas(64) Aligned {
  double values[8];
};
MPIMGR_STRUCT(Aligned, values);

TEST_F(Cpp, AnOpSeesItsOperandsAligned) {
  const auto count_aligned = [](const Aligned& a, const Aligned& b) {
    const auto addresses = reinterpret_cast<std::uintptr_t>(&a) | reinterpret_cast<std::uintptr_t>(&b);
    return Aligned{{addresses % 64 == 0 ? a.values[0] + b.values[0] : 0}};
  };
  EXPECT_EQ(world.allreduce(Aligned{{1}}, count_aligned).values[0], size);
}

TEST_F(Cpp, ExactSumsInferTheirTypes) {
  using Complex = std::complex<double>;
  EXPECT_EQ(world.exact_sum(std::vector{1e16, 1.0, -1e16}), size);
  EXPECT_TRUE(world.exact_dot(Complex(0, 1), Complex(2, 3)) == Complex(3 * size, -2 * size));
  const double term = rank == 0 ? 1e300 : rank == 2 ? -1e300 : 1;
  EXPECT_EQ(world.exact_allreduce(term), size < 3 ? 1e300 : size - 2);
  EXPECT_ERROR(ArgumentError, "x has 2 elements, but y has 1", world.exact_dot(std::array{1.0, 2.0}, 3.0));
}

TEST_F(Cpp, SameOnAllRanksUsesTheTypesEquality) {
  physics::Particle particle;
  std::memset(static_cast<void*>(&particle), rank, sizeof particle);
  particle.kind = physics::Kind::muon;
  particle.position[0] = particle.position[1] = rank == 0 ? 0.0 : -0.0;
  particle.extra = {};
  EXPECT_TRUE(world.same_on_all_ranks(particle));
  EXPECT_FALSE(world.same_on_all_ranks(std::nan("")));
  EXPECT_EQ(world.same_on_all_ranks(Ints(rank)), size == 1);
  EXPECT_TRUE(world.same_on_all_ranks(Strings{"a", "", "bc"}));
  EXPECT_EQ(world.same_on_all_ranks(rank == root ? Strings{"a", "b"} : Strings{"ab", ""}), size == 1);
}

TEST_F(Cpp, AShortBufferOnOneRankFailsEveryRankWhileChecking) {
  const mpimgr::Environment checking({.check = true});
  const mpimgr::Comm comm = mpimgr::Comm::world();
  Ints room(2);
  const std::span<int> out(room.data(), rank == root ? 1 : 2);
  EXPECT_ERROR(Error, "allreduce: out holds 1 elements, but 2 arrive",
               comm.allreduce(Ints{1, 1}, out, mpimgr::sum));
  const Ints ones{1, 1};
  EXPECT_ERROR(Error, "iallreduce: out holds 1", comm.iallreduce(ones, out, mpimgr::sum).wait());
  EXPECT_EQ(room, Ints(2));
  EXPECT_EQ(comm.allreduce(rank, mpimgr::sum), triangle);
}
