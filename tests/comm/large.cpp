// Every kind of operation on more than 2^31 elements, on two ranks. It needs about 17 GiB.
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <map>
#include <string>

#include "program.hpp"

namespace {

constexpr int64_t n = (int64_t{1} << 31) + 1001;
constexpr mpimgr_type type = MPIMGR_UINT8;

// A prime period shows a share that has slipped by any power of two.
constexpr int64_t period = 251 * 1024;

std::array<uint8_t, period> pattern(int seed, int scale = 1) {
  std::array<uint8_t, period> bytes{};
  for (int64_t i = 0; i < period; ++i) bytes[i] = static_cast<uint8_t>(scale * (i % 251) + seed);
  return bytes;
}

void fill(uint8_t* data, int seed) {
  const auto bytes = pattern(seed);
  for (int64_t i = 0; i < n; i += period) std::memcpy(data + i, bytes.data(), std::min(period, n - i));
}

bool holds(const void* data, int seed, int scale = 1) {
  const auto bytes = pattern(seed, scale);
  for (int64_t i = 0; i < n; i += period) {
    if (std::memcmp(static_cast<const uint8_t*>(data) + i, bytes.data(), std::min(period, n - i)) != 0)
      return false;
  }
  return true;
}

void step(const char* name) {
  if (rank == 0) std::puts(name);
  std::fflush(stdout);
}

// Each step uses seeds of its own, so that what an earlier one left cannot pass for its result.
void move_data(uint8_t* one, uint8_t* two) {
  mpimgr_request* request = nullptr;
  mpimgr_envelope envelope{};
  const int other = 1 - rank;
  step("bcast");
  fill(one, rank);
  MUST(mpimgr_bcast(world, one, n, type, 1));
  EXPECT(holds(one, 1));
  step("messages");
  fill(one, 10 + rank);
  MUST(mpimgr_sendrecv(world, one, n, two, n + 5, type, other, 0, other, 0, &envelope));
  EXPECT(envelope.count == n && holds(two, 10 + other));
  MUST(mpimgr_irecv(world, two + n, n, type, other, 0, &request));
  MUST(mpimgr_send(world, one, n, type, other, 0));
  MUST(mpimgr_wait(&request, &envelope));
  EXPECT(envelope.count == n && holds(two + n, 10 + other));
}

void collect(uint8_t* one, uint8_t* two) {
  mpimgr_request* request = nullptr;
  step("igather");
  fill(one, 15 + rank);
  MUST(mpimgr_igather(world, one, two, n, type, 1, &request));
  MUST(mpimgr_wait(&request, nullptr));
  EXPECT(rank != 1 || (holds(two, 15) && holds(two + n, 16)));
  step("iscatter");
  fill(one, 0);
  MUST(mpimgr_iscatter(world, two, one, n, type, 1, &request));
  MUST(mpimgr_wait(&request, nullptr));
  EXPECT(holds(one, 15 + rank));
  step("gather");
  fill(one, 20 + rank);
  MUST(mpimgr_gather(world, one, two, n, type, 1));
  EXPECT(rank != 1 || (holds(two, 20) && holds(two + n, 21)));
  step("scatter");
  fill(one, 0);
  MUST(mpimgr_scatter(world, two, one, n, type, 1));
  EXPECT(holds(one, 20 + rank));
  step("iallgather");
  fill(one, 30 + rank);
  MUST(mpimgr_iallgather(world, one, two, n, type, &request));
  MUST(mpimgr_wait(&request, nullptr));
  EXPECT(holds(two, 30) && holds(two + n, 31));
  step("allgather");
  fill(one, 35 + rank);
  MUST(mpimgr_allgather(world, one, two, n, type));
  EXPECT(holds(two, 35) && holds(two + n, 36));
}

void transpose(uint8_t* /*one*/, uint8_t* two) {
  step("alltoall");
  fill(two, 40 + 2 * rank);
  fill(two + n, 41 + 2 * rank);
  MUST(mpimgr_alltoall(world, two, two, n, type));
  EXPECT(holds(two, 40 + rank) && holds(two + n, 42 + rank));
  step("ialltoall");
  mpimgr_request* request = nullptr;
  MUST(mpimgr_ialltoall(world, two, two, n, type, &request));
  MUST(mpimgr_wait(&request, nullptr));
  EXPECT(holds(two, 40 + 2 * rank) && holds(two + n, 41 + 2 * rank));
}

void move_shares(uint8_t* one, uint8_t* two) {
  const std::array<int64_t, 2> counts{n, n}, swapped{n, 0};
  step("allgatherv");
  fill(one, 50 + rank);
  MUST(mpimgr_allgatherv(world, one, n, two, counts.data(), swapped.data(), type));
  EXPECT(holds(two, 51) && holds(two + n, 50));
  step("scatterv");
  MUST(mpimgr_scatterv(world, two, counts.data(), nullptr, one, n, type, 0));
  EXPECT(holds(one, 51 - rank));
  step("gatherv");
  fill(one, 60 + rank);
  MUST(mpimgr_gatherv(world, one, n, two, counts.data(), swapped.data(), type, 1));
  EXPECT(rank != 1 || (holds(two, 61) && holds(two + n, 60)));
  step("a short allgatherv with a wide gap");
  const std::array<int64_t, 2> ones{1, 1};
  MUST(mpimgr_allgatherv(world, one + 9, 1, two, ones.data(), rank == 0 ? swapped.data() : nullptr, type));
  EXPECT(two[rank == 0 ? n : 0] == 69 && two[rank] == 70);
  step("alltoallv");
  fill(one, 70 + rank);
  const std::array<int64_t, 2> across{rank * n, (1 - rank) * n};
  MUST(mpimgr_alltoallv(world, one, across.data(), nullptr, two, across.data(), counts.data(), type));
  EXPECT(holds(two + n, 71 - rank));
  step("sparse_exchange");
  const int32_t other = 1 - rank;
  const void* piece = one;
  const auto room = [](int64_t count, void** data, void* context) -> mpimgr_status {
    *data = context;
    return count == n ? MPIMGR_OK : MPIMGR_ERR_TRUNCATED;
  };
  const mpimgr_allocator allocator{0, room, two};
  MUST(mpimgr_sparse_exchange(world, 1, &other, &piece, &n, type, nullptr, nullptr, &allocator, nullptr));
  EXPECT(holds(two, 70 + other));
}

void reduce(uint8_t* one, uint8_t* two) {
  step("allreduce");
  fill(one, 80 + rank);
  MUST(mpimgr_allreduce(world, one, two, n, type, MPIMGR_SUM));
  EXPECT(holds(two, 161, 2));
  step("exscan");
  MUST(mpimgr_exscan(world, one, two, n, type, MPIMGR_SUM));
  EXPECT(rank == 0 ? holds(two, 0, 0) : holds(two, 80));
  step("reduce_scatter");
  fill(two, 90 + rank);
  fill(two + n, 100 + rank);
  MUST(mpimgr_reduce_scatter(world, two, one, n, type, MPIMGR_SUM));
  EXPECT(holds(one, 181 + 20 * rank, 2));
}

}  // namespace

// The arguments name the parts to run.
int main(int argc, char** argv) {
  const std::map<std::string, void (*)(uint8_t*, uint8_t*)> parts{{"data", move_data},
                                                                  {"collect", collect},
                                                                  {"transpose", transpose},
                                                                  {"shares", move_shares},
                                                                  {"reductions", reduce}};
  start();
  EXPECT(size == 2 && argc > 1);
  void* memory = mmap(nullptr, 3 * n, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  EXPECT(memory != MAP_FAILED);
  madvise(memory, 3 * n, MADV_HUGEPAGE);  // Page faults are much of the time.
  for (int k = 1; k < argc; ++k)
    parts.at(argv[k])(static_cast<uint8_t*>(memory), static_cast<uint8_t*>(memory) + n);
  finish();
}
