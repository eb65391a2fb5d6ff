#include "sparse/product.hpp"

#include <array>
#include <bit>
#include <memory>
#include <vector>

#include "sparse/arithmetic.hpp"

namespace mpimgr::core {
namespace {

template <class I>
void find_likeness(const Csr& csr, std::uint8_t* likeness) {
  const I *offsets = csr.offsets<I>(), *columns = csr.columns<I>();
  const auto of_row = [&](int64_t row) -> int {
    const I length = offsets[row + 1] - offsets[row];
    if (row == 0 || length != offsets[row] - offsets[row - 1]) return 0;
    if (length == 0) return same_columns | next_columns;
    const I *mine = columns + offsets[row], *before = mine - length;
    const I shift = mine[0] - before[0];
    if (shift != 0 && shift != 1) return 0;
    I differences = 0;
    for (I k = 1; k < length; ++k) differences |= (mine[k] - before[k]) ^ shift;
    return differences != 0 ? 0 : shift == 0 ? same_columns : next_columns;
  };
  for_row_shares(csr, threads_for(csr.entries(), entries_a_thread), [&](Range rows) {
    for (int64_t row = rows.first; row < rows.last; ++row) likeness[row] = of_row(row);
  });
}

// A set of columns, as a bitmap and a list of its words that are not zero. Only those are sorted.
template <class I>
class ColumnUnion {
 public:
  explicit ColumnUnion(CsrProduct::Extent extent)
      : least_(I(extent.least)), bits_(extent.width() / 64 + 1, 0), words_(bits_.size() + 1) {}

  void add(const I* columns, int64_t length) {
    std::uint64_t* bits = bits_.data();
    I *next = words_.data() + used_, least = least_;
    for (int64_t k = 0; k < length; ++k) {
      const auto column = static_cast<std::make_unsigned_t<I>>(columns[k] - least);
      const std::uint64_t old = bits[column / 64];
      *next = I(column / 64);
      next += old == 0 ? 1 : 0;
      bits[column / 64] = old | std::uint64_t{1} << column % 64;
    }
    used_ = next - words_.data();
    added_ += length;
  }

  // Appends the columns in rising order, and empties the set.
  void move_to(Buffer<I>& out) {
    I* next = out.extend(std::min(added_, 64 * used_));
    for (const I word : sorted_words()) {
      const I first = least_ + 64 * word;
      for (std::uint64_t bits = std::exchange(bits_[word], 0); bits != 0; bits &= bits - 1)
        *next++ = first + std::countr_zero(bits);
    }
    out.resize(next - out.data());
    used_ = added_ = 0;
  }

 private:
  // Among few, counting the words that go before each one has no branch to mispredict.
  std::span<const I> sorted_words() {
    const std::span<I> words(words_.data(), used_);
    if (words.size() > few_.size()) {
      std::ranges::sort(words);
      return words;
    }
    for (const I word : words) {
      I smaller = 0;
      for (const I other : words) smaller += I{other < word};
      few_[smaller] = word;
    }
    return std::span(few_).first(used_);
  }

  I least_;
  Buffer<std::uint64_t> bits_;
  Buffer<I> words_;
  int64_t used_ = 0, added_ = 0;
  std::array<I, 96> few_{};
};

}  // namespace

template <class I>
class CsrProduct::Factors {
 public:
  struct RowOfB {
    const I* columns;
    int64_t length, first_entry;
    bool is_lower;
  };

  explicit Factors(const CsrProduct& product)
      : offsets_(product.a_.offsets<I>()),
        columns_(product.a_.columns<I>()),
        b_offsets_{product.upper_.offsets<I>(), product.lower_.offsets<I>()},
        b_columns_{product.upper_.columns<I>(), product.lower_.columns<I>()},
        upper_rows_(product.upper_.rows()),
        b_likeness_(product.b_likeness_.data()) {}

  int64_t first_of_a(int64_t row) const { return offsets_[row]; }
  std::span<const I> row_of_a(int64_t row) const {
    return {columns_ + offsets_[row], columns_ + offsets_[row + 1]};
  }
  RowOfB row_of_b(int64_t row) const {
    const bool is_lower = row >= upper_rows_;
    const I* offsets = is_lower ? b_offsets_[1] + (row - upper_rows_) : b_offsets_[0] + row;
    return {b_columns_[is_lower] + offsets[0], offsets[1] - offsets[0], offsets[0], is_lower};
  }
  // Whether entry k of a row of A names a row of B with the same columns as the entry before it does.
  bool repeats(std::span<const I> row, std::size_t k) const {
    return k > 0 && k < row.size() && row[k] == row[k - 1] + 1 && (b_likeness_[row[k]] & same_columns) != 0;
  }
  bool names_only_shifted_rows(std::span<const I> row) const {
    return std::ranges::all_of(row, [&](I k) { return (b_likeness_[k] & next_columns) != 0; });
  }

 private:
  const I *offsets_, *columns_;
  std::array<const I*, 2> b_offsets_, b_columns_;
  int64_t upper_rows_;
  const std::uint8_t* b_likeness_;
};

// The runs of some rows, whose entries and columns it counts from 0.
template <class I>
class CsrProduct::PatternFinder {
 public:
  void find(const CsrProduct& product, const std::uint8_t* a_likeness, Range rows) {
    // So that a long stencil can still be cut among threads.
    constexpr int64_t longest_run = 1024;
    const Factors<I> factors(product);
    ColumnUnion<I> found(product.extent_);
    for (int64_t row = rows.first; row < rows.last;) {
      const std::span<const I> terms = factors.row_of_a(row);
      for (std::size_t k = 0; k < terms.size(); ++k) {
        if (factors.repeats(terms, k)) continue;
        const auto b = factors.row_of_b(terms[k]);
        found.add(b.columns, b.length);
      }
      Run run{row, entries, columns.size(), 0};
      found.move_to(columns);
      const int64_t end = std::min(rows.last, row + longest_run);
      for (++row; row < end && (a_likeness[row] & same_columns) != 0;) ++row;
      if (row == run.row + 1) {
        run.shift = 1;
        while (row < end && (a_likeness[row] & next_columns) != 0 &&
               factors.names_only_shifted_rows(factors.row_of_a(row))) {
          ++row;
        }
      }
      entries += (row - run.row) * (columns.size() - run.start);
      runs.push_back(run);
    }
  }

  Buffer<Run> runs;
  Buffer<I> columns;
  int64_t entries = 0;
};

template <class I, class V>
class CsrProduct::Multiplier {
 public:
  Multiplier(const CsrProduct& product, Values values)
      : factors_(product),
        runs_(product.runs_),
        columns_(reinterpret_cast<const I*>(product.columns_.data())),
        a_(static_cast<const V*>(values.a)),
        b_{static_cast<const V*>(values.upper), static_cast<const V*>(values.lower)},
        least_(product.extent_.least),
        by_column_(product.extent_.width(), V{}),
        places_(!is_complex<V> && product.longest_group_row_ > 0 ? product.extent_.width() : 0),
        sums_(is_complex<V> ? 0 : product.longest_group_row_ * most_vectors * lanes) {}

  void multiply(Range rows, V* out) {
    if (rows.size() == 0) return;
    const Run* run = &*std::ranges::upper_bound(runs_.first(runs_.size() - 1), rows.first, {}, &Run::row) - 1;
    for (int64_t row = rows.first; row < rows.last; row = (++run)->row)
      out = multiply_in_run(*run, run[1].start - run->start, {row, std::min(rows.last, run[1].row)}, out);
  }

 private:
  // Rows with the same columns are summed side by side, in the SIMD registers that every processor has.
  using Real = RealOf<V>;
  using Vector [[gnu::vector_size(16)]] = Real;
  static constexpr int64_t lanes = 16 / sizeof(Real), most_lanes = 6,
                           most_vectors = divide_up(most_lanes, lanes);

  // Returns the end of what it has written.
  V* multiply_in_run(const Run& run, int64_t length, Range rows, V* out) {
    const I* columns = columns_ + run.start;
    const std::span<const I> terms = factors_.row_of_a(run.row);
    int64_t row = rows.first;
    if constexpr (!is_complex<V>) {
      for (int64_t k = 0; run.shift == 0 && rows.size() > 1 && k < length; ++k)
        places_[columns[k] - least_] = I(k);
      while (run.shift == 0 && rows.last - row > 1) {
        const int64_t count = std::min(rows.last - row, most_lanes);
        const auto multiply_lanes = count <= lanes       ? &Multiplier::multiply_in_lanes<1>
                                    : count <= 2 * lanes ? &Multiplier::multiply_in_lanes<2>
                                                         : &Multiplier::multiply_in_lanes<most_vectors>;
        (this->*multiply_lanes)(terms, a_ + factors_.first_of_a(row), count, length, out);
        row += count;
        out += count * length;
      }
    }
    for (; row < rows.last; ++row, out += length) {
      add_row(terms, a_ + factors_.first_of_a(row), run.shift * (row - run.row));
      V* sums = by_column_.data();
      for (int64_t k = 0, least = least_; k < length; ++k)
        out[k] = std::exchange(sums[columns[k] - least], V{});
    }
    return out;
  }

  const V* values_of(const typename Factors<I>::RowOfB& b) const { return b_[b.is_lower] + b.first_entry; }

  static Vector across(const V* const* rows, std::size_t k) {
    if constexpr (lanes == 2) {
      return Vector{rows[0][k], rows[1][k]};
    } else {
      return Vector{rows[0][k], rows[1][k], rows[2][k], rows[3][k]};
    }
  }

  // The values are those of rows of B that lie `ahead` of the ones that `terms` names.
  void add_row(std::span<const I> terms, const V* a, int64_t ahead) {
    V* sums = by_column_.data();
    const int64_t least = least_;
    for (const I term : terms) {
      const auto b = factors_.row_of_b(term);
      const V *values = values_of(b) + ahead * b.length, factor = *a++;
      for (int64_t k = 0; k < b.length; ++k) sums[b.columns[k] - least] += times(factor, values[k]);
    }
  }

  template <int vectors>
  void multiply_in_lanes(std::span<const I> terms, const V* a, int64_t rows, int64_t length, V* out) {
    std::fill_n(sums_.data(), length * vectors * lanes, V{});
    // Spare lanes repeat the last row, so that they raise no floating-point exception of their own.
    std::array<const V*, vectors * lanes> rows_of_a{};
    for (int64_t lane = 0; lane < vectors * lanes; ++lane)
      rows_of_a[lane] = a + std::min(lane, rows - 1) * terms.size();
    for (std::size_t k = 0; k < terms.size();) {
      if (!factors_.repeats(terms, k + 1)) {
        k = add_in_lanes<vectors, 1>(terms, k, rows_of_a.data());
      } else if (!factors_.repeats(terms, k + 2)) {
        k = add_in_lanes<vectors, 2>(terms, k, rows_of_a.data());
      } else {
        k = add_in_lanes<vectors, 3>(terms, k, rows_of_a.data());
      }
    }
    for (int64_t row = 0; row < rows; ++row) {
      for (int64_t k = 0; k < length; ++k) out[row * length + k] = sums_[k * vectors * lanes + row];
    }
  }

  // Adds `count` terms whose rows of B have the same columns, and returns the next term.
  template <int vectors, int count>
  std::size_t add_in_lanes(std::span<const I> terms, std::size_t first, const V* const* rows_of_a) {
    Vector a[count][vectors];
    for (int term = 0; term < count; ++term) {
      for (int v = 0; v < vectors; ++v) a[term][v] = across(rows_of_a + v * lanes, first + term);
    }
    const auto b = factors_.row_of_b(terms[first]);
    const V* values = values_of(b);
    const I* places = places_.data();
    auto* sums = reinterpret_cast<Vector*>(sums_.data());
    for (int64_t k = 0, least = least_; k < b.length; ++k) {
      Vector* place = sums + int64_t{places[b.columns[k] - least]} * vectors;
      Vector sum[vectors];
      for (int v = 0; v < vectors; ++v) sum[v] = place[v];
      for (int term = 0; term < count; ++term) {
        for (int v = 0; v < vectors; ++v) sum[v] += a[term][v] * values[term * b.length + k];
      }
      for (int v = 0; v < vectors; ++v) place[v] = sum[v];
    }
    return first + count;
  }

  Factors<I> factors_;
  std::span<const Run> runs_;
  const I* columns_;
  const V* a_;
  std::array<const V*, 2> b_;
  int64_t least_;
  Buffer<V> by_column_;  // The sums of a single row; zero between rows.
  Buffer<I> places_;     // Where each column of rows that are summed side by side lies in them.
  Buffer<V> sums_;
};

void CsrProduct::Extent::include(const Csr& csr) {
  if (csr.entries() == 0) return;
  with_index_type(csr.index_type(), [&]<class I>(I) {
    I low = csr.columns<I>()[0], high = low;
    for (const I column : std::span(csr.columns<I>(), csr.entries())) {
      low = std::min(low, column);
      high = std::max(high, column);
    }
    least = std::min<int64_t>(least, low - csr.base());
    most = std::max<int64_t>(most, high - csr.base());
  });
}

CsrProduct::CsrProduct(Csr a, Csr upper, Csr lower, Extent of_b)
    : a_(std::move(a)), upper_(std::move(upper)), lower_(std::move(lower)), extent_(of_b) {
  const mpimgr_type index_type = narrowest_index(
      std::max(a_.cols(), upper_.cols()), std::max({a_.entries(), upper_.entries(), lower_.entries()}));
  for (Csr* csr : {&a_, &upper_, &lower_}) *csr = in_index_type(std::move(*csr), index_type);
  with_index_type(index_type, [&]<class I>(I) {
    Buffer<std::uint8_t> a_likeness(a_.rows());
    b_likeness_.resize(upper_.rows() + lower_.rows());
    find_likeness<I>(a_, a_likeness.data());
    find_likeness<I>(upper_, b_likeness_.data());
    find_likeness<I>(lower_, b_likeness_.data() + upper_.rows());

    const int threads = threads_for(a_.entries(), entries_a_thread);
    std::vector<PatternFinder<I>> shares(threads);
    for_row_shares(a_, threads,
                   [&](Range rows) { shares[rows.thread].find(*this, a_likeness.data(), rows); });
    PatternFinder<I>& all = shares[0];
    for (int share = 1; share < threads; ++share) {
      const PatternFinder<I> next = std::move(shares[share]);
      for (const Run& run : next.runs)
        all.runs.push_back({run.row, all.entries + run.entry, all.columns.size() + run.start, run.shift});
      std::ranges::copy(next.columns, all.columns.extend(next.columns.size()));
      all.entries += next.entries;
    }
    all.runs.push_back({a_.rows(), all.entries, all.columns.size(), 0});
    runs_ = std::move(all.runs);
    columns_ = Bytes(std::move(all.columns));
  });
  for (const Run* run = runs_.begin(); run + 1 != runs_.end(); ++run) {
    if (run->shift == 0) longest_group_row_ = std::max(longest_group_row_, run[1].start - run->start);
  }
}

void CsrProduct::for_run_shares(FunctionRef<void(Range)> body) const {
  for_shares(
      runs_.size() - 1, threads(),
      [&](int64_t k) { return runs_[k].entry + a_.offset(runs_[k].row) + runs_[k].row; }, body);
}

Csr CsrProduct::pattern(int64_t cols, std::span<const int64_t> names) const {
  Csr result(a_.rows(), cols, entries(), {narrowest_index(cols, entries()), a_.value_type(), 0});
  with_index_type(a_.index_type(), [&]<class I>(I) {
    with_index_type(result.index_type(), [&]<class Out>(Out) {
      Out *offsets = result.writable_offsets<Out>(), *columns = result.writable_columns<Out>();
      offsets[a_.rows()] = Out(entries());
      for_run_shares([&](Range mine) {
        for (const Run* run = &runs_[mine.first]; run != &runs_[mine.last]; ++run) {
          const I* first = reinterpret_cast<const I*>(columns_.data()) + run->start;
          const int64_t length = run[1].start - run->start;
          for (int64_t row = run->row, entry = run->entry; row < run[1].row; ++row, entry += length) {
            const I shift = I(run->shift * (row - run->row));
            offsets[row] = Out(entry);
            if (names.empty()) {
              for (int64_t k = 0; k < length; ++k)
                columns[entry + k] = static_cast<Out>(first[k] + int64_t{shift});
            } else {
              for (int64_t k = 0; k < length; ++k) columns[entry + k] = Out(names[first[k] + shift]);
            }
          }
        }
      });
    });
  });
  return result;
}

std::function<void(Range, void*)> CsrProduct::multiplier(Values values, int threads) const {
  return with_index_type(a_.index_type(), [&]<class I>(I) {
    return with_value_type(a_.value_type(), [&]<class V>(V) -> std::function<void(Range, void*)> {
      const auto each = std::make_shared<std::vector<Multiplier<I, V>>>();
      for (int thread = 0; thread < threads; ++thread) each->emplace_back(*this, values);
      return [each](Range rows, void* out) { (*each)[rows.thread].multiply(rows, static_cast<V*>(out)); };
    });
  });
}

void CsrProduct::multiply(Values values, void* out) const {
  const auto write = multiplier(values, threads());
  for_run_shares([&](Range mine) {
    const Run& first = runs_[mine.first];
    write({first.row, runs_[mine.last].row, mine.thread},
          static_cast<std::byte*>(out) + first.entry * value_size(a_.value_type()));
  });
}

Csr product(const Csr& a, const Csr& b) {
  CsrProduct::Extent extent;
  extent.include(b);
  const CsrProduct plan(a.view(), b.view(), Csr::empty(0, b.cols(), b.format()), extent);
  Csr result = plan.pattern(b.cols());
  plan.multiply({a.values(), b.values(), nullptr}, result.writable_values());
  return result;
}

}  // namespace mpimgr::core
