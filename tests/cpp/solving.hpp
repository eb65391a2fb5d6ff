// What the C++ wrappers of matrices and domains add to the C calls.
#pragma once

#include "fixture.hpp"

TEST_F(Cpp, IndicesMayBeAnyIntegers) {
  auto a = mpimgr::Matrix<double>::scatter(world, mpimgr::Csr<double>::generate("stencil", 3));
  std::vector<double> b = a.vector(mpimgr::Side::rows), x = b;
  a.constrain(Ints{26, 0}, std::array{5.0, 7.0}, b);
  const mpimgr::Convergence report = mpimgr::Solver(a).solve(b, x);
  EXPECT_TRUE(report.method == mpimgr::Method::direct &&
              report.preconditioner == mpimgr::Preconditioner::factors);
  std::array<double, 2> ends{};
  mpimgr::Exchange(world, a.partition(), std::vector<std::size_t>{0, 26}).copy(x, ends);
  EXPECT_NEAR(ends[0], 7, 1e-6);
  EXPECT_NEAR(ends[1], 5, 1e-6);

  const mpimgr::Partition cyclic = mpimgr::partition_from_indices(world, from(rank, 2, size));
  const mpimgr::FoundOwners found = mpimgr::find_owners(world, cyclic, Ints{size + next});
  EXPECT_EQ(Counts({found.owners.at(0), found.locals.at(0)}), Counts({next, 1}));
}

TEST_F(Cpp, MatricesHaveTheUsualOperators) {
  using Matrix = mpimgr::Matrix<double>;
  const Ints rows{0, 0, 1}, cols{0, 1, 1};
  const double mine = rank == 0 ? 1 : 0;
  Matrix a = Matrix::assemble(world, 2, 2, rows, cols, std::array{mine, 2 * mine, 3 * mine});
  const auto row_sums = [&](const Matrix& m) {
    return world.allgatherv(m * m.vector(mpimgr::Side::cols, 1)).values;
  };
  EXPECT_EQ(row_sums(-a * 2 - a.adjoint() / 2 + a), std::vector({-3.5, -5.5}));
  Matrix square = a * a;
  EXPECT_EQ(row_sums(square), std::vector({9.0, 9.0}));
  a.scale({}, a.diagonal());
  a.add_diagonal(a.vector(mpimgr::Side::rows, 1));
  square.set_product(a, a);  // Of [2 6; 0 10].
  EXPECT_EQ(row_sums(square), std::vector({76.0, 100.0}));
  EXPECT_EQ(square.owners_key(), a.owners_key(mpimgr::Side::cols));
  EXPECT_ERROR(ArgumentError, "row_mask has 3 elements", a.submatrix(rows, cols));
}

TEST_F(Cpp, ExchangesAndDomainsTakeEveryKindOfOp) {
  const auto larger = [](int a, int b) { return a > b ? a : b; };
  mpimgr::Exchange plan(world, mpimgr::Partition::uniform(1, size), Ints{0});
  const Ints ghosts{rank + 1};
  Ints owned(plan.owned_size());
  plan.reduce(ghosts, owned, larger);
  plan.reduce(ghosts, owned, "sum");
  EXPECT_EQ(owned, Ints(rank == 0 ? 1 : 0, 2 * size + triangle));

  mpimgr::Domain ring(world, {size}, {.periodic = {true}});
  Ints u{5, 1, 9};
  ring.reduce(u, larger);
  ring.reduce(u, "sum");
  EXPECT_EQ(u, Ints({5, 23, 9}));
}

TEST_F(Cpp, ADomainFindsACellByItsPlaceInTheGrid) {
  const int first = 2 * rank;
  mpimgr::DomainOptions options{.halos = {1, 2}, .ranks = {size, 1}};
  const mpimgr::Domain by_rows(world, {2 * size, 3}, options);  // Its fields are 4 x 7.
  EXPECT_EQ(Counts({by_rows.index(first - 1, -2), by_rows.index(first, 0), by_rows.index(first + 2, 4U)}),
            Counts({0, 9, 27}));
  options.column_major = true;
  EXPECT_EQ(mpimgr::Domain(world, {2 * size, 3}, options).index(first, 1), 13);
  EXPECT_ERROR(ArgumentError, "coordinate 1 is 5, but this rank's padded box reaches from -2 to 4",
               by_rows.index(first, 5));
  EXPECT_ERROR(ArgumentError, "the cell has 1 elements, but needs 2", by_rows.index(first));
}

TEST_F(Cpp, SpectralResultsAreReturnedAndChecked) {
  if (std::string_view(mpimgr::library_info().features).find("eigen") == std::string_view::npos)
    GTEST_SKIP() << "built without Eigen";
  const auto flip = mpimgr::Matrix<double>::from_paulis(world, 1, {"X"}, std::array{1.0});
  for (const double value : flip.exponential(2, flip.vector(mpimgr::Side::cols, 1)))
    EXPECT_NEAR(value, std::exp(2), 1e-8);
  EXPECT_ERROR(ArgumentError, "k is 1, but there are 1 pairs", flip.eigenpairs(1).vector(1));
}
