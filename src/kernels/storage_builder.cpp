#include "kernels/storage_builder.hpp"

#include "base/scalar.hpp"
#include "base/tuning.hpp"
#include "kernels/reordered_storage.hpp"

namespace mpimgr::core {

StorageBuilder::StorageBuilder(const MatrixProperties& properties, int64_t rows, int64_t entries)
    : properties_(properties),
      entries_(entries),
      undecided_(rows == properties.cols && entries >= tuning().half_storage_entries &&
                 HalfStorage::can_hold(properties)) {}

void StorageBuilder::store(int64_t number, const BandRows& band, Bytes& scratch) {
  if (half_) {
    if (half_->add(band)) return;
    leave_half_storage(scratch);
  }
  bands_[number] = Band(band, properties_, arenas_, scratch);
  if (!undecided_) return;

  // The first rows may be a boundary's, which are short and alike.
  constexpr int64_t most_skipped = 64;
  const bool typical =
      band.rows >= slice_rows && 2 * band.entries() / band.rows >= entries_ / properties_.cols;
  undecided_ = !typical && number < most_skipped;
  int64_t plain = 0;
  for (const auto& format : bands_[number].formats()) plain += format->values.plain() ? format->entries : 0;
  if (typical && 2 * plain > band.entries()) try_half_storage(number + 1, scratch);
}

void StorageBuilder::try_half_storage(int64_t bands, Bytes& scratch) {
  half_.emplace(properties_, entries_);
  Buffer<int64_t> offsets(band_rows + 1);
  Buffer<int32_t> columns;
  Bytes values;
  int64_t first_row = 0;
  for (const Band& band : std::span(bands_).first(bands)) {
    band.unpack(nullptr, offsets.data(), room(columns, band.entries()),
                room(values, band.entries() * value_size(properties_.type)), scratch);
    if (!half_->add({first_row, band.rows(), offsets.data(), columns.data(), values.data()}))
      return half_.reset();
    first_row += band.rows();
  }
}

void StorageBuilder::leave_half_storage(Bytes& scratch) {
  const LocalStorage& accepted = half_->so_far();
  BandReader reader(accepted);
  for (int64_t b = 0; b < accepted.bands(); ++b) {
    if (bands_[b].rows() == 0) bands_[b] = Band(reader.read(b), properties_, arenas_, scratch);
  }
  half_.reset();
}

std::unique_ptr<LocalStorage> StorageBuilder::finish(bool may_reorder) && {
  if (half_) {
    if (auto matrix = half_->finish()) return matrix;
    Bytes scratch;
    leave_half_storage(scratch);
  }
  auto plain = std::make_unique<PlainStorage>(properties_, std::move(bands_));
  if (auto other = may_reorder ? reordered(*plain) : nullptr) return other;
  return plain;
}

std::unique_ptr<LocalStorage> halved(const LocalStorage& matrix) noexcept {
  try {
    StorageBuilder builder(matrix.properties(), matrix.rows(), matrix.entries());
    if (!builder.may_halve() || matrix.counts().with(StorageKind::reordered) > 0) return nullptr;
    builder.expect(matrix.bands());
    BandReader reader(matrix);
    Bytes scratch;
    for (int64_t b = 0; b < matrix.bands() && builder.may_halve(); ++b)
      builder.store(b, reader.read(b), scratch);
    return builder.may_halve() ? std::move(builder).finish(false) : nullptr;
  } catch (const std::exception&) {
    return nullptr;
  }
}

std::unique_ptr<LocalStorage> plain_with_values(const LocalStorage& matrix, const ValueSource& source) {
  std::vector<Band> bands(matrix.bands());
  Arenas arenas;
  const Unpack unpack = matrix.unpacker();
  matrix.for_band_shares(source.threads, [&](Range mine) {
    BandReader reader(matrix, unpack);
    Bytes scratch;
    for (int64_t b = mine.first; b < mine.last; ++b) {
      BandRows band = reader.read(b);
      band.values = static_cast<const std::byte*>(source.of(b, mine.thread));
      bands[b] = Band(band, matrix.properties(), arenas, scratch);
    }
  });
  return std::make_unique<PlainStorage>(matrix.properties(), std::move(bands));
}

}  // namespace mpimgr::core
