#pragma once

#include <climits>
#include <cmath>
#include <numeric>
#include <tuple>

#include "fixture.hpp"

inline std::tuple<std::string, int64_t, int64_t> name_size_extent(mpimgr_type type) {
  const char* name = "";
  int64_t size = -1, extent = -1;
  mpimgr_type_name(type, &name);
  mpimgr_type_size(type, &size);
  mpimgr_type_extent(type, &extent);
  return {name, size, extent};
}

TEST_F(Registry, BuiltInTypesHaveTheirNamesAndTheSizesOfC) {
  const std::tuple<const char*, mpimgr_type, int64_t> types[] = {
      {"byte", MPIMGR_BYTE, 1},
      {"int8", MPIMGR_INT8, 1},
      {"uint16", MPIMGR_UINT16, 2},
      {"char", MPIMGR_CHAR, 1},
      {"wchar", MPIMGR_WCHAR, sizeof(wchar_t)},
      {"bool", MPIMGR_BOOL, sizeof(bool)},
      {"logical", MPIMGR_LOGICAL, 4},
      {"short", MPIMGR_SHORT, sizeof(short)},
      {"int", MPIMGR_INT, sizeof(int)},
      {"unsigned_long", MPIMGR_UNSIGNED_LONG, sizeof(long)},
      {"size_t", MPIMGR_SIZE_T, sizeof(size_t)},
      {"float32", MPIMGR_FLOAT, 4},
      {"double", MPIMGR_FLOAT64, 8},
      {"long_double", MPIMGR_LONG_DOUBLE, sizeof(long double)},
      {"complex64", MPIMGR_COMPLEX64, 8},
      {"complex128", MPIMGR_COMPLEX128, 16},
      {"complex_long_double", MPIMGR_COMPLEX_LONG_DOUBLE, 2 * sizeof(long double)}};
  for (const auto& [name, id, bytes] : types) {
    mpimgr_type found = 0;
    ASSERT_OK(mpimgr_type_find(name, &found));
    EXPECT_EQ(found, id) << name;
    MPI_Datatype datatype = MPI_DATATYPE_NULL;
    int mpi_bytes = 0;
    ASSERT_OK(mpimgr_type_mpi(id, &datatype));
    MPI_Type_size(datatype, &mpi_bytes);
    EXPECT_EQ(mpi_bytes, bytes) << name;
    EXPECT_EQ(std::get<2>(name_size_extent(id)), bytes) << name;
  }
  EXPECT_EQ(name_size_extent(MPIMGR_FLOAT32_LOC), std::tuple("float32_loc", 12, 16));
}

TEST_F(Registry, NestedStructsTravelWithoutTheirGaps) {
  struct Pair {
    int32_t id;
    Sample samples[2];
  };
  mpimgr_type inner = sample_type("sample"), outer = 0;
  const int64_t offsets[] = {offsetof(Pair, samples), offsetof(Pair, id)}, lengths[] = {2, 1};
  const mpimgr_type types[] = {inner, MPIMGR_INT32};
  ASSERT_OK(mpimgr_type_struct(2, offsets, lengths, types, sizeof(Pair), nullptr, &outer));
  ASSERT_OK(mpimgr_type_free(&inner));
  EXPECT_EQ(name_size_extent(outer), std::tuple("struct{sample[2], int32}", 42, sizeof(Pair)));

  Pair pairs[3];
  std::memset(pairs, rank, sizeof pairs);
  if (rank == last) pairs[2] = {7, {{1, 'a', {2, 3}, 4}, {5, 'b', {6, 7}, 8}}};
  ASSERT_OK(mpimgr_bcast(world, pairs, 3, outer, last));
  const Sample& got = pairs[2].samples[1];
  EXPECT_EQ(std::tuple(pairs[2].id, got.tag, got.position[1], got.weight), std::tuple(7, 'b', 7, 8));
  EXPECT_EQ(got.skipped, rank == last ? 5 : rank * 0x0101010101010101);
  ASSERT_OK(mpimgr_type_free(&outer));
}

TEST_F(Registry, AStridedTypeIsAColumnOfAMatrix) {
  mpimgr_type column = 0;
  ASSERT_OK(mpimgr_type_strided(MPIMGR_INT32, 3, 1, 4, 1, nullptr, &column));
  std::vector<int32_t> matrix(12), sums(12, -1);
  std::iota(matrix.begin(), matrix.end(), 0);
  ASSERT_OK(mpimgr_allreduce(world, &matrix[1], &sums[1], 2, column, MPIMGR_SUM));
  for (int i = 0; i < 12; ++i) EXPECT_EQ(sums[i], i % 4 == 1 || i % 4 == 2 ? size * i : -1) << i;

  mpimgr_request* request = nullptr;
  std::vector<int32_t> received(6);
  ASSERT_OK(mpimgr_isend(world, &matrix[2], 2, column, (rank + 1) % size, 0, &request));
  ASSERT_OK(mpimgr_type_free(&column));
  ASSERT_OK(mpimgr_recv(world, received.data(), 6, MPIMGR_INT32, MPIMGR_ANY_SOURCE, 0, nullptr));
  ASSERT_OK(mpimgr_wait(&request, nullptr));
  EXPECT_EQ(received, std::vector<int32_t>({2, 6, 10, 3, 7, 11}));
}

TEST_F(Registry, AnArrayMayBeLongerThanAnInt) {
  constexpr int64_t length = 3 * (int64_t{1} << 30) + 5;
  mpimgr_type type = 0;
  MPI_Datatype datatype = MPI_DATATYPE_NULL;
  ASSERT_OK(mpimgr_type_strided(MPIMGR_INT16, length, 1, 2, 0, nullptr, &type));
  ASSERT_OK(mpimgr_type_mpi(type, &datatype));
  MPI_Count bytes = 0, first = 0, span = 0;
  MPI_Type_size_x(datatype, &bytes);
  MPI_Type_get_true_extent_x(datatype, &first, &span);
  EXPECT_EQ(std::tuple(bytes, first, span), std::tuple(2 * length, 0, 4 * length - 2));
  ASSERT_OK(mpimgr_type_free(&type));
}

TEST_F(Registry, ANativeDatatypeIsCopiedAndComparedByItsScalars) {
  struct Record {
    int32_t id;
    double values[3];
  };
  MPI_Datatype ends = MPI_DATATYPE_NULL, record = MPI_DATATYPE_NULL;
  MPI_Type_vector(2, 1, 2, MPI_DOUBLE, &ends);
  const int lengths[] = {1, 1};
  const MPI_Aint offsets[] = {offsetof(Record, id), offsetof(Record, values)};
  const MPI_Datatype types[] = {MPI_INT, ends};
  MPI_Type_create_struct(2, lengths, offsets, types, &record);
  mpimgr_type type = 0;
  ASSERT_OK(mpimgr_type_from_mpi(record, "record", &type));
  MPI_Type_free(&record);
  MPI_Type_free(&ends);
  EXPECT_EQ(name_size_extent(type), std::tuple("record", 20, sizeof(Record)));

  Record records[] = {{1, {rank == 0 ? 0.0 : -0.0, 1.0 * rank, 2}}, {2, {3, NAN, 4}}};
  int32_t same = 0;
  ASSERT_OK(mpimgr_same_on_all_ranks(world, records, 2, type, &same));
  EXPECT_EQ(same, 1);
  records[1].values[2] = rank;
  ASSERT_OK(mpimgr_same_on_all_ranks(world, records, 2, type, &same));
  EXPECT_EQ(same, size == 1);
  ASSERT_OK(mpimgr_bcast(world, records, 2, type, last));
  EXPECT_EQ(std::tuple(records[0].values[1], records[1].values[2]), std::tuple(rank, last));
  EXPECT_TRUE(refused(mpimgr_allreduce(world, records, records, 2, type, MPIMGR_SUM),
                      "does not fit the type record"));
  ASSERT_OK(mpimgr_type_free(&type));
}

TEST_F(Registry, APredefinedDatatypeAndOpBehaveAsTheBuiltInOnes) {
  mpimgr_type type = 0;
  mpimgr_op op = 0;
  ASSERT_OK(mpimgr_type_from_mpi(MPI_UNSIGNED_LONG, nullptr, &type));
  ASSERT_OK(mpimgr_op_from_mpi(MPI_MAX, nullptr, &op));
  unsigned long value = rank == last ? ULONG_MAX : 1;
  ASSERT_OK(mpimgr_allreduce(world, &value, &value, 1, type, op));
  EXPECT_EQ(value, ULONG_MAX);
  EXPECT_TRUE(refused(mpimgr_allreduce(world, &value, &value, 1, MPIMGR_COMPLEX64, op), "op is max"));
  ASSERT_OK(mpimgr_type_free(&type));
  ASSERT_OK(mpimgr_op_free(&op));
}

TEST_F(Registry, ATypeOutlivesFinalize) {
  mpimgr_type type = sample_type();
  for (int round = 0; round < 2; ++round) {
    Sample sample{0, 'x', {1.0 * rank, 0}, 0};
    ASSERT_OK(mpimgr_bcast(world, &sample, 1, type, last));
    EXPECT_EQ(sample.position[0], last);
    TearDown();
    SetUp();
  }
  ASSERT_OK(mpimgr_type_free(&type));
}

TEST_F(Registry, ANameBelongsToOneTypeUntilItIsFreed) {
  mpimgr_type type = sample_type("sample"), found = 0, other = 1;
  ASSERT_OK(mpimgr_type_find("sample", &found));
  EXPECT_EQ(found, type);
  EXPECT_TRUE(
      refused(mpimgr_type_array(MPIMGR_INT, 2, "sample", &other), "'sample', which another type has"));
  EXPECT_TRUE(refused(mpimgr_type_array(MPIMGR_INT, 2, "double", &other), "another type"));
  EXPECT_EQ(other, 0);
  ASSERT_OK(mpimgr_type_free(&type));
  ASSERT_OK(mpimgr_type_free(&type));
  EXPECT_TRUE(refused(mpimgr_type_find("sample", &other), "no type is named 'sample'"));
  type = sample_type("sample");
  EXPECT_TRUE(refused(mpimgr_type_free(&found), "which has been freed"));
  ASSERT_OK(mpimgr_type_free(&type));
}

TEST_F(Registry, BadLayoutsAndIdsAreErrorsThatNameTheCause) {
  mpimgr_type out = 0;
  const auto two_fields = [&](int64_t offset, int64_t length, mpimgr_type type, int64_t extent) {
    const int64_t offsets[] = {0, offset}, lengths[] = {1, length};
    const mpimgr_type types[] = {MPIMGR_DOUBLE, type};
    return mpimgr_type_struct(2, offsets, lengths, types, extent, nullptr, &out);
  };
  EXPECT_TRUE(refused(two_fields(4, 1, MPIMGR_INT, 16), "offsets[1] is 4, inside field 0, which ends at 8"));
  EXPECT_TRUE(refused(two_fields(-8, 1, MPIMGR_INT, 16), "offsets[1] is -8"));
  EXPECT_TRUE(refused(two_fields(8, 3, MPIMGR_INT, 16), "field 1 ends at byte 20, but extent is 16"));
  EXPECT_TRUE(refused(two_fields(8, 0, MPIMGR_INT, 16), "lengths[1] is 0"));
  EXPECT_TRUE(refused(two_fields(8, INT64_MAX, MPIMGR_INT, 16), "does not fit in 64 bits"));
  EXPECT_TRUE(refused(two_fields(8, 1, 63, 16), "types[1]: type is 63, which is not a known type"));
  EXPECT_TRUE(refused(mpimgr_type_struct(-1, nullptr, nullptr, nullptr, 8, nullptr, &out), "fields is -1"));
  EXPECT_TRUE(refused(mpimgr_type_struct(1, nullptr, nullptr, nullptr, 8, nullptr, &out), "types is NULL"));
  EXPECT_TRUE(refused(mpimgr_type_array(MPIMGR_INT, 0, nullptr, &out), "length is 0"));
  EXPECT_TRUE(refused(mpimgr_type_array(MPIMGR_INT, INT64_MAX, nullptr, &out), "does not fit"));
  EXPECT_TRUE(refused(mpimgr_type_array(MPIMGR_INT, 1, nullptr, nullptr), "out is NULL"));
  EXPECT_TRUE(refused(mpimgr_type_strided(MPIMGR_INT, 2, 3, 2, 0, nullptr, &out), "stride is 2"));
  EXPECT_TRUE(refused(mpimgr_type_strided(MPIMGR_INT, 2, 1, 2, -1, nullptr, &out), "extent is -1"));
  EXPECT_TRUE(refused(mpimgr_type_from_mpi(MPI_DATATYPE_NULL, nullptr, &out), "null or unknown"));
  for (const int32_t handle : {-1, 12345}) {
    EXPECT_TRUE(refused(mpimgr_type_from_native(handle, nullptr, &out), "null or unknown"));
    EXPECT_TRUE(refused(mpimgr_op_from_native(handle, nullptr, &out), "null or unknown"));
  }
  EXPECT_TRUE(refused(mpimgr_type_find(nullptr, &out), "name is NULL"));
  EXPECT_TRUE(refused(mpimgr_type_free(&(out = MPIMGR_INT)), "int32, which is built in"));
  int64_t bytes = 0;
  for (const mpimgr_type id : {0, -1, 20, MPIMGR_LOC, INT32_MAX, INT32_MIN}) {
    EXPECT_TRUE(refused(mpimgr_type_size(id, &bytes), "not a known type")) << id;
  }
  mpimgr_status status = MPIMGR_OK;
  mpimgr_type nested = sample_type();
  for (int depth = 0; depth < 100 && status == MPIMGR_OK; ++depth) {
    mpimgr_type inner = nested;
    status = mpimgr_type_array(inner, 1, nullptr, &nested);
    mpimgr_type_free(&inner);
  }
  EXPECT_TRUE(refused(status, "nested more than 64 deep"));
}
