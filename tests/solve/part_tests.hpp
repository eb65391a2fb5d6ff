// What the C++ classes add to the C calls for null spaces, several right-hand sides and inner solvers. The
// checks of the Python package test those calls themselves.
#pragma once

namespace {

TEST_F(Solvers, SeveralRightHandSidesOfARingLoseTheirConstants) {
  const auto a = matrix(world, laplacian(30, true));
  Reals wanted, b;
  for (const double waves : {1, 4, 7}) {
    const double angle = 2 * std::numbers::pi * waves / 30;
    for (const int64_t i : a.owned()) {
      wanted.push_back(std::sin(angle * static_cast<double>(i)));
      b.push_back((2 - 2 * std::cos(angle)) * wanted.back() + 1);
    }
  }
  using Options = mpimgr::SolverOptions<double>;
  for (const Options& options : {Options{.null_space = mpimgr::NullSpace::constant},
                                 Options{.null_vectors = {Reals(a.local_rows(), 2)}}}) {
    Reals x(b.size());
    EXPECT_GT(mpimgr::Solver<double>(a, options).solve_several(3, b, x).removed, 0.99);
    for (size_t k = 0; k < x.size(); ++k) EXPECT_NEAR(x[k], wanted[k], 1e-7);
  }
}

TEST_F(Solvers, AnInnerSolverOrAnotherMatrixCanPrecondition) {
  const System<> system = laplacian(40);
  const auto a = matrix(world, system);
  mpimgr::Solver<double> cycle(a, {.preconditioner = Preconditioner::multigrid});
  const auto precondition = [&](std::span<const double> r, std::span<double> z) { cycle.precondition(r, z); };
  EXPECT_LT(expect_solved(system, {.precondition = precondition}).convergence.iterations, 18);
  const auto outcome =
      expect_solved(system, {.preconditioner = Preconditioner::multigrid, .preconditioner_matrix = &a});
  EXPECT_LT(outcome.convergence.iterations, 18);
  EXPECT_EQ(solve(a, system.b, {.fixed_iterations = 3}).error, "");
}

}  // namespace
