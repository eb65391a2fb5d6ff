#include "kernels/plain_storage.hpp"

#include "base/scalar.hpp"
#include "base/shares.hpp"
#include "base/tuning.hpp"
#include "kernels/hot_columns.hpp"

namespace mpimgr::core {

PlainStorage::PlainStorage(const MatrixProperties& properties, std::vector<Band> bands)
    : LocalStorage(properties),
      bands_(std::move(bands)),
      hot_columns_(properties.rising ? renumber_hot_columns(bands_, properties) : Buffer<int32_t>()),
      packed_(hot_columns_.size() * value_size_) {
  for (const Band& band : bands_) add_band(band.rows(), band.entries());
}

PlainStorage::PlainStorage(const PlainStorage& other, double factor)
    : LocalStorage(other, single_precision_of(other.properties_.type)),
      bands_(other.bands_.size()),
      hot_columns_(std::span(other.hot_columns_)),
      packed_(hot_columns_.size() * value_size_) {
  for_band_shares(threads(), [&](Range mine) {
    ValueArenas arenas;
    for (int64_t b = mine.first; b < mine.last; ++b)
      bands_[b] = other.bands_[b].in_single_precision(properties_.type, factor, arenas);
  });
}

PlainStorage::PlainStorage(const PlainStorage& other, NoValues /*tag*/)
    : LocalStorage(other, other.properties_.type),
      hot_columns_(std::span(other.hot_columns_)),
      packed_(other.packed_.size()) {
  for (const Band& band : other.bands_) bands_.push_back(band.without_values(properties_.type));
}

int64_t PlainStorage::entries_where(FunctionRef<bool(const Format&)> test) const {
  int64_t total = 0;
  for (const Band& band : bands_) {
    for (const auto& format : band.formats()) total += test(*format) ? format->entries : 0;
  }
  return total;
}

// Vectors that go together share the reading of the matrix, but also the cache.
bool PlainStorage::gains_from_sharing_bands() const {
  if (!hot_columns_.empty()) return false;
  // Long rows in slices gain even where the matrix is small, since the vectors also share its loads.
  constexpr int64_t long_rows = 12;
  const int64_t in_near_slices = entries_where([&](const Format& format) {
    return format.layout() == StorageKind::slices &&
           format.column_range.size() * value_size_ <= tuning().cache_bytes / 4;
  });
  if (2 * in_near_slices > entries() && in_near_slices >= long_rows * rows()) return true;
  const int64_t filling_cache = entries_where([](const Format& format) { return format.fills_cache; });
  return bytes() - interleaved_.bytes() > 3 * (rows() + properties_.cols) * value_size_ &&
         2 * filling_cache <= entries();
}

// Interleaving costs about as much as two entries a column, and adding to y as much as two a row.
bool PlainStorage::gains_from_interleaving() const {
  const bool real = properties_.type == MPIMGR_FLOAT32 || properties_.type == MPIMGR_FLOAT64;
  if (!real || properties_.ordered || !properties_.large) return false;
  const int64_t served = entries_where([&](const Format& format) {
    return format.layout() != StorageKind::slices && format.renumbered != hot_columns_.empty();
  });
  return 2 * served > entries() && served > 2 * (packed_columns() + rows());
}

// A product may not fail on one rank alone, so without the memory it takes the vectors as they are.
bool PlainStorage::has_room_to_interleave() noexcept {
  try {
    interleaved_.resize(packed_columns() * interleaved_vectors * value_size_);
    return true;
  } catch (const std::exception&) {
    return false;
  }
}

// With fewer vectors than there are places, the last one fills the rest.
void PlainStorage::interleave(const MultiplyArguments& product, int threads) {
  for_shares(packed_columns(), threads, [&](Range mine) {
    with_bits(value_size_, [&]<class B>(B) {
      std::array<const B*, interleaved_vectors> from{};
      for (int64_t v = 0; v < interleaved_vectors; ++v)
        from[v] = static_cast<const B*>(product.x) + std::min(v, product.vectors - 1) * properties_.cols;
      const int32_t* hot = hot_columns_.data();
      auto* to = reinterpret_cast<B*>(interleaved_.data()) + mine.first * interleaved_vectors;
      for (int64_t k = mine.first; k < mine.last; ++k) {
        const int64_t column = hot != nullptr ? hot[k] : k;
        __builtin_prefetch(reinterpret_cast<const char*>(to) + 2048, 1);
        for (const B* vector : from) *to++ = vector[column];
      }
    });
  });
}

void PlainStorage::pack(const void* x, int threads) {
  for_shares(hot_columns_.size(), threads, [&](Range mine) {
    with_bits(value_size_, [&]<class B>(B) {
      const int32_t* columns = hot_columns_.data();
      auto* packed = reinterpret_cast<B*>(packed_.data());
      const auto* from = static_cast<const B*>(x);
      for (int64_t k = mine.first; k < mine.last; ++k) packed[k] = from[columns[k]];
    });
  });
}

void PlainStorage::multiply_band(int64_t band, const MultiplyArguments& product, const void* beta,
                                 bool interleaved) const {
  void* y = element(product.y, first_row(band));
  for (int64_t vector = 0; vector < product.vectors; ++vector)
    scale(properties_.type, beta, element(y, vector * rows()), bands_[band].rows());
  for (const auto& format : bands_[band].formats()) {
    format->multiply(
        {product.alpha, format->renumbered ? packed_.data() : product.x, y, product.vectors, properties_.cols,
         rows(), interleaved && format->renumbered != hot_columns_.empty() ? interleaved_.data() : nullptr});
  }
}

void PlainStorage::multiply(const MultiplyArguments& product, const void* beta, const BandWork* after) {
  if (entries() == 0 && beta == nullptr) return;
  const int threads = beta != nullptr ? this->threads() : threads_for(entries(), entries_a_thread);
  for (int64_t done = 0; done < product.vectors;) {
    MultiplyArguments part = one_vector(product, done);
    const int64_t left = product.vectors - done;
    const bool interleaved =
        2 * left >= interleaved_vectors && gains_from_interleaving() && has_room_to_interleave();
    if (interleaved) {
      part.vectors = std::min(left, interleaved_vectors);
      interleave(part, threads);
    } else if (!hot_columns_.empty()) {
      pack(part.x, threads);
    } else if (left > 1 && gains_from_sharing_bands()) {
      part.vectors = left;
    }
    for_band_shares(threads, [&](Range mine) {
      for (int64_t b = mine.first; b < mine.last; ++b) {
        multiply_band(b, part, beta, interleaved);
        if (after != nullptr) (*after)(b, rows_of(b, mine.thread));
      }
    });
    done += part.vectors;
  }
}

Unpack PlainStorage::unpacker() const {
  return [this](int64_t band, const BandArrays& out) {
    bands_[band].unpack(hot_columns_.data(), out.offsets, out.columns, out.values, out.scratch);
  };
}

void PlainStorage::find_diagonal(void* out) const {
  for_band_shares(threads(), [&](Range mine) {
    Bytes scratch;
    for (int64_t b = mine.first; b < mine.last; ++b) {
      for (const auto& format : bands_[b].formats()) {
        format->find_diagonal(first_row(b), format->values.sequence(format->item_size, scratch),
                              hot_columns_.data(), element(out, first_row(b)));
      }
    }
  });
}

// Plain values are overwritten where they lie, which needs no memory. Compressed ones are stored anew.
Commit PlainStorage::prepare_values(const ValueSource& source) {
  struct Pending {
    std::vector<Band::Replacement> replacements;
    Buffer<int64_t> offsets;
  };
  const auto pending = std::make_shared<Pending>();
  pending->replacements.resize(bands_.size());
  pending->offsets.resize(source.threads * int64_t{band_rows + 1});
  const auto offsets_of = [this, all = pending->offsets.data()](int64_t band, int thread) {
    int64_t* offsets = all + thread * int64_t{band_rows + 1};
    bands_[band].find_offsets(offsets);
    return offsets;
  };

  ValueArenas arenas;
  for_band_shares(source.threads, [&](Range mine) {
    Bytes scratch;
    for (int64_t b = mine.first; b < mine.last; ++b) {
      if (!bands_[b].has_compressed_values()) continue;
      pending->replacements[b] =
          bands_[b].prepare(offsets_of(b, mine.thread), source.of(b, mine.thread), arenas, scratch);
    }
  });
  return [this, source, pending, offsets_of] {
    for_band_shares(source.threads, [&](Range mine) {
      for (int64_t b = mine.first; b < mine.last; ++b) {
        if (bands_[b].has_plain_values())
          bands_[b].overwrite(offsets_of(b, mine.thread), source.of(b, mine.thread));
        bands_[b].replace(std::move(pending->replacements[b]));
      }
    });
  };
}

Commit PlainStorage::prepare_clearing(const Clearing& clearing) {
  const auto patches = std::make_shared<ValuePatches>(value_size_);
  const auto replacements = std::make_shared<std::vector<std::pair<Format*, Values>>>();
  ValueArenas arenas;
  Buffer<StoredEntry> found;
  Buffer<ValueChange> changes;
  for (int64_t b = 0; b < bands(); ++b) {
    for (const auto& format : bands_[b].formats()) {
      const Values& values = format->values;
      found.clear();
      changes.clear();
      format->find_marked(clearing.rows + first_row(b), clearing.columns, hot_columns_.data(), found);
      for (const StoredEntry& entry : found) {
        if (values.plain()) __builtin_prefetch(element(values.items.data(), entry.place));
      }
      for (const StoredEntry& entry : found) {
        const void* fresh = &any_zero;
        if (clearing.columns[entry.column] != 0) {
          std::complex<double> value;  // Room for any type.
          values.read(entry.place, value_size_, format->item_size, &value);
          fresh = clearing.replace(first_row(b) + entry.row, entry.column, &value);
        }
        if (fresh == nullptr) continue;
        values.plain() ? patches->add(element(values.items.data(), entry.place), fresh)
                       : changes.push_back({entry.place, fresh});
      }
      if (changes.empty()) continue;
      replacements->emplace_back(format.get(), changed_values(values, changes, value_size_, format->item_size,
                                                              format->compression, arenas));
      format->note_repeats(replacements->back().second, arenas.compressed);
    }
  }
  return [patches, replacements] {
    patches->write();
    for (auto& [format, values] : *replacements) format->values = std::move(values);
  };
}

bool PlainStorage::is_stored_like(const LocalStorage& other) const {
  const auto* plain = dynamic_cast<const PlainStorage*>(&other);
  return plain != nullptr && has_bands_of(other) && std::ranges::equal(hot_columns_, plain->hot_columns_) &&
         std::ranges::equal(bands_, plain->bands_, &Band::is_stored_like);
}

// Values that are plain in both operands are added at the commit, if they can be into the present array.
Commit PlainStorage::prepare_sum(const StoredSum& sum) {
  const auto for_formats =
      [this, sum](Range some, FunctionRef<void(int64_t, Format&, const Values&, const Values&)> visit) {
        for (int64_t b = some.first; b < some.last; ++b) {
          const auto of_a = static_cast<const PlainStorage&>(sum.a).band(b).formats(),
                     of_b = static_cast<const PlainStorage&>(sum.b).band(b).formats();
          for (int64_t i = 0; i < std::ssize(of_a); ++i)
            visit(2 * b + i, *bands_[b].formats()[i], of_a[i]->values, of_b[i]->values);
        }
      };
  const auto fresh = std::make_shared<std::vector<std::optional<Values>>>(2 * bands_.size());
  ValueArenas arenas;
  for_band_shares(threads(), [&](Range mine) {
    std::array<Bytes, 3> scratch;
    for_formats(mine, [&](int64_t place, const Format& format, const Values& x, const Values& y) {
      const int64_t bytes = format.items * format.item_size;
      if (x.plain() && y.plain()) {
        if (!format.values.plain()) (*fresh)[place].emplace().items = arenas.plain.allocate<std::byte>(bytes);
        return;
      }
      sum.add(x.sequence(format.item_size, scratch[0]), y.sequence(format.item_size, scratch[1]),
              room(scratch[2], bytes), bytes);
      (*fresh)[place] = store_values(scratch[2], format.item_size, format.compression, arenas);
      format.note_repeats(*(*fresh)[place], arenas.compressed);
    });
  });
  return [this, sum, fresh, for_formats] {
    for_band_shares(threads(), [&](Range mine) {
      for_formats(mine, [&](int64_t place, Format& format, const Values& x, const Values& y) {
        const bool remains_to_add = x.plain() && y.plain();
        if ((*fresh)[place]) format.values = std::move(*(*fresh)[place]);
        if (remains_to_add)
          sum.add(x.items.data(), y.items.data(), format.values.items.data(), format.values.items.size());
      });
    });
  };
}

int64_t PlainStorage::bytes() const {
  int64_t total = hot_columns_.bytes() + packed_.bytes() + interleaved_.bytes();
  for (const Band& band : bands_) total += band.bytes();
  return total + (transposed_.in_y.elements() + transposed_.in_packed.elements()) * value_size_;
}

StorageCounts PlainStorage::counts() const {
  StorageCounts counts;
  for (const Band& band : bands_) {
    for (const auto& format : band.formats())
      counts.entries[format->kind() | (properties_.rising ? 0 : StorageKind::reordered)] += format->entries;
  }
  return counts;
}

}  // namespace mpimgr::core
