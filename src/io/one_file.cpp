#include "io/one_file.hpp"

#include "base/mix.hpp"

namespace mpimgr::core::io {
namespace {

std::uint64_t checksum_of(const PlainFile& file) {
  constexpr int64_t block = 1 << 18, word = sizeof(std::uint64_t);
  Buffer<std::uint64_t> words(block / word);
  std::uint64_t sum = 0;
  for (int64_t offset = 0; offset < file.size(); offset += block) {
    const int64_t bytes = std::min(block, file.size() - offset), count = divide_up(bytes, word);
    words[count - 1] = 0;
    file.read_at(offset, words.data(), bytes);
    for (int64_t k = 0; k < count; ++k) sum += mix(words[k] ^ mix(offset + k));
  }
  return sum;
}

}  // namespace

void require_one_file(Team& team, const PlainFile& file) {
  FileIdentity first = file.identity();
  team.broadcast(first);
  const bool is_other = file.identity() != first;
  int64_t others = is_other ? 1 : 0;
  team.sum({&others, 1});
  if (others == 0) return;
  std::uint64_t mine = 0;
  team.together([&] {
    file.require_size(first.size, team.rank());
    if (is_other || team.rank() == 0) mine = checksum_of(file);
  });
  std::uint64_t first_sum = mine;
  team.broadcast(first_sum);
  team.together([&] {
    if (!is_other || mine == first_sum) return;
    fail(MPIMGR_ERR_IO, file.path(), ": the file has other contents on rank ", team.rank(),
         " than on rank 0; it is changing, or the ranks see different files");
  });
}

}  // namespace mpimgr::core::io
