#include "kernels/local_storage.hpp"

#include "base/scalar.hpp"
#include "base/shares.hpp"

namespace mpimgr::core {
namespace {

template <class V>
constexpr V one = 1;

}  // namespace

const void* one_of(mpimgr_type type) {
  return with_value_type(type, []<class V>(V) -> const void* { return &one<V>; });
}

void scale(mpimgr_type type, const void* beta, void* y, int64_t count) {
  if (count == 0 || beta == nullptr) return;
  with_value_type(type, [&]<class V>(V zero) {
    V factor;
    std::memcpy(static_cast<void*>(&factor), beta, sizeof(V));
    if (factor == zero) {
      std::memset(y, 0, count * sizeof(V));
    } else if (factor != one<V>) {
      for (V& value : std::span(static_cast<V*>(y), count)) value = times(factor, value);
    }
  });
}

void StoredSum::add(const std::byte* of_a, const std::byte* of_b, std::byte* out, int64_t bytes) const {
  with_value_type(a.properties().type, [&]<class V>(V) {
    using Real = RealOf<V>;
    const auto *x = reinterpret_cast<const Real*>(of_a), *y = reinterpret_cast<const Real*>(of_b);
    auto* sums = reinterpret_cast<Real*>(out);
    const auto first = static_cast<Real>(alpha), second = static_cast<Real>(beta);
    const int64_t count = bytes / int64_t{sizeof(Real)};
    if (&a == &b && beta == 0) {
      for (int64_t k = 0; k < count; ++k) sums[k] = first * x[k] + 0;
    } else {
      for (int64_t k = 0; k < count; ++k) sums[k] = first * x[k] + second * y[k] + 0;
    }
  });
}

LocalStorage::LocalStorage(const MatrixProperties& properties)
    : properties_(properties), value_size_(value_size(properties.type)) {}

LocalStorage::LocalStorage(const LocalStorage& shape, mpimgr_type type) : LocalStorage(shape) {
  properties_.type = type;
  value_size_ = value_size(type);
}

void LocalStorage::add_band(int64_t rows, int64_t entries) {
  first_rows_.push_back(first_rows_.back() + rows);
  first_entries_.push_back(first_entries_.back() + entries);
}

int LocalStorage::threads() const { return threads_for(rows() + entries(), entries_a_thread); }

Range LocalStorage::bands_of(int thread, int threads) const {
  return share_of(bands(), thread, threads,
                  [&](int64_t band) { return first_row(band) + first_entry(band); });
}

void LocalStorage::for_band_shares(int threads, RangeWork work) const {
  parallel_for(threads, threads, [&](int64_t thread) { work(bands_of(static_cast<int>(thread), threads)); });
}

Csr LocalStorage::to_csr() const {
  Csr csr(rows(), properties_.cols, entries(), {MPIMGR_INT32, properties_.type, 0});
  auto* offsets = csr.writable_offsets<int32_t>();
  const Unpack unpack = unpacker();
  for_band_shares(threads(), [&](Range mine) {
    BandReader reader(*this, unpack);
    for (int64_t b = mine.first; b < mine.last; ++b) {
      const int64_t first = first_entry(b);
      const BandRows band =
          reader.read(b, csr.writable_columns<int32_t>() + first, element(csr.writable_values(), first));
      std::transform(band.offsets, band.offsets + band.rows, offsets + band.first_row,
                     [=](int64_t offset) { return static_cast<int32_t>(first + offset); });
    }
  });
  offsets[rows()] = static_cast<int32_t>(entries());
  return csr;
}

BandRows BandReader::read(int64_t band, int32_t* columns, std::byte* values) {
  const Range rows = matrix_.rows_of(band);
  const int64_t entries = matrix_.entries_in(band);
  if (columns == nullptr) columns = room(columns_, entries);
  if (values == nullptr) values = room(values_, entries * value_size(matrix_.properties().type));
  unpack_(band, {room(offsets_, rows.size() + 1), columns, values, scratch_});
  return {rows.first, static_cast<int32_t>(rows.size()), offsets_.data(), columns, values};
}

void ValuePatches::write() const {
  with_bits(value_bytes_, [&]<class B>(B) {
    for (const Patch& patch : patches_)
      *reinterpret_cast<B*>(patch.place) = *static_cast<const B*>(patch.value);
  });
}

}  // namespace mpimgr::core
