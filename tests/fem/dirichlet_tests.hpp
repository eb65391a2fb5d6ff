// Dirichlet conditions: a worked case, and refusals.
#pragma once

namespace {

class Dirichlet : public FiniteElements {
 protected:
  // Two springs in a row, of stiffness 1 and 2.
  const Vector springs{1, -1, -1, 1, 2, -2, -2, 2};
  Matrix a = from_last(3, {0, 0, 1, 1, 1, 1, 2, 2}, {0, 1, 0, 1, 1, 2, 1, 2}, springs, {.refillable = true});
  const Vector assembled{1, -1, -1, 3, -2, -2, 2};
  Vector b = a.vector(Side::rows, 1);
};

TEST_F(Dirichlet, BothEndsOfTwoSpringsAreFixed) {
  Vector x = a.vector(Side::cols);
  a.constrain(Indices{2, 0}, Vector{5, 4}, b, x);
  EXPECT_EQ(values_of(a), (Vector{1, 0, 0, 3, 0, 0, 2}));
  EXPECT_EQ(b, a.scatter_vector(Side::rows, Vector{4, 1 + 4 + 2 * 5, 2 * 5}));
  EXPECT_EQ(x, a.scatter_vector(Side::cols, Vector{4, 0, 5}));
}

TEST_F(Dirichlet, OtherRowsAreRefusedUntilTheMatrixHasNewValues) {
  a.constrain(Indices{0}, Vector{0}, b);
  const Vector before = b;
  expect_error(MPIMGR_ERR_STATE, "already constrained, without row 2",
               [&] { a.constrain(Indices{0, 2}, Vector{0, 1}, b); });
  expect_error(MPIMGR_ERR_STATE, "already constrained, with row 0",
               [&] { a.constrain(Indices{2}, Vector{1}, b); });
  EXPECT_EQ(b, before);
  a.refill(on_last(springs));
  a.constrain(Indices{2}, Vector{1}, b);
  EXPECT_EQ(values_of(a), (Vector{1, -1, -1, 3, 0, 0, 2}));
  a.update(Vector(a.info().local_entries, 1));
  a.constrain(Indices{1}, Vector{1}, b);
  EXPECT_EQ(values_of(a), (Vector{1, 0, 0, 1, 0, 0, 1}));
}

TEST_F(Dirichlet, TheConstrainedValuesGivenBackKeepWhatWasRemoved) {
  const auto give_back = [&] {
    const auto local = a.local_csr();
    a.update(local.values());
  };
  a.constrain(Indices{0}, Vector{3}, b);
  for (int round = 0; round < 2; ++round) {
    give_back();
    b = a.vector(Side::rows, 1);
    a.constrain(Indices{0, 2}, Vector{4, 5}, b);
    EXPECT_EQ(b, a.scatter_vector(Side::rows, Vector{4, 1 + 4 + 2 * 5, 2 * 5}));
  }
}

TEST_F(Dirichlet, ChangedConstrainedValuesAllowOnlyZeroUntilTheMatrixIsWholeAgain) {
  a.constrain(Indices{0}, Vector{3}, b);
  const auto local = a.local_csr();
  Vector doubled(local.values().begin(), local.values().end());
  for (double& value : doubled) value *= 2;
  a.update(doubled);
  b = a.vector(Side::rows, 1);
  for (int round = 0; round < 2; ++round) {
    expect_error(MPIMGR_ERR_STATE, "row 0 cannot be fixed at a value other than zero",
                 [&] { a.constrain(Indices{0}, Vector{3}, b); });
    a.constrain(Indices{0}, Vector{0}, b);
  }
  EXPECT_EQ(b, a.scatter_vector(Side::rows, Vector{0, 1, 1}));
  a.refill(on_last(springs));
  a.constrain(Indices{0}, Vector{3}, b);
  EXPECT_EQ(b, a.scatter_vector(Side::rows, Vector{3, 4, 1}));
}

TEST_F(Dirichlet, BadRowsAndValuesAreRefusedOnAllRanksAndChangeNothing) {
  const auto refused = [&](const std::string& part, const Indices& rows, const Vector& values) {
    expect_error(MPIMGR_ERR_ARGUMENT, part, [&] { a.constrain(on_last(rows), on_last(values), b); });
  };
  refused("rows[1] is 3, but the matrix has 3 rows", {0, 3}, {1, 1});
  refused("rows[0] is -1", {-1}, {1});
  refused("values has 1 elements, but needs 2", {0, 1}, {1});
  refused("row 1 is given two different values", {1, 0, 1}, {1, 2, 3});
  EXPECT_EQ(values_of(a), assembled);
  EXPECT_EQ(b, a.vector(Side::rows, 1));
  a.constrain(Indices{1, 1}, Vector{0.0, -0.0}, b);
}

TEST_F(Dirichlet, TheMatrixMustBeSquareAndStoreTheDiagonal) {
  Matrix swap = from_last(3, {0, 1, 2}, {0, 2, 1}, {1, 2, 3});
  expect_error(MPIMGR_ERR_ARGUMENT, "row 2 has no entry on the diagonal",
               [&] { swap.constrain(Indices{0, 2}, Vector{1, 1}, b); });
  EXPECT_EQ(values_of(swap), (Vector{1, 2, 3}));
  Matrix wide = Matrix::assemble(world, 3, 4, Indices{0}, Indices{0}, Vector{1});
  expect_error(MPIMGR_ERR_ARGUMENT, "square", [&] { wide.constrain(Indices{0}, Vector{1}, b); });
}

TEST_F(Dirichlet, AFailedAllocationChangesNothing) {
  if (world.size() > 3) GTEST_SKIP() << "it is slow on more than 3 ranks";
  const int64_t row = 0;
  const double value = 1;
  for (int32_t successes = 0;; ++successes) {
    if (world.rank() == last) allocations::fail_after(successes);
    const mpimgr_status status = mpimgr_matrix_constrain(a.handle(), 1, &row, 0, &value, b.data(), nullptr);
    allocations::stop_failing();
    if (status == MPIMGR_OK) break;
    ASSERT_EQ(status, MPIMGR_ERR_MEMORY);
    EXPECT_EQ(values_of(a), assembled);
    EXPECT_EQ(b, a.vector(Side::rows, 1));
  }
  EXPECT_EQ(b, a.scatter_vector(Side::rows, Vector{1, 2, 1}));
}

}  // namespace
