#include "kernels/reordered_storage.hpp"

#include "base/scalar.hpp"
#include "base/shares.hpp"
#include "base/tuning.hpp"

namespace mpimgr::core {
namespace {

struct Renumbering {
  Stored<int32_t> old_numbers, new_numbers;
};

// Copies the rows that `numbers` lists in that range, from a matrix with 32-bit indices.
void copy_listed_rows(const Csr& from, const Stored<int32_t>& numbers, Range range, const BandArrays& out) {
  constexpr int64_t ahead = 8;
  const int64_t size = value_size(from.value_type());
  const int32_t *offsets = from.offsets<int32_t>(), *columns = from.columns<int32_t>();
  const int32_t* picked = numbers.data() + range.first;
  out.offsets[0] = 0;
  for (int64_t i = 0; i < range.size(); ++i)
    out.offsets[i + 1] = out.offsets[i] + offsets[picked[i] + 1] - offsets[picked[i]];
  for (int64_t i = 0; i < range.size(); ++i) {
    const int64_t first = offsets[picked[i]], length = out.offsets[i + 1] - out.offsets[i];
    const int64_t later = offsets[picked[std::min(i + ahead, range.size() - 1)]];
    __builtin_prefetch(columns + later);
    for (const int line : {0, 1}) __builtin_prefetch(from.values() + later * size + line * cache_line);
    std::copy_n(columns + first, length, out.columns + out.offsets[i]);
    std::copy_n(from.values() + first * size, length * size, out.values + out.offsets[i] * size);
  }
}

class ReorderedStorage final : public LocalStorage {
 public:
  // `shape` has the bands in the old order.
  ReorderedStorage(const LocalStorage& shape, std::unique_ptr<PlainStorage> stored, Renumbering numbers)
      : LocalStorage(shape, stored->properties().type),
        stored_(std::move(stored)),
        numbers_(std::move(numbers)),
        x_(rows() * value_size_),
        y_(x_.size()) {}

  void multiply(const MultiplyArguments& product, const void* beta, const BandWork* after) override {
    in_stored_order(product, beta, after,
                    [&] { stored_->multiply({1, product.alpha, x_.data(), y_.data()}, &any_zero, nullptr); });
  }

  void multiply_transposed(const MultiplyArguments& product, bool conjugate) override {
    in_stored_order(product, nullptr, nullptr, [&] {
      scale(properties_.type, &any_zero, y_.data(), rows());
      stored_->multiply_transposed({1, product.alpha, x_.data(), y_.data()}, conjugate);
    });
  }

  bool gains_from_several_vectors() const override { return false; }

  // Any band may need any of the stored rows, so all are unpacked first.
  Unpack unpacker() const override {
    const auto all = std::make_shared<Csr>(stored_->to_csr());
    for (int32_t& column : std::span(all->writable_columns<int32_t>(), entries()))
      column = numbers_.old_numbers[column];
    return [this, all](int64_t band, const BandArrays& out) {
      copy_listed_rows(*all, numbers_.new_numbers, rows_of(band), out);
    };
  }

  void find_diagonal(void* out) const override {
    Bytes found(x_.size());
    const auto copy = [&](const Stored<int32_t>& numbers, const void* from, void* to) {
      for (int64_t i = 0; i < rows(); ++i)
        std::memcpy(element(to, i), element(from, numbers[i]), value_size_);
    };
    copy(numbers_.old_numbers, out, found.data());
    stored_->find_diagonal(found.data());
    copy(numbers_.new_numbers, found.data(), out);
  }

  std::unique_ptr<LocalStorage> in_single_precision(double factor) const override {
    return std::make_unique<ReorderedStorage>(*this, std::make_unique<PlainStorage>(*stored_, factor),
                                              numbers_);
  }

  Commit prepare_values(const ValueSource& source) override {
    const auto values = std::make_shared<Bytes>(values_in_stored_order(source));
    const auto of_band = [this, values](int64_t band, int) -> const void* {
      return element(values->data(), stored_->first_entry(band));
    };
    const auto kept = std::make_shared<decltype(of_band)>(of_band);
    return [kept, commit = stored_->prepare_values({source.threads, *kept})] { commit(); };
  }

  Commit prepare_clearing(const Clearing& clearing) override {
    const Stored<int32_t>& old = numbers_.old_numbers;
    Buffer<uint8_t> marked_rows(rows()), marked_columns(rows());
    for (int64_t i = 0; i < rows(); ++i) {
      marked_rows[i] = clearing.rows[old[i]];
      marked_columns[i] = clearing.columns[old[i]];
    }
    const auto replace = [&](int64_t row, int32_t column, const void* value) {
      return clearing.replace(old[row], old[column], value);
    };
    return stored_->prepare_clearing({marked_rows.data(), marked_columns.data(), replace});
  }

  bool is_stored_like(const LocalStorage& other) const override {
    const auto* reordered = dynamic_cast<const ReorderedStorage*>(&other);
    return reordered != nullptr && has_bands_of(other) &&
           numbers_.old_numbers == reordered->numbers_.old_numbers &&
           stored_->is_stored_like(*reordered->stored_);
  }

  std::unique_ptr<LocalStorage> without_values() const override {
    return std::make_unique<ReorderedStorage>(*this, std::make_unique<PlainStorage>(*stored_, NoValues()),
                                              numbers_);
  }

  Commit prepare_sum(const StoredSum& sum) override {
    return stored_->prepare_sum({sum.alpha, sum.beta, *static_cast<const ReorderedStorage&>(sum.a).stored_,
                                 *static_cast<const ReorderedStorage&>(sum.b).stored_});
  }

  int64_t bytes() const override {
    return stored_->bytes() + 2 * numbers_.old_numbers.bytes() + 2 * x_.bytes();
  }
  StorageCounts counts() const override { return stored_->counts(); }

 private:
  // `multiply_stored` sets y_ from x_.
  void in_stored_order(const MultiplyArguments& product, const void* beta, const BandWork* after,
                       FunctionRef<void()> multiply_stored) {
    const int threads = threads_for(rows(), entries_a_thread);
    with_value_type(properties_.type, [&]<class V>(V) {
      auto *stored_x = reinterpret_cast<V*>(x_.data()), *stored_y = reinterpret_cast<V*>(y_.data());
      const int32_t *old_numbers = numbers_.old_numbers.data(), *new_numbers = numbers_.new_numbers.data();
      for (int64_t vector = 0; vector < product.vectors; ++vector) {
        const V* x = static_cast<const V*>(product.x) + vector * rows();
        V* y = static_cast<V*>(product.y) + vector * rows();
        for_shares(rows(), threads, [=](Range mine) {
          for (int64_t i = mine.first; i < mine.last; ++i) stored_x[i] = x[old_numbers[i]];
        });
        multiply_stored();
        for_shares(bands(), threads, [&](Range mine) {
          for (int64_t b = mine.first; b < mine.last; ++b) {
            const Range range = rows_of(b, mine.thread);
            scale(properties_.type, beta, y + range.first, range.size());
            for (int64_t i = range.first; i < range.last; ++i) y[i] += stored_y[new_numbers[i]];
            if (after != nullptr) (*after)(b, range);
          }
        });
      }
    });
  }

  Bytes values_in_stored_order(const ValueSource& source) const {
    Buffer<int64_t> offsets(rows() + 1);
    for (int64_t b = 0; b < bands(); ++b) {
      const std::span own(&offsets[first_row(b)], rows_of(b).size() + 1);
      stored_->band(b).find_offsets(own.data());
      for (int64_t& offset : own) offset = (offset + stored_->first_entry(b)) * value_size_;
    }
    Bytes stored(entries() * value_size_);
    for_band_shares(source.threads, [&](Range mine) {
      for (int64_t b = mine.first; b < mine.last; ++b) {
        const auto* values = static_cast<const std::byte*>(source.of(b, mine.thread));
        for (int64_t row = first_row(b); row < first_row(b + 1); ++row) {
          const int64_t* at = &offsets[numbers_.new_numbers[row]];
          std::copy_n(std::exchange(values, values + (at[1] - at[0])), at[1] - at[0], stored.data() + at[0]);
        }
      }
    });
    return stored;
  }

  std::unique_ptr<PlainStorage> stored_;
  Renumbering numbers_;
  Bytes x_, y_;  // In the stored order.
};

// Counts only the bands that reach over more than `span_bytes` of x.
bool is_mostly_scattered(const PlainStorage& matrix, int64_t span_bytes = 0) {
  const int64_t span = span_bytes / value_size(matrix.properties().type);
  const auto scattered = [&](const Format& format) {
    return format.scattered && format.column_range.size() > span;
  };
  return 2 * matrix.entries_where(scattered) > matrix.entries();
}

// Reordering x and y costs as much as two scattered entries a row.
bool may_gain_from_reordering(const PlainStorage& matrix) {
  constexpr int64_t shortest_rows = 5;
  return matrix.rows() == matrix.properties().cols && !matrix.properties().ordered &&
         matrix.entries() >= shortest_rows * matrix.rows() && matrix.entries() <= INT32_MAX &&
         matrix.counts().with(StorageKind::packed) == 0 &&
         is_mostly_scattered(matrix, 2 * tuning().cache_bytes);
}

// Numbers the rows, and changes their columns to match. False as soon as so many wait their turn that no
// locality can come of it, as in a random graph.
bool number_breadth_first(Csr& rows, const Renumbering& renumbering) {
  const auto count = static_cast<int32_t>(rows.rows());
  int32_t *queue = renumbering.old_numbers.data(), *numbers = renumbering.new_numbers.data();
  auto* columns = rows.writable_columns<int32_t>();
  const auto* offsets = rows.offsets<int32_t>();
  std::fill_n(numbers, count, -1);
  int32_t numbered = 0, next_start = 0;
  const auto number_of = [&](int32_t row) {
    if (numbers[row] < 0) queue[numbers[row] = numbered++] = row;
    return numbers[row];
  };
  for (int32_t head = 0; head < count && numbered - head <= count / 8; ++head) {
    while (head == numbered) number_of(next_start++);
    if (numbered - head > 16) {
      __builtin_prefetch(offsets + queue[head + 16]);
      __builtin_prefetch(columns + offsets[queue[head + 8]]);
      __builtin_prefetch(columns + offsets[queue[head + 8] + 1]);
    }
    for (int64_t k = offsets[queue[head]], last = offsets[queue[head] + 1]; k < last; ++k)
      columns[k] = number_of(columns[k]);
    if (head == count - 1) return true;
  }
  return false;
}

std::unique_ptr<PlainStorage> store_in_new_order(const PlainStorage& matrix, const Csr& rows,
                                                 const Stored<int32_t>& old_numbers) {
  MatrixProperties properties = matrix.properties();
  properties.rising = false;
  std::vector<Band> bands(matrix.bands());
  Arenas arenas;
  for_shares(matrix.bands(), matrix.threads(), [&](Range mine) {
    Buffer<int64_t> offsets(band_rows + 1);
    Buffer<int32_t> columns;
    Bytes values, scratch;
    for (int64_t b = mine.first; b < mine.last; ++b) {
      const Range range = matrix.rows_of(b);
      int64_t entries = 0;
      for (int64_t i = range.first; i < range.last; ++i)
        entries += rows.offset(old_numbers[i] + 1) - rows.offset(old_numbers[i]);
      const BandArrays out{offsets.data(), room(columns, entries),
                           room(values, entries * value_size(properties.type)), scratch};
      copy_listed_rows(rows, old_numbers, range, out);
      bands[b] = Band({range.first, static_cast<int32_t>(range.size()), out.offsets, out.columns, out.values},
                      properties, arenas, scratch);
    }
  });
  return std::make_unique<PlainStorage>(properties, std::move(bands));
}

}  // namespace

std::unique_ptr<LocalStorage> reordered(const PlainStorage& matrix) noexcept {
  try {
    if (!may_gain_from_reordering(matrix)) return nullptr;
    Csr rows = matrix.to_csr();
    Arena arena;
    Renumbering numbers{arena.allocate<int32_t>(rows.rows()), arena.allocate<int32_t>(rows.rows())};
    if (!number_breadth_first(rows, numbers)) return nullptr;
    auto stored = store_in_new_order(matrix, rows, numbers.old_numbers);
    if (is_mostly_scattered(*stored)) return nullptr;
    return std::make_unique<ReorderedStorage>(matrix, std::move(stored), std::move(numbers));
  } catch (const std::exception&) {
    return nullptr;
  }
}

}  // namespace mpimgr::core
