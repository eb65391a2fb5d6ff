// Seeded random systems, made in every way and spread in every way, against a dense copy. Values are small
// whole numbers, so results are compared exactly.
#pragma once

#include <random>

#include "support/numbers.hpp"

namespace {

using namespace numbers;

enum class Maker { assemble, batches, from_rows, scatter };
enum class Spread { rows, entries, graph, grid, owners, distributed_owners };

// All ranks draw the same numbers.
class System {
 public:
  System(const mpimgr::Comm& world, unsigned seed, Maker maker, Spread spread)
      : world_(world),
        random_(seed),
        type_(value_types[below(4)]),
        base_(below(2)),
        root_(below(world.size())) {
    size_ = below(4) == 0 ? below(4) : below(50);
    choose_options(spread);
    const int longest = below(3) == 0 ? 1 : below(30);
    for (int64_t row = 0; row < size_; ++row) {
      for (int k = 0, length = below(longest + 1); k <= length; ++k) {
        const int giver = maker == Maker::scatter     ? root_
                          : maker == Maker::from_rows ? row_givers_[row]
                                                      : below(world.size());
        entries_.push_back({row, k == length ? row : below(size_), giver});
      }
    }
    if (maker == Maker::assemble || maker == Maker::batches) std::ranges::shuffle(entries_, random_);
    matrix_.reset(make(maker, draw_values()));
  }

  void refill() {
    const Raw values = draw_values();
    mpimgr::check(mpimgr_matrix_refill(matrix_.get(), values.data(), std::ssize(values) / size_of(type_)));
    original_.clear();
  }

  // Some ranks name each fixed row, perhaps twice. The rows stay the same until a refill.
  void constrain_and_compare() {
    if (original_.empty()) {
      original_ = dense_;
      fixed_.resize(size_);
      for (int64_t i = 0; i < size_; ++i) fixed_[i] = below(3) == 0;
    }
    const Numbers g = many(size_);
    Numbers b = many(size_), x = many(size_), named_values;
    Indices named;
    for (int64_t i = size_ - 1; i >= 0; --i) {
      for (int times = fixed_[i] ? 1 + below(3) : 0; times > 0; --times) {
        if (below(world_.size()) != world_.rank()) continue;
        named.push_back(i + base_);
        named_values.push_back(g[i]);
      }
    }
    Raw local_b = owned_part(b), local_x = owned_part(x);
    mpimgr::check(mpimgr_matrix_constrain(matrix_.get(), std::ssize(named), named.data(), base_,
                                          encode(type_, named_values).data(), local_b.data(),
                                          local_x.data()));
    eliminate(g, b, x);
    EXPECT_EQ(decode(type_, local_b), decode(type_, owned_part(b)));
    EXPECT_EQ(decode(type_, local_x), decode(type_, owned_part(x)));
  }

  void update_with_its_own_values() {
    const mpimgr::detail::Owned<mpimgr_csr, mpimgr_csr_free> local(
        query(mpimgr_matrix_local_csr, matrix_.get(), MPIMGR_INT64, 0));
    int64_t count = 0;
    const void* values = nullptr;
    mpimgr::check(mpimgr_csr_shape(local.get(), nullptr, nullptr, &count));
    mpimgr::check(mpimgr_csr_arrays(local.get(), nullptr, nullptr, &values));
    mpimgr::check(mpimgr_matrix_update(matrix_.get(), values, count));
  }

  void compare_entries() const {
    const mpimgr::detail::Owned<mpimgr_csr, mpimgr_csr_free> whole(
        query(mpimgr_matrix_gather, matrix_.get(), MPIMGR_INT64, 0, root_));
    if (whole == nullptr) return;
    const void *raw_offsets = nullptr, *columns = nullptr, *raw_values = nullptr;
    mpimgr::check(mpimgr_csr_arrays(whole.get(), &raw_offsets, &columns, &raw_values));
    const auto* offsets = static_cast<const int64_t*>(raw_offsets);
    const Numbers values = decode(type_, raw_values, offsets[size_]);
    Numbers found(dense_.size());
    for (int64_t i = 0; i < size_; ++i) {
      for (int64_t k = offsets[i]; k < offsets[i + 1]; ++k)
        found[i * size_ + static_cast<const int64_t*>(columns)[k]] = values[k];
    }
    EXPECT_EQ(found, dense_);
  }

 private:
  struct Entry {
    int64_t row, col;
    int giver;
  };

  int below(int64_t limit) { return static_cast<int>(random_() % limit); }
  Numbers many(size_t count) {
    Numbers values(count);
    for (Number& value : values) value = {below(7) - 3.0, has_imaginary(type_) ? below(7) - 3.0 : 0};
    return values;
  }

  void choose_options(Spread spread) {
    options_.size = sizeof options_;
    options_.refillable = 1;
    options_.reproducible = spread == Spread::grid ? 0 : below(2);
    row_givers_.resize(size_);
    for (int32_t& giver : row_givers_) giver = below(world_.size());
    if (spread < Spread::owners) {
      options_.strategy = static_cast<int32_t>(spread);
      std::ranges::sort(row_givers_);
      return;
    }
    owners_ = mpimgr::Partition::from_owners(row_givers_, world_.size());
    if (spread == Spread::distributed_owners)
      owners_ = mpimgr::partition_from_indices(world_, owners_->indices(world_.rank()));
    options_.rows = owners_->handle();
  }

  // Returns this rank's, and sums all ranks' into the dense copy.
  Raw draw_values() {
    const Numbers all = many(entries_.size());
    Numbers mine;
    dense_.assign(size_ * size_, 0);
    for (size_t k = 0; k < all.size(); ++k) {
      dense_[entries_[k].row * size_ + entries_[k].col] += all[k];
      if (entries_[k].giver == world_.rank()) mine.push_back(all[k]);
    }
    return encode(type_, mine);
  }

  mpimgr_matrix* make(Maker maker, const Raw& values) {
    std::vector<int32_t> rows, cols, offsets{base_};
    for (const Entry& entry : entries_) {
      if (entry.giver != world_.rank()) continue;
      rows.push_back(static_cast<int32_t>(entry.row + base_));
      cols.push_back(static_cast<int32_t>(entry.col + base_));
    }
    const int64_t count = std::ssize(rows);
    if (maker == Maker::assemble) {
      return query(mpimgr_matrix_assemble, world_.handle(), size_, size_, count, rows.data(), cols.data(),
                   values.data(), MPIMGR_INT32, type_, base_, &options_);
    }
    if (maker == Maker::batches) {
      const mpimgr::detail::Owned<mpimgr_assembler, mpimgr_assembler_free> assembler(
          query(mpimgr_assembler_create, world_.handle(), size_, size_, type_, &options_));
      for (int64_t first = 0; first < count; first += 7) {
        mpimgr::check(mpimgr_assembler_add(assembler.get(), std::min<int64_t>(7, count - first), &rows[first],
                                           &cols[first], &values[first * size_of(type_)], MPIMGR_INT32,
                                           base_));
      }
      return query(mpimgr_assembler_finish, assembler.get());
    }
    // Every row has an entry.
    for (int32_t k = 1; k <= count; ++k) {
      if (k == count || rows[k] != rows[k - 1]) offsets.push_back(k + base_);
    }
    const mpimgr::detail::Owned<mpimgr_csr, mpimgr_csr_free> csr(
        query(mpimgr_csr_wrap, std::ssize(offsets) - 1, size_, count, offsets.data(), cols.data(),
              values.data(), MPIMGR_INT32, type_, base_));
    return maker == Maker::scatter
               ? query(mpimgr_matrix_scatter, world_.handle(), csr.get(), root_, &options_)
               : query(mpimgr_matrix_from_rows, world_.handle(), csr.get(), &options_);
  }

  Raw owned_part(const Numbers& whole) const {
    mpimgr_matrix_info info{};
    mpimgr::check(mpimgr_matrix_get_info(matrix_.get(), &info));
    Indices owned(info.local_rows);
    mpimgr::check(mpimgr_matrix_owned(matrix_.get(), MPIMGR_ROWS, 0, owned.data()));
    Numbers part;
    for (const int64_t i : owned) part.push_back(whole[i]);
    return encode(type_, part);
  }

  // The textbook's elimination, on the dense copy.
  void eliminate(const Numbers& g, Numbers& b, Numbers& x) {
    for (int64_t i = 0; i < size_; ++i) {
      for (int64_t j = 0; j < size_; ++j) {
        if (fixed_[j]) b[i] -= original_[i * size_ + j] * g[j];
        if (i != j && (fixed_[i] || fixed_[j])) dense_[i * size_ + j] = 0;
      }
      if (!fixed_[i]) continue;
      Number& diagonal = dense_[i * size_ + i];
      if (diagonal == 0.0) diagonal = 1;
      b[i] = diagonal * g[i];
      x[i] = g[i];
    }
  }

  const mpimgr::Comm& world_;
  std::mt19937 random_;
  mpimgr_type type_;
  int32_t base_, root_;
  int64_t size_ = 0;
  std::vector<int32_t> row_givers_;
  std::optional<mpimgr::Partition> owners_;
  mpimgr_matrix_options options_{};
  std::vector<Entry> entries_;
  Numbers dense_, original_;  // The latter is from before the constraints, and empty without any.
  std::vector<bool> fixed_;
  mpimgr::detail::Owned<mpimgr_matrix, mpimgr_matrix_free> matrix_;
};

TEST_F(FiniteElements, RefillsAndConstraintsMatchADenseCopyHoweverTheMatrixIsMadeAndSpread) {
  const bool has_metis = std::string(mpimgr::library_info().features).find("metis") != std::string::npos;
  // Each 24 seeds try every way of making with every way of spreading.
  for (unsigned seed = 0; seed < (world.size() > 3 ? 24 : 72); ++seed) {
    const auto spread = static_cast<Spread>(seed / 4 % 6);
    if (spread == Spread::graph && !has_metis) continue;
    SCOPED_TRACE(seed);
    System system(world, seed + 1000 * world.size(), static_cast<Maker>(seed % 4), spread);
    system.compare_entries();
    system.constrain_and_compare();
    system.refill();
    system.compare_entries();
    system.constrain_and_compare();
    system.constrain_and_compare();
    system.update_with_its_own_values();
    system.constrain_and_compare();
    system.compare_entries();
  }
}

}  // namespace
