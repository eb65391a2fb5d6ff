// Collectives whose sizes all ranks know. Element i of rank r is 1000 r + i throughout.
#pragma once

#include "fixture.hpp"

inline Longs values_of(int64_t rank, int64_t count, int64_t first = 0) {
  return table(count, [&](int64_t i) { return 1000 * rank + first + i; });
}

// Over ranks 0 to ranks - 1.
inline Longs sums_of(int64_t ranks, int64_t count, int64_t first = 0) {
  return table(count, [&](int64_t i) { return 500 * ranks * (ranks - 1) + ranks * (first + i); });
}

// Runs a call blocking, then nonblocking; each out of place, then in place.
struct Form {
  bool nonblocking, in_place;

  template <class Blocking, class Nonblocking, class... Arguments>
  void operator()(Blocking blocking, Nonblocking start, Arguments... arguments) const {
    mpimgr_request* request = nullptr;
    OK(nonblocking ? start(arguments..., &request) : blocking(arguments...));
    OK(mpimgr_wait(&request, nullptr));
  }
};

inline void each_form(const std::function<void(Form, int64_t)>& test) {
  for (const int64_t count : {0, 1, 7, 1500}) {
    for (const Form form : {Form{false, false}, Form{false, true}, Form{true, false}, Form{true, true}}) {
      SCOPED_TRACE("count " + to_string(count) + (form.nonblocking ? " nonblocking" : "") +
                   (form.in_place ? " in place" : ""));
      if (count < 100 || *getenv("MPIMGR_COUNT_LIMIT") == 0) test(form, count);
    }
  }
}

TEST_P(EveryWay, BarrierHoldsEveryRankUntilTheLastArrives) {
  mpimgr_request* request = nullptr;
  int32_t done = 0;
  if (rank != last) {
    OK(mpimgr_ibarrier(world, &request));
    OK(mpimgr_test(&request, &done, nullptr));
  }
  EXPECT_EQ(0, done);
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank == last) OK(mpimgr_ibarrier(world, &request));
  OK(mpimgr_wait(&request, nullptr));
  OK(mpimgr_barrier(world));
}

TEST_P(EveryWay, BcastCopiesTheRoot) {
  each_form([&](Form call, int64_t count) {
    Longs data = values_of(rank, count);
    call(mpimgr_bcast, mpimgr_ibcast, world, data.data(), count, longs, last);
    EXPECT_EQ(values_of(last, count), data);
  });
}

TEST_P(EveryWay, ReduceAndAllreduceSum) {
  each_form([&](Form call, int64_t count) {
    const Longs mine = values_of(rank, count);
    Longs result = mine;
    const int64_t* send = call.in_place ? result.data() : mine.data();
    call(mpimgr_reduce, mpimgr_ireduce, world, send, result.data(), count, longs, MPIMGR_SUM, last);
    EXPECT_EQ(rank == last ? sums_of(size, count) : mine, result);
    std::copy(mine.begin(), mine.end(), result.begin());
    call(mpimgr_allreduce, mpimgr_iallreduce, world, send, result.data(), count, longs, MPIMGR_SUM);
    EXPECT_EQ(sums_of(size, count), result);
  });
}

TEST_P(EveryWay, ReductionsKeepRankOrderForAnOpThatDoesNotCommute) {
  const auto append_digits = [](const void* in, void* inout, int64_t count, mpimgr_type, void*) {
    for (int64_t i = 0; i < count; ++i) {
      int64_t& right = static_cast<int64_t*>(inout)[i];
      right = std::stoll(to_string(static_cast<const int64_t*>(in)[i]) + to_string(right));
    }
  };
  mpimgr_op op = 0;
  OK(mpimgr_op_create(append_digits, nullptr, nullptr, &op));
  Longs digits(5, rank + 1);
  mpimgr_request* request = nullptr;
  OK(mpimgr_iallreduce(world, digits.data(), digits.data(), 5, longs, op, &request));
  FAILS(MPIMGR_ERR_ARGUMENT, "identity", mpimgr_exscan(world, nullptr, nullptr, 0, longs, op));
  OK(mpimgr_op_free(&op));
  OK(mpimgr_wait(&request, nullptr));
  EXPECT_EQ(Longs(5, std::stoll(std::string("123456789").substr(0, size))), digits);
}

TEST_P(EveryWay, ScansSumTheLowerRanks) {
  each_form([&](Form form, int64_t count) {
    if (form.nonblocking) return;
    const Longs mine = values_of(rank, count);
    Longs scanned = mine, below = mine, least = mine;
    OK(mpimgr_scan(world, (form.in_place ? scanned : mine).data(), scanned.data(), count, longs, MPIMGR_SUM));
    OK(mpimgr_exscan(world, (form.in_place ? below : mine).data(), below.data(), count, longs, MPIMGR_SUM));
    OK(mpimgr_exscan(world, (form.in_place ? least : mine).data(), least.data(), count, longs, MPIMGR_MIN));
    EXPECT_EQ(sums_of(rank + 1, count), scanned);
    EXPECT_EQ(sums_of(rank, count), below);
    EXPECT_EQ(rank == 0 ? Longs(count, INT64_MAX) : values_of(0, count), least);
  });
}

TEST_P(EveryWay, ReduceScatterGivesEachRankItsPartOfTheSum) {
  each_form([&](Form form, int64_t count) {
    if (form.nonblocking) return;
    Longs all = values_of(rank, count * size), apart(count);
    int64_t* recv = form.in_place ? all.data() : apart.data();
    OK(mpimgr_reduce_scatter(world, all.data(), recv, count, longs, MPIMGR_SUM));
    EXPECT_EQ(sums_of(size, count, rank * count), Longs(recv, recv + count));

    const Longs counts = table(size, [&](int64_t r) { return r * count; });
    all = values_of(rank, count * size * last / 2);
    apart.resize(counts[rank]);
    recv = form.in_place ? all.data() : apart.data();
    OK(mpimgr_reduce_scatterv(world, all.data(), recv, counts.data(), longs, MPIMGR_SUM));
    EXPECT_EQ(sums_of(size, counts[rank], count * rank * (rank - 1) / 2), Longs(recv, recv + counts[rank]));
  });
}

TEST_P(EveryWay, GathersJoinInRankOrder) {
  each_form([&](Form call, int64_t count) {
    const Longs mine = values_of(rank, count);
    const Longs joined = table(count * size, [&](int64_t k) { return 1000 * (k / count) + k % count; });
    const Longs own_slot = table(
        count * size, [&](int64_t k) { return call.in_place && k / count == rank ? joined[k] : untouched; });
    Longs all = own_slot;
    call(mpimgr_gather, mpimgr_igather, world, (call.in_place && rank == last ? all : mine).data(),
         rank == last ? all.data() : nullptr, count, longs, last);
    EXPECT_EQ(rank == last ? joined : own_slot, all);
    all = own_slot;
    call(mpimgr_allgather, mpimgr_iallgather, world, (call.in_place ? all : mine).data(), all.data(), count,
         longs);
    EXPECT_EQ(joined, all);
    all = joined;
    call(mpimgr_allgather, mpimgr_iallgather, world, all.data() + rank * count, all.data(), count, longs);
    EXPECT_EQ(joined, all);
  });
}

TEST_P(EveryWay, ScatterAndAlltoallDealShares) {
  each_form([&](Form call, int64_t count) {
    Longs all = values_of(rank, count * size), mine(count), turned(count * size);
    const bool stays = call.in_place && rank == last;
    call(mpimgr_scatter, mpimgr_iscatter, world, rank == last ? all.data() : nullptr,
         (stays ? all : mine).data(), count, longs, last);
    EXPECT_EQ(stays ? Longs(count) : values_of(last, count, rank * count), mine);
    EXPECT_EQ(values_of(rank, count * size), all);
    Longs& result = call.in_place ? all : turned;
    call(mpimgr_alltoall, mpimgr_ialltoall, world, all.data(), result.data(), count, longs);
    EXPECT_EQ(table(count * size, [&](int64_t k) { return 1000 * (k / count) + rank * count + k % count; }),
              result);
  });
}

TEST_P(EveryWay, TypesWithGapsLeaveThemUntouched) {
  mpimgr_type every_other = 0;
  OK(mpimgr_type_strided(longs, 1, 1, 1, 2, nullptr, &every_other));
  each_form([&](Form call, int64_t count) {
    const Longs mine = table(2 * count, [&](int64_t k) { return 1000 * rank + k / 2; });
    Longs all(2 * count * size, untouched), sum(2 * count, untouched);
    call(mpimgr_allgather, mpimgr_iallgather, world, mine.data(), all.data(), count, every_other);
    call(mpimgr_allreduce, mpimgr_iallreduce, world, mine.data(), sum.data(), count, every_other, MPIMGR_MAX);
    EXPECT_EQ(
        table(2 * count * size,
              [&](int64_t k) { return k % 2 == 1 ? untouched : 1000 * (k / 2 / count) + k / 2 % count; }),
        all);
    EXPECT_EQ(table(2 * count, [&](int64_t k) { return k % 2 == 1 ? untouched : 1000 * last + k / 2; }), sum);
  });
  OK(mpimgr_type_free(&every_other));
}

// For the v forms: rank r has (r + 2) % 3 * 4 elements, so some have none. With gaps, the shares lie 500
// apart in falling rank order.
struct Spread {
  Spread(
      int size, bool gaps,
      const std::function<int64_t(int64_t)>& count_of = [](int64_t r) { return (r + 2) % 3 * 4; })
      : counts(table(size, count_of)), gaps(gaps) {
    for (int r = 0; r < size; ++r)
      starts.push_back(gaps ? 500 * (size - r) : r == 0 ? 0 : starts[r - 1] + counts[r - 1]);
  }
  const int64_t* displacements() const { return gaps ? starts.data() : nullptr; }
  // Holds the shares of all ranks, or of one; value(r, i) is element i of rank r's.
  Longs array(
      int only = -1, const std::function<int64_t(int64_t, int64_t)>& value = [](int64_t r, int64_t i) {
        return 1000 * r + i;
      }) const {
    Longs all(gaps ? starts[0] + 100 : starts.back() + counts.back(), untouched);
    for (int r = 0; r < std::ssize(counts); ++r) {
      for (int64_t i = 0; i < counts[r] && (only < 0 || only == r); ++i) all[starts[r] + i] = value(r, i);
    }
    return all;
  }

  Longs counts, starts;
  bool gaps;
};

TEST_P(EveryWay, VFormsPlaceSharesAndLeaveGaps) {
  for (const int variant : {0, 1, 2, 3}) {
    const bool in_place = variant >= 2, stays = in_place && rank == last;
    // Ranks need not lay their arrays out alike.
    const Spread spread(size, (variant + rank) % 2 == 1);
    const Longs mine = values_of(rank, spread.counts[rank]), blank = spread.array(in_place ? rank : size);
    const int64_t* root_counts = rank == last ? spread.counts.data() : nullptr;
    Longs all = blank;
    OK(mpimgr_gatherv(world, (stays ? all : mine).data(), mine.size(), all.data(), root_counts,
                      spread.displacements(), longs, last));
    EXPECT_EQ(rank == last ? spread.array() : blank, all);

    Longs part(mine.size(), untouched);
    OK(mpimgr_scatterv(world, rank == last ? all.data() : nullptr, root_counts, spread.displacements(),
                       (stays ? all : part).data(), part.size(), longs, last));
    EXPECT_EQ(stays ? Longs(mine.size(), untouched) : mine, part);

    all = blank;
    OK(mpimgr_allgatherv(world, (in_place ? all : mine).data(), mine.size(), all.data(), spread.counts.data(),
                         spread.displacements(), longs));
    EXPECT_EQ(spread.array(), all);
  }
}

TEST_P(EveryWay, AlltoallvTransposes) {
  for (const bool in_place : {false, true}) {
    // The last rank has nothing to exchange, and passes null arrays.
    const auto between = [&](int64_t from, int64_t to) {
      return from == last || to == last ? 0 : (from + (in_place ? 1 : 2) * to + 1) % 3 * 4;
    };
    const Spread out(size, rank == 0 && size > 1, [&](int64_t to) { return between(rank, to); });
    const Spread in(size, out.gaps, [&](int64_t from) { return between(from, rank); });
    Longs send = out.array(-1, [&](int64_t to, int64_t i) { return 1000 * rank + 100 * to + i; }),
          apart = in.array(size);
    Longs& recv = in_place ? send : apart;
    OK(mpimgr_alltoallv(world, send.data(), in_place ? nullptr : out.counts.data(), out.displacements(),
                        recv.data(), in.counts.data(), in.displacements(), longs));
    EXPECT_EQ(in.array(-1, [&](int64_t from, int64_t i) { return 1000 * from + 100 * rank + i; }), recv);
  }
}

TEST_P(EveryWay, SameOnAllRanksUsesTheTypesEquality) {
  const auto same = [&](const std::vector<double>& values) {
    int32_t answer = -1;
    OK(mpimgr_same_on_all_ranks(world, values.data(), values.size(), MPIMGR_FLOAT64, &answer));
    return answer == 1;
  };
  EXPECT_TRUE(same({}));
  EXPECT_TRUE(same({1, 2, 3, 4, rank == last ? -0.0 : 0.0}));
  EXPECT_FALSE(same({1, __builtin_nan("")}));
  EXPECT_EQ(size == 1, same({1, 2, 3, 4, rank == last ? 5.0 : 6.0}));
  EXPECT_EQ(size == 1, same(std::vector<double>(rank == last ? 2 : 3)));
}

TEST_F(World, SameOnAllRanksSeesTheEndOfALongArray) {
  Longs values(600'000);
  values.back() = rank == last ? 1 : 0;
  int32_t same = -1;
  OK(mpimgr_same_on_all_ranks(world, values.data(), values.size(), longs, &same));
  EXPECT_EQ(size == 1 ? 1 : 0, same);
}

TEST_F(World, ReductionsThatMpiGetsWrongAreRight) {
  uint64_t most = rank == last ? UINT64_MAX : 1;
  OK(mpimgr_allreduce(world, &most, &most, 1, MPIMGR_UINT64, MPIMGR_MAX));
  EXPECT_EQ(UINT64_MAX, most);
  std::vector<uint8_t> bytes(4096, 200);
  OK(mpimgr_allreduce(world, bytes.data(), bytes.data(), bytes.size(), MPIMGR_UINT8, MPIMGR_SUM));
  EXPECT_EQ(std::vector<uint8_t>(4096, 200 * size % 256), bytes);
  double real = 1;
  FAILS(MPIMGR_ERR_ARGUMENT, "float64",
        mpimgr_allreduce(world, &real, &real, 1, MPIMGR_FLOAT64, MPIMGR_LAND));
}

TEST_P(EveryWay, BadArgumentsAreNamed) {
  int64_t x = 0;
  const Longs ones(size, 1), negative(size, -1), huge(size, INT64_MAX / 2);
  Longs all(size);
  constexpr mpimgr_status bad = MPIMGR_ERR_ARGUMENT;
  FAILS(bad, "root is " + to_string(size), mpimgr_bcast(world, &x, 1, longs, size));
  FAILS(bad, "count is -1", mpimgr_bcast(world, &x, -1, longs, 0));
  FAILS(bad, "more than memory can hold", mpimgr_allgather(world, &x, &x, int64_t{1} << 45, longs));
  FAILS(bad, "recv is NULL", mpimgr_allreduce(world, &x, nullptr, 1, longs, MPIMGR_SUM));
  FAILS(bad, "9999", mpimgr_alltoall(world, &x, &x, 1, 9999));
  FAILS(bad, "recv_counts is NULL", mpimgr_allgatherv(world, &x, 1, all.data(), nullptr, nullptr, longs));
  FAILS(bad, "recv_counts[0] is -1",
        mpimgr_allgatherv(world, &x, 1, all.data(), negative.data(), nullptr, longs));
  FAILS(bad, "recv_displacements[0] is -1",
        mpimgr_allgatherv(world, &x, 1, all.data(), ones.data(), negative.data(), longs));
  FAILS(bad, "more than memory can hold",
        mpimgr_allgatherv(world, &x, 1, all.data(), ones.data(), huge.data(), longs));
  FAILS(bad, "send_count is 0, but recv_counts[",
        mpimgr_allgatherv(world, &x, 0, all.data(), ones.data(), nullptr, longs));
  mpimgr_request* request = nullptr;
  FAILS(bad, "root is -1", mpimgr_ibcast(world, &x, 1, longs, -1, &request));
  FAILS(bad, "out is NULL", mpimgr_ibarrier(world, nullptr));
  EXPECT_EQ(nullptr, request);
  FAILS(MPIMGR_ERR_HANDLE, "mpimgr_barrier: comm is a null handle", mpimgr_barrier(nullptr));
  expect_usable();
}

TEST_F(World, AgreeGivesEveryRankTheLowestFailure) {
  OK(mpimgr_agree(world, MPIMGR_OK, nullptr));
  const std::string mine = "no file on rank " + to_string(rank);
  EXPECT_EQ(MPIMGR_ERR_IO, mpimgr_agree(world, rank >= size / 2 ? MPIMGR_ERR_IO : MPIMGR_OK, mine.c_str()));
  EXPECT_EQ("no file on rank " + to_string(size / 2), mpimgr_last_error());
  EXPECT_EQ(MPIMGR_ERR_IO, mpimgr_agree(world, MPIMGR_ERR_IO, mpimgr_last_error()));
  EXPECT_EQ("no file on rank " + to_string(size / 2), mpimgr_last_error());
}
