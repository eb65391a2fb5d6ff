#include "kernels/plain_storage.hpp"

#include "base/scalar.hpp"
#include "base/shares.hpp"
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

int64_t PlainStorage::entries_where(FunctionRef<bool(const Format&)> test) const {
  int64_t total = 0;
  for (const Band& band : bands_) {
    for (const auto& format : band.formats()) total += test(*format) ? format->entries : 0;
  }
  return total;
}

// Vectors that go together share the reading of the matrix, but also the cache.
bool PlainStorage::gains_from_several_vectors() const {
  if (!hot_columns_.empty()) return false;
  const int64_t filling_cache = entries_where([](const Format& format) { return format.fills_cache; });
  return bytes() > 3 * (rows() + properties_.cols) * value_size_ && 2 * filling_cache <= entries();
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

// A band serves all vectors while it is in the cache.
void PlainStorage::multiply_band(int64_t band, const MultiplyArguments& product, const void* beta) const {
  void* y = element(product.y, first_row(band));
  for (int64_t vector = 0; vector < product.vectors; ++vector)
    scale(properties_.type, beta, element(y, vector * rows()), bands_[band].rows());
  for (const auto& format : bands_[band].formats()) {
    format->multiply({product.alpha, format->renumbered ? packed_.data() : product.x, y, product.vectors,
                      properties_.cols, rows()});
  }
}

void PlainStorage::multiply(const MultiplyArguments& product, const void* beta, const BandWork* after) {
  if (entries() == 0 && beta == nullptr) return;
  const int threads = beta != nullptr ? this->threads() : threads_for(entries(), entries_a_thread);
  const int64_t at_once = vectors_at_once(product.vectors);
  for (int64_t first = 0; first < product.vectors; first += at_once) {
    MultiplyArguments part = one_vector(product, first);
    part.vectors = at_once;
    if (!hot_columns_.empty()) pack(part.x, threads);
    for_band_shares(threads, [&](Range mine) {
      for (int64_t b = mine.first; b < mine.last; ++b) {
        multiply_band(b, part, beta);
        if (after != nullptr) (*after)(b, rows_of(b, mine.thread));
      }
    });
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

Commit PlainStorage::prepare_edit(const EntryEdit& edit) {
  const auto patches = std::make_shared<ValuePatches>(value_size_);
  const auto replacements = std::make_shared<std::vector<std::pair<Format*, Values>>>();
  ValueArenas arenas;
  Buffer<StoredEntry> found;
  Bytes sequence;
  for (int64_t b = 0; b < bands(); ++b) {
    for (const auto& format : bands_[b].formats()) {
      found.clear();
      format->find_marked(edit.rows + first_row(b), edit.columns, hot_columns_.data(), found);
      if (found.empty()) continue;
      const Values& values = format->values;
      values.sequence(format->item_size, sequence);
      for (const StoredEntry& entry : found) {
        edit.change(static_cast<int32_t>(first_row(b) + entry.row), entry.column,
                    values.plain() ? patches->add(element(values.items.data(), entry.place))
                                   : element(sequence.data(), entry.place));
      }
      if (values.plain()) continue;
      replacements->emplace_back(format.get(),
                                 store_values(sequence, format->item_size, format->compression, arenas));
    }
  }
  return [patches, replacements] {
    patches->write();
    for (auto& [format, values] : *replacements) format->values = std::move(values);
  };
}

int64_t PlainStorage::bytes() const {
  int64_t total = hot_columns_.bytes() + packed_.bytes();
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
