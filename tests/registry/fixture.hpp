// What the registry's MPI tests share.
#pragma once

#include <gtest/gtest.h>
#include <mpimgr/mpimgr.h>
#include <mpimgr/native.h>

#include <cstddef>
#include <cstring>
#include <string>
#include <vector>

#define ASSERT_OK(call) ASSERT_EQ(call, MPIMGR_OK) << mpimgr_last_error()

// An argument error whose message has these words.
inline testing::AssertionResult refused(mpimgr_status status, const std::string& words) {
  if (status == MPIMGR_ERR_ARGUMENT && std::strstr(mpimgr_last_error(), words.c_str()) != nullptr) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << mpimgr_status_name(status) << ": " << mpimgr_last_error();
}

// It has gaps at its start, in its middle and at its end.
struct Sample {
  int64_t skipped;
  char tag;
  double position[2];
  int16_t weight;
};

inline mpimgr_type sample_type(const char* name = nullptr) {
  const int64_t offsets[] = {offsetof(Sample, tag), offsetof(Sample, position), offsetof(Sample, weight)};
  const int64_t lengths[] = {1, 2, 1};
  const mpimgr_type types[] = {MPIMGR_CHAR, MPIMGR_DOUBLE, MPIMGR_SHORT};
  mpimgr_type type = 0;
  EXPECT_EQ(mpimgr_type_struct(3, offsets, lengths, types, sizeof(Sample), name, &type), MPIMGR_OK);
  return type;
}

class Registry : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_OK(mpimgr_init(nullptr));
    ASSERT_OK(mpimgr_comm_world(&world));
    mpimgr_comm_rank(world, &rank);
    mpimgr_comm_size(world, &size);
    last = size - 1;
  }
  void TearDown() override {
    ASSERT_OK(mpimgr_comm_free(&world));
    ASSERT_OK(mpimgr_finalize());
  }

  mpimgr_comm* world = nullptr;
  int32_t rank = 0, size = 0, last = 0;
};
