// Pauli sums against the Kronecker products that they stand for.
#pragma once

#include "kernels/pauli_passes.hpp"

namespace {

// The one entry of a word's matrix in that row, from the letters' 2 x 2 matrices.
std::pair<int64_t, Number> entry_in_row(const std::string& word, int64_t row) {
  int64_t column = 0;
  Number value = 1;
  for (size_t at = 0; at < word.size(); ++at) {
    const int64_t bit = row >> (word.size() - 1 - at) & 1;
    column = 2 * column + (word[at] == 'X' || word[at] == 'Y' ? 1 - bit : bit);
    if (word[at] == 'Y') value *= Number(0, bit == 0 ? -1 : 1);
    if (word[at] == 'Z' && bit == 1) value = -value;
  }
  return {column, value};
}

// Half of the words flip the same bits as the one before, and the first flips none.
Words random_words(int qubits, int terms, bool real, std::minstd_rand& random) {
  Words words;
  while (std::ssize(words) < terms) {
    std::string word(qubits, 'I');
    for (int at = 0; at < qubits; ++at) {
      const bool flips = words.size() % 2 == 1 ? random() % 2 == 0
                                               : !words.empty() && strchr("XY", words.back()[at]) != nullptr;
      word[at] = "IZXY"[(flips ? 2 : 0) + random() % 3 / 2];
    }
    if (!real || std::ranges::count(word, 'Y') % 2 == 0) words.push_back(word);
  }
  return words;
}

void expect_kronecker_products(const mpimgr::Comm& world, mpimgr_type type, int qubits, int terms) {
  SCOPED_TRACE(std::to_string(qubits) + " qubits, type " + std::to_string(type));
  const bool real = !numbers::has_imaginary(type);
  const auto in_type = [&](Number value) { return real ? value.real() : value; };
  std::minstd_rand random(qubits);
  const Words words = random_words(qubits, terms, real, random);
  std::vector<const char*> texts;
  Numbers coefficients;
  for (const std::string& word : words) {
    texts.push_back(word.c_str());
    coefficients.push_back(in_type(element(static_cast<int64_t>(random()))));
  }
  const mpimgr::detail::Owned<mpimgr_matrix, mpimgr_matrix_free> a(
      mpimgr::detail::query(mpimgr_matrix_from_paulis, world.handle(), qubits, terms, texts.data(),
                            numbers::encode(type, coefficients).data(), type, nullptr));
  mpimgr_matrix_info info{};
  check(mpimgr_matrix_get_info(a.get(), &info));
  std::vector<int64_t> rows(info.local_rows);
  check(mpimgr_matrix_owned(a.get(), MPIMGR_ROWS, 0, rows.data()));
  Numbers x;
  for (const int64_t shift : {0, 1}) {
    for (const int64_t row : rows) x.push_back(in_type(element(row + shift)));
  }

  // beta / alpha is exact, so all the results are.
  const Number alpha = in_type({2, 2}), beta = in_type({-3, 1});
  const numbers::Raw given = numbers::encode(type, x), factors = numbers::encode(type, {alpha, beta});
  numbers::Raw plain = numbers::encode(type, Numbers(rows.size(), NAN)), diagonal = plain;
  std::array<numbers::Raw, 3> applied{given, given, given};
  check(mpimgr_matrix_multiply(a.get(), given.data(), plain.data()));
  check(mpimgr_matrix_diagonal(a.get(), diagonal.data()));
  for (const int32_t operation : {MPIMGR_PLAIN, MPIMGR_TRANSPOSE, MPIMGR_ADJOINT}) {
    check(mpimgr_matrix_apply(a.get(), operation, 2, factors.data(), given.data(),
                              &factors[numbers::size_of(type)], applied[operation].data()));
  }

  const auto at = [&](const numbers::Raw& raw, size_t i) {
    return numbers::decode(type, &raw[i * numbers::size_of(type)], 1)[0];
  };
  int wrong = 0;
  for (size_t i = 0; i < rows.size(); i += i < 20 || i + 50 > rows.size() ? 1 : 29) {
    Number product = 0, on_diagonal = 0;
    std::array<Number, 3> second{};
    for (int k = 0; k < terms; ++k) {
      const auto [column, value] = entry_in_row(words[k], rows[i]);
      const Number entry = coefficients[k] * value;
      const Number mirrored = coefficients[k] * entry_in_row(words[k], column).second;
      product += entry * in_type(element(column));
      if (column == rows[i]) on_diagonal += entry;
      second[MPIMGR_PLAIN] += entry * in_type(element(column + 1));
      second[MPIMGR_TRANSPOSE] += mirrored * in_type(element(column + 1));
      second[MPIMGR_ADJOINT] += std::conj(mirrored) * in_type(element(column + 1));
    }
    wrong += at(plain, i) != product || at(diagonal, i) != on_diagonal ? 1 : 0;
    for (int operation = 0; operation < 3; ++operation) {
      const size_t place = rows.size() + i;
      wrong += at(applied[operation], place) != alpha * second[operation] + beta * x[place] ? 1 : 0;
    }
  }
  EXPECT_EQ(wrong, 0);
}

// With 1 and 2 qubits some ranks are empty, and with 14 a rank has several pieces and several stages.
TEST_F(Paulis, EveryOperationIsThatOfTheKroneckerProducts) {
  for (const mpimgr_type type : numbers::value_types) {
    for (const int qubits : {1, 2, 5, 8, 14}) expect_kronecker_products(world, type, qubits, 15);
  }
  expect_kronecker_products(world, MPIMGR_FLOAT64, 17, 21);
  expect_kronecker_products(world, MPIMGR_FLOAT64, 3, 0);
}

TEST_F(Paulis, TheRingIsTheGeneratedSpinMatrix) {
  const Matrix stored = Matrix::scatter(world, mpimgr::Csr<Number>::generate("spin", 9), last);
  const Matrix sum = ring(world, 9, 0.3);
  const Numbers x = some_vector(sum);
  Numbers difference = stored.multiply(x);
  sum.apply(mpimgr::Operation::plain, 1, x, -1, difference);
  EXPECT_LT(sum.norm(difference), 1e-12);
  EXPECT_LT(std::abs(sum.expectation(x) - stored.expectation(x)), 1e-9);
}

TEST_F(Paulis, WordsThatCancelLeaveExactlyZero) {
  const Matrix h = ring(world, 11, 0);
  Numbers x = some_vector(h);
  const std::vector<int64_t> rows = h.owned();
  const auto in_sector = [&](size_t i) { return std::popcount(static_cast<uint64_t>(rows[i])) == 5; };
  for (size_t i = 0; i < x.size(); ++i) x[i] *= in_sector(i) ? 1.0 / 3 : 0;
  const Numbers y = h.multiply(x);
  int leaked = 0;
  for (size_t i = 0; i < y.size(); ++i) leaked += !in_sector(i) && y[i] != 0.0 ? 1 : 0;
  EXPECT_EQ(leaked, 0);
}

TEST_F(Paulis, IndicesAreRightPast32Qubits) {
  namespace core = mpimgr::core;
  const std::string word = "YIZIIIXZ" + std::string(28, 'I') + "ZYIX";
  const core::PauliPasses sum(std::array{core::PauliWord{0x8200000005, 0xa10000000c}}, Numbers{3},
                              MPIMGR_FLOAT64);
  std::array<double, core::pauli_tile> x{}, y{};
  for (size_t i = 0; i < x.size(); ++i) x[i] = 1.0 + static_cast<double>(i);
  const void* source = x.data();
  for (const int64_t first : {0x0100000000, 0x2100000080, 0xa3ffffff00}) {
    core::pauli_kernel(MPIMGR_FLOAT64, false)(
        sum, {0, 1, &source, x.size() - 1, first, first + std::ssize(x), &y[0]});
    for (size_t i = 0; i < y.size(); ++i) {
      const auto [column, value] = entry_in_row(word, first + static_cast<int64_t>(i));
      ASSERT_EQ(y[i], 3 * value.real() * x[column % x.size()]);
    }
  }
  const Matrix wide = Matrix::from_paulis(world, 40, {std::string(40, 'Z')}, Numbers{1});
  EXPECT_EQ(wide.rows(), int64_t{1} << 40);
}

TEST_F(Paulis, AMultiplyAllocatesNothingAndTheSumHoldsUnderTwoVectors) {
  const Matrix h = ring(world, 16, 0.3);
  Numbers x = h.vector(Side::cols, 1), y = x;
  allocations::fail_after(std::getenv("MPIMGR_CHECK") == nullptr ? 0 : 1000);
  const mpimgr_status status = mpimgr_matrix_multiply(h.handle(), x.data(), y.data());
  EXPECT_FALSE(allocations::stop_failing());
  EXPECT_EQ(status, MPIMGR_OK);
  EXPECT_NEAR(y.back().real(), 16 * (0.25 + 0.3), 1e-13);
  EXPECT_LT(h.info().bytes, 2 * h.local_rows() * sizeof(Number));
}

TEST_F(Paulis, NewCoefficientsReplaceTheOldOnesUnlessTheyAreBad) {
  Matrix a = Matrix::from_paulis(world, 2, {"XI", "IZ"}, Numbers{0, 1});
  a.set_coefficients(Numbers{{0, 2}, 5});
  expect_error([&] { a.set_coefficients(Numbers{1}); }, MPIMGR_ERR_ARGUMENT, "terms is 1, but the sum has 2");
  expect_error([&] { a.set_coefficients(Numbers{1, world.rank() == last ? NAN : 1}); }, MPIMGR_ERR_ARGUMENT,
               "coefficients[1], of the word 'IZ', is not finite");
  const Numbers y = a.gather_vector(Side::rows, a.multiply(a.vector(Side::cols, 1)), last);
  EXPECT_EQ(y, world.rank() == last ? (Numbers{{5, 2}, {-5, 2}, {5, 2}, {-5, 2}}) : Numbers{});
}

TEST_F(Paulis, BadWordsAreNamedOnAllRanks) {
  const auto refused = [&](const std::string& word, const std::string& part) {
    const Words words{"ZZ", world.rank() == last ? word : "II"};
    expect_error([&] { mpimgr::Matrix<double>::from_paulis(world, 2, words, std::vector{1.0, 2.0}); },
                 MPIMGR_ERR_ARGUMENT, "words[1] is '" + word + "', " + part);
  };
  refused("Xq", "but its letter 2 is not");
  refused("XYZ", "which has 3 letters, but qubits is 2");
  refused("", "which has 0 letters");
  refused("XY", "whose odd number of Ys");
  expect_error([&] { Matrix::from_paulis(world, 64, {}, {}); }, MPIMGR_ERR_ARGUMENT, "qubits is 64");
  expect_error([&] { Matrix::from_paulis(world, 1, {"X"}, {}); }, MPIMGR_ERR_ARGUMENT, "coefficients has 0");
  expect_error([&] { Matrix::from_paulis(world, 1, {}, {}, {.strategy = mpimgr::Strategy::entries}); },
               MPIMGR_ERR_UNSUPPORTED, "always owned uniformly");
  expect_error([&] { Matrix::from_paulis(world, 1, {}, {}, {.block_size = 2}); }, MPIMGR_ERR_UNSUPPORTED,
               "block size");
}

TEST_F(Paulis, RanksThatGiveDifferentSumsAreTold) {
  if (world.size() == 1) GTEST_SKIP() << "needs two ranks";
  expect_error([&] { Matrix::from_paulis(world, 1, {world.rank() == last ? "X" : "Y"}, Numbers{1}); },
               MPIMGR_ERR_MISMATCH, "words");
  expect_error([&] { Matrix::from_paulis(world, 1, {"X"}, Numbers(1, world.rank())); }, MPIMGR_ERR_MISMATCH,
               "coefficients");
}

TEST_F(Paulis, CallsThatNeedTheOtherKindRefuse) {
  const Matrix sum = ring(world, 3, 0);
  expect_error([&] { sum.gather(); }, MPIMGR_ERR_UNSUPPORTED, "needs stored entries");
  expect_error([&] { sum.local_csr(); }, MPIMGR_ERR_UNSUPPORTED, "needs stored entries");
  Matrix stored = Matrix::scatter(world, mpimgr::Csr<Number>::generate("spin", 3));
  expect_error([&] { stored.set_coefficients({}); }, MPIMGR_ERR_UNSUPPORTED, "not a Pauli sum");
}

// The state is (|01> + i |10>) / sqrt(2).
TEST_F(Paulis, ARealSectorMeasuresAComplexState) {
  const auto h = mpimgr::Matrix<double>::from_paulis(world, 2, 1, {"X0 X1", "YY"}, std::vector{1.0, 1.0});
  EXPECT_EQ(h.stored().info().entries, 2);
  Numbers x;
  for (const int64_t state : h.states()) x.push_back((state == 1 ? Number(1) : Number(0, 1)) / sqrt(2));
  EXPECT_NEAR(h.norm(x), 1, 1e-15);
  EXPECT_NEAR(std::abs(h.expectation(x)), 0, 1e-15);
  EXPECT_NEAR(h.expectations({"ZZ", "Y0 X1"}, x)[1], 1, 1e-15);
  EXPECT_NEAR(h.reduced_density(x, {0, 1})[2 + 4 * 1].imag(), 0.5, 1e-15);
}

TEST_F(Paulis, TheVarianceIsRightBesideALargeMean) {
  const Matrix a = Matrix::from_paulis(world, 3, {"III", "ZII", "IIZ"}, Numbers{1e9, 3, 4});
  EXPECT_NEAR(a.variance(a.vector(Side::cols, {0, 7})), 3 * 3 + 4 * 4, 1e-5);
  expect_error([&] { a.variance(a.vector(Side::cols)); }, MPIMGR_ERR_ARGUMENT, "the norm of x is 0");
}

}  // namespace
