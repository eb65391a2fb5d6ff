// Seeded random matrices, built in every way and under every strategy, against a dense copy. Values are small
// whole numbers, so results are compared exactly.
#pragma once

#include <numeric>
#include <random>

#include "support/numbers.hpp"

namespace {

using namespace numbers;
using Indices = std::vector<int64_t>;

// A stencil is symmetric, and a mesh is a chain whose nodes are numbered at random within each rank's share.
enum class Pattern { any, stencil, mesh };

// The same on all ranks.
class Trial {
 public:
  Trial(const mpimgr::Comm& world, unsigned seed, Pattern pattern) : world_(world), random_(seed) {
    type = value_types[below(4)];
    index_type_ = below(2) == 0 ? MPIMGR_INT32 : MPIMGR_INT64;
    base_ = below(2);
    rows = below(3) == 0 ? below(5) : below(70);
    cols = below(2) == 0 ? rows : below(70);
    if (pattern != Pattern::any) rows = cols = rows_a_rank * std::min(world.size(), 3);
    dense.resize(rows * cols);
    stored.resize(rows * cols);
    if (pattern == Pattern::any) fill_anyhow();
    if (pattern == Pattern::stencil) fill_stencil();
    if (pattern == Pattern::mesh) fill_mesh();
    std::ranges::stable_sort(entries_, {}, &Entry::row);
  }

  int below(int64_t limit) { return static_cast<int>(random_() % limit); }
  Number number() { return {below(9) - 4.0, has_imaginary(type) ? below(9) - 4.0 : 0}; }
  Numbers many(size_t count) {
    Numbers values(count);
    for (Number& value : values) value = number();
    return values;
  }

  // 0 to 3 are the strategies, 4 has any owners of the rows, and 5 any of both sides.
  mpimgr_matrix_options options(int kind) {
    if (kind == MPIMGR_PARTITION_GRAPH && !has_metis()) kind = MPIMGR_PARTITION_ENTRIES;
    mpimgr_matrix_options chosen{};
    chosen.strategy = kind < 4 ? kind : 0;
    if (kind >= 4) chosen.rows = any_owners(rows);
    if (kind == 5) chosen.cols = any_owners(cols);
    return chosen;
  }

  mpimgr_matrix* scatter(const mpimgr_matrix_options& options) {
    const int root = below(world_.size());
    const auto csr = rows_of(mpimgr::Partition::uniform(rows, 1).indices(0));
    return mpimgr::detail::query(mpimgr_matrix_scatter, world_.handle(),
                                 world_.rank() == root ? csr.get() : nullptr, root, &options);
  }

  mpimgr_matrix* from_rows(const mpimgr_matrix_options& options) {
    std::vector<int32_t> owners(rows);
    for (int32_t& owner : owners) owner = below(world_.size());
    std::ranges::sort(owners);
    const auto mine =
        options.rows != nullptr ? kept_[0] : mpimgr::Partition::from_owners(owners, world_.size());
    return mpimgr::detail::query(mpimgr_matrix_from_rows, world_.handle(),
                                 rows_of(mine.indices(world_.rank())).get(), &options);
  }

  mpimgr_matrix* assemble(const mpimgr_matrix_options& options) {
    Indices is, js;
    Numbers values;
    for (const Entry& entry : entries_ | std::views::reverse) {
      if (entry.giver != world_.rank()) continue;
      is.push_back(entry.row);
      js.push_back(entry.col);
      values.push_back(entry.value);
    }
    return mpimgr::detail::query(mpimgr_matrix_assemble, world_.handle(), rows, cols, std::ssize(values),
                                 narrowed(is).data(), narrowed(js).data(), encode(type, values).data(),
                                 index_type_, type, base_, &options);
  }

  mpimgr_type type;
  int64_t rows, cols;
  Numbers dense;
  std::vector<bool> stored;

 private:
  struct Entry {
    int64_t row, col;
    Number value;
    int giver;
  };

  static constexpr int64_t rows_a_rank = 96;

  void add(int64_t i, int64_t j, Number value) {
    entries_.push_back({i, j, value, below(world_.size())});
    dense[i * cols + j] += value;
    stored[i * cols + j] = true;
  }

  void fill_anyhow() {
    const bool banded = below(3) == 0;
    const int longest = below(12);
    for (int64_t i = 0; i < rows && cols > 0; ++i) {
      for (int k = 0, length = banded ? 5 : below(longest + 1); k < length; ++k) {
        const int64_t j = banded ? (i + k * k) % cols : below(cols);
        add(i, j, number());
      }
    }
  }

  void fill_stencil() {
    const bool hermitian = has_imaginary(type) && below(2) == 0;
    for (int64_t i = 0; i < rows; ++i) {
      add(i, i, number());
      for (const int64_t j : {i + 1, i + 2, i + 9}) {
        if (j >= rows || below(20) == 0) continue;
        const Number value = number();
        add(i, j, value);
        add(j, i, hermitian && value.imag() != 0 ? std::conj(value) : value);
      }
    }
  }

  void fill_mesh() {
    Indices numbers(rows);
    std::iota(numbers.begin(), numbers.end(), 0);
    for (auto first = numbers.begin(); first != numbers.end(); first += rows_a_rank)
      std::shuffle(first, first + rows_a_rank, random_);
    for (int64_t i = 0; i < rows; ++i) {
      for (int64_t j = std::max<int64_t>(i - 3, 0); j < std::min(i + 4, rows); ++j)
        add(numbers[i], numbers[j], number());
    }
  }

  const mpimgr_partition* any_owners(int64_t size) {
    std::vector<int32_t> owners(size);
    for (int32_t& owner : owners) owner = below(world_.size());
    if (below(3) == 0) std::ranges::sort(owners);
    return kept_.emplace_back(mpimgr::Partition::from_owners(owners, world_.size())).handle();
  }

  Raw narrowed(const Indices& indices) const {
    Raw raw;
    for (const int64_t index : indices) {
      const int64_t wide = index + base_;
      const auto narrow = static_cast<int32_t>(wide);
      const auto* bytes = index_type_ == MPIMGR_INT32 ? reinterpret_cast<const char*>(&narrow)
                                                      : reinterpret_cast<const char*>(&wide);
      raw.insert(raw.end(), bytes, bytes + (index_type_ == MPIMGR_INT32 ? 4 : 8));
    }
    return raw;
  }

  // Unsorted, and with duplicates. It borrows arrays that last until the next call.
  OwnedCsr rows_of(const Indices& chosen) {
    Indices offsets{0}, columns;
    Numbers values;
    for (const int64_t row : chosen) {
      for (const Entry& entry : std::ranges::equal_range(entries_, row, {}, &Entry::row)) {
        columns.push_back(entry.col);
        values.push_back(entry.value);
      }
      offsets.push_back(std::ssize(columns));
    }
    arrays_ = {narrowed(offsets), narrowed(columns), encode(type, values)};
    return OwnedCsr(mpimgr::detail::query(mpimgr_csr_wrap, std::ssize(chosen), cols, std::ssize(columns),
                                          arrays_[0].data(), arrays_[1].data(), arrays_[2].data(),
                                          index_type_, type, base_));
  }

  const mpimgr::Comm& world_;
  std::mt19937 random_;
  mpimgr_type index_type_;
  int32_t base_;
  std::vector<Entry> entries_;
  std::vector<mpimgr::Partition> kept_;
  std::array<Raw, 3> arrays_;
};

mpimgr_matrix_info info_of(const mpimgr_matrix* a) {
  mpimgr_matrix_info info{};
  mpimgr::check(mpimgr_matrix_get_info(a, &info));
  return info;
}

Indices owned_by(const mpimgr_matrix* a, int32_t side) {
  Indices indices(side == MPIMGR_ROWS ? info_of(a).local_rows : info_of(a).local_cols);
  mpimgr::check(mpimgr_matrix_owned(a, side, 0, indices.data()));
  return indices;
}

// This rank's slices of `vectors` whole vectors.
Numbers slices(const Numbers& whole, const Indices& owned, int64_t vectors = 1) {
  Numbers mine;
  for (int64_t v = 0; v < vectors; ++v) {
    for (const int64_t i : owned) mine.push_back(whole[v * whole.size() / vectors + i]);
  }
  return mine;
}

// Calls entry(row, column, value) for a CSR of 64-bit indices and base 0, whose rows must be sorted.
void for_entries(const mpimgr_csr* csr, mpimgr_type type,
                 const std::function<void(int64_t, int64_t, Number)>& entry) {
  int64_t rows = 0, count = 0;
  const void *offsets = nullptr, *columns = nullptr, *raw = nullptr;
  mpimgr::check(mpimgr_csr_validate(csr));
  mpimgr::check(mpimgr_csr_shape(csr, &rows, nullptr, &count));
  mpimgr::check(mpimgr_csr_arrays(csr, &offsets, &columns, &raw));
  const auto *starts = static_cast<const int64_t*>(offsets), *js = static_cast<const int64_t*>(columns);
  const Numbers values = decode(type, raw, count);
  for (int64_t i = 0; i < rows; ++i) {
    for (int64_t k = starts[i]; k < starts[i + 1]; ++k) {
      EXPECT_TRUE(k == starts[i] || js[k - 1] < js[k]);
      entry(i, js[k], values[k]);
    }
  }
}

void check_product(Trial& t, mpimgr_matrix* a, int32_t op) {
  const bool plain = op == MPIMGR_PLAIN;
  const int64_t vectors = 1 + t.below(3), in = plain ? t.cols : t.rows, out = plain ? t.rows : t.cols;
  const Number alpha = t.number(), beta = t.below(2) == 0 ? 0 : t.number();
  const Numbers x = t.many(vectors * in);
  const Numbers before = beta == 0.0 ? Numbers(vectors * out, NAN) : t.many(vectors * out);
  Numbers after(before.size());
  for (int64_t v = 0; v < vectors; ++v) {
    for (int64_t i = 0; i < out; ++i) {
      Number sum = 0;
      for (int64_t j = 0; j < in; ++j) {
        const Number value = t.dense[plain ? i * t.cols + j : j * t.cols + i];
        sum += (op == MPIMGR_ADJOINT ? std::conj(value) : value) * x[v * in + j];
      }
      after[v * out + i] = alpha * sum + (beta == 0.0 ? 0 : beta * before[v * out + i]);
    }
  }
  const Indices xs = owned_by(a, plain ? MPIMGR_COLS : MPIMGR_ROWS),
                ys = owned_by(a, plain ? MPIMGR_ROWS : MPIMGR_COLS);
  Raw y = encode(t.type, slices(before, ys, vectors));
  mpimgr::check(mpimgr_matrix_apply(a, op, vectors, encode(t.type, {alpha}).data(),
                                    encode(t.type, slices(x, xs, vectors)).data(),
                                    encode(t.type, {beta}).data(), y.data()));
  EXPECT_EQ(decode(t.type, y), slices(after, ys, vectors)) << "operation " << op;
}

void check_entries(Trial& t, mpimgr_matrix* a, const mpimgr::Comm& world) {
  const int root = t.below(world.size());
  const OwnedCsr whole(mpimgr::detail::query(mpimgr_matrix_gather, a, MPIMGR_INT64, 0, root));
  EXPECT_EQ(whole != nullptr, world.rank() == root);
  EXPECT_EQ(info_of(a).entries, std::ranges::count(t.stored, true));
  if (whole != nullptr) {
    Numbers dense(t.dense.size());
    std::vector<bool> stored(t.stored.size());
    for_entries(whole.get(), t.type, [&](int64_t i, int64_t j, Number value) {
      dense[i * t.cols + j] = value;
      stored[i * t.cols + j] = true;
    });
    EXPECT_TRUE(dense == t.dense && stored == t.stored);
  }

  Numbers diagonal;
  for (const int64_t i : owned_by(a, MPIMGR_ROWS))
    diagonal.push_back(i < t.cols ? t.dense[i * t.cols + i] : 0);
  Raw found = encode(t.type, Numbers(diagonal.size(), NAN));
  mpimgr::check(mpimgr_matrix_diagonal(a, found.data()));
  EXPECT_EQ(decode(t.type, found), diagonal);
}

void check_split(const Trial& t, const mpimgr_matrix* a, const mpimgr::Comm& world, bool on_grid) {
  const Indices rows = owned_by(a, MPIMGR_ROWS), cols = owned_by(a, MPIMGR_COLS),
                renumbered = world.allgatherv(cols).values;
  mpimgr_csr *first = nullptr, *second = nullptr;
  const mpimgr_status status = mpimgr_matrix_split_csr(a, MPIMGR_INT64, &first, &second);
  const OwnedCsr diagonal(first), off_diagonal(second);
  ASSERT_EQ(status, on_grid ? MPIMGR_ERR_UNSUPPORTED : MPIMGR_OK);
  if (on_grid) return;
  int64_t count = 0;
  for_entries(first, t.type, [&](int64_t i, int64_t j, Number value) {
    EXPECT_EQ(value, t.dense[rows[i] * t.cols + cols.at(j)]);
    ++count;
  });
  for_entries(second, t.type, [&](int64_t i, int64_t j, Number value) {
    EXPECT_EQ(value, t.dense[rows[i] * t.cols + renumbered[j]]);
    EXPECT_FALSE(std::ranges::binary_search(cols, renumbered[j]));
    ++count;
  });
  EXPECT_EQ(count, info_of(a).local_entries);
}

void check_vectors(Trial& t, mpimgr_matrix* a) {
  const Numbers x = t.many(t.cols), y = t.many(t.cols);
  const Indices owned = owned_by(a, MPIMGR_COLS);
  const Raw mine = encode(t.type, slices(x, owned));
  Number dot = 0, squares = 0, expectation = 0;
  for (int64_t i = 0; i < t.cols; ++i) {
    dot += std::conj(x[i]) * y[i];
    squares += std::norm(x[i]);
    for (int64_t j = 0; j < t.cols && t.rows == t.cols; ++j)
      expectation += std::conj(x[i]) * t.dense[i * t.cols + j] * x[j];
  }
  Raw result(size_of(t.type));
  mpimgr::check(
      mpimgr_matrix_dot(a, MPIMGR_COLS, mine.data(), encode(t.type, slices(y, owned)).data(), result.data()));
  EXPECT_EQ(decode(t.type, result)[0], dot);
  EXPECT_EQ(mpimgr::detail::query(mpimgr_matrix_norm, a, MPIMGR_COLS, mine.data()),
            std::sqrt(squares.real()));

  const mpimgr::Comm comm(mpimgr::detail::query(mpimgr_matrix_comm, a));
  const bool same_owners =
      t.rows == t.cols && comm.allreduce(owned == owned_by(a, MPIMGR_ROWS), mpimgr::land);
  EXPECT_EQ(mpimgr_matrix_expectation(a, mine.data(), result.data()),
            same_owners ? MPIMGR_OK : MPIMGR_ERR_ARGUMENT);
  if (same_owners) {
    EXPECT_EQ(decode(t.type, result)[0], expectation);
  }
}

// Every stored value v becomes 1 - 2 v.
void update(Trial& t, mpimgr_matrix* a) {
  Numbers values;
  const OwnedCsr local(mpimgr::detail::query(mpimgr_matrix_local_csr, a, MPIMGR_INT64, 0));
  for_entries(local.get(), t.type,
              [&](int64_t, int64_t, Number value) { values.push_back(1.0 - 2.0 * value); });
  mpimgr::check(mpimgr_matrix_update(a, encode(t.type, values).data(), std::ssize(values)));
  for (size_t k = 0; k < t.dense.size(); ++k) t.dense[k] = t.stored[k] ? 1.0 - 2.0 * t.dense[k] : 0;
}

// Returns the names of the storage that the matrix had at first.
std::string run_trial(const mpimgr::Comm& world, unsigned seed, Pattern pattern) {
  SCOPED_TRACE("seed " + std::to_string(seed));
  Trial t(world, seed + 1000 * world.size(), pattern);
  mpimgr_matrix_options options = t.options(pattern == Pattern::any || seed % 2 == 1 ? seed % 6 : 0);
  options.reproducible = options.strategy != MPIMGR_PARTITION_GRID && t.below(4) == 0 ? 1 : 0;
  const int way = seed / (pattern == Pattern::any ? 6 : 2) % 3;
  OwnedMatrix a(way == 0 ? t.scatter(options) : way == 1 ? t.from_rows(options) : t.assemble(options));
  std::string storage = info_of(a.get()).format;
  check_product(t, a.get(), MPIMGR_PLAIN);
  if (options.reproducible == 0) check_product(t, a.get(), MPIMGR_TRANSPOSE + t.below(2));
  check_entries(t, a.get(), world);
  check_split(t, a.get(), world, options.strategy == MPIMGR_PARTITION_GRID && world.size() == 4);
  check_vectors(t, a.get());

  update(t, a.get());
  check_product(t, a.get(), MPIMGR_PLAIN);
  options = t.options(t.below(6));
  a.reset(mpimgr::detail::query(mpimgr_matrix_repartition, a.get(), &options));
  check_product(t, a.get(), t.below(3));
  return storage;
}

TEST_F(Matrices, EveryStrategyAndOperationAgreesWithADenseMatrix) {
  for (unsigned seed = 0; seed < 108; ++seed) run_trial(world, seed, Pattern::any);
  if (std::getenv("MPIMGR_TUNING") == nullptr) return;

  std::string storage;
  for (unsigned seed = 0; seed < 10; ++seed)
    storage += run_trial(world, seed, Pattern::stencil) + run_trial(world, seed, Pattern::mesh);
  if (world.size() > 3) return;
  EXPECT_TRUE(contains(storage, "+reordered")) << storage;
  EXPECT_EQ(contains(storage, "+half"), std::string(mpimgr::library_info().simd) != "none") << storage;
}

}  // namespace
