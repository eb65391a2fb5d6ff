#include "parallel_io/array_parts.hpp"

#include "comm/together.hpp"
#include "parallel_io/npy_array.hpp"
#include "parallel_io/rank_team.hpp"
#include "registry/elements.hpp"
#include "registry/layouts.hpp"

namespace mpimgr::core {
namespace {

struct ArrayPart {
  ArrayPart(Comm& comm, int64_t local_count) : length(local_count), count(local_count) {
    RankTeam ranks(comm);
    start = ranks.sum_before(count);
    ranks.sum({&length, 1});
  }
  ArrayBox box() const { return {{&length, 1}, {&start, 1}, {&count, 1}}; }

  int64_t length, start = 0, count;
};

}  // namespace

void write_array_parts(Comm& comm, const char* path, const Type& type, const void* local, int64_t count,
                       const char* field_names) {
  const ArrayPart part(comm, count);
  std::vector<std::string> names;
  Bytes packed;
  together(comm, [&] {
    if (comm.rank() == 0) names = split_field_names(field_names);
    if (type.dense) return;
    packed.resize(checked_multiply(count, type.size, "the array's size"));
    pack(type, local, count, packed.data());
  });
  write_npy(comm, path, type, part.box(), type.dense ? static_cast<const std::byte*>(local) : packed.data(),
            names);
}

void read_array_parts(Comm& comm, const char* path, const Type& type, void* local, int64_t count) {
  const ArrayPart part(comm, count);
  if (type.dense) return read_npy(comm, path, type, part.box(), static_cast<std::byte*>(local));
  Bytes packed;
  together(comm, [&] { packed.resize(checked_multiply(count, type.size, "the array's size")); });
  read_npy(comm, path, type, part.box(), packed.data());
  together(comm, [&] { unpack(type, packed.data(), count, local); });
}

int64_t even_array_part(Comm& comm, const char* path, const Type& type) {
  const int64_t length = npy_length(comm, path, type);
  return length / comm.size() + (comm.rank() < length % comm.size() ? 1 : 0);
}

}  // namespace mpimgr::core
