// Fails on purpose, for the test of the MPI main itself.
#include <gtest/gtest.h>
#include <mpi.h>

TEST(Deliberate, FailsOnOddRanks) {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  EXPECT_TRUE(rank % 2 == 0) << "an odd rank";
}
