// The benchmark's matrices, as CSR on one rank.
#pragma once

#include <mpimgr/mpimgr.h>

#include <algorithm>
#include <array>
#include <complex>
#include <map>
#include <mpimgr/cpp/error.hpp>
#include <random>
#include <string>
#include <vector>

namespace bench {

using mpimgr::check;

// Well past any cache.
constexpr int64_t wanted_entries = 13'000'000;

template <class V>
struct Arrays {
  static constexpr mpimgr_type type = std::is_same_v<V, double> ? MPIMGR_FLOAT64 : MPIMGR_COMPLEX128;

  int32_t rows() const { return static_cast<int32_t>(offsets.size() - 1); }
  int64_t entries() const { return std::ssize(columns); }
  // The caller frees it.
  mpimgr_csr* wrap() const {
    mpimgr_csr* csr = nullptr;
    check(mpimgr_csr_wrap(rows(), cols, entries(), offsets.data(), columns.data(), values.data(),
                          MPIMGR_INT32, type, 0, &csr));
    return csr;
  }

  int32_t cols = 0;
  std::vector<int32_t> offsets{0}, columns;
  std::vector<V> values;
};

// Takes a matrix over, repeated along the diagonal until it has `at_least` entries.
template <class V>
Arrays<V> repeated(mpimgr_csr* csr, int64_t at_least) {
  int64_t rows = 0, cols = 0, entries = 0;
  const void *offsets = nullptr, *columns = nullptr, *values = nullptr;
  check(mpimgr_csr_shape(csr, &rows, &cols, &entries));
  check(mpimgr_csr_arrays(csr, &offsets, &columns, &values));
  Arrays<V> a;
  do {
    for (int64_t i = 1; i <= rows; ++i)
      a.offsets.push_back(a.entries() + static_cast<const int32_t*>(offsets)[i]);
    for (int64_t k = 0; k < entries; ++k)
      a.columns.push_back(a.cols + static_cast<const int32_t*>(columns)[k]);
    a.values.insert(a.values.end(), static_cast<const V*>(values), static_cast<const V*>(values) + entries);
    a.cols += cols;
  } while (a.entries() < at_least);
  check(mpimgr_csr_free(&csr));
  return a;
}

// Square matrices of dense blocks, `shortest` to `longest` a row, at random columns.
struct Recipe {
  int32_t rows, block, shortest, longest;
  int32_t reach;                        // How far from the diagonal, in blocks; 0 for anywhere.
  int32_t distinct;                     // Values; 0 for any number.
  std::vector<int32_t> diagonals = {};  // In place of random columns.
};

inline const std::map<std::string, Recipe> recipes = {
    {"tridiagonal", {4'300'000, 1, 0, 0, 0, 0, {-1, 0, 1}}},
    {"plane", {2'600'000, 1, 0, 0, 0, 3, {-1613, -1, 0, 1, 1613}}},
    {"mesh", {1'750'000, 1, 3, 12, 3000, 0}},
    {"network", {1'750'000, 1, 3, 12, 100'000, 4}},
    {"blocks", {240'000, 3, 12, 24, 2000, 0}},
    {"long", {65'000, 1, 100, 300, 0, 0}},
    {"random", {930'000, 1, 14, 14, 0, 0}},
    {"thin", {3'700'000, 1, 1, 6, 0, 0}},
};

template <class V>
Arrays<V> cook(const Recipe& recipe) {
  std::minstd_rand random(1);
  const int32_t blocks = recipe.rows / recipe.block;
  Arrays<V> a;
  a.cols = recipe.rows;
  for (int32_t i = 0; i < blocks; ++i) {
    std::vector<int32_t> row = recipe.diagonals;
    for (int32_t& column : row) column += i;
    for (auto left = recipe.shortest + random() % (recipe.longest - recipe.shortest + 1); left > 0; --left) {
      row.push_back(recipe.reach == 0 ? random() % blocks : i - recipe.reach + random() % (2 * recipe.reach));
    }
    std::erase_if(row, [&](int32_t column) { return column < 0 || column >= blocks; });
    std::ranges::sort(row);
    row.erase(std::unique(row.begin(), row.end()), row.end());
    for (int32_t copy = 0; copy < recipe.block; ++copy) {
      for (const int32_t column : row) {
        for (int32_t k = 0; k < recipe.block; ++k) {
          a.columns.push_back(column * recipe.block + k);
          a.values.push_back(recipe.distinct > 0 ? 1.0 + double(random() % recipe.distinct)
                                                 : double(random()) * 1e-9 - 1);
        }
      }
      a.offsets.push_back(a.entries());
    }
  }
  return a;
}

// A recipe's name, "KIND:SIZE" for mpimgr_csr_generate, "file:PATH" or "repeat:PATH".
template <class V>
Arrays<V> make_matrix(const std::string& name) {
  if (recipes.contains(name)) return cook<V>(recipes.at(name));
  const std::string kind = name.substr(0, name.find(':')), rest = name.substr(name.find(':') + 1);
  mpimgr_csr* csr = nullptr;
  if (kind == "file" || kind == "repeat") {
    check(mpimgr_csr_read(rest.c_str(), MPIMGR_INT32, Arrays<V>::type, 0, nullptr, &csr));
  } else {
    check(mpimgr_csr_generate(kind.c_str(), std::stoi(rest), MPIMGR_INT32, Arrays<V>::type, 0, &csr));
  }
  return repeated<V>(csr, kind == "repeat" ? wanted_entries : 0);
}

}  // namespace bench
