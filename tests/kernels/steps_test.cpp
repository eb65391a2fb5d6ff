// The kernels that work on vectors, on every SIMD target of this processor, against plain loops. The solvers'
// tests reach them too, but these need no MPI, so they also run under an emulator.
#include <gtest/gtest.h>

#include <functional>
#include <random>
#include <set>

#include "base/exact_arrays.hpp"
#include "kernels/exact_products.hpp"
#include "kernels/pauli_passes.hpp"
#include "kernels/target.hpp"
#include "kernels/vector_steps.hpp"
#include "support/numbers.hpp"

namespace mpimgr::core {
namespace {

using namespace numbers;

// The test's report has a property for each target that ran.
void for_each_target_and_type(const std::function<void(mpimgr_type)>& check) {
  std::set<std::string> done;
  for (const char* limit : {"avx512", "avx2", "none"}) {
    setenv("MPIMGR_SIMD", limit, 1);
    if (!done.insert(simd_target()).second) continue;
    testing::Test::RecordProperty(simd_target(), "ran");
    for (const mpimgr_type type : value_types) {
      SCOPED_TRACE(testing::Message() << simd_target() << ", type " << type);
      check(type);
    }
  }
  unsetenv("MPIMGR_SIMD");
}

// With these, every order of summation gives the same result.
Numbers whole_numbers(mpimgr_type type, size_t count, std::minstd_rand& random) {
  const auto draw = [&] { return static_cast<double>(random() % 9) - 4; };
  Numbers result(count);
  for (Number& number : result) number = {draw(), has_imaginary(type) ? draw() : 0};
  return result;
}

TEST(Steps, WorkOnTheirRunAlone) {
  for_each_target_and_type([](mpimgr_type type) {
    std::minstd_rand random(1);
    const VectorSteps steps = vector_steps(type);
    const Numbers x = whole_numbers(type, 100, random), y = whole_numbers(type, 100, random);
    const Numbers factors = whole_numbers(type, 2, random);
    const Raw raw_x = encode(type, x), raw_y = encode(type, y);
    const std::array terms{Term{factors[0], raw_x.data()}, Term{factors[1], raw_y.data()}};
    constexpr int64_t first = 3;
    for (const int64_t last : {3, 4, 19, 98}) {
      Numbers sums = x, products = x;
      Number dot = 0;
      for (int64_t i = first; i < last; ++i) {
        sums[i] = factors[0] * x[i] + factors[1] * y[i];
        products[i] = x[i] * y[i];
        dot += std::conj(x[i]) * y[i];
      }
      Raw out = raw_x;
      steps.combine(out.data(), terms, first, last);
      EXPECT_TRUE(decode(type, out) == sums) << last;
      steps.multiply_elements(out.data(), raw_x.data(), raw_y.data(), first, last);
      EXPECT_TRUE(decode(type, out) == products) << last;
      EXPECT_EQ(steps.dot(raw_x.data(), raw_y.data(), first, last), dot) << last;
    }
  });
}

TEST(Steps, BlocksOfDotsAndRotationsInPlaceFollowTheirDefinitions) {
  for_each_target_and_type([](mpimgr_type type) {
    constexpr int64_t first = 3, last = 150, inputs = 9, outputs = 7;
    std::minstd_rand random(4);
    const VectorSteps steps = vector_steps(type);
    const Numbers weights = whole_numbers(type, inputs * outputs, random);
    std::vector<Numbers> given;
    std::vector<Raw> raw;
    std::vector<void*> vectors;
    for (int i = 0; i < inputs; ++i) {
      given.push_back(whole_numbers(type, last + 2, random));
      vectors.push_back(raw.emplace_back(encode(type, given[i])).data());
    }
    const bool complex = has_imaginary(type);
    const VectorList some = VectorList(vectors).first(outputs);
    std::vector<double> dots(2 * inputs * outputs, 1);
    steps.add_dots(vectors, some, first, last, dots.data());
    std::vector<std::byte> scratch(2 * inputs * Rotation::piece_bytes);
    steps.rotate({vectors, some, encode(type, weights).data(), complex}, first, last, scratch.data());
    for (int j = 0; j < outputs; ++j) {
      Numbers rotated = given[j];
      std::fill(rotated.begin() + first, rotated.begin() + last, 0);
      for (int i = 0, place = j * inputs; i < inputs; ++i, ++place) {
        Number dot(1, 1);
        for (int64_t k = first; k < last; ++k) {
          dot += std::conj(given[i][k]) * given[j][k];
          rotated[k] += weights[place] * given[i][k];
        }
        EXPECT_EQ(complex ? Number(dots[2L * place], dots[2L * place + 1]) : Number(dots[place], 1), dot);
      }
      EXPECT_TRUE(decode(type, raw[j]) == rotated) << j;
    }
  });
}

template <class Real>
void check_exact_products(mpimgr_type type) {
  std::minstd_rand random(2);
  std::uniform_real_distribution<Real> fraction(-1, 1);
  std::vector<Real> x(2502), y(x.size());
  for (std::vector<Real>* reals : {&x, &y}) {
    for (Real& real : *reals) real = std::ldexp(fraction(random), static_cast<int>(random() % 60));
  }
  using Limits = std::numeric_limits<Real>;
  for (const Real odd_one : {Real(0), Limits::denorm_min(), Real(0x1p100), Limits::max(), -Limits::infinity(),
                             Limits::quiet_NaN()}) {
    x[1501] = odd_one;
    for (const bool cross : {false, true}) {
      ExactTotals<double, 2> ours, one_by_one;
      exact_products_for(type)(x.data(), y.data(), std::ssize(x), cross, ours.part(0));
      add_exact_products<Real>(x.data(), y.data(), std::ssize(x), cross, one_by_one.part(0));
      EXPECT_TRUE(ours.words == one_by_one.words) << odd_one << ", " << cross;
    }
  }
}

TEST(Steps, ExactProductsHaveEveryBitOfThoseAddedOneByOne) {
  for_each_target_and_type([](mpimgr_type type) {
    (real_size(type) == 4 ? check_exact_products<float> : check_exact_products<double>)(type);
  });
}

TEST(Steps, PauliWordsFollowTheirDefinition) {
  for_each_target_and_type([](mpimgr_type type) {
    constexpr std::uint64_t rows = 512;
    std::minstd_rand random(3);
    std::vector<PauliWord> words;
    while (words.size() < 60) {
      const PauliWord word{random() % (words.size() < 30 ? 8 : rows), random() % rows};
      if (has_imaginary(type) || word.count_y() % 2 == 0) words.push_back(word);
    }
    const Numbers coefficients = whole_numbers(type, words.size(), random);
    const Numbers x = whole_numbers(type, rows, random), y = whole_numbers(type, rows, random);
    Numbers expected = y;
    for (size_t k = 0; k < words.size(); ++k) {
      Number weight = 2.0 * coefficients[k];
      for (int turn = 0; turn < words[k].count_y(); ++turn) weight *= Number(0, -1);
      for (std::uint64_t r = 0; r < rows; ++r)
        expected[r] +=
            (std::popcount(r & words[k].signs) % 2 == 0 ? weight : -weight) * x[r ^ words[k].flips];
    }

    const PauliPasses sum(words, coefficients, type);
    const Raw source = encode(type, x);
    const std::vector<const void*> sources(sum.passes.size(), source.data());
    const auto reals = static_cast<int64_t>(source.size() / real_size(type));
    for (const bool reproducible : {false, true}) {
      Raw out = encode(type, y);
      pauli_kernel(type, reproducible)(sum, {.last_pass = std::ssize(sum.passes),
                                             .sources = sources.data(),
                                             .source_mask = static_cast<std::uint64_t>(reals - 1),
                                             .last = reals,
                                             .y = out.data(),
                                             .alpha = 2,
                                             .beta = 1});
      EXPECT_TRUE(decode(type, out) == expected) << reproducible;
    }
  });
}

}  // namespace
}  // namespace mpimgr::core
