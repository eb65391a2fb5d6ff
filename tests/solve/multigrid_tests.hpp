// Multigrid from C++, on threads. tests/python/checks/multigrid.py tries it on many more equations.
#pragma once

namespace {

// Returns the iterations, once the error is known to be small.
int64_t iterations_to_recover(const mpimgr::Matrix<double>& a, size_t least_levels) {
  Reals wanted, b = a.vector(Side::rows);
  for (const int64_t i : a.owned()) wanted.push_back(std::sin(static_cast<double>(i * i)));
  a.multiply(wanted, b);
  mpimgr::Solver<double> solver(a, {.preconditioner = Preconditioner::multigrid, .tolerance = 1e-12});
  Reals error = solver.solve(b);
  std::ranges::transform(error, wanted, error.begin(), std::minus());
  EXPECT_LT(a.norm(error), 1e-7 * a.norm(wanted));
  EXPECT_GE(solver.levels().size(), least_levels);
  EXPECT_EQ(solver.levels().back().ranks, 1);
  return solver.convergence().iterations;
}

TEST_F(Solvers, MultigridSharesItsCycleAmongThreads) {
  const auto a = mpimgr::Matrix<double>::scatter(world, mpimgr::Csr<double>::generate("cube", 50), last);
  EXPECT_LT(iterations_to_recover(a, 4), 25);
}

TEST_F(Solvers, CoordinatesSaveElasticityIterations) {
  auto a = mpimgr::Matrix<double>::scatter(world, mpimgr::Csr<double>::generate("beam", 4), last,
                                           {.block_size = 3});
  const int64_t without = iterations_to_recover(a, 2);
  Reals coordinates;
  for (const int64_t row : a.owned())
    coordinates.push_back(static_cast<double>(std::array{row / 75, row / 15 % 5, row / 3 % 5}[row % 3]));
  a.set_coordinates(3, coordinates);
  EXPECT_LT(3 * iterations_to_recover(a, 2), 2 * without);
  expect_error(MPIMGR_ERR_ARGUMENT, "coordinates", [&] { a.set_coordinates(2, coordinates); });
}

TEST_F(Solvers, AFailedAllocationInMultigridFailsAllAndLeaksNothing) {
  if (world.size() > 3) GTEST_SKIP() << "it is slow on more than 3 ranks";
  for (const int32_t block_size : {1, 2}) {
    const auto a = matrix(world, laplacian(240), {.block_size = block_size});
    mpimgr_solver_options options{};
    options.preconditioner = MPIMGR_PRECONDITIONER_MULTIGRID;
    allocations::expect_each_may_fail(world.handle(), [&] {
      mpimgr_solver* solver = nullptr;
      const mpimgr_status status = mpimgr_solver_create(a.handle(), &options, &solver);
      mpimgr_solver_free(&solver);
      return status;
    });
  }
}

}  // namespace
