// A rank for each point.
#pragma once

#include <cmath>
#include <random>

#include "cpp/fixture.hpp"
#include "support/allocation_failures.hpp"

using Reals = std::vector<double>;

class Points : public Cpp {
 protected:
  // Uniform in a box with those sides.
  Reals cloud(int count, const Reals& sides) {
    Reals coordinates;
    for (int point = 0; point < count; ++point) {
      for (const double side : sides) coordinates.push_back(side * uniform());
    }
    return coordinates;
  }
  double uniform() { return std::uniform_real_distribution<double>()(random); }

  // No rank's weight is further from the mean than the heaviest point's.
  void expect_balanced(int dimensions, const Reals& coordinates, const Reals& weights = {}) {
    const Ints ranks = mpimgr::balance_points(world, dimensions, coordinates, weights);
    Reals loads(size);
    double heaviest = 0, total = 0;
    for (std::size_t k = 0; k < ranks.size(); ++k) {
      const double weight = weights.empty() ? 1 : weights[k];
      loads.at(ranks[k]) += weight;
      heaviest = std::max(heaviest, weight);
    }
    world.allreduce(loads, loads, mpimgr::sum);
    heaviest = world.allreduce(heaviest, mpimgr::max);
    for (const double load : loads) total += load;
    for (const double load : loads) EXPECT_LE(std::abs(load - total / size), 1.000001 * heaviest);
  }

  // The sides of the box round the points that this rank gets.
  Reals sides_of_region(int dimensions, const Reals& coordinates) {
    const mpimgr::Migration plan(world, mpimgr::balance_points(world, dimensions, coordinates));
    const Reals mine = plan.forward(coordinates, dimensions);
    Reals low(dimensions, INFINITY), sides(dimensions);
    for (std::size_t k = 0; k < mine.size(); ++k)
      low[k % dimensions] = std::min(low[k % dimensions], mine[k]);
    for (std::size_t k = 0; k < mine.size(); ++k)
      sides[k % dimensions] = std::max(sides[k % dimensions], mine[k] - low[k % dimensions]);
    return sides;
  }

  double fraction_that_differ(const Ints& a, const Ints& b) {
    std::array<double, 2> counts{0, static_cast<double>(a.size())};
    for (std::size_t k = 0; k < a.size(); ++k) counts[0] += a[k] != b[k] ? 1 : 0;
    counts = world.allreduce(counts, mpimgr::sum);
    return counts[0] / counts[1];
  }

  std::mt19937_64 random{static_cast<unsigned>(rank) + 1};
};

TEST_F(Points, WeightsBalanceInEachDimensionWhereverThePointsStart) {
  for (int dimensions = 1; dimensions <= 3; ++dimensions) {
    for (const int count : {500, rank == root ? 3001 : 0, rank % 2 * 700, rank == 0 ? 2 : 0, 0}) {
      const Reals coordinates = cloud(count, Reals(dimensions, 1.0));
      expect_balanced(dimensions, coordinates);
      expect_balanced(dimensions, coordinates,
                      series(count, [&](int k) { return k % 3 * std::pow(uniform(), 4); }));
    }
  }
}

TEST_F(Points, PointsThatCoincideOrLieAtAnyScaleBalanceToo) {
  expect_balanced(3, Reals(900, 0.25));
  expect_balanced(2, series(1000, [](int k) { return k % 7 < 3 ? -0.0 : k % 3 * 1.0; }));
  expect_balanced(2, series(1000, [&](int k) { return (k % 3 - 1) * std::exp2(2090 * uniform() - 1070); }));
  expect_balanced(1, {-1.7e308, 1.7e308, 5e-324, 0});
  expect_balanced(1, cloud(300, {1}),
                  series(300, [&](int k) { return k == 5 && rank == root ? 1e300 : 1e-300; }));
}

TEST_F(Points, WeightlessPointsAreSharedOutByTheirNumber) {
  const Reals line = cloud(100, {1});
  EXPECT_EQ(mpimgr::migrate(world, line, mpimgr::balance_points(world, 1, line, Reals(100))).size(), 100U);
}

TEST_F(Points, ALineIsCutInOrder) {
  const Reals line = series(10, [&](int k) { return 1.0 * (k * size + rank) - 17; });
  EXPECT_EQ(mpimgr::balance_points(world, 1, line),
            series(10, [&](int k) { return (k * size + rank) / 10; }));
}

TEST_F(Points, RegionsAreBoxesThatAreNearlyCubes) {
  for (const Reals& box : {Reals{1, 1, 1}, Reals{1, 1.0 * size, 1}, Reals{1, 2}}) {
    const Reals sides = sides_of_region(static_cast<int>(box.size()), cloud(2000, box));
    double volume = 1, whole = 1;
    for (const double side : sides) volume *= side;
    for (const double side : box) whole *= side;
    EXPECT_LE(world.allreduce(volume, mpimgr::sum), whole);
    EXPECT_LT(std::ranges::max(sides), 3.2 * std::ranges::min(sides));
  }
}

TEST_F(Points, ASmallMoveOfThePointsMovesFewOfThem) {
  Reals coordinates = cloud(3000, {1, 1, 1});
  const Ints before = mpimgr::balance_points(world, 3, coordinates);
  for (double& x : coordinates) x += 0.002 * (uniform() - 0.5);
  EXPECT_LT(fraction_that_differ(before, mpimgr::balance_points(world, 3, coordinates)), 0.01);
}

TEST_F(Points, ACloudThatSlowlyChangesShapeKeepsItsCuts) {
  Reals coordinates = cloud(2000, {1, 0.9});
  for (int step = 0; step < 12; ++step) {
    const Ints ranks = mpimgr::balance_points(world, 2, coordinates);
    if (step > 0) {
      EXPECT_EQ(fraction_that_differ(ranks, Ints(ranks.size(), rank)), 0) << "step " << step;
    }
    coordinates = mpimgr::Migration(world, ranks).forward(coordinates, 2);
    for (std::size_t k = 1; k < coordinates.size(); k += 2) coordinates[k] *= 1.02;
  }
}

TEST_F(Points, BadPointsOnOneRankAreAnErrorOnAll) {
  const auto with = [&](double value) { return Reals{1, rank == root ? value : 1}; };
  const std::string on_root = " on rank " + std::to_string(root);
  EXPECT_ERROR(ArgumentError, "coordinates[1] is nan" + on_root, mpimgr::balance_points(world, 2, with(NAN)));
  EXPECT_ERROR(ArgumentError, "coordinates[1] is inf", mpimgr::balance_points(world, 1, with(INFINITY)));
  EXPECT_ERROR(ArgumentError, "weights[1] is -1" + on_root,
               mpimgr::balance_points(world, 1, with(0), with(-1)));
  EXPECT_ERROR(ArgumentError, "weights[1] is nan", mpimgr::balance_points(world, 1, with(0), with(NAN)));
  EXPECT_ERROR(ArgumentError, "weights has 2 elements, but needs 1",
               mpimgr::balance_points(world, 2, with(0), with(0)));
  EXPECT_ERROR(ArgumentError, "dimensions is 4", mpimgr::balance_points(world, 4, Reals(4)));
  EXPECT_EQ(mpimgr_balance_points(world.handle(), 1, with(0).data(), nullptr, rank == root ? 2 : 0, nullptr),
            MPIMGR_ERR_ARGUMENT);
  if (size > 1) {
    EXPECT_ERROR(MismatchError, "dimensions", mpimgr::balance_points(world, rank == root ? 1 : 2, with(0)));
  }
}

TEST_F(Points, RunningOutOfMemoryFailsTheBalanceOnAllRanks) {
  const Reals coordinates = cloud(50, {1, 1});
  Ints ranks(50);
  allocations::expect_each_may_fail(world.handle(), [&] {
    return mpimgr_balance_points(world.handle(), 2, coordinates.data(), nullptr, 50, ranks.data());
  });
}

TEST_F(Points, RunningOutOfMemoryFailsAPlanForGhostsOnAllRanks) {
  const Reals coordinates = cloud(50, {1, 1}), periods{1, 1};
  allocations::expect_each_may_fail(world.handle(), [&] {
    mpimgr_exchange* plan = nullptr;
    const mpimgr_status status =
        mpimgr_exchange_from_points(world.handle(), 2, coordinates.data(), 50, 0, 0.2, periods.data(), &plan);
    return mpimgr_exchange_free(&plan), status;
  });
}
