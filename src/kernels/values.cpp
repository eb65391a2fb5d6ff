#include "kernels/values.hpp"

#include <bit>
#include <cmath>
#include <optional>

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

// Fills `codes` and returns the table, or returns nothing if more than `limit` items differ.
Bytes table_of_items(const Bytes& sequence, int64_t item_size, int64_t limit, Buffer<uint8_t>& codes) {
  if (limit == 0) return {};
  // Item sizes are the powers of two from 8 to 128.
  constexpr std::array encoders = {encode<8>, encode<16>, encode<32>, encode<64>, encode<128>};
  const auto encoder = encoders.at(std::countr_zero(static_cast<uint64_t>(item_size)) - 3);
  Bytes table(limit * item_size);
  codes.resize(sequence.size() / item_size);
  table.resize(encoder(sequence, static_cast<int>(limit), table.data(), codes.data()) * item_size);
  return table;
}

// Only the table and the changed items are coded anew. Nothing if the table would grow too long.
std::optional<Values> changed_table(const Values& values, std::span<const ValueChange> changes,
                                    int64_t value_size, int64_t item_size, Arena& arena) {
  Bytes items(std::span<const std::byte>(values.items.data(), values.items.size()));
  Buffer<int64_t> changed;
  const int shift = std::countr_zero(static_cast<uint64_t>(item_size));
  for (const ValueChange& change : changes) {
    const int64_t at = change.place * value_size, item = at >> shift;
    if (changed.empty() || changed.end()[-1] != item) {
      changed.push_back(item);
      std::memcpy(items.extend(item_size), &values.items[values.codes[item] * item_size], item_size);
    }
    std::memcpy(items.end() - item_size + (at & (item_size - 1)), change.value, value_size);
  }
  Buffer<uint8_t> codes;
  const Bytes table = table_of_items(items, item_size, most_codes, codes);
  if (table.empty()) return std::nullopt;
  // In single precision a table may have equal items, so even its own codes may change.
  Values fresh;
  fresh.items = arena.copy(table);
  fresh.codes = arena.allocate<uint8_t>(values.codes.size());
  std::ranges::transform(values.codes, fresh.codes.begin(),
                         [now = codes.data()](uint8_t code) { return now[code]; });
  for (int64_t k = 0; k < changed.size(); ++k)
    fresh.codes[changed[k]] = codes[codes.size() - changed.size() + k];
  return fresh;
}

template <int Size>
void decode(const Values& values, std::byte* out) {
  const auto* table = reinterpret_cast<const Bits<Size>*>(values.items.data());
  std::ranges::transform(values.codes, reinterpret_cast<Bits<Size>*>(out),
                         [=](uint8_t code) { return table[code]; });
}

// The bits of a complex value.
template <class Word>
struct [[gnu::may_alias]] ComplexBits {
  static constexpr Word sign = Word{1} << (8 * sizeof(Word) - 1);
  Word real, imaginary;
};

// Leaves only the real parts in `items`, and notes that in `values`, unless one has an imaginary part.
template <class Word>
void drop_imaginary_parts(Bytes& items, Arena& arena, Values& values) {
  using Complex = ComplexBits<Word>;
  const auto* numbers = reinterpret_cast<const Complex*>(items.data());
  const int64_t count = items.size() / sizeof(Complex);
  Word signs = 0;
  for (int64_t k = 0; k < count; ++k) {
    if ((numbers[k].imaginary & ~Complex::sign) != 0) return;
    signs |= numbers[k].imaginary;
  }
  if (signs != 0) {
    values.negative_zeros = arena.allocate<uint64_t>(divide_up(count, 64));
    std::ranges::fill(values.negative_zeros, 0);
    for (int64_t k = 0; k < count; ++k) {
      values.negative_zeros[k / 64] |= uint64_t{numbers[k].imaginary != 0} << k % 64;
    }
  }
  auto* reals = reinterpret_cast<Word*>(items.data());
  for (int64_t k = 0; k < count; ++k) reals[k] = numbers[k].real;
  items.resize(items.size() / 2);
  values.real_size = sizeof(Word);
}

// Writes one stored item out in full.
template <class Word>
void restore_imaginary_parts(const Values& values, int64_t item, int64_t item_size, std::byte* out) {
  using Complex = ComplexBits<Word>;
  const int64_t count = item_size / sizeof(Complex);
  const auto* reals = reinterpret_cast<const Word*>(values.items.data());
  auto* to = reinterpret_cast<Complex*>(out);
  for (int64_t k = item * count; k < (item + 1) * count; ++k) {
    const bool negative =
        !values.negative_zeros.empty() && (values.negative_zeros[k / 64] >> k % 64 & 1) != 0;
    *to++ = {reals[k], negative ? Complex::sign : 0};
  }
}

}  // namespace

const std::byte* Values::sequence(int64_t item_size, Bytes& scratch) const {
  if (plain()) return items.data();
  const int64_t count = coded() ? codes.size() : items.size() / (item_size / 2);
  scratch.clear();
  scratch.resize(count * item_size);
  if (!real_parts_only()) {
    constexpr std::array decoders = {decode<8>, decode<16>, decode<32>, decode<64>, decode<128>};
    decoders.at(std::countr_zero(static_cast<uint64_t>(item_size)) - 3)(*this, scratch.data());
    return scratch.data();
  }
  const auto restore =
      real_size == sizeof(float) ? restore_imaginary_parts<uint32_t> : restore_imaginary_parts<uint64_t>;
  for (int64_t k = 0; k < count; ++k)
    restore(*this, coded() ? codes[k] : k, item_size, &scratch[k * item_size]);
  return scratch.data();
}

void Values::read(int64_t place, int64_t value_size, int64_t item_size, void* out) const {
  int64_t at = place * value_size;
  if (coded())
    at = codes[at >> std::countr_zero(static_cast<uint64_t>(item_size))] * item_size + (at & (item_size - 1));
  if (!real_parts_only()) {
    std::memcpy(out, &items[at], value_size);
    return;
  }
  std::memset(out, 0, value_size);
  std::memcpy(out, &items[at / 2], real_size);
}

Values store_values(Bytes& sequence, int64_t item_size, Compression compression, ValueArenas& arenas) {
  Values values;
  Bytes table;
  if (compression.codes) {
    Buffer<uint8_t> codes;
    table = table_of_items(sequence, item_size,
                           std::min<int64_t>(most_codes, sequence.size() / item_size / 4), codes);
    if (!table.empty()) values.codes = arenas.compressed.copy(codes);
  }
  Bytes& items = values.coded() ? table : sequence;
  if (compression.real_size == sizeof(float))
    drop_imaginary_parts<uint32_t>(items, arenas.compressed, values);
  if (compression.real_size == sizeof(double))
    drop_imaginary_parts<uint64_t>(items, arenas.compressed, values);
  values.items = (values.coded() || values.real_parts_only() ? arenas.compressed : arenas.plain).take(items);
  return values;
}

Values changed_values(const Values& values, std::span<const ValueChange> changes, int64_t value_size,
                      int64_t item_size, Compression compression, ValueArenas& arenas) {
  if (!values.real_parts_only()) {
    if (auto fresh = changed_table(values, changes, value_size, item_size, arenas.compressed))
      return std::move(*fresh);
  }
  Bytes sequence;
  values.sequence(item_size, sequence);
  for (const ValueChange& change : changes)
    std::memcpy(&sequence[change.place * value_size], change.value, value_size);
  return store_values(sequence, item_size, compression, arenas);
}

void round_to_single(const double* from, int64_t count, double factor, float* to) {
  for (int64_t k = 0; k < count; ++k) {
    const double scaled = from[k] * factor;
    to[k] = static_cast<float>(std::abs(scaled) < 0x1p-80 ? 0 : scaled);
  }
}

Values in_single_precision(const Values& values, double factor, ValueArenas& arenas) {
  Values single = values;
  single.real_size /= 2;
  single.items =
      (values.plain() ? arenas.plain : arenas.compressed).allocate<std::byte>(values.items.size() / 2);
  round_to_single(reinterpret_cast<const double*>(values.items.data()),
                  values.items.size() / int64_t{sizeof(double)}, factor,
                  reinterpret_cast<float*>(single.items.data()));
  return single;
}

}  // namespace mpimgr::core
