#pragma once

#include <map>

#include "fixture.hpp"

TEST_F(Cpp, BcastResizesContainersAndFillsViews) {
  Ints values = ints_of(rank), fixed{rank, rank, rank};
  world.bcast(values, root);
  EXPECT_EQ(values, ints_of(root));
  world.bcast(std::span(fixed).first(2), root);
  EXPECT_EQ(fixed, Ints({root, root, rank}));
  EXPECT_TRUE(world.bcast_value(physics::particle(rank), root) == physics::particle(root));
  EXPECT_EQ(world.bcast_value(text_of(rank), 0), "");
  EXPECT_ERROR(ArgumentError, "root is", world.bcast(fixed[0], size));
}

TEST_F(Cpp, GatherTakesOneThingARank) {
  EXPECT_EQ(world.gather(rank, root), from(0, rank == root ? size : 0));
  EXPECT_TRUE(world.gather(ints_of(rank), root) == series(rank == root ? size : 0, ints_of));
  EXPECT_EQ(world.allgather(text_of(rank)), series(size, text_of));
  EXPECT_TRUE(world.allgather(physics::particle(rank)) == series(size, physics::particle));
  EXPECT_TRUE(world.allgather(rank == root) == series(size, [&](int r) { return r == root; }));
}

TEST_F(Cpp, GatherFillsEqualSharesAndWorksInPlace) {
  Ints all;
  world.gather(from(2 * rank, 2), all, root);
  EXPECT_EQ(all, from(0, rank == root ? 2 * size : 0));
  all.assign(size, -1);
  all[rank] = rank;
  world.allgather(all[rank], all);
  EXPECT_EQ(all, from(0, size));
  EXPECT_ERROR(TruncatedError, "out holds", world.allgather(Ints{1, 2}, std::span(all)));
}

TEST_F(Cpp, ScatterGivesOnePieceOrAnEqualShareARank) {
  auto pieces = series(rank == root ? size : 0, ints_of);
  EXPECT_EQ(world.scatter(pieces, root), ints_of(rank));
  EXPECT_EQ(world.scatter(from(5, size), root), 5 + rank);
  Ints all = from(0, rank == root ? 2 * size : 0);
  EXPECT_EQ(world.scatter_evenly(all, root), from(2 * rank, 2));
  world.scatter(all, all, root);
  EXPECT_EQ(all, from(2 * rank, 2));
  pieces.resize(size);
  world.scatter(pieces, pieces[0], root);
  EXPECT_EQ(pieces[0], ints_of(rank));
}

TEST_F(Cpp, AScatterThatDoesNotFitFailsOnAllRanks) {
  EXPECT_ERROR(ArgumentError, "pieces are given for", world.scatter(series(size + 1, ints_of), root));
  EXPECT_ERROR(ArgumentError, "0 pieces are given for", world.scatter(Ints(), root));
  EXPECT_ERROR(ArgumentError, "root is", world.scatter(series(size, ints_of), -1));
  Ints room(2);
  EXPECT_ERROR(TruncatedError, "scatter",
               world.scatter(Ints(2 * size), std::span(room).first(rank == 0 ? 1 : 2), root));
  Ints all(2 * size, 7);
  if (rank == root) {
    EXPECT_EQ(thrown<mpimgr::TruncatedError>([&] { world.scatter(all, all, root); }).empty(), size == 1);
  } else {
    EXPECT_ERROR(TruncatedError, "scatter", world.scatter(all, std::span(room).first(1), root));
  }
  EXPECT_EQ(all, Ints(2 * size, 7));
  if (size == 1) return;
  EXPECT_ERROR(ArgumentError, "divide", world.scatter_evenly(Ints(size + 1), root));
  EXPECT_ERROR(ArgumentError, "divide", world.scatter_evenly(Strings(size + 1), root));
}

TEST_F(Cpp, AlltoallTransposes) {
  Ints row = from(rank * size, size);
  EXPECT_EQ(world.alltoall(row), from(rank, size, size));
  world.alltoall(row, row);
  EXPECT_EQ(row, from(rank, size, size));
}

TEST_F(Cpp, VFormsFindTheCounts) {
  const auto everywhere = world.allgatherv(ints_of(rank));
  EXPECT_EQ(everywhere.values, all_ints(size));
  EXPECT_EQ(everywhere.counts, rising);
  EXPECT_EQ(world.gatherv(ints_of(rank), root).values, all_ints(rank == root ? size : 0));
  EXPECT_EQ(world.scatterv(everywhere.values, rising, root), ints_of(rank));
  const auto arrived = world.alltoallv(everywhere.values, rising);
  EXPECT_EQ(arrived.counts, Counts(size, rank));
  EXPECT_EQ(Ints(arrived.values.end() - rank, arrived.values.end()), ints_of(rank));
  Ints grown = ints_of(rank);
  world.allgatherv(grown, grown);
  EXPECT_EQ(grown, all_ints(size));
  EXPECT_EQ(world.concatenate(std::to_string(rank)), std::string("0123456", size));
  EXPECT_ERROR(ArgumentError, "the counts reach", world.scatterv(Ints(), Counts(size, 1), root));
  EXPECT_ERROR(ArgumentError, "0 counts are given", world.alltoallv(Ints(), Counts(rank == root ? 0 : size)));
}

TEST_F(Cpp, VFormsWithSlicesLeaveTheGaps) {
  const Counts ones(size, 1), spaced = series(size, [](int r) { return std::int64_t{2} * r; });
  const Ints expected = series(2 * size, [](int i) { return i % 2 == 0 ? i / 2 : -1; });
  Ints all(2 * size, -1);
  world.gatherv(rank, all, {ones, spaced}, root);
  EXPECT_EQ(all, rank == root ? expected : Ints(2 * size, -1));
  all[2 * rank] = rank;
  world.allgatherv(all[2 * rank], all, {ones, spaced});
  EXPECT_EQ(all, expected);
  EXPECT_EQ(world.scatterv(all, {ones, spaced}, root), Ints{rank});
  Ints packed;
  world.alltoallv(all, {ones, spaced}, packed, ones);
  EXPECT_EQ(packed, Ints(size, rank));
  EXPECT_ERROR(TruncatedError, "out holds", world.allgatherv(rank, std::span(packed).first(size - 1), ones));
}

TEST_F(Cpp, ASparseExchangeLearnsItsSources) {
  std::map<int, Ints> messages;
  if (rank % 2 == 0) messages[root] = ints_of(rank);
  const auto delivered = world.sparse_exchange(messages);
  const Ints sources = from(0, rank == root ? (size + 1) / 2 : 0, 2);
  EXPECT_EQ(delivered.sources, sources);
  EXPECT_EQ(delivered.counts, Counts(sources.begin(), sources.end()));
  EXPECT_EQ(delivered.values.empty() ? -1 : delivered.values.back(),
            rank == root && size > 2 ? 11 * sources.back() - 1 : -1);
}
