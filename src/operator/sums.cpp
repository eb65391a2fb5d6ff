#include "operator/sums.hpp"

#include "base/exact_arrays.hpp"
#include "comm/typed.hpp"

namespace mpimgr::core {
namespace {

// Products of floats are held like products of doubles, so that they cannot overflow.
using ProductDigits = ExactTotals<double, 2>;

ExactSum exact_sum_at(int64_t* words, int index) {
  return {std::span(words + index * ProductDigits::length, ProductDigits::length), ProductDigits::lowest};
}

}  // namespace

Sums::Sums(const Space& space, int count)
    : space_(space),
      add_products_(exact_products_for(space.type())),
      count_(count),
      parts_(space.is_complex() ? 2 : 1),
      sum_words_(space.exact() ? parts_ * ProductDigits::length : parts_),
      thread_words_(divide_up(1 + count * sum_words_, 16) * 16),  // Threads share no pair of cache lines.
      words_(range_threads() * thread_words_ * 8, std::byte{0}),
      results_(count, Scalar()),
      singles_(space.exact() && space.is_single() ? count : 0) {
  // A reduction allocates on its first use, which must not be where only one rank would fail.
  find_reduction(space.exact() ? MPIMGR_INT64 : MPIMGR_FLOAT64, MPIMGR_SUM);
}

template <class Word>
Word* Sums::words_of(int thread, int k) {
  Word* words = reinterpret_cast<Word*>(words_.data()) + thread * thread_words_;
  words[0] = 1;
  return words + 1 + k * sum_words_;
}

void Sums::add_dot(int k, Range range, const void* x, const void* y) {
  if (!space_.exact()) {
    const Scalar dot = space_.plain_dot(range, x, y);
    auto* sum = words_of<double>(range.thread, k);
    sum[0] += dot.real();
    if (parts_ == 2) sum[1] += dot.imag();
    return;
  }
  const int64_t longest = short_exact_run / parts_;
  for (int64_t first = range.first; first < range.last; first += longest) {
    const int64_t skipped = first * space_.value_bytes(),
                  reals = std::min(longest, range.last - first) * parts_;
    for (int part = 0; part < parts_; ++part) {
      add_products_(static_cast<const std::byte*>(x) + skipped, static_cast<const std::byte*>(y) + skipped,
                    reals, part == 1, exact_sum_at(words_of<int64_t>(range.thread, k), part));
    }
  }
}

void Sums::add_dots(int k, Range range, VectorList xs, VectorList ys) {
  if (!space_.exact()) return space_.add_plain_dots(range, xs, ys, words_of<double>(range.thread, k));
  for (const void* y : ys) {
    for (const void* x : xs) add_dot(k++, range, x, y);
  }
}

void Sums::add(int k, double value) {
  if (space_.exact()) return exact_sum_at(words_of<int64_t>(0, k), 0).add(value);
  *words_of<double>(0, k) += value;
}

// Moves the other threads' sums into the first's, adds those over the ranks, and returns them. The word
// before them counts the ranks on which a callback has failed.
template <class Word>
Word* Sums::gather_threads(int count) {
  const int64_t length = 1 + count * sum_words_;
  auto* total = reinterpret_cast<Word*>(words_.data());
  for (int thread = 1; thread < range_threads(); ++thread) {
    Word* words = total + thread * thread_words_;
    if (words[0] == 0) continue;
    for (int64_t i = 0; i < length; ++i) total[i] += std::exchange(words[i], 0);
  }
  total[0] = space_.callback_failure().noted() ? 1 : 0;
  allreduce(space_.comm(), total, length, MPIMGR_SUM);
  if (total[0] != 0) {
    std::fill_n(total, length, 0);
    space_.callback_failure().raise(space_.comm());
  }
  return total + 1;
}

void Sums::reduce(int count) { space_.exact() ? reduce_exact(count) : reduce_plain(count); }

void Sums::reduce_plain(int count) {
  auto* total = gather_threads<double>(count);
  for (int k = 0; k < count; ++k) results_[k] = {total[k * parts_], parts_ == 2 ? total[2 * k + 1] : 0};
  std::fill_n(total, count * sum_words_, 0);
}

void Sums::reduce_exact(int count) {
  auto* total = gather_threads<int64_t>(count);
  for (int k = 0; k < count; ++k) {
    std::array<double, 2> doubles{};
    std::array<float, 2> singles{};
    for (int part = 0; part < parts_; ++part) {
      const int index = k * parts_ + part;
      if (!singles_.empty()) {
        std::array<int64_t, ProductDigits::length> copy;
        std::copy_n(total + index * ProductDigits::length, copy.size(), copy.begin());
        singles[part] = exact_sum_at(copy.data(), 0).round<float>();
      }
      doubles[part] = exact_sum_at(total, index).round<double>();
    }
    results_[k] = {doubles[0], doubles[1]};
    if (!singles_.empty()) singles_[k] = {singles[0], singles[1]};
  }
  std::fill_n(total, count * sum_words_, 0);
}

void Sums::store(int k, void* out) const {
  space_.store(singles_.empty() ? results_[k] : Scalar(singles_[k]), out);
}

}  // namespace mpimgr::core
