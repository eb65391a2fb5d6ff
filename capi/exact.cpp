#include "comm/exact.hpp"

#include <mpimgr/c/exact.h>

#include "base/scalar.hpp"
#include "comm.hpp"
#include "comm/call.hpp"
#include "comm/validate.hpp"

using namespace mpimgr::core;

namespace {

void describe_values(Arguments& arguments, const void* values, int64_t count, mpimgr_type type,
                     const char* name) {
  const int64_t size = value_size(type);
  require_array(values, count, size, {name, "count"});
  arguments.add(*builtin_types[type]);
  arguments.set_bytes(count * size);
}

}  // namespace

mpimgr_status mpimgr_exact_sum(mpimgr_comm* comm, const void* values, int64_t count, mpimgr_type type,
                               void* sum) {
  return guard(__func__, [&] {
    Comm& ranks = object(comm, "comm");
    const Call call(ranks, "exact_sum", [&](Arguments& arguments) {
      describe_values(arguments, values, count, type, "values");
      require(sum != nullptr, "sum is NULL");
    });
    exact_sum(ranks, values, count, type, sum);
  });
}

mpimgr_status mpimgr_exact_dot(mpimgr_comm* comm, const void* x, const void* y, int64_t count,
                               mpimgr_type type, void* dot) {
  return guard(__func__, [&] {
    Comm& ranks = object(comm, "comm");
    const Call call(ranks, "exact_dot", [&](Arguments& arguments) {
      describe_values(arguments, x, count, type, "x");
      require_array(y, count, value_size(type), {"y", "count"});
      require(dot != nullptr, "dot is NULL");
    });
    exact_dot(ranks, x, y, count, type, dot);
  });
}

mpimgr_status mpimgr_exact_allreduce(mpimgr_comm* comm, const void* send, void* recv, int64_t count,
                                     mpimgr_type type) {
  return guard(__func__, [&] {
    Comm& ranks = object(comm, "comm");
    const Call call(ranks, "exact_allreduce", [&](Arguments& arguments) {
      arguments.add("count", count);
      describe_values(arguments, send, count, type, "send");
      require_array(recv, count, value_size(type), {"recv", "count"});
    });
    exact_allreduce(ranks, send, recv, count, type);
  });
}
