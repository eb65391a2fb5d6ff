// A world to test on, in each of the ways that the library can carry out a call.
#pragma once

#include <gtest/gtest.h>
#include <mpimgr/mpimgr.h>
#include <mpimgr/native.h>

#include <cstdlib>
#include <functional>
#include <string>
#include <vector>

#define OK(call) expect_status((call), MPIMGR_OK, "", __FILE__, __LINE__)
#define FAILS(status, words, call) expect_status((call), (status), (words), __FILE__, __LINE__)

inline void expect_status(mpimgr_status got, mpimgr_status status, const std::string& words, const char* file,
                          int line) {
  const std::string message = got == MPIMGR_OK ? "no error" : mpimgr_last_error();
  if (got == status && message.find(words) != std::string::npos) return;
  ADD_FAILURE_AT(file, line) << "expected " << mpimgr_status_name(status) << " '" << words << "', but got "
                             << mpimgr_status_name(got) << ": " << message;
}

using Longs = std::vector<int64_t>;
using std::to_string;
constexpr mpimgr_type longs = MPIMGR_INT64;
constexpr int64_t untouched = -7;

// {f(0), ..., f(count - 1)}
inline Longs table(int64_t count, const std::function<int64_t(int64_t)>& f) {
  Longs values;
  for (int64_t i = 0; i < count; ++i) values.push_back(f(i));
  return values;
}

template <class T = int64_t>
std::vector<T> take(mpimgr_buffer*& buffer) {
  void* data = nullptr;
  int64_t count = 0;
  OK(mpimgr_buffer_data(buffer, &data, &count));
  std::vector<T> values(static_cast<T*>(data), static_cast<T*>(data) + count);
  OK(mpimgr_buffer_free(&buffer));
  return values;
}

struct Mode {
  const char* name;
  const char* count_limit;
  int32_t check;
  double timeout;
};

class World : public testing::Test {
 protected:
  virtual Mode mode() const { return {"", "", 0, 0}; }

  void SetUp() override {
    setenv("MPIMGR_COUNT_LIMIT", mode().count_limit, 1);
    mpimgr_init_options options{};
    options.check = mode().check;
    options.timeout = mode().timeout;
    OK(mpimgr_init(&options));
    OK(mpimgr_comm_world(&world));
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    last = size - 1;
    next = (rank + 1) % size;
    previous = (rank + last) % size;
  }
  void TearDown() override {
    OK(mpimgr_comm_free(&world));
    OK(mpimgr_finalize());
  }
  void expect_usable() {
    int64_t ranks = 1;
    OK(mpimgr_allreduce(world, &ranks, &ranks, 1, longs, MPIMGR_SUM));
    EXPECT_EQ(size, ranks);
  }

  mpimgr_comm* world = nullptr;
  int rank = 0, size = 0, last = 0, next = 0, previous = 0;
};

class Checked : public World {
  Mode mode() const override { return {"", "", 1, 0}; }
};

class EveryWay : public World, public testing::WithParamInterface<Mode> {
  Mode mode() const override { return GetParam(); }
};

INSTANTIATE_TEST_SUITE_P(, EveryWay,
                         testing::Values(Mode{"plain", "", 0, 0}, Mode{"chunked", "3", 0, 0},
                                         Mode{"wide_chunks", "250", 0, 0}, Mode{"checked", "", 1, 0},
                                         Mode{"limited_and_chunked", "3", 0, 100}),
                         [](const auto& info) { return info.param.name; });
