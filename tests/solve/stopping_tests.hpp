// When a solve may call itself a success: whatever the units, x must be right.
#pragma once

namespace {

// Stokes flow in a channel of `cells` cells, each with a velocity and, but for the last, a pressure.
System<> stokes(int64_t cells, double viscosity) {
  System<> system{.b = Reals(2 * cells - 1)};
  for (int64_t i = 0; i < cells; ++i) {
    system.add(i, i, 2 * viscosity);
    if (i + 1 == cells) break;
    for (const auto& [j, k, value] :
         {std::tuple{i, i + 1, -viscosity}, {i, cells + i, 1.0}, {i + 1, cells + i, -1.0}}) {
      system.add(j, k, value);
      system.add(k, j, value);
    }
  }
  return system;
}

template <class V>
System<V> with_solution(System<V> system, const std::vector<V>& x) {
  std::ranges::fill(system.b, V(0));
  for (size_t k = 0; k < system.values.size(); ++k)
    system.b[system.rows[k]] += system.values[k] * x[system.cols[k]];
  return system;
}

class StoppingTests : public Solvers {
 protected:
  // With Jacobi or ILU every method that suits must succeed. Without a preconditioner it may fail instead.
  template <class V>
  void expect_x(const System<V>& system, const std::vector<V>& x, bool symmetric, double error = 1e-6,
                const Reals& units = {}) const {
    const auto a = matrix(world, system);
    for (const Method method :
         {Method::automatic, Method::cg, Method::minres, Method::gmres, Method::bicgstab}) {
      if (!symmetric && (method == Method::cg || method == Method::minres)) continue;
      for (const auto preconditioner : {Preconditioner::none, Preconditioner::jacobi, Preconditioner::ilu}) {
        SCOPED_TRACE(testing::Message() << int(method) << " with " << int(preconditioner));
        const auto outcome = solve(a, system.b, {.method = method, .preconditioner = preconditioner});
        if (preconditioner == Preconditioner::none && !outcome.error.empty()) continue;
        EXPECT_EQ(outcome.error, "");
        double most = 0;
        for (size_t i = 0; i < x.size(); ++i)
          most = std::max<double>(most, std::abs(outcome.x[i] - x[i]) * (units.empty() ? 1 : units[i]));
        EXPECT_LE(most, error);
      }
    }
  }
};

TEST_F(StoppingTests, PenaltiesDoNotHideTheOtherRows) {
  for (const double penalty : {1e6, 1e9, 1e30}) {
    SCOPED_TRACE(penalty);
    auto system = laplacian(5);
    system.add(0, 0, penalty);
    system.add(4, 4, penalty);
    system.b = {0, 0, 0, 0, penalty};
    expect_x(system, {0, 0.25, 0.5, 0.75, 1}, true, 1e-6 + 3 / penalty);
  }
}

TEST_F(StoppingTests, AnIdentityRowDoesNotHideSmallOnes) {
  System<> system = laplacian(10);
  Reals x;
  for (size_t k = 0; k < system.values.size(); ++k)
    system.values[k] = system.rows[k] != 0 ? 1e-9 * system.values[k] : system.cols[k] == 0 ? 1 : 0;
  for (int i = 0; i < 10; ++i) x.push_back(1 - i / 10.0);
  expect_x(with_solution(system, x), x, false);
}

TEST_F(StoppingTests, EachOfThreeFieldsInDifferentUnitsIsRight) {
  System<> system = laplacian(36);
  Reals units, x;
  for (int i = 0; i < 36; ++i) {
    units.push_back(std::pow(1e5, i / 12 - 1));
    x.push_back(std::sin(i) / units[i]);
  }
  for (size_t k = 0; k < system.values.size(); ++k)
    system.values[k] *= units[system.rows[k]] * units[system.cols[k]];
  expect_x(with_solution(system, x), x, true, 1e-5, units);
}

TEST_F(StoppingTests, ARobinConditionInSinglePrecision) {
  System<float> system{.b = std::vector<float>(20)};
  const System<> plain = laplacian(20);
  std::vector<float> x(20);
  for (size_t k = 0; k < plain.values.size(); ++k)
    system.add(plain.rows[k], plain.cols[k], float(plain.values[k]));
  system.add(0, 0, 1000);
  for (int i = 0; i < 20; ++i) x[i] = float(20 - i) / 32;
  expect_x(with_solution(system, x), x, true, 3e-4);
}

TEST_F(StoppingTests, StokesFlowConservesMassAtAnyViscosity) {
  for (const double viscosity : {1.0, 1e7, 1e9}) {
    Reals x(23, 1);
    for (int i = 12; i < 23; ++i) x[i] = viscosity * std::sin(i);
    const System<> system = with_solution(stokes(12, viscosity), x);
    const auto outcome = solve(matrix(world, system), system.b);
    EXPECT_EQ(outcome.error, "");
    for (int i = 0; i < 23; ++i) EXPECT_NEAR(outcome.x[i], x[i], 1e-5 * (i < 12 ? 1 : viscosity));
  }
}

TEST_F(StoppingTests, APenaltyDoesNotHideThatAMatrixIsGeneral) {
  auto system = random_system(Kind::general, 40);
  system.add(0, 0, 1e30);
  const auto outcome = solve(matrix(world, system), system.b, {.preconditioner = Preconditioner::jacobi});
  EXPECT_EQ(outcome.convergence.method, Method::bicgstab);
}

TEST_F(StoppingTests, AnAbsoluteToleranceTakesThePlaceOfTheRelativeOne) {
  auto system = random_system(Kind::definite, 60);
  for (double& value : system.b) value *= 1e6;
  const auto a = matrix(world, system);
  const double b_norm =
      std::sqrt(std::inner_product(system.b.begin(), system.b.end(), system.b.begin(), 0.0));
  for (const double absolute : {1e2, 1e-6}) {
    const auto outcome = solve(a, system.b, {.method = Method::cg, .absolute_tolerance = absolute});
    EXPECT_LE(system.residual(outcome.x) * b_norm, absolute);
    EXPECT_GE(system.residual(outcome.x) * b_norm, absolute / 20);
  }
}

TEST_F(StoppingTests, AReductionImprovesOnAGoodGuessAsFarAsRoundingAllows) {
  const auto system = random_system(Kind::definite, 60);
  const auto a = matrix(world, system);
  const Reals guess = solve(a, system.b, {.method = Method::cg}).x;
  const auto better = solve(a, system.b, {.method = Method::cg, .reduction = 1e-3}, guess);
  EXPECT_LE(system.residual(better.x), 1e-3 * system.residual(guess));
  EXPECT_GE(system.residual(better.x), 5e-5 * system.residual(guess));
  const auto best = solve(a, system.b, {.method = Method::cg, .reduction = 1e-12}, better.x);
  EXPECT_EQ(best.error, "");
  EXPECT_LE(system.residual(best.x), 1e-15);
}

TEST_F(StoppingTests, ASingularSystemStopsEarlyAtItsBest) {
  const auto small =
      System<>::dense({{1, -1, 0, 0}, {-1, 2, -1, 0}, {0, -1, 2, -1}, {0, 0, -1, 1}}, {1, 0, 0, -0.99});
  // A torus, on which the method takes many steps to find the null vector.
  System<> large{.b = Reals(900)};
  for (int i = 0; i < 900; ++i) {
    large.b[i] = std::sin(i * i) + 0.01;
    large.add(i, i, 4);
    for (const int step : {1, 30, 870, 899}) large.add(i, (i + step) % 900, -1);
  }
  for (const System<>& system : {small, large}) {
    // No x changes the mean of the residual.
    const double least = std::abs(std::reduce(system.b.begin(), system.b.end())) /
                         std::sqrt(system.size() * std::inner_product(system.b.begin(), system.b.end(),
                                                                      system.b.begin(), 0.0));
    for (const Method method : {Method::automatic, Method::cg, Method::minres}) {
      SCOPED_TRACE(testing::Message() << int(method) << " on " << system.size());
      const auto outcome = expect_failure(system, {.method = method},
                                          "singular to working precision, and b is outside its range");
      EXPECT_LT(outcome.convergence.iterations, system.size() / 2 + 10);
      EXPECT_LT(system.residual(outcome.x), 5 * least);
      EXPECT_LT(std::abs(outcome.x[0]), 100);
    }
  }
}

// On a cyclic shift with weights, the residual of BiCGStab wanders without breaking down.
TEST_F(StoppingTests, BicgstabGivesWayInTime) {
  System<> system{.b = Reals(150)};
  Reals x;
  for (int i = 0; i < 150; ++i) {
    system.add(i, (i + 1) % 150, 1 + 0.5 * std::sin(i));
    x.push_back(std::cos(i * i));
  }
  const auto outcome = expect_solved(with_solution(system, x),
                                     {.preconditioner = Preconditioner::jacobi, .max_iterations = 1200});
  EXPECT_EQ(outcome.convergence.method, Method::gmres);
  for (int i = 0; i < 150; ++i) EXPECT_NEAR(outcome.x[i], x[i], 1e-6);
}

TEST_F(Solvers, IluTakesADenseRowAndColumn) {
  System<> system = System<>{.b = Reals(3000)};
  system.add(0, 0, 1);
  for (int i = 1; i < 3000; ++i) {
    system.add(i, i, 1 + i);
    system.add(0, i, i == 7 ? 3 : 0);
    system.add(i, 0, i == 7 ? 2 : 0);
  }
  // No fill is lost here, so the factors are exact.
  system = with_solution(system, Reals(3000, 1));
  const auto outcome =
      solve(matrix(mpimgr::Comm::self(), system), system.b, {.preconditioner = Preconditioner::ilu});
  EXPECT_EQ(outcome.convergence.iterations, 1);
  EXPECT_NEAR(outcome.x[7], 1, 1e-12);
}

}  // namespace
