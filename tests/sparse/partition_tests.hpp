// Partitions, the strategies, and quality.
#pragma once

#include <csignal>
#include <numeric>

#include "partition/partition.hpp"
#include "sample.hpp"

namespace sample {

using mpimgr::Partition;

inline std::vector<int64_t> sizes_of(const Partition& partition) {
  std::vector<int64_t> sizes(partition.parts());
  for (int32_t part = 0; part < partition.parts(); ++part) sizes[part] = partition.size(part);
  return sizes;
}

inline Matrix with_row_lengths(const std::vector<int64_t>& lengths) {
  Matrix matrix{std::ssize(lengths), 1000, {}};
  for (int64_t row = 0; row < matrix.rows; ++row) {
    for (int64_t k = 0; k < lengths[row]; ++k) matrix.entries.push_back({row, k, 1});
  }
  return matrix;
}

TEST(Partition, UniformGivesTheFirstPartsOneMore) {
  EXPECT_EQ(sizes_of(Partition::uniform(10, 4)), (std::vector<int64_t>{3, 3, 2, 2}));
  EXPECT_EQ(sizes_of(Partition::uniform(2, 4)), (std::vector<int64_t>{1, 1, 0, 0}));
  const Partition huge = Partition::uniform(INT64_MAX, 7);
  EXPECT_EQ(huge.owner(INT64_MAX - 1), 6);
  EXPECT_EQ(huge.local(INT64_MAX / 7 * 3), 0);
  EXPECT_EQ(huge.owner(INT64_MAX / 7 * 3 - 1), 2);
}

TEST(Partition, LookUpsAgreeWithTheOwners) {
  Dice dice(3);
  for (int n = 0; n < 40; ++n) {
    const auto parts = static_cast<int32_t>(1 + dice.below(20));
    const std::vector<int32_t> owners = random_owners(dice, dice.below(n < 35 ? 30 : 5000), parts);
    const Partition partition = Partition::from_owners(owners, parts);
    EXPECT_EQ(partition.contiguous(), std::is_sorted(owners.begin(), owners.end()));
    EXPECT_EQ(owners_of(partition), owners);
    for (int32_t part = 0, start = 0; part < parts; ++part) {
      const std::vector<int64_t> indices = owned_by(owners, part);
      EXPECT_EQ(partition.indices(part), indices);
      EXPECT_EQ(partition.start(part), std::exchange(start, start + indices.size()));
      for (int64_t k = 0; k < std::ssize(indices); ++k) ASSERT_EQ(partition.local(indices[k]), k);
    }
  }
}

TEST(Partition, FindsTinyAndEmptyPartsAmongHugeOnes) {
  Dice dice(4);
  std::vector<int64_t> sizes(300);
  for (int64_t& size : sizes) size = dice.below(dice.below(10) == 0 ? int64_t{1} << 40 : 3);
  const Partition partition = Partition::from_sizes(sizes);
  int64_t start = 0;
  for (int32_t part = 0; part < 300; start += sizes[part++]) {
    if (sizes[part] == 0) continue;
    EXPECT_EQ(partition.owner(start), part);
    EXPECT_EQ(partition.owner(start + sizes[part] - 1), part);
  }
}

TEST(Partition, IndicesMayCountFromOne) {
  const Partition partition = Partition::from_owners(std::array{1, 0, 1}, 2);
  std::array<int64_t, 2> indices{}, locals{};
  check(mpimgr_partition_indices(partition.handle(), 1, 1, indices.data()));
  EXPECT_EQ(indices, (std::array<int64_t, 2>{1, 3}));
  check(mpimgr_partition_locate(partition.handle(), indices.data(), 2, 1, nullptr, locals.data()));
  EXPECT_EQ(locals, (std::array<int64_t, 2>{1, 2}));
  EXPECT_EQ(refusal(mpimgr_partition_locate(partition.handle(), indices.data(), 2, 0, nullptr, nullptr)),
            "mpimgr_partition_locate: indices[1] is 3, but the partition has 3 indices (index base 0)");
}

TEST(Partition, EqualityAndFingerprintsIgnoreHowItWasMade) {
  using Core = mpimgr::core::Partition;
  const Core uniform = Core::uniform(3, 2), owned = Core::from_owners(std::array{0, 0, 1}, 2);
  const Core mixed = Core::from_owners(std::array{0, 1, 0}, 2),
             other = Core::from_owners(std::array{1, 0, 0}, 2);
  EXPECT_TRUE(uniform == owned && Core() == Core::uniform(0, 1));
  EXPECT_FALSE(uniform == mixed || mixed == other);
  EXPECT_EQ(
      (std::set{uniform.fingerprint(), owned.fingerprint(), mixed.fingerprint(), other.fingerprint()}).size(),
      3U);
}

TEST(Partition, BadArgumentsAreRefused) {
  using mpimgr::ArgumentError;
  EXPECT_THROW(Partition::uniform(-1, 2), ArgumentError);
  EXPECT_THROW(Partition::uniform(4, 0), ArgumentError);
  EXPECT_THROW(Partition::uniform(4, INT32_MAX), ArgumentError);
  EXPECT_THROW(Partition::from_sizes({}), ArgumentError);
  EXPECT_THROW(Partition::from_sizes(std::array<int64_t, 2>{1, -1}), ArgumentError);
  EXPECT_THROW(Partition::from_sizes(std::array<int64_t, 2>{1, INT64_MAX}), ArgumentError);
  EXPECT_THROW(Partition::from_owners(std::array{0, 2}, 2), ArgumentError);
  EXPECT_THROW(Partition::uniform(4, 2).size(2), ArgumentError);
  const mpimgr::Csr<double> csr(4, 4);
  const Partition two = Partition::uniform(4, 2);
  EXPECT_THROW(mpimgr::plan(csr, 2, mpimgr::Strategy{9}), ArgumentError);
  EXPECT_THROW(mpimgr::plan(csr, 2, mpimgr::Strategy::parallel_graph), mpimgr::UnsupportedError);
  EXPECT_THROW(mpimgr::measure(csr, Partition::uniform(5, 2)), ArgumentError);
  EXPECT_THROW(mpimgr::measure(csr, {two, Partition::uniform(4, 3)}), ArgumentError);
  EXPECT_THROW(mpimgr::measure(csr, {two, two, 3}), ArgumentError);
}

TEST(Entries, TheLargestPartIsTheSmallestPossible) {
  Dice dice(5);
  for (int n = 0; n < 300; ++n) {
    const Matrix matrix = Matrix::random(dice, 25);
    const auto parts = static_cast<int32_t>(1 + dice.below(9));
    std::vector<int64_t> before(matrix.rows + 1);
    for (const Entry& entry : matrix.summed().entries) ++before[entry.row + 1];
    std::partial_sum(before.begin(), before.end(), before.begin());
    // By dynamic programming: best[i] is for the first i rows, in one more part each round.
    std::vector<int64_t> best = before;
    for (int32_t round = 1; round < parts; ++round) {
      for (int64_t i = matrix.rows; i > 0; --i) {
        for (int64_t cut = 0; cut < i; ++cut)
          best[i] = std::min(best[i], std::max(best[cut], before[i] - before[cut]));
      }
    }
    const CsrHandle csr = to_csr(matrix, Format::number(n));
    const mpimgr::Plan plan = plan_of(csr.get(), parts, MPIMGR_PARTITION_ENTRIES);
    const std::vector<int64_t> loads = quality_of(csr.get(), plan).loads, sizes = sizes_of(plan.rows);
    EXPECT_TRUE(plan.rows.contiguous());
    EXPECT_EQ(*std::max_element(loads.begin(), loads.end()), best.back());
    EXPECT_EQ(std::count(sizes.begin(), sizes.end(), 0), std::max<int64_t>(parts - matrix.rows, 0));
  }
}

TEST(Entries, SpreadsWhatALongRowLeavesEvenly) {
  const auto sizes = [](const std::vector<int64_t>& lengths) {
    return sizes_of(plan_of(to_csr(with_row_lengths(lengths)).get(), 4, MPIMGR_PARTITION_ENTRIES).rows);
  };
  EXPECT_EQ(sizes({100, 2, 2, 2, 2, 2, 2}), (std::vector<int64_t>{1, 2, 2, 2}));
  EXPECT_EQ(sizes(std::vector<int64_t>(10, 0)), (std::vector<int64_t>{3, 3, 2, 2}));
}

TEST(Grid, IsNearSquareAndSpreadsADenseRow) {
  Matrix arrow{64, 64, {}};
  for (int64_t i = 0; i < 64; ++i)
    arrow.entries.insert(arrow.entries.end(), {{0, i, 1}, {i, 0, 1}, {i, i, 1}});
  const CsrHandle csr = to_csr(arrow.summed());
  for (const auto& [parts, cols] : {std::pair(1, 1), {7, 1}, {6, 2}, {12, 3}, {16, 4}}) {
    EXPECT_EQ(plan_of(csr.get(), parts, MPIMGR_PARTITION_GRID).grid_cols, cols);
  }
  const auto imbalance = [&](int32_t strategy) {
    return quality_of(csr.get(), plan_of(csr.get(), 16, strategy)).imbalance;
  };
  EXPECT_LT(imbalance(MPIMGR_PARTITION_GRID), 0.6 * imbalance(MPIMGR_PARTITION_ENTRIES));
}

TEST(Quality, CountsWhatEachRankWouldReceive) {
  Dice dice(6);
  for (int n = 0; n < 101; ++n) {
    const Matrix matrix = n < 100 ? Matrix::random(dice, 30) : Matrix::random(dice, 16000, 500);
    const auto grid_cols = static_cast<int32_t>(1 + dice.below(3)),
               parts = grid_cols * static_cast<int32_t>(1 + n % 6);
    const auto rows = random_owners(dice, matrix.rows, parts), cols = random_owners(dice, matrix.cols, parts);
    std::vector<int64_t> loads(parts);
    // For each rank, (sender, index), where senders of y count from `parts`.
    std::vector<std::set<Position>> received(parts);
    for (const auto& [row, column, value] : matrix.summed().entries) {
      const int32_t holder = rows[row] / grid_cols * grid_cols + cols[column] % grid_cols;
      ++loads[holder];
      if (holder != cols[column]) received[holder].insert({cols[column], column});
      if (holder != rows[row]) received[rows[row]].insert({parts + holder, row});
    }
    int64_t volume = 0, halo = 0, neighbours = 0;
    for (const auto& elements : received) {
      std::set<int64_t> senders;
      for (const auto& element : elements) senders.insert(element.first);
      volume += std::ssize(elements);
      halo = std::max(halo, std::ssize(elements));
      neighbours = std::max(neighbours, std::ssize(senders));
    }
    const auto quality =
        quality_of(to_csr(matrix, Format::number(n)).get(),
                   {Partition::from_owners(rows, parts), Partition::from_owners(cols, parts), grid_cols});
    const double mean = std::accumulate(loads.begin(), loads.end(), 0.0) / parts;
    EXPECT_EQ(quality.loads, loads);
    EXPECT_EQ((std::array{quality.volume, quality.largest_halo, quality.most_neighbours}),
              (std::array{volume, halo, neighbours}));
    EXPECT_DOUBLE_EQ(quality.imbalance, mean == 0 ? 1 : *std::max_element(loads.begin(), loads.end()) / mean);
  }
}

TEST(Graph, FindsShuffledClustersOrSaysThatMetisIsMissing) {
  for (const int64_t cols : {200, 120}) {
    Dice dice(7);
    Matrix matrix{200, cols, {}};
    for (int64_t k = 0; k < 2000; ++k)
      matrix.entries.push_back({k / 10, dice.below(cols / 4) * 4 + k / 10 % 4, 1});
    const CsrHandle csr = to_csr(matrix);
    if (have_metis()) {
      EXPECT_EQ(quality_of(csr.get(), plan_of(csr.get(), 4, MPIMGR_PARTITION_GRAPH)).volume, 0);
    } else {
      EXPECT_THROW(plan_of(csr.get(), 4, MPIMGR_PARTITION_GRAPH), mpimgr::UnsupportedError);
    }
  }
}

TEST(Graph, TakesAnyShapeAndPartCountInSilence) {
  if (!have_metis()) GTEST_SKIP() << "built without METIS";
  Dice dice(8);
  testing::internal::CaptureStdout();
  for (int n = 0; n < 60; ++n) {
    const Matrix matrix = Matrix::random(dice, n % 2 == 0 ? 12 : 120);
    const auto parts = static_cast<int32_t>(1 + dice.below(n % 3 == 0 ? 40 : 8));
    const mpimgr::Plan plan = plan_of(to_csr(matrix).get(), parts, MPIMGR_PARTITION_GRAPH);
    const mpimgr::Plan again =
        plan_of(to_csr(matrix.summed(), Format::number(n)).get(), parts, MPIMGR_PARTITION_GRAPH);
    EXPECT_EQ(owners_of(plan.rows), owners_of(again.rows));
    EXPECT_EQ(plan.cols.size(), matrix.cols);
  }
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "");
}

TEST(Graph, LeavesTheProgramsRandomNumbersAndSignalHandlersAlone) {
  if (!have_metis()) GTEST_SKIP() << "built without METIS";
  struct sigaction mine{}, before{}, after{};
  mine.sa_sigaction = [](int, siginfo_t*, void*) {};
  mine.sa_flags = SA_SIGINFO;
  sigaction(SIGTERM, &mine, &before);
  std::srand(5);
  const int expected = std::rand();
  std::srand(5);
  mpimgr::plan(mpimgr::Csr<double>::generate("stencil", 5), 3, mpimgr::Strategy::graph);
  sigaction(SIGTERM, &before, &after);
  EXPECT_EQ(std::rand(), expected);
  EXPECT_EQ(after.sa_flags & (SA_SIGINFO | SA_RESETHAND), SA_SIGINFO);
}

// A chain of `chain` rows, scattered among rows that are alone or in pairs.
inline Matrix with_light_components(int64_t rows, int64_t chain) {
  Matrix matrix{rows, rows, {}};
  for (int64_t row = 0; row < rows; ++row) {
    matrix.entries.push_back({row, row, 1});
    if (row % 10 == 1) matrix.entries.push_back({row, (row + rows / 2 + 1) % rows, 1});
    if (row % 10 == 0 && row / 10 + 1 < chain) matrix.entries.push_back({row, row + 10, 1});
  }
  return matrix;
}

TEST(Graph, LightComponentsAreNeverCutAndFillThePartsEvenly) {
  if (!have_metis()) GTEST_SKIP() << "built without METIS";
  // The chain of 2,000 has a sixth of the entries, so it needs one part of 5, and two of 7.
  for (const auto& [chain, parts, cuts] : {std::array{0, 7, 0}, {2000, 5, 0}, {2000, 7, 1}}) {
    const CsrHandle csr = to_csr(with_light_components(20000, chain));
    const mpimgr::Quality quality = quality_of(csr.get(), plan_of(csr.get(), parts, MPIMGR_PARTITION_GRAPH));
    EXPECT_EQ(quality.volume, cuts);
    EXPECT_LT(quality.imbalance, 1.01);
  }
}

}  // namespace sample
