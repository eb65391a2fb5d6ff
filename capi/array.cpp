#include <mpimgr/c/array.h>

#include "comm.hpp"
#include "comm/call.hpp"
#include "comm/validate.hpp"
#include "parallel_io/array_parts.hpp"
#include "parallel_io/npy_type.hpp"

using namespace mpimgr::core;

namespace {

// Checks the arguments on all ranks alike.
TypeRef agreed_element_type(Comm& comm, const void* local, int64_t count, mpimgr_type id) {
  TypeRef type;
  together(comm, [&] {
    type = find_type(id);
    require_array(local, count, *type, {"local", "count"});
  });
  require_same_scalars(comm, *type);
  return type;
}

}  // namespace

mpimgr_status mpimgr_array_write(mpimgr_comm* comm, const char* path, const void* local, int64_t count,
                                 mpimgr_type type, const char* field_names) {
  return guard(__func__, [&] {
    Comm& ranks = object(comm, "comm");
    const Call call(ranks, "array_write");
    write_array_parts(ranks, path, *agreed_element_type(ranks, local, count, type), local, count,
                      field_names);
  });
}

mpimgr_status mpimgr_array_count(mpimgr_comm* comm, const char* path, mpimgr_type type, int64_t* count) {
  return guard(__func__, [&] {
    Comm& ranks = object(comm, "comm");
    const Call call(ranks, "array_count");
    together(ranks, [&] { required(count, "count"); });
    *count = even_array_part(ranks, path, *agreed_element_type(ranks, nullptr, 0, type));
  });
}

mpimgr_status mpimgr_array_read(mpimgr_comm* comm, const char* path, void* local, int64_t count,
                                mpimgr_type type) {
  return guard(__func__, [&] {
    Comm& ranks = object(comm, "comm");
    const Call call(ranks, "array_read");
    read_array_parts(ranks, path, *agreed_element_type(ranks, local, count, type), local, count);
  });
}
