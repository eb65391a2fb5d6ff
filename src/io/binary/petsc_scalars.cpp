#include "io/binary/petsc_scalars.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

namespace mpimgr::core::io {
namespace {

template <class Real>
struct ScalarHalves {
  Real first, second;
};

template <class Real>
Buffer<ScalarHalves<Real>> sample_halves(const PlainFile& file, std::span<const ValueRun> runs) {
  constexpr int64_t most = 8192;
  Buffer<ScalarHalves<Real>> sample;
  for (const auto [offset, count] : runs)
    file.read_at(offset, sample.extend(std::min(count, most)),
                 std::min(count, most) * sizeof(ScalarHalves<Real>));
  swap_if_foreign({NumberType::Kind::real, sizeof(Real), std::endian::big},
                  reinterpret_cast<std::byte*>(sample.data()), 2 * sample.size());
  return sample;
}

bool has_size_between(double value, double least, double most) {
  return std::abs(value) >= least && std::abs(value) < most;
}

// Values such as i or -1 + i. As doubles they would be about 5e-315, or have a gap of 16 zeros amid the
// fraction. A float that was widened can have such a gap too, but then only the top 3 bits of its second
// half.
bool is_round_complex(ScalarHalves<float> value) {
  const auto first = std::bit_cast<std::uint32_t>(value.first),
             second = std::bit_cast<std::uint32_t>(value.second);
  return value.first == 0 || (first << 16 == 0 && second << 16 == 0 && second << 3 != 0);
}

// The second half of a double is the end of its fraction. Taken as a float it has any size, and an everyday
// one only 3 times in 10, whereas an imaginary part nearly always has. Values that repeat in either half, as
// a constant with rounding errors does, are no independent evidence.
bool looks_like_complex64(std::span<const ScalarHalves<float>> sample) {
  constexpr size_t convincing = 16, cost_of_an_odd_one = 4;
  std::set<std::uint32_t> firsts, everyday, odd;
  bool any_round = false;
  for (const ScalarHalves<float> value : sample) {
    if (value.second == 0) continue;
    const std::uint32_t leading_bits = std::bit_cast<std::uint32_t>(value.second) >> 16;
    if (!has_size_between(value.second, 0x1p-48, 0x1p32)) {
      odd.insert(leading_bits);
      continue;
    }
    everyday.insert(leading_bits);
    firsts.insert(std::bit_cast<std::uint32_t>(value.first));
    any_round = any_round || is_round_complex(value);
  }
  return (any_round && odd.empty()) ||
         std::min(firsts.size(), everyday.size()) >= convincing + cost_of_an_odd_one * odd.size();
}

// Whether each value is 0, or has parts of an everyday size that a float can add up. The end of a double's
// fraction does that 2 times in 10.
bool is_ordinary_complex64(std::span<const ScalarHalves<float>> sample) {
  return std::ranges::all_of(sample, [](ScalarHalves<float> value) {
    const double real = std::abs(value.first), imaginary = std::abs(value.second);
    return imaginary == 0 || (real == 0 ? has_size_between(imaginary, 0x1p-48, 0x1p48)
                                        : has_size_between(imaginary, real * 0x1p-20, real * 0x1p20));
  });
}

// Whether two doubles differ by a power of 2 and are not round, as those of a scaled stencil do. As complex
// numbers they would have the same imaginary part, and real parts that agree in their last 20 bits alone.
bool has_scaled_doubles(std::span<const ScalarHalves<float>> sample) {
  constexpr int fraction_bits = 52;
  std::map<std::uint64_t, std::uint64_t> exponent_by_fraction;
  return std::ranges::any_of(sample, [&](ScalarHalves<float> value) {
    const std::uint64_t high = std::bit_cast<std::uint32_t>(value.first) & INT32_MAX;
    const std::uint64_t bits = high << 32 | std::bit_cast<std::uint32_t>(value.second);
    const std::uint64_t exponent = bits >> fraction_bits, fraction = bits ^ (exponent << fraction_bits);
    // Floats that differ by a power of 2 have exponents that are a multiple of 8 apart as doubles.
    return high << 48 != 0 && value.second != 0 &&
           (exponent_by_fraction.try_emplace(fraction, exponent).first->second - exponent) % 8 != 0;
  });
}

ScalarEvidence weigh_complex64(std::span<const ScalarHalves<float>> sample) {
  if (looks_like_complex64(sample)) return ScalarEvidence::other;
  if (!is_ordinary_complex64(sample) || has_scaled_doubles(sample)) return ScalarEvidence::usual;
  const auto any = [&](float ScalarHalves<float>::* half) {
    return std::ranges::any_of(sample, [](float part) { return part != 0; }, half);
  };
  if (any(&ScalarHalves<float>::second)) return ScalarEvidence::either;
  return any(&ScalarHalves<float>::first) ? ScalarEvidence::either_real : ScalarEvidence::usual;
}

// A float128 has a wider exponent than a double, so its first half reads as a real part near 2, whatever its
// own size: 1 reads as 1.9375. Its second half reads as an imaginary part of any size, or as 0 if the value
// is round.
bool looks_like_float128(std::span<const ScalarHalves<double>> sample) {
  bool all_near_two = true, all_very_near_two = true, any_absurd = false, any_one = false;
  for (const auto [first, second] : sample) {
    if (first == 0) continue;
    all_near_two = all_near_two && has_size_between(first, 0x1p-6, 0x1p8);
    all_very_near_two = all_very_near_two && has_size_between(first, 1.5, 3);
    any_absurd = any_absurd || has_size_between(second, 0x1p200, HUGE_VAL);
    any_one = any_one || (std::abs(first) == 1.9375 && second == 0);
  }
  return (all_near_two && any_absurd) || (all_very_near_two && any_one);
}

}  // namespace

ScalarEvidence weigh_scalars(const PlainFile& file, std::span<const ValueRun> runs, int64_t size) {
  if (size == sizeof(double)) return weigh_complex64(sample_halves<float>(file, runs));
  return looks_like_float128(sample_halves<double>(file, runs)) ? ScalarEvidence::other
                                                                : ScalarEvidence::usual;
}

}  // namespace mpimgr::core::io
