// Exchanges and domains, through the public headers. The topics are in the headers at the end, so that they
// are compiled once.
#include <gtest/gtest.h>

#include <functional>
#include <mpimgr/mpimgr.hpp>

namespace {

class OnWorld : public testing::Test {
 protected:
  const mpimgr::Environment env;
  const mpimgr::Comm world = mpimgr::Comm::world();
  const int last = world.size() - 1;
};

std::string error_of(const std::function<void()>& call) {
  try {
    call();
  } catch (const mpimgr::Error& error) {
    return error.what();
  }
  return "no error";
}

}  // namespace

#include "cancel_tests.hpp"
#include "checkpoint_tests.hpp"
#include "domain_tests.hpp"
#include "exact_sum_tests.hpp"
#include "subarray_tests.hpp"
#include "whole_field_tests.hpp"
