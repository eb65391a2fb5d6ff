// Cutting a grid, and its halos.
#pragma once

#include "cells.hpp"
#include "support/allocation_failures.hpp"

namespace {

using Domains = OnWorld;

TEST_F(Domains, TheHaloHoldsTheOwnersCellsAndNothingElseChanges) {
  for (unsigned seed = 0; seed < 100; ++seed) {
    SCOPED_TRACE(seed);
    const Grid grid = random_grid(seed);
    mpimgr::Domain domain(world, grid.shape, grid.options);
    const std::vector<PaddedCell> cells = cells_of(domain, grid);
    std::vector<int64_t> u = numbered(cells, false), v = numbered(cells, false, 1000), w = u;
    domain.halo(u);
    domain.halo(mpimgr::Fields(v, w));
    EXPECT_EQ(u, numbered(cells, true));
    EXPECT_EQ(v, numbered(cells, true, 1000));
    EXPECT_EQ(w, u);
  }
}

TEST_F(Domains, TheReverseAddsEachHaloCellToItsOwnerOnce) {
  for (unsigned seed = 0; seed < 50; ++seed) {
    SCOPED_TRACE(seed);
    const Grid grid = random_grid(seed);
    mpimgr::Domain domain(world, grid.shape, grid.options);
    const std::vector<PaddedCell> cells = cells_of(domain, grid);
    std::vector<double> field(cells.size()), sums(product(grid.shape));
    std::iota(field.begin(), field.end(), 1000 * world.rank() + 1);
    std::vector<double> expected = field, twin = field;
    for (size_t k = 0; k < cells.size(); ++k) {
      if (cells[k].in_box || cells[k].exchanged) sums[cells[k].global] += field[k];
    }
    sums = world.allreduce(sums, mpimgr::sum);
    for (size_t k = 0; k < cells.size(); ++k) {
      if (cells[k].in_box) expected[k] = sums[cells[k].global];
    }
    domain.reduce(mpimgr::Fields(field, twin));
    EXPECT_EQ(field, expected);
    EXPECT_EQ(twin, expected);
  }
}

TEST_F(Domains, ATypesGapsAreLeftAlone) {
  const Grid grid{{4, 5}, {.halo = 2, .periodic = {true, true}}};
  mpimgr::Domain domain(world, grid.shape, grid.options);
  const std::vector<PaddedCell> cells = cells_of(domain, grid);
  const auto with_gaps = [&](bool halo_filled) {
    std::vector<int64_t> pairs;
    for (const int64_t value : numbered(cells, halo_filled)) pairs.insert(pairs.end(), {world.rank(), value});
    return pairs;
  };
  const auto second = mpimgr::Type::structure({{.offset = 8, .type = MPIMGR_INT64}}, 16);
  std::vector<int64_t> field = with_gaps(false);
  void* address = field.data();
  mpimgr::check(mpimgr_domain_begin_halo(domain.handle(), 1, &address, second.id()));
  address = nullptr;
  mpimgr::check(mpimgr_domain_end_halo(domain.handle()));
  EXPECT_EQ(field, with_gaps(true));
}

TEST_F(Domains, AreCutForTheLeastSurface) {
  const int64_t ranks = world.size();
  EXPECT_EQ(mpimgr::Domain(world, {10, 1000, 10}).ranks(), (Shape{1, ranks, 1}));
  // A tie goes to the slowest dimension.
  const int64_t larger = ranks == 6 ? 3 : ranks, smaller = ranks / larger;
  EXPECT_EQ(mpimgr::Domain(world, {60, 60}).ranks(), (Shape{larger, smaller}));
  EXPECT_EQ(mpimgr::Domain(world, {60, 60}, {.column_major = true}).ranks(), (Shape{smaller, larger}));
}

TEST_F(Domains, AreCutAsTheCallerSays) {
  const mpimgr::Domain even(world, {1000, 2 * world.size() + 1}, {.ranks = {1, 0}});
  EXPECT_EQ(even.count(), (Shape{1000, world.rank() == 0 ? 3 : 2}));

  // Rank r has r cells, so the first has none.
  Grid grid{{2, 1}, {.halo = 2, .periodic = {false, true}, .ranks = {1, world.size()}, .slabs = {2}}};
  for (int rank = 0; rank <= last; ++rank) grid.options.slabs.push_back(rank == last ? rank + 1 : rank);
  grid.shape[1] += last * world.size() / 2;
  mpimgr::Domain domain(world, grid.shape, grid.options);
  EXPECT_EQ(domain.start(), (Shape{0, world.rank() * (world.rank() - 1) / 2}));
  const std::vector<PaddedCell> cells = cells_of(domain, grid);
  std::vector<int64_t> field = numbered(cells, false);
  domain.halo(field);
  EXPECT_EQ(field, numbered(cells, true));
}

TEST_F(Domains, SetUpDoesNotGrowWithTheGrid) {
  const auto allocations_for = [&](int64_t cells) {
    const int64_t before = allocations::live();
    const mpimgr::Domain domain(world, {cells, cells, cells},
                                {.periodic = {true, true, true}, .corners = true});
    EXPECT_EQ(world.allreduce(product(domain.count()), mpimgr::sum), cells * cells * cells);
    return allocations::live() - before;
  };
  if (std::getenv("MPIMGR_CHECK") != nullptr) GTEST_SKIP() << "checking allocates";
  allocations_for(12);
  // One face of this grid would take terabytes.
  EXPECT_EQ(allocations_for(1'200'000), allocations_for(12));
}

TEST_F(Domains, AnExchangeAllocatesNothingAfterTheFirst) {
  if (std::getenv("MPIMGR_CHECK") != nullptr) GTEST_SKIP() << "checking allocates";
  mpimgr::Domain domain(world, {6, 6}, {.periodic = {true, true}, .corners = true});
  std::vector<double> u(domain.padded_size()), v = u;
  domain.halo(mpimgr::Fields(u, v));
  allocations::fail_after(0);
  domain.halo(mpimgr::Fields(u, v));
  domain.halo(u);
  domain.reduce(v);
  EXPECT_FALSE(allocations::stop_failing());
}

TEST_F(Domains, SetUpFailsOnAllRanksWhenMemoryRunsOutOnOne) {
  if (std::getenv("MPIMGR_CHECK") != nullptr) GTEST_SKIP() << "checking allocates";
  const std::array<int64_t, 2> shape{6, 2};
  std::array<double, 32> field{}, whole{};
  allocations::expect_each_may_fail(world.handle(), [&] {
    mpimgr_domain* domain = nullptr;
    mpimgr_status status = mpimgr_domain_create(world.handle(), 2, shape.data(), nullptr, &domain);
    if (status == MPIMGR_OK)
      status = mpimgr_domain_gather(domain, field.data(), whole.data(), MPIMGR_FLOAT64, last);
    mpimgr_domain_free(&domain);
    return status;
  });
}

TEST_F(Domains, RunningOutOfMemoryFailsAStencilMatrixOnAllRanks) {
  if (std::getenv("MPIMGR_CHECK") != nullptr) GTEST_SKIP() << "checking allocates";
  const Grid grid{{6, 2}, {}};
  const mpimgr::Domain domain(world, grid.shape, grid.options);
  const std::array<int32_t, 4> offsets{0, 0, 1, 0};
  const std::array<double, 2> coefficients{2, -1};
  allocations::expect_each_may_fail(world.handle(), [&] {
    mpimgr_matrix* made = nullptr;
    const mpimgr_status status = mpimgr_domain_stencil_matrix(
        domain.handle(), offsets.data(), 2, coefficients.data(), 2, MPIMGR_FLOAT64, nullptr, &made);
    return mpimgr_matrix_free(&made), status;
  });
}

TEST_F(Domains, AnExceptionOrAFreeCancelsTheHaloOnThatRankAlone) {
  const Grid grid{{6, 30'000}, {.periodic = {true, false}, .ranks = {0, 1}}};
  std::optional<mpimgr::Domain> domain(std::in_place, world, grid.shape, grid.options);
  const std::vector<PaddedCell> cells = cells_of(*domain, grid);
  std::vector<int64_t> field = numbered(cells, false);
  const auto fail = [] { throw std::range_error("in the work"); };
  if (world.rank() == last) {
    EXPECT_THROW(domain->halo(field, fail), std::range_error);
    void* address = field.data();
    mpimgr::check(mpimgr_domain_begin_halo(domain->handle(), 1, &address, MPIMGR_INT64));
    EXPECT_THROW(domain->halo(field), mpimgr::StateError);
    domain.reset();
  } else {
    domain->halo(field);
    domain->halo(field);
  }
  world.barrier();
  EXPECT_TRUE(field == numbered(cells, world.rank() != last));
}

TEST_F(Domains, BadArgumentsNameTheirCause) {
  const auto refusal = [&](const Shape& shape, const mpimgr::DomainOptions& options) {
    const std::string message = error_of([&] { mpimgr::Domain(world, shape, options); });
    return message.substr(message.find(": ") + 2);
  };
  EXPECT_EQ(refusal({}, {}), "dimensions is 0, but must be from 1 to 8");
  EXPECT_EQ(refusal({4, world.rank() == last ? 0 : 4}, {}), "shape[1] is 0, but must be positive");
  EXPECT_EQ(refusal({4}, {.halo = -1}), "options->halo is -1, but may not be negative");
  EXPECT_EQ(refusal({4}, {.periodic = {true, true}}), "periodic has 2 elements, but needs 1");
  EXPECT_EQ(refusal({4, 4}, {.ranks = {5, 0}}),
            "options->ranks is 5 x 0, but the communicator has " + std::to_string(world.size()) + " ranks");
  EXPECT_EQ(refusal({9}, {.ranks = {world.size()}, .slabs = Shape(world.size(), 0)}),
            "options->slabs has 0 cells along dimension 0, but shape[0] is 9");
  EXPECT_EQ(refusal({1}, {.halo = INT32_MAX, .periodic = {true}}).find("the halo is 2147483647 wide"), 0);
  EXPECT_NE(refusal({INT64_MAX / 2, 4}, {}).find("does not fit in 64 bits"), std::string::npos);

  mpimgr::Domain domain(world, {int64_t{2} * world.size()});
  std::vector<double> field(3);
  EXPECT_NE(error_of([&] { domain.halo(field); }).find("field has 3 elements, but needs 4"),
            std::string::npos);
  EXPECT_EQ(mpimgr_domain_end_halo(domain.handle()), MPIMGR_ERR_STATE);
  EXPECT_EQ(mpimgr_domain_box(domain.handle(), 2, nullptr, nullptr), MPIMGR_ERR_ARGUMENT);
}

TEST_F(Domains, RanksThatDescribeDifferentGridsAllFail) {
  if (world.size() == 1) GTEST_SKIP() << "needs two ranks";
  const bool odd_one = world.rank() == last;
  EXPECT_THROW(mpimgr::Domain(world, {8, odd_one ? 9 : 8}), mpimgr::MismatchError);
  EXPECT_THROW(mpimgr::Domain(world, {8}, {.periodic = {odd_one}}), mpimgr::MismatchError);
}

TEST_F(Domains, CheckingCatchesDifferentFieldCounts) {
  if (std::getenv("MPIMGR_CHECK") == nullptr || world.size() == 1)
    GTEST_SKIP() << "needs checking and two ranks";
  mpimgr::Domain domain(world, {12});
  const std::vector<int> before(domain.padded_size(), world.rank());
  std::vector<int> u = before, v = before;
  const std::string message =
      error_of([&] { world.rank() == last ? domain.halo(mpimgr::Fields(u, v)) : domain.halo(u); });
  EXPECT_NE(message.find("fields=2, int32)"), std::string::npos) << message;
  EXPECT_EQ(u, before);
}

}  // namespace
