#include "kernels/values.hpp"

#include <bit>

namespace mpimgr::core {
namespace {

constexpr int most_codes = 256;
constexpr int bucket_bits = 11;

template <int Size>
uint64_t bucket_of(const std::byte* item) {
  uint64_t hash = 0;
  for (int at = 0; at < Size; at += 8) {
    uint64_t word = 0;
    std::memcpy(&word, item + at, sizeof word);
    hash = std::rotl(hash, 11) + word;
  }
  return ((hash ^ (hash >> 29)) * 0x9e3779b97f4a7c15) >> (64 - bucket_bits);
}

// Codes the sequence, and returns the number of distinct items, or 0 as soon as there are more than `limit`.
template <int Size>
int encode(const Bytes& sequence, int limit, std::byte* table, uint8_t* codes) {
  std::array<int16_t, 1 << bucket_bits> buckets;
  buckets.fill(-1);
  int distinct = 0;
  for (const std::byte *item = sequence.begin(), *end = sequence.end(); item != end; item += Size) {
    uint64_t at = bucket_of<Size>(item);
    while (buckets[at] >= 0 && std::memcmp(table + buckets[at] * Size, item, Size) != 0) {
      at = (at + 1) % buckets.size();
    }
    if (buckets[at] < 0) [[unlikely]] {
      if (distinct == limit) return 0;
      std::memcpy(table + distinct * Size, item, Size);
      buckets[at] = static_cast<int16_t>(distinct++);
    }
    *codes++ = static_cast<uint8_t>(buckets[at]);
  }
  return distinct;
}

}  // namespace

const std::byte* Values::sequence(int64_t item_size, Bytes& scratch) const {
  if (!coded()) return items.data();
  scratch.clear();
  scratch.resize(codes.size() * item_size);
  for (int64_t k = 0; k < codes.size(); ++k) {
    std::memcpy(&scratch[k * item_size], &items[codes[k] * item_size], item_size);
  }
  return scratch.data();
}

Values store_values(const Bytes& sequence, int64_t item_size, bool try_codes, Arena& arena) {
  const int64_t count = sequence.size() / item_size;
  const int limit = static_cast<int>(std::min<int64_t>(most_codes, count / 4));
  if (try_codes && limit > 0) {
    // Item sizes are the powers of two from 8 to 128.
    constexpr std::array encoders = {encode<8>, encode<16>, encode<32>, encode<64>, encode<128>};
    Bytes table(limit * item_size);
    Buffer<uint8_t> codes(count);
    const int distinct = encoders[std::countr_zero(static_cast<uint64_t>(item_size)) - 3](
        sequence, limit, table.data(), codes.data());
    if (distinct > 0) return {arena.copy(table.data(), distinct * item_size), arena.copy(codes)};
  }
  return {arena.copy(sequence), {}};
}

}  // namespace mpimgr::core
