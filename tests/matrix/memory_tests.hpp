// What the matrix and the exchange plan allocate, and what happens when they cannot.
#pragma once

#include <malloc.h>

#include <numeric>

#include "support/allocation_failures.hpp"

namespace {

TEST_F(Matrices, AMultiplyAllocatesNothing) {
  const Csr csr = Csr::generate("fem", 6);
  for (const Strategy strategy : {Strategy::rows, Strategy::grid}) {
    const Matrix a = Matrix::scatter(world, csr, 0, {.strategy = strategy});
    Vector x = a.vector(Side::cols, 1), y = a.vector(Side::rows);
    allocations::fail_after(std::getenv("MPIMGR_CHECK") == nullptr ? 0 : 1000);
    const mpimgr_status forward = mpimgr_matrix_multiply(a.handle(), x.data(), y.data());
    const mpimgr_status back =
        mpimgr_matrix_apply(a.handle(), MPIMGR_TRANSPOSE, 1, nullptr, y.data(), nullptr, x.data());
    EXPECT_FALSE(allocations::stop_failing());
    EXPECT_TRUE(forward == MPIMGR_OK && back == MPIMGR_OK);
  }
}

TEST_F(Matrices, AFailedAllocationOnOneRankFailsAllAndLeaksNothing) {
  if (world.size() > 4 || world.size() == 2) GTEST_SKIP() << "it is slow, and runs on 1, 3 or 4 ranks";
  const auto expect_safe = [&](const std::function<mpimgr_status()>& call) {
    allocations::expect_each_may_fail(world.handle(), call);
  };
  const Csr csr = Csr::generate("spin", 6);
  mpimgr_matrix_options options{};
  options.strategy = world.size() == 4 ? MPIMGR_PARTITION_GRID : MPIMGR_PARTITION_ROWS;
  mpimgr_matrix* made = nullptr;
  const auto freed = [&](mpimgr_status status) { return mpimgr_matrix_free(&made), status; };
  expect_safe(
      [&] { return freed(mpimgr_matrix_scatter(world.handle(), csr.handle(), last, &options, &made)); });

  const Matrix a(mpimgr::detail::query(mpimgr_matrix_scatter, world.handle(), csr.handle(), 0, &options));
  const Vector ones = a.vector(Side::cols, 1), before = a.multiply(ones);
  const Csr local = a.local_csr();
  Vector y = before;
  expect_safe([&] { return freed(mpimgr_matrix_repartition(a.handle(), nullptr, &made)); });
  expect_safe([&] { return mpimgr_matrix_diagonal(a.handle(), y.data()); });
  expect_safe([&] { return mpimgr_matrix_update(a.handle(), local.values().data(), local.entries()); });
  EXPECT_EQ(a.multiply(ones), before);

  const mpimgr::Partition owners = a.partition(Side::rows);
  const std::vector<int64_t> ghosts{63, 0, 31};
  expect_safe([&] {
    mpimgr_exchange* plan = nullptr;
    const mpimgr_status status =
        mpimgr_exchange_create(world.handle(), owners.handle(), ghosts.data(), 3, 0, &plan);
    return mpimgr_exchange_free(&plan), status;
  });
}

TEST_F(Matrices, AFailedAllocationInAlgebraFailsAllAndLeaksNothing) {
  if (world.size() > 3) GTEST_SKIP() << "it is slow on more than 3 ranks";
  const Matrix a = Matrix::scatter(world, Csr::generate("spin", 4));
  const Matrix b = Matrix::scatter(world, Csr::generate("square", 4));
  const Vector ones = a.vector(Side::rows, 1);
  const std::vector<int32_t> mask(ones.size(), 1);
  mpimgr_matrix* made = nullptr;
  const auto expect_safe = [&](const std::function<mpimgr_status()>& make,
                               const std::function<mpimgr_status()>& change = nullptr) {
    allocations::expect_each_may_fail(world.handle(), [&] {
      mpimgr_status status = make();
      if (status == MPIMGR_OK && change) status = change();
      return mpimgr_matrix_free(&made), status;
    });
  };
  expect_safe([&] { return mpimgr_matrix_product(a.handle(), b.handle(), nullptr, &made); },
              [&] { return mpimgr_matrix_set_product(made, a.handle(), b.handle()); });
  for (mpimgr_matrix* other : {a.handle(), b.handle()}) {
    expect_safe([&] { return mpimgr_matrix_sum(nullptr, a.handle(), nullptr, other, nullptr, &made); },
                [&] { return mpimgr_matrix_set_sum(made, nullptr, a.handle(), nullptr, other); });
  }
  expect_safe([&] { return mpimgr_matrix_transpose(a.handle(), nullptr, &made); },
              [&] { return mpimgr_matrix_add_diagonal(made, ones.data()); });
  expect_safe([&] { return mpimgr_matrix_submatrix(a.handle(), mask.data(), nullptr, nullptr, &made); },
              [&] { return mpimgr_matrix_scale(made, ones.data(), ones.data()); });
}

// A stencil's few values are stored as codes, and the new ones cannot be.
TEST_F(Matrices, AnUpdateThatRunsOutOfMemoryChangesNothing) {
  if (world.size() > 3) GTEST_SKIP() << "it is slow on more than 3 ranks";
  const Matrix a = Matrix::scatter(world, Csr::generate("stencil", 16));
  const Csr local = a.local_csr();
  const Vector ones = a.vector(Side::cols, 1), before = a.multiply(ones);
  const std::string format = a.info().format;
  Vector values(local.entries());
  std::iota(values.begin(), values.end(), 0.0);
  for (int32_t successes = 0;; ++successes) {
    if (world.rank() == last) allocations::fail_after(successes);
    const mpimgr_status status = mpimgr_matrix_update(a.handle(), values.data(), local.entries());
    allocations::stop_failing();
    if (status == MPIMGR_OK) break;
    EXPECT_EQ(status, MPIMGR_ERR_MEMORY);
    EXPECT_TRUE(a.multiply(ones) == before && a.info().format == format) << "allocation " << successes;
  }
  EXPECT_FALSE(a.multiply(ones) == before);
  EXPECT_FALSE(contains(a.info().format, "+table")) << a.info().format;
}

// MPI's own objects come from malloc, so its count shows them too.
TEST_F(Matrices, TenThousandCyclesOfEachSparseHandleLeakNothing) {
  if (world.size() != 2) GTEST_SKIP() << "it is slow, and runs on 2 ranks only";
  const std::vector<int64_t> ghosts{3, 0};
  int64_t live = 0, held = 0;
  for (int round = -100; round < 10'000; ++round) {
    if (round == 0) std::tie(live, held) = std::pair(allocations::live(), mallinfo2().uordblks);
    const Csr csr = Csr::generate("spin", 2);
    const auto owners = mpimgr::Partition::uniform(4, 2);
    const mpimgr::detail::Owned<mpimgr_blocks, mpimgr_blocks_free> blocks(
        mpimgr::detail::query(mpimgr_csr_split, csr.handle(), owners.handle(), owners.handle()));
    mpimgr::detail::query(mpimgr_blocks_get, blocks.get(), 1, 0);
    const Matrix a = Matrix::scatter(world, csr);
    Vector y = a.multiply(a.vector(Side::cols)), copies(2);
    mpimgr::Exchange plan(world, owners, ghosts);
    plan.begin_copy(y, copies);
    plan.end();
  }
  EXPECT_EQ(allocations::live(), live);
  EXPECT_LT(static_cast<int64_t>(mallinfo2().uordblks) - held, 80'000);
}

}  // namespace
