// Making communicators, and asking about them.
#pragma once

#include <array>
#include <bit>
#include <sstream>

#include "fixture.hpp"

inline int32_t ask(mpimgr_status (*query)(const mpimgr_comm*, int32_t*), const mpimgr_comm* comm) {
  int32_t answer = -99;
  OK(query(comm, &answer));
  return answer;
}

inline Longs place_in(const mpimgr_comm* comm) {
  return {ask(mpimgr_comm_rank, comm), ask(mpimgr_comm_size, comm)};
}

inline int32_t relation(const mpimgr_comm* a, const mpimgr_comm* b) {
  int32_t answer = 0;
  OK(mpimgr_comm_compare(a, b, &answer));
  return answer;
}

TEST_P(EveryWay, SplitAndSubgroupChooseAndOrderRanks) {
  mpimgr_comm* part = nullptr;
  EXPECT_EQ((Longs{rank, size}), place_in(world));
  OK(mpimgr_comm_split(world, rank == 0 ? MPIMGR_NO_COLOR : rank % 2, -rank, &part));
  EXPECT_EQ(rank == 0, part == nullptr);
  const int64_t members = rank % 2 == 1 ? size / 2 : last / 2;
  if (part != nullptr) {
    EXPECT_EQ((Longs{members - 1 - (rank - 1) / 2, members}), place_in(part));
    EXPECT_EQ(MPIMGR_COMM_UNEQUAL, relation(world, part));
  }
  OK(mpimgr_comm_free(&part));

  std::vector<int32_t> falling(size);
  for (int k = 0; k < size; ++k) falling[k] = last - k;
  OK(mpimgr_comm_subgroup(world, falling.data(), size, &part));
  EXPECT_EQ((Longs{last - rank, size}), place_in(part));
  EXPECT_EQ(size == 1 ? MPIMGR_COMM_CONGRUENT : MPIMGR_COMM_SIMILAR, relation(world, part));
  EXPECT_EQ(MPIMGR_COMM_IDENTICAL, relation(part, part));
  OK(mpimgr_comm_free(&part));
  OK(mpimgr_comm_subgroup(world, falling.data(), 1, &part));
  EXPECT_EQ(rank == last, part != nullptr);
  OK(mpimgr_comm_free(&part));
}

TEST_F(World, OneRanksBadArgumentFailsANewCommunicatorOnAll) {
  mpimgr_comm* made = nullptr;
  const std::array<int32_t, 2> twice{0, 0}, too_many{size + 1, 0};
  FAILS(MPIMGR_ERR_ARGUMENT, "color is -5", mpimgr_comm_split(world, rank == last ? -5 : 0, 0, &made));
  FAILS(MPIMGR_ERR_ARGUMENT, "out is NULL", mpimgr_comm_dup(world, rank == last ? nullptr : &made));
  FAILS(MPIMGR_ERR_ARGUMENT, "shape[0] is", mpimgr_comm_cartesian(world, 2, too_many.data(), nullptr, &made));
  FAILS(MPIMGR_ERR_ARGUMENT, "MPI_COMM_NULL", mpimgr_comm_from_mpi(MPI_COMM_NULL, &made));
  FAILS(MPIMGR_ERR_ARGUMENT, "not an MPI communicator", mpimgr_comm_from_native(123456, &made));
  if (size > 1) {
    FAILS(MPIMGR_ERR_ARGUMENT, "are both 0", mpimgr_comm_subgroup(world, twice.data(), 2, &made));
    FAILS(MPIMGR_ERR_MISMATCH, "list of ranks differs", mpimgr_comm_subgroup(world, &rank, 1, &made));
  }
  EXPECT_EQ(nullptr, made);
  expect_usable();
}

TEST_F(World, AGridHasCoordinatesAndNeighbours) {
  const std::array<int32_t, 2> periodic{0, 1};
  std::array<int32_t, 2> shape{}, wraps{}, at{};
  mpimgr_comm* grid = nullptr;
  OK(mpimgr_comm_cartesian(world, 2, nullptr, periodic.data(), &grid));
  EXPECT_EQ((Longs{0, 2}),
            (Longs{ask(mpimgr_comm_grid_dimensions, world), ask(mpimgr_comm_grid_dimensions, grid)}));
  OK(mpimgr_comm_grid_shape(grid, 2, shape.data(), wraps.data()));
  const int columns = size == 4 || size == 6 ? 2 : 1, rows = size / columns;
  EXPECT_EQ((Longs{rows, columns, 0, 1}), (Longs{shape[0], shape[1], wraps[0], wraps[1]}));
  OK(mpimgr_comm_grid_coordinates(grid, rank, 2, at.data()));
  EXPECT_EQ((Longs{rank / columns, rank % columns}), (Longs{at[0], at[1]}));

  int32_t behind = 0, ahead = 0;
  OK(mpimgr_comm_grid_shift(grid, 0, 1, &behind, &ahead));
  EXPECT_EQ(at[0] == 0 ? MPIMGR_NO_RANK : rank - columns, behind);
  EXPECT_EQ(at[0] == rows - 1 ? MPIMGR_NO_RANK : rank + columns, ahead);
  OK(mpimgr_comm_grid_shift(grid, 1, INT32_MAX, &behind, &ahead));
  EXPECT_EQ(Longs(2, rank ^ (columns - 1)), (Longs{behind, ahead}));
  at[1] -= 3 * columns;
  OK(mpimgr_comm_grid_rank(grid, 2, at.data(), &ahead));
  EXPECT_EQ(rank, ahead);
  FAILS(MPIMGR_ERR_ARGUMENT, "dimensions is 1, but the grid has 2",
        mpimgr_comm_grid_shape(grid, 1, nullptr, nullptr));
  FAILS(MPIMGR_ERR_ARGUMENT, "not a grid", mpimgr_comm_grid_coordinates(world, 0, 2, at.data()));
  OK(mpimgr_comm_free(&grid));
  OK(mpimgr_comm_cartesian(world, 32, nullptr, nullptr, &grid));
  OK(mpimgr_comm_free(&grid));
}

// TEST_NODE_SIZES, such as "3 1 2", says how the launcher laid the ranks out.
TEST_F(World, NodesAreCounted) {
  const char* given = getenv("TEST_NODE_SIZES");
  std::istringstream sizes(given != nullptr ? given : to_string(size));
  Longs place;
  int nodes = 0;
  bool powers = std::has_single_bit<unsigned>(size);
  for (int first = 0, ranks = 0; sizes >> ranks; first += ranks, ++nodes) {
    if (rank >= first) place = {rank - first, ranks};
    powers = powers && std::has_single_bit<unsigned>(ranks);
  }
  EXPECT_EQ(place, (Longs{ask(mpimgr_comm_node_rank, world), ask(mpimgr_comm_node_size, world)}));
  EXPECT_EQ(nodes, ask(mpimgr_comm_node_count, world));
  EXPECT_EQ(powers, ask(mpimgr_comm_is_power_of_two, world) == 1);
  mpimgr_comm* node = nullptr;
  OK(mpimgr_comm_split_by_node(world, &node));
  EXPECT_EQ(place, place_in(node));
  EXPECT_EQ(1, ask(mpimgr_comm_node_count, node));
  OK(mpimgr_comm_free(&node));
}

TEST_F(World, TheHostsCommunicatorIsDuplicatedAndLeftAsItWas) {
  MPI_Comm hosts = MPI_COMM_NULL, native = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, rank % 2, 0, &hosts);
  MPI_Comm_set_name(hosts, "ocean");
  mpimgr_comm* comm = nullptr;
  OK(mpimgr_comm_from_mpi(hosts, &comm));
  OK(mpimgr_comm_mpi(comm, &native));
  int compared = 0;
  MPI_Comm_compare(hosts, native, &compared);
  EXPECT_EQ(MPI_CONGRUENT, compared);
  for (MPI_Comm original : {hosts, MPI_COMM_WORLD}) {
    MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
    MPI_Comm_get_errhandler(original, &handler);
    EXPECT_EQ(MPI_ERRORS_ARE_FATAL, handler);
    MPI_Errhandler_free(&handler);
  }
  MPI_Comm_free(&hosts);
  OK(mpimgr_barrier(comm));
  const char* name = nullptr;
  OK(mpimgr_comm_name(comm, &name));
  EXPECT_STREQ("ocean", name);
  FAILS(MPIMGR_ERR_ARGUMENT, "at most 63", mpimgr_comm_set_name(comm, std::string(64, 'x').c_str()));
  OK(mpimgr_comm_free(&comm));
  FAILS(MPIMGR_ERR_MPI, "compiled against another MPI", mpimgr_require_mpi_abi(MPIMGR_ABI_OTHER));
}

TEST_F(World, TypesAndOpsCrossAsMpiHandles) {
  mpimgr_type type = 0;
  mpimgr_op op = 0;
  OK(mpimgr_type_from_mpi(MPI_INT64_T, nullptr, &type));
  OK(mpimgr_op_from_mpi(MPI_SUM, nullptr, &op));
  MPI_Datatype datatype = MPI_DATATYPE_NULL;
  MPI_Op native = MPI_OP_NULL;
  OK(mpimgr_op_mpi(op, type, &datatype, &native));
  int64_t ranks = 1;
  MPI_Allreduce(MPI_IN_PLACE, &ranks, 1, datatype, native, MPI_COMM_WORLD);
  EXPECT_EQ(size, ranks);
  int bytes = 0;
  OK(mpimgr_type_mpi(MPIMGR_COMPLEX128, &datatype));
  MPI_Type_size(datatype, &bytes);
  EXPECT_EQ(16, bytes);
  OK(mpimgr_type_free(&type));
  OK(mpimgr_op_free(&op));
}

TEST_F(World, PairsNestAndTheHostsMpiOutlivesThem) {
  OK(mpimgr_init(nullptr));
  OK(mpimgr_finalize());
  expect_usable();
  mpimgr_comm* self = nullptr;
  OK(mpimgr_comm_free(&world));
  OK(mpimgr_finalize());
  FAILS(MPIMGR_ERR_STATE, "no mpimgr_init", mpimgr_finalize());
  FAILS(MPIMGR_ERR_STATE, "call mpimgr_init first", mpimgr_comm_self(&self));
  OK(mpimgr_init(nullptr));
  OK(mpimgr_comm_self(&self));
  EXPECT_EQ((Longs{0, 1}), place_in(self));
  OK(mpimgr_comm_free(&self));
}

TEST_F(World, TheLibraryDescribesItsMpi) {
  mpimgr_library_info info{};
  OK(mpimgr_get_library_info(&info));
#ifdef OPEN_MPI
  EXPECT_STREQ("Open MPI", info.mpi_vendor);
  EXPECT_EQ(to_string(OMPI_MAJOR_VERSION) + "." + to_string(OMPI_MINOR_VERSION) + "." +
                to_string(OMPI_RELEASE_VERSION),
            info.mpi_version);
#elif defined(MPICH_VERSION)
  EXPECT_STREQ("MPICH", info.mpi_vendor);
  EXPECT_STREQ(MPICH_VERSION, info.mpi_version);
#endif
  EXPECT_EQ(to_string(MPI_VERSION) + "." + to_string(MPI_SUBVERSION), info.mpi_standard);
  EXPECT_EQ(MPIMGR_THREAD_MULTIPLE, info.thread_level);
}

TEST_F(World, TimersMustNest) {
  OK(mpimgr_timer_start("outer"));
  OK(mpimgr_timer_start("inner"));
  FAILS(MPIMGR_ERR_STATE, "the innermost timer is 'inner'", mpimgr_timer_stop("outer"));
  OK(mpimgr_timer_stop("inner"));
  OK(mpimgr_timer_stop("outer"));
  FAILS(MPIMGR_ERR_STATE, "no timer is running", mpimgr_timer_stop("outer"));
}
