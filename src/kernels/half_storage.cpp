#include "kernels/half_storage.hpp"

#include "base/pages.hpp"
#include "base/scalar.hpp"
#include "base/shares.hpp"

namespace mpimgr::core {
namespace {

// The arrays, gaps and all, must save a quarter of the values.
int64_t most_half_arrays(int64_t rows, int64_t entries) {
  constexpr int64_t most_streams = 128;
  return std::min(3 * entries / (4 * rows), most_streams);
}

template <class V, bool Store, bool Compare, class Findings>
void take_half_values(const DiagonalPattern& pattern, Range rows, const V* given, V* stored,
                      Findings& findings) {
  Findings found = findings;
  // Rows of one form, diagonal by diagonal. The images that they are compared with may be their own.
  const auto take = [&](int64_t row, auto count) {
    const DiagonalPattern::Form& form = pattern.forms[pattern.form_of_row[row]];
    const int64_t* places = form.places.data();
    const int64_t length = std::ssize(form.places), below = form.below;
    V* at = stored + row;
    for (int64_t k = 0; k < count * length; k += cache_line / sizeof(V)) __builtin_prefetch(given + k + 512);
    if constexpr (Store) {
      for (int64_t k = below; k < length; ++k) {
        for (int64_t i = 0; i < count; ++i) {
          const V value = at[places[k] + i] = given[i * length + k];
          found.unmatched += is_nonzero(value) ? 1 : 0;
        }
      }
      // The main diagonal has no images.
      for (int64_t i = 0; i < count; ++i) found.unmatched -= is_nonzero(at[widest_tile + i]) ? 1 : 0;
    }
    for (int64_t k = 0; Compare && k < below; ++k) {
      for (int64_t i = 0; i < count; ++i) {
        found.symmetries.note_pair(at[places[k] + i], given[i * length + k]);
        found.unmatched -= is_nonzero(given[i * length + k]) ? 1 : 0;
      }
    }
    given += count * length;
    return count;
  };
  constexpr std::integral_constant<int64_t, 8> run;
  for (int64_t row = rows.first; row < rows.last;) {
    const uint16_t* forms = pattern.form_of_row.data() + row;
    const bool alike =
        row + run <= rows.last && std::memcmp(forms, forms + 1, (run - 1) * sizeof *forms) == 0;
    row += alike ? take(row, run) : take(row, std::integral_constant<int64_t, 1>());
  }
  findings = found;
}

}  // namespace

bool HalfStorage::can_hold(const MatrixProperties& properties) {
  return !properties.ordered && half_kernel(properties.type) != nullptr;
}

HalfStorage::HalfStorage(const MatrixProperties& properties)
    : LocalStorage(properties),
      pattern_(std::make_shared<DiagonalPattern>()),
      kernel_(half_kernel(properties.type)) {
  // An odd number of cache lines apart, the arrays do not compete for the same sets of the cache.
  pattern_->stride = (divide_up(properties.cols + widest_tile, 16) | 1) * 16;
}

HalfStorage::HalfStorage(const HalfStorage& other, double factor)
    : LocalStorage(other, single_precision_of(other.properties_.type)),
      pattern_(other.pattern_),
      kernel_(half_kernel(properties_.type)),
      values_(other.values_.size() / 2),
      symmetry_(other.symmetry_) {
  for_shares(values_.size() / int64_t{sizeof(float)}, threads(), [&](Range mine) {
    round_to_single(reinterpret_cast<const double*>(other.values_.data()) + mine.first, mine.size(), factor,
                    reinterpret_cast<float*>(values_.data()) + mine.first);
  });
}

HalfStorage::HalfStorage(const HalfStorage& other, NoValues /*tag*/)
    : LocalStorage(other, other.properties_.type),
      pattern_(other.pattern_),
      kernel_(other.kernel_),
      values_(other.values_.size()),
      symmetry_(other.symmetry_) {}

void HalfStorage::multiply(const MultiplyArguments& product, const void* beta, const BandWork* after,
                           Conjugated conjugated) const {
  const bool overwrite = beta != nullptr && with_value_type(properties_.type, [&]<class V>(V zero) {
                           V factor;
                           std::memcpy(static_cast<void*>(&factor), beta, sizeof(V));
                           return factor == zero;
                         });
  const auto redo = [&](Range range, int64_t vector) {
    const MultiplyArguments one = one_vector(product, vector);
    if (overwrite) scale(properties_.type, beta, element(one.y, range.first), range.size());
    add_by_entries(one, range, conjugated);
  };
  const HalfProduct task{element(values_.data(), widest_tile),
                         pattern_->stride,
                         pattern_->shifts,
                         pattern_->farthest,
                         rows(),
                         {product.alpha, product.x, product.y, product.vectors, rows(), rows()},
                         conjugated,
                         overwrite,
                         redo};
  for_band_shares(threads(), [&](Range mine) {
    // A band's last tile is done whole, and so ahead of the next band.
    for (int64_t b = mine.first, done = first_row(b); b < mine.last; ++b) {
      const int64_t end =
          std::min(divide_up(first_row(b + 1), widest_tile) * widest_tile, first_row(mine.last));
      for (int64_t vector = 0; vector < product.vectors && !overwrite; ++vector)
        scale(properties_.type, beta, element(product.y, vector * rows() + done), end - done);
      if (end > done) kernel_(task, {std::exchange(done, end), end});
      if (after != nullptr) (*after)(b, rows_of(b, mine.thread));
    }
  });
}

void HalfStorage::add_by_entries(const MultiplyArguments& product, Range rows, Conjugated conjugated) const {
  with_value_type(properties_.type, [&]<class V>(V zero) {
    for (int64_t row = rows.first; row < rows.last; ++row) {
      const DiagonalPattern::Form& form = pattern_->forms[pattern_->form_of_row[row]];
      V sum = zero;
      for (size_t k = 0; k < form.shifts.size(); ++k) {
        const int32_t shift = form.shifts[k];
        const V value = reinterpret_cast<const V*>(values_.data())[form.places[k] + row];
        const bool turned = shift < 0 ? conjugated.below : shift == 0 ? conjugated.on : conjugated.above;
        sum += times(turned ? conjugate(value) : value, static_cast<const V*>(product.x)[row + shift]);
      }
      static_cast<V*>(product.y)[row] += times(*static_cast<const V*>(product.alpha), sum);
    }
  });
}

Unpack HalfStorage::unpacker() const {
  return [this](int64_t band, const BandArrays& out) {
    with_value_type(properties_.type, [&]<class V>(V) {
      const DiagonalPattern& pattern = *pattern_;
      const V* stored = reinterpret_cast<const V*>(values_.data());
      V* values = reinterpret_cast<V*>(out.values);
      int32_t* columns = out.columns;
      int64_t *offset = out.offsets, done = 0;
      for (int64_t row = first_row(band), last = first_row(band + 1); row < last; ++row) {
        const DiagonalPattern::Form& form = pattern.forms[pattern.form_of_row[row]];
        const int32_t* shifts = form.shifts.data();
        const int64_t *places = form.places.data(), length = std::ssize(form.places);
        for (int64_t k = row % 8; k < length; k += 8) __builtin_prefetch(stored + places[k] + row + 64);
        for (int64_t k = 0; k < length; ++k) {
          columns[done + k] = static_cast<int32_t>(row + shifts[k]);
          values[done + k] = stored[places[k] + row];
        }
        for (int64_t k = 0; is_complex<V> && k < form.below; ++k)
          values[done + k] = image_of(values[done + k], symmetry_);
        *offset++ = std::exchange(done, done + length);
      }
      *offset = done;
    });
  };
}

void HalfStorage::find_diagonal(void* out) const {
  std::memcpy(out, element(values_.data(), widest_tile), rows() * value_size_);
}

void HalfStorage::take_values(Range rows, const void* given, std::byte* stored, bool store, bool compare,
                              Findings& findings) const {
  with_value_type(properties_.type, [&]<class V>(V) {
    const auto take = !store    ? take_half_values<V, false, true, Findings>
                      : compare ? take_half_values<V, true, true, Findings>
                                : take_half_values<V, true, false, Findings>;
    take(*pattern_, rows, static_cast<const V*>(given), reinterpret_cast<V*>(stored), findings);
  });
}

// A band is compared at once, while its values are in the cache, unless some of its images are another
// thread's.
Commit HalfStorage::prepare_values(const ValueSource& source) {
  const auto fresh = std::make_shared<Bytes>(zeroed_bytes(values_.size()));
  std::vector<Findings> findings(source.threads);
  for (const bool first_round : {true, false}) {
    for_band_shares(source.threads, [&](Range mine) {
      Findings& found = findings[mine.thread];
      for (int64_t b = mine.first; b < mine.last && found.symmetries.any(); ++b) {
        const bool at_once = mine.first == 0 || first_row(b) - pattern_->farthest >= first_row(mine.first);
        if (!first_round && at_once) break;
        take_values(rows_of(b), source.of(b, mine.thread), fresh->data(), first_round, at_once, found);
      }
    });
  }
  Findings all;
  for (const Findings& found : findings) {
    all.symmetries.join(found.symmetries);
    all.unmatched += found.unmatched;
  }
  if (!all.symmetries.any() || all.unmatched != 0) return {};
  return [this, fresh, symmetry = all.symmetries.first()] {
    values_ = std::move(*fresh);
    symmetry_ = symmetry;
  };
}

Commit HalfStorage::prepare_clearing(const Clearing& clearing) {
  const auto patches = std::make_shared<ValuePatches>(value_size_);
  const uint8_t *marks = clearing.rows, *end = marks + rows();
  with_value_type(properties_.type, [&]<class V>(V) {
    V* values = reinterpret_cast<V*>(values_.data()) + widest_tile;
    // Calls visit(j, the value of the pair) for each j that a diagonal links to i.
    const auto for_pairs = [&](int64_t i, auto visit) {
      V* array = values;
      for (const int64_t shift : std::span(pattern_->shifts).subspan(1)) {
        array += pattern_->stride;
        if (i + shift < rows()) visit(i + shift, array[i]);
        if (i - shift >= 0) visit(i - shift, array[i - shift]);
      }
    };
    const auto mark_from = [&](const uint8_t* from) {
      return static_cast<const uint8_t*>(std::memchr(from, 1, end - from));
    };
    for (const uint8_t *mark = mark_from(marks), *next = nullptr; mark != nullptr; mark = next) {
      next = mark_from(mark + 1);
      if (next != nullptr) for_pairs(next - marks, [](int64_t, V& value) { __builtin_prefetch(&value); });
      const auto i = static_cast<int32_t>(mark - marks);
      for_pairs(i, [&](int64_t j, V& value) {
        if (!is_nonzero(value) || (marks[j] != 0 && j < i)) return;
        patches->add(reinterpret_cast<std::byte*>(&value), &any_zero);
        const V entry = j < i ? value : image_of(value, symmetry_);
        if (marks[j] == 0) clearing.replace(j, i, &entry);
      });
      if (!std::ranges::binary_search(pattern_->forms[pattern_->form_of_row[i]].shifts, 0)) continue;
      if (const void* fresh = clearing.replace(i, i, values + i))
        patches->add(reinterpret_cast<std::byte*>(values + i), fresh);
    }
  });
  return [patches] { patches->write(); };
}

bool HalfStorage::is_stored_like(const LocalStorage& other) const {
  const auto* half = dynamic_cast<const HalfStorage*>(&other);
  if (half == nullptr || !has_bands_of(other) || symmetry_ != half->symmetry_) return false;
  const DiagonalPattern &own = *pattern_, &theirs = *half->pattern_;
  return &own == &theirs ||
         (own.shifts == theirs.shifts && std::ranges::equal(own.form_of_row, theirs.form_of_row) &&
          std::ranges::equal(own.forms, theirs.forms, {}, &DiagonalPattern::Form::shifts,
                             &DiagonalPattern::Form::shifts));
}

Commit HalfStorage::prepare_sum(const StoredSum& sum) {
  return [this, sum] {
    for_shares(values_.size() / value_size_, threads(), [&](Range mine) {
      sum.add(element(static_cast<const HalfStorage&>(sum.a).values_.data(), mine.first),
              element(static_cast<const HalfStorage&>(sum.b).values_.data(), mine.first),
              element(values_.data(), mine.first), mine.size() * value_size_);
    });
  };
}

StorageCounts HalfStorage::counts() const {
  StorageCounts counts;
  counts.entries[StorageKind::half] = entries();
  return counts;
}

HalfStorage::Builder::Builder(const MatrixProperties& properties, int64_t entries)
    : matrix_(std::make_unique<HalfStorage>(properties)),
      pattern_(*matrix_->pattern_),
      most_arrays_(most_half_arrays(properties.cols, entries)) {
  pattern_.form_of_row.resize(properties.cols);
}

std::optional<uint16_t> HalfStorage::Builder::form_of(const std::vector<int32_t>& shifts) {
  constexpr size_t most_forms = 4096;
  if (const auto known = form_numbers_.find(shifts); known != form_numbers_.end()) return known->second;
  if (pattern_.forms.size() == most_forms) return std::nullopt;
  DiagonalPattern::Form form{shifts, {}};
  for (const int32_t shift : shifts) {
    const int64_t array = std::ranges::find(pattern_.shifts, std::abs(shift)) - pattern_.shifts.begin();
    if (array >= most_arrays_) return std::nullopt;
    if (array == std::ssize(pattern_.shifts)) pattern_.shifts.push_back(std::abs(shift));
    pattern_.farthest = std::max<int64_t>(pattern_.farthest, std::abs(shift));
    form.places.push_back(widest_tile + array * pattern_.stride + std::min(shift, 0));
    form.below += shift < 0 ? 1 : 0;
  }
  pattern_.forms.push_back(std::move(form));
  return form_numbers_[shifts] = static_cast<uint16_t>(pattern_.forms.size() - 1);
}

bool HalfStorage::Builder::find_forms(const BandRows& band) {
  std::vector<int32_t> shifts;
  uint16_t number = 0;
  for (int32_t i = 0; i < band.rows; ++i) {
    const auto row = static_cast<int32_t>(band.first_row + i);
    const int32_t* columns = band.columns + band.offsets[i];
    const int64_t length = band.length(i);
    const uint16_t previous = std::exchange(number, pattern_.forms[number].next);
    const std::vector<int32_t>& expected = pattern_.forms[number].shifts;
    int32_t differ = std::ssize(expected) != length ? 1 : 0;
    if (differ == 0) {
      for (int64_t k = 0; k < length; ++k) differ |= (columns[k] - row) ^ expected[k];
    }
    if (differ != 0) {
      shifts.assign(columns, columns + length);
      for (int32_t& shift : shifts) shift -= row;
      const std::optional<uint16_t> found = form_of(shifts);
      if (!found) return false;
      number = pattern_.forms[previous].next = *found;
    }
    pattern_.form_of_row[row] = number;
  }
  return true;
}

bool HalfStorage::Builder::add(const BandRows& band) {
  if (most_arrays_ == 0 || !find_forms(band)) return false;
  // Arrays that never come to be used are never touched, and so take no memory.
  Bytes& values = matrix_->values_;
  if (values.empty())
    values = zeroed_bytes((widest_tile + most_arrays_ * pattern_.stride) * matrix_->value_size_);
  matrix_->take_values({band.first_row, band.first_row + band.rows}, band.values, values.data(), true, true,
                       findings_);
  if (!findings_.symmetries.any()) return false;
  matrix_->symmetry_ = findings_.symmetries.first();
  matrix_->add_band(band.rows, band.entries());
  return true;
}

std::unique_ptr<LocalStorage> HalfStorage::Builder::finish() {
  const int64_t arrays = std::ssize(pattern_.shifts);
  if (findings_.unmatched != 0 || arrays > most_half_arrays(matrix_->rows(), matrix_->entries()))
    return nullptr;
  matrix_->values_.resize((widest_tile + arrays * pattern_.stride) * matrix_->value_size_);
  matrix_->values_.shrink_to_fit();
  return std::move(matrix_);
}

}  // namespace mpimgr::core
