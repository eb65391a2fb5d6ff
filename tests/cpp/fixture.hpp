// What the tests of the C++ interface share.
#pragma once

#include <gtest/gtest.h>

#include <mpimgr/mpimgr.hpp>

using Ints = std::vector<int>;
using Counts = std::vector<std::int64_t>;
using Strings = std::vector<std::string>;

namespace physics {

enum class Kind : std::uint8_t { electron, muon };

struct Particle {
  Kind kind;
  double position[2];
  std::pair<short, std::array<float, 2>> extra;
  bool operator==(const Particle&) const = default;
};
MPIMGR_STRUCT(Particle, kind, position, extra);

inline Particle particle(int rank) { return {Kind::muon, {1.0 * rank, 2}, {3, {4, 5.0F * rank}}}; }

}  // namespace physics

// {make(0), ..., make(count - 1)}
template <class F>
auto series(int count, F make) {
  std::vector<decltype(make(0))> values;
  values.reserve(count);
  for (int i = 0; i < count; ++i) values.push_back(make(i));
  return values;
}

inline Ints from(int first, int count, int step = 1) {
  Ints values(count);
  for (int i = 0; i < count; ++i) values[i] = first + i * step;
  return values;
}

// Rank r's own vector and string have r elements, so rank 0's are empty.
inline Ints ints_of(int rank) { return from(10 * rank, rank); }
inline std::string text_of(int rank) { return std::string(rank, static_cast<char>('a' + rank)); }

inline Ints all_ints(int ranks) {
  Ints all;
  for (int rank = 0; rank < ranks; ++rank) {
    for (const int value : ints_of(rank)) all.push_back(value);
  }
  return all;
}

// The message of the exception of that type, or "".
template <class Exception>
std::string thrown(const std::function<void()>& call) {
  try {
    call();
  } catch (const Exception& error) {
    return error.what();
  }
  return "";
}

#define EXPECT_ERROR(Exception, words, ...) \
  EXPECT_PRED_FORMAT2(testing::IsSubstring, words, thrown<mpimgr::Exception>([&] { (void)(__VA_ARGS__); }))

class Cpp : public testing::Test {
 protected:
  const mpimgr::Environment environment;
  const mpimgr::Comm world = mpimgr::Comm::world();
  const int rank = world.rank(), size = world.size(), root = size - 1;
  const int next = (rank + 1) % size, previous = (rank + size - 1) % size;
  const int triangle = size * (size - 1) / 2;  // The sum of the ranks.
  const Counts rising = series(size, [](int r) { return std::int64_t{r}; });
};
