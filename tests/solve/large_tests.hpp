// What only matrices beyond the cache get: half storage, reordering, and solves in single precision. At most
// two ranks have rows, so that the others are empty and the test stays small.
#pragma once

#include <numeric>

namespace {

// This rank's rows of a mesh whose nodes are linked to those at some distances in their natural order.
template <class V = double>
struct Mesh {
  using Entry = std::function<V(int32_t row, int32_t column)>;

  Mesh(const mpimgr::Comm& comm, int32_t rows_a_rank, int holders, const std::vector<int32_t>& distances,
       bool shuffled = false)
      : comm(comm) {
    std::vector<int64_t> sizes(comm.size());
    for (int k = 0; k < std::min(holders, comm.size()); ++k) sizes[comm.size() - 1 - k] = rows_a_rank;
    size = static_cast<int32_t>(std::reduce(sizes.begin(), sizes.end()));
    first = static_cast<int32_t>(std::reduce(sizes.begin(), sizes.begin() + comm.rank()));
    rows = static_cast<int32_t>(sizes[comm.rank()]);
    std::vector<int32_t> numbers(rows > 0 ? size : 0), nodes(numbers.size());
    std::iota(numbers.begin(), numbers.end(), 0);
    if (shuffled) std::shuffle(numbers.begin(), numbers.end(), std::minstd_rand(1));
    for (size_t node = 0; node < nodes.size(); ++node) nodes[numbers[node]] = static_cast<int32_t>(node);
    for (int32_t row = first; row < first + rows; ++row) {
      for (const int32_t distance : distances) {
        const int32_t node = nodes[row] + distance;
        if (node >= 0 && node < size) columns.push_back(numbers[node]);
      }
      if (shuffled) std::sort(columns.begin() + offsets.back(), columns.end());
      offsets.push_back(static_cast<int32_t>(columns.size()));
    }
  }

  void fill(const Entry& entry) {
    values.resize(columns.size());
    for (int32_t i = 0; i < rows; ++i) {
      for (int32_t k = offsets[i]; k < offsets[i + 1]; ++k) values[k] = entry(first + i, columns[k]);
    }
  }
  mpimgr::Matrix<V> matrix(mpimgr::MatrixOptions options = {}) const {
    if (options.strategy == mpimgr::Strategy::rows)
      options.rows = mpimgr::Partition::from_sizes(comm.allgather(int64_t{rows}));
    return mpimgr::Matrix<V>::from_rows(comm, mpimgr::Csr<V>::wrap(rows, size, offsets, columns, values),
                                        options);
  }

  // The values are whole numbers, so the order of a sum does not matter.
  void expect_held_by(const mpimgr::Matrix<V>& a, const std::string& storage, bool has_it) const {
    const auto x_at = [](int32_t i) { return V(i % 7 - 3); };
    std::vector<V> x(rows), y(rows, V(1)), expected(rows, V(3));
    for (int32_t i = 0; i < rows; ++i) {
      x[i] = x_at(first + i);
      for (int32_t k = offsets[i]; k < offsets[i + 1]; ++k)
        expected[i] += V(2) * values[k] * x_at(columns[k]);
    }
    a.apply(mpimgr::Operation::plain, 2, x, 3, y);
    EXPECT_TRUE(y == expected);
    EXPECT_EQ(a.dot(a.apply(mpimgr::Operation::adjoint, y), x), a.dot(y, a.multiply(x)));
    const auto csr = a.local_csr();
    EXPECT_TRUE(std::ranges::equal(csr.columns(), columns) && std::ranges::equal(csr.values(), values));
    const std::string format = a.info().format;
    EXPECT_EQ(format.find(storage) != std::string::npos, has_it && rows > 0) << format;
  }

  const mpimgr::Comm& comm;
  int32_t size, first, rows;
  std::vector<int32_t> offsets{0}, columns;
  std::vector<V> values;
};

const std::vector<int32_t> nine_points{-201, -200, -199, -1, 0, 1, 199, 200, 201};

// From 1 to 997.
double link_weight(int32_t i, int32_t j) {
  return 1 + (std::min(i, j) * int64_t{7919} + std::max(i, j)) % 997;
}
double symmetric_entry(int32_t i, int32_t j) { return i == j ? 8000 + i % 101 : -link_weight(i, j); }
double general_entry(int32_t i, int32_t j) { return symmetric_entry(i, j) + (i < j ? 3 : 0); }

using LargeMatrices = Solvers;

TEST_F(LargeMatrices, HalfStorageLastsAsLongAsTheValuesAreSymmetric) {
  Mesh mesh(world, 62'001, 2, nine_points);
  mesh.fill(symmetric_entry);
  auto a = mesh.matrix();
  mesh.expect_held_by(a, "+half", true);
  const int64_t half_bytes = a.info().bytes;
  const Reals diagonal = a.diagonal();
  EXPECT_TRUE(mesh.rows == 0 ||
              diagonal.back() == symmetric_entry(mesh.first + mesh.rows - 1, mesh.first + mesh.rows - 1));

  mesh.fill([](int32_t i, int32_t j) { return symmetric_entry(i + 5, j + 5); });
  a.update(mesh.values);
  mesh.expect_held_by(a, "+half", true);

  // With two threads, the second checks this one only after the first has finished.
  if (mesh.rows > 0) mesh.values[mesh.offsets[mesh.rows / 2 + 4000]] += 1;
  a.update(mesh.values);
  mesh.expect_held_by(a, "+half", false);
  if (mesh.rows > 0) {
    EXPECT_LT(half_bytes, 0.85 * a.info().bytes);
  }
}

// Rank 0 runs out of memory, while the last rank finds that the values have no symmetry.
TEST_F(LargeMatrices, ARefusedUpdateKeepsTheHalfStorage) {
  if (world.size() == 1) GTEST_SKIP() << "it needs a second rank";
  Mesh mesh(world, 62'001, 1, nine_points);
  mesh.fill(symmetric_entry);
  auto a = mesh.matrix();
  Reals values = mesh.values;
  if (mesh.rows > 0) values[mesh.offsets[mesh.rows / 2]] += 1;
  if (world.rank() == 0) allocations::fail_after(0);
  EXPECT_EQ(mpimgr_matrix_update(a.handle(), values.data(), std::ssize(values)), MPIMGR_ERR_MEMORY);
  allocations::stop_failing();
  mesh.expect_held_by(a, "+half", true);
  const int64_t half_bytes = a.info().bytes;
  a.update(values);
  EXPECT_TRUE(mesh.rows == 0 || half_bytes < 0.9 * a.info().bytes);
}

TEST_F(LargeMatrices, ARefillFindsTheSymmetryOfAMatrixThatStartedEmpty) {
  Mesh<Complex> mesh(world, 62'001, 1, nine_points);
  mesh.values.resize(mesh.columns.size());
  auto a = mesh.matrix({.refillable = true});
  for (const bool hermitian : {true, false}) {
    mesh.fill([&](int32_t i, int32_t j) {
      return Complex(symmetric_entry(i, j), hermitian ? (i - j) % 5 : std::abs(i - j) % 5);
    });
    a.refill(mesh.values);
    mesh.expect_held_by(a, "+half", true);
  }
}

TEST_F(LargeMatrices, AMeshWithoutLocalityIsReorderedUnseen) {
  Mesh<Complex> mesh(world, 140'001, 1, {-300, -2, -1, 0, 1, 2, 300}, true);
  mesh.fill(general_entry);
  auto a = mesh.matrix();
  mesh.expect_held_by(a, "+reordered", true);
  mesh.fill([](int32_t i, int32_t j) { return Complex(general_entry(j, i), i % 3); });
  a.update(mesh.values);
  mesh.expect_held_by(a, "+reordered", true);
  std::vector<Complex> b(mesh.rows);
  for (int32_t i = 0; i < mesh.rows; ++i) {
    for (int32_t k = mesh.offsets[i]; k < mesh.offsets[i + 1]; ++k)
      b[i] += mesh.values[k] * Complex(mesh.columns[k] % 5, 1);
  }
  const std::vector<Complex> x = a.solve(b);
  double error = 0;
  for (int32_t i = 0; i < mesh.rows; ++i)
    error = std::max(error, std::abs(x[i] - Complex((mesh.first + i) % 5, 1)));
  EXPECT_LT(error, 1e-5);
}

// The true residual is computed here from the product, which the tests above hold to a plain loop.
template <class V>
Outcome<V> solve_large(const mpimgr::Matrix<V>& a, const mpimgr::SolverOptions<V>& options = {}) {
  std::vector<V> b;
  for (const int64_t i : a.owned()) b.push_back(1e-150 * static_cast<double>(1 + i % 3));
  Outcome<V> outcome{std::vector<V>(b.size()), {}, {}};
  outcome.convergence = mpimgr::Solver<V>(a, options).solve(b, outcome.x);
  const double norm = a.norm(b);
  a.apply(mpimgr::Operation::plain, -1, outcome.x, 1, b);
  EXPECT_LE(a.norm(b), 1.001e-8 * norm);
  return outcome;
}

TEST_F(LargeMatrices, SinglePrecisionReachesTheToleranceInAboutAsManyIterations) {
  Mesh mesh(world, 28'000 * world.size() / std::min(world.size(), 2) + 1000, 2, nine_points);
  for (const auto entry : {symmetric_entry, general_entry}) {
    mesh.fill([&](int32_t i, int32_t j) { return 1e60 * entry(i, j); });
    const auto a =
        mesh.matrix({.strategy = entry == general_entry ? mpimgr::Strategy::grid : mpimgr::Strategy::rows});
    const auto single = solve_large(a).convergence,
               full = solve_large(a, {.full_precision = true}).convergence;
    EXPECT_LE(single.iterations, 1.3 * full.iterations);
    // The replaced residuals show among the multiplies.
    const int64_t each = entry == general_entry ? 2 : 1;
    EXPECT_EQ(full.multiplies, each * full.iterations + 1);
    EXPECT_GT(single.multiplies, each * single.iterations + 1);
  }
}

TEST_F(LargeMatrices, ASolverDoesWithoutTheCopyIfMemoryIsShort) {
  Mesh mesh(world, 28'000 * world.size() / std::min(world.size(), 2) + 1000, 2, nine_points);
  mesh.fill(symmetric_entry);
  const auto a = mesh.matrix();
  int recovered = 0;
  for (int successes = 0, failed = 1; failed != 0 && recovered == 0; successes += 8) {
    mpimgr_solver* solver = nullptr;
    if (world.rank() == last) allocations::fail_after(successes);
    const mpimgr_status status = mpimgr_solver_create(a.handle(), nullptr, &solver);
    failed = world.allreduce(allocations::stop_failing() ? 1 : 0, mpimgr::max);
    if (status == MPIMGR_OK && failed != 0) {
      Reals b(mesh.rows, 1), x(mesh.rows);
      recovered += mpimgr_solver_solve(solver, b.data(), x.data(), nullptr) == MPIMGR_OK ? 1 : 0;
    }
    mpimgr_solver_free(&solver);
  }
  EXPECT_EQ(recovered, 1);
}

// Each pair of rows is nearly singular, and in single precision wholly so.
TEST_F(LargeMatrices, ASystemTooFineForSinglePrecisionIsSolvedInDouble) {
  Mesh mesh(world, 2 * (42'000 * world.size() / std::min(world.size(), 2) + 1000), 2, {-1, 0, 1});
  mesh.fill([](int32_t i, int32_t j) {
    return i == j ? 1 + 1e-8 * (1 + i / 2 % 3) : i / 2 == j / 2 ? -1 : 0;
  });
  const auto a = mesh.matrix();
  const Reals b(mesh.rows, 1);
  Reals x(mesh.rows);
  const auto convergence = mpimgr::Solver<double>(a, {.tolerance = 1e-6}).solve(b, x);
  EXPECT_EQ(convergence.method, Method::cg);
  EXPECT_LT(convergence.iterations, 30);
}

TEST_F(LargeMatrices, AnIllConditionedSystemIsNotTriedInSinglePrecision) {
  Mesh mesh(world, 400 * (210 * world.size() / std::min(world.size(), 2) + 10), 2, {-1, 0, 1});
  mesh.fill([](int32_t i, int32_t j) { return i == j ? 2.0001 : i / 400 == j / 400 ? -1 : 0; });
  const auto a = mesh.matrix();
  EXPECT_EQ(solve_large(a, {.preconditioner = Preconditioner::jacobi}).convergence.multiplies,
            solve_large(a, {.preconditioner = Preconditioner::jacobi, .full_precision = true})
                .convergence.multiplies);
}

TEST_F(LargeMatrices, AReproducibleSolveInSinglePrecisionIgnoresTheRanks) {
  std::vector<Outcome<double>> outcomes;
  for (const int holders : {1, 2}) {
    Mesh mesh(world, 60'006 / std::min(holders, world.size()), holders, nine_points);
    mesh.fill(symmetric_entry);
    outcomes.push_back(solve_large(mesh.matrix({.reproducible = true})));
  }
  EXPECT_GT(outcomes[0].convergence.multiplies, outcomes[0].convergence.iterations + 1);
  EXPECT_EQ(outcomes[0].convergence.residual, outcomes[1].convergence.residual);
  EXPECT_EQ(world.exact_sum(outcomes[0].x), world.exact_sum(outcomes[1].x));
}

}  // namespace
