// Eigenpairs and the exponential, against formulas and published values.
#pragma once

namespace {

// It has the eigenvalues 2 - 2 cos(2 pi k / nodes).
Matrix ring_laplacian(const mpimgr::Comm& world, int64_t nodes) {
  std::vector<int64_t> rows, cols;
  Numbers values;
  for (int64_t node = world.rank(); node < nodes; node += world.size()) {
    rows.insert(rows.end(), 3, node);
    cols.insert(cols.end(), {node, (node + 1) % nodes, (node + nodes - 1) % nodes});
    values.insert(values.end(), {2, -1, -1});
  }
  return Matrix::assemble(world, nodes, nodes, rows, cols, values);
}

TEST_F(Spectra, TheHeisenbergRingHasItsPublishedEnergies) {
  const std::vector<std::pair<int, double>> energies{
      {4, -2}, {6, -2.802775638}, {8, -3.651093409}, {10, -4.515446354}, {12, -5.387390917}};
  for (const auto& [spins, energy] : energies) {
    const Matrix h = ring(world, spins, 0);
    for (const int64_t work_vectors : {0, 4}) {
      const auto ground = h.eigenpairs(1, {.work_vectors = work_vectors});
      EXPECT_NEAR(ground.values[0], energy, 1e-9);
      EXPECT_NEAR(h.norm(ground.vector(0)), 1, 1e-14);
      EXPECT_NEAR(std::sqrt(h.variance(ground.vector(0))) / -energy, ground.convergence.residual, 1e-12);
      EXPECT_LE(ground.convergence.residual, 1e-8);
    }
  }
}

TEST_F(Spectra, EachValueComesAsOftenAsItOccurs) {
  const double root = std::numbers::sqrt2;
  const std::vector<double> all{0, 2 - root, 2 - root, 2, 2, 2 + root, 2 + root, 4};
  const Matrix a = ring_laplacian(world, 8);
  for (int count = 0; count <= 8; ++count) {
    const auto low = a.eigenpairs(count), high = a.eigenpairs(count, {.highest = true, .vectors = false});
    EXPECT_TRUE(high.vectors.empty());
    for (int k = 0; k < count; ++k) {
      EXPECT_NEAR(low.values[k], all[k], 1e-13);
      EXPECT_NEAR(high.values[k], all[7 - k], 1e-13);
      for (int i = 0; i < k; ++i) EXPECT_LT(std::abs(a.dot(low.vector(i), low.vector(k))), 1e-13);
    }
  }
}

// The rounding of its products is about 0.01 in single precision.
mpimgr::Matrix<float> diagonal_beside_1e5(const mpimgr::Comm& world, float lowest) {
  constexpr int64_t size = 100;
  std::vector<int64_t> places;
  std::vector<float> values;
  for (int64_t i = world.rank(); i < size; i += world.size()) {
    places.push_back(i);
    values.push_back(i + 1 == size ? 1e5F : lowest + static_cast<float>(i));
  }
  return mpimgr::Matrix<float>::assemble(world, size, size, places, places, values);
}

TEST_F(Spectra, AValueFarBelowTheNormIsZeroOrHasItsTrueResidual) {
  for (const int64_t work_vectors : {0, 4}) {
    const auto zero = diagonal_beside_1e5(world, 0).eigenpairs(1, {.work_vectors = work_vectors});
    EXPECT_EQ(zero.values[0], 0);
    EXPECT_LE(zero.convergence.residual, 1e-5);

    const auto a = diagonal_beside_1e5(world, 1);
    const auto one = a.eigenpairs(1, {.work_vectors = work_vectors});
    const double residual = std::sqrt(a.variance(one.vector(0))) / one.values[0];
    EXPECT_NEAR(one.convergence.residual, residual, residual / 10);
    EXPECT_LE(one.convergence.residual, 0.1);
    EXPECT_NEAR(one.values[0], 1, 0.02);
  }
}

TEST_F(Spectra, EigenpairsRefuseWhatTheyCannotDo) {
  const Matrix a = ring_laplacian(world, 200);
  const auto refused = [&](int64_t count, const mpimgr::EigenOptions& options, const std::string& part) {
    expect_error([&] { a.eigenpairs(count, options); }, MPIMGR_ERR_ARGUMENT, part);
  };
  refused(201, {}, "count is 201");
  refused(-1, {}, "count is -1");
  refused(1, {.tolerance = -1}, "tolerance is -1");
  refused(3, {.work_vectors = 5}, "at least count + 3");
  expect_error([&] { Matrix::from_paulis(world, 2, {"XZ", "YI"}, Numbers{1, {0, 1e-6}}).eigenpairs(); },
               MPIMGR_ERR_ARGUMENT, "not Hermitian");
  expect_error([&] { ring(world, 6, 0).eigenpairs(1, {.tolerance = 1e-20}); }, MPIMGR_ERR_CONVERGENCE,
               "rounding");

  if (world.size() > 1) {
    expect_error([&] { a.eigenpairs(1, {.tolerance = world.rank() == 0 ? 0.5 : 0.25}); }, MPIMGR_ERR_MISMATCH,
                 "some have 0.25, and some 0.5");
  }

  expect_error([&] { a.write_vectors(Side::rows, 0, {}, "none.npy"); }, MPIMGR_ERR_ARGUMENT, "vectors is 0");

  const mpimgr_eigen_options few{0, 0, 0, 10, 0, nullptr, nullptr, nullptr};
  mpimgr_convergence convergence{};
  double value = 0;
  EXPECT_EQ(mpimgr_matrix_eigenpairs(a.handle(), 1, &few, &value, nullptr, &convergence),
            MPIMGR_ERR_CONVERGENCE);
  EXPECT_TRUE(convergence.iterations == 11 && convergence.residual > 0.1 && value > 0 && value < 0.5);
}

// exp(-i t (a X + b Y + c Z)) = cos(t r) - i sin(t r) (a X + b Y + c Z) / r, for r = |(a, b, c)|.
TEST_F(Spectra, ASpinPrecessesInPlace) {
  const Matrix h = Matrix::from_paulis(world, 3, {"XZI", "YZI", "ZII"}, Numbers{2, 3, 6});
  const Numbers x = some_vector(h);
  for (const double t : {0.0, 0.4, 32 * std::numbers::pi, -1000.0}) {
    Numbers y = x, expected = x;
    h.exponential({0, -t}, y, y);
    h.apply(mpimgr::Operation::plain, {0, -std::sin(7 * t) / 7}, x, std::cos(7 * t), expected);
    for (size_t i = 0; i < y.size(); ++i) EXPECT_LT(std::abs(y[i] - expected[i]), 1e-9) << t;
  }
}

TEST_F(Spectra, AFailedExponentialLeavesYAlone) {
  const Matrix h = ring(world, 8, 0.3);
  const Numbers x = some_vector(h);
  Numbers y = x;
  const auto refused = [&](Number t, const mpimgr::ExponentialOptions& options, mpimgr_status status,
                           const std::string& part) {
    expect_error([&] { h.exponential(t, y, y, options); }, status, part);
    EXPECT_EQ(y, x);
  };
  refused({0, 100}, {.max_iterations = 50}, MPIMGR_ERR_CONVERGENCE, "max_iterations was reached");
  refused(1000, {}, MPIMGR_ERR_CONVERGENCE, "too large for the value type");
  refused(INFINITY, {}, MPIMGR_ERR_ARGUMENT, "t is not finite");
  refused(1, {.tolerance = 1e-20}, MPIMGR_ERR_ARGUMENT, "tolerance is 1e-20");
  refused(1, {.work_vectors = 2}, MPIMGR_ERR_ARGUMENT, "work_vectors is 2");
  if (world.size() > 1) refused(world.rank(), {}, MPIMGR_ERR_MISMATCH, "of t");
}

TEST_F(Spectra, AReproducibleSumGivesTheBitsOfOneRank) {
  const auto results = [&](const mpimgr::Comm& comm, int32_t root) {
    const Matrix big = ring(comm, 14, 0.3, true), h = ring(comm, 7, 0.3, true);
    Numbers x = some_vector(big);
    for (Number& value : x) value /= 7;
    Numbers y = x, state = some_vector(h);
    big.apply(mpimgr::Operation::adjoint, {0.3, 0.7}, x, 0.9, y);
    h.exponential({0.1, -9}, state, state);
    const auto pairs = h.eigenpairs(2);
    return std::vector{big.gather_vector(Side::rows, y, root), h.gather_vector(Side::rows, state, root),
                       h.gather_vector(Side::rows, pairs.vector(1), root),
                       Numbers{pairs.values[0], pairs.values[1], big.variance(x)}};
  };
  const auto together = results(world, last), alone = results(world.split(world.rank()), 0);
  EXPECT_EQ(together.back(), alone.back());
  EXPECT_TRUE(world.rank() != last || together == alone);
}

TEST_F(Spectra, AFailedAllocationOnOneRankFailsAllAndLeaksNothing) {
  if (world.size() > 3) GTEST_SKIP() << "it is slow on more than 3 ranks";
  const Matrix h = Matrix::from_paulis(world, 1, {"X"}, Numbers{1});
  Numbers x = h.vector(Side::cols, 1);
  const Number coefficient{1, 1};
  const char* word = "XYZ";
  std::array<double, 2> values{};
  const mpimgr_eigen_options two_passes{0, 0, 0, 0, 4, nullptr, nullptr, nullptr};
  for (const auto& call : std::vector<std::function<mpimgr_status()>>{
           [&] {
             mpimgr_matrix* made = nullptr;
             const mpimgr_status status = mpimgr_matrix_from_paulis(world.handle(), 3, 1, &word, &coefficient,
                                                                    MPIMGR_COMPLEX128, nullptr, &made);
             return mpimgr_matrix_free(&made), status;
           },
           [&] { return mpimgr_matrix_eigenpairs(h.handle(), 2, nullptr, values.data(), nullptr, nullptr); },
           [&] {
             return mpimgr_matrix_eigenpairs(h.handle(), 1, &two_passes, values.data(), nullptr, nullptr);
           },
           [&] {
             return mpimgr_matrix_exponential(h.handle(), &coefficient, x.data(), x.data(), nullptr, nullptr);
           },
           [&] { return mpimgr_matrix_variance(h.handle(), x.data(), values.data()); }}) {
    allocations::expect_each_may_fail(world.handle(), call);
  }
}

TEST_F(Spectra, AFailedAllocationInABlockMethodOrASeriesFailsAll) {
  if (world.size() > 3) GTEST_SKIP() << "it is slow on more than 3 ranks";
  const Matrix a = ring_laplacian(world, 48);
  Matrix mass = ring_laplacian(world, 48);
  mass.add_diagonal(a.vector(Side::rows, 4));
  const double near = 1e-3;
  double value = 0;
  for (const double* number : {static_cast<const double*>(nullptr), &near}) {
    const mpimgr_eigen_options options{0, 0, 0, 0, 0, mass.handle(), number, nullptr};
    allocations::expect_each_may_fail(world.handle(), [&] {
      return mpimgr_matrix_eigenpairs(a.handle(), 1, &options, &value, nullptr, nullptr);
    });
  }
  const Number t = 0.1;
  const Matrix skew = Matrix::from_paulis(world, 2, {"XZ"}, Numbers{{0, 1}});
  Numbers x = skew.vector(Side::cols, 1);
  allocations::expect_each_may_fail(world.handle(), [&] {
    return mpimgr_matrix_exponential(skew.handle(), &t, x.data(), x.data(), nullptr, nullptr);
  });
}

}  // namespace
