#include "kernels/band.hpp"

#include <numeric>

#include "kernels/groups.hpp"
#include "kernels/slices.hpp"

namespace mpimgr::core {

Band::Band(const BandRows& rows, const MatrixProperties& properties, Arenas& arenas, Bytes& scratch)
    : rows_(rows.rows), entries_(rows.entries()) {
  if (entries_ == 0) return;
  RowSet taken;
  if (auto slices = make_slices(rows, properties, arenas.patterns, taken))
    formats_[count_++] = std::move(slices);
  if (count_ == 0 || formats_[0]->entries < entries_) {
    formats_[count_++] = make_groups(rows, properties, arenas.patterns, taken);
  }
  replace(prepare(rows.offsets, rows.values, arenas.values, scratch));
}

Band Band::without_values(mpimgr_type type) const {
  Band copy;
  copy.rows_ = rows_;
  copy.entries_ = entries_;
  for (const auto& format : formats()) (copy.formats_[copy.count_++] = format->copy_for(type))->values = {};
  return copy;
}

Band Band::in_single_precision(mpimgr_type type, double factor, ValueArenas& arenas) const {
  Band copy = without_values(type);
  for (size_t i = 0; i < count_; ++i) {
    Format& single = *copy.formats_[i];
    single.item_size /= 2;
    single.compression.real_size /= 2;
    single.values = core::in_single_precision(formats_[i]->values, factor, arenas);
  }
  return copy;
}

bool Band::is_stored_like(const Band& other) const {
  return std::ranges::equal(formats(), other.formats(), [](const auto& one, const auto& another) {
    return one->has_pattern_of(*another);
  });
}

int64_t Band::bytes() const {
  int64_t total = sizeof(Band);
  for (const auto& format : formats()) total += format->pattern_bytes() + format->values.bytes();
  return total;
}

void Band::unpack(const int32_t* old_numbers, int64_t* offsets, int32_t* columns, void* values,
                  Bytes& scratch) const {
  find_offsets(offsets);
  for (const auto& format : formats())
    format->extract(offsets, format->values.sequence(format->item_size, scratch), old_numbers, columns,
                    values);
}

void Band::find_offsets(int64_t* offsets) const {
  std::fill_n(offsets, rows_ + 1, 0);
  if (entries_ == 0) return;
  for (const auto& format : formats()) format->count_entries(offsets + 1);
  std::partial_sum(offsets, offsets + rows_ + 1, offsets);
}

bool Band::has_plain_values() const {
  return std::ranges::any_of(formats(), [](const auto& format) { return format->values.plain(); });
}

bool Band::has_compressed_values() const {
  return std::ranges::any_of(formats(), [](const auto& format) { return !format->values.plain(); });
}

void Band::overwrite(const int64_t* offsets, const void* values) {
  for (const auto& format : formats()) {
    if (format->values.plain()) format->arrange(offsets, values, format->values.items.data());
  }
}

Band::Replacement Band::prepare(const int64_t* offsets, const void* values, ValueArenas& arenas,
                                Bytes& scratch) const {
  Replacement replacement;
  for (size_t i = 0; i < count_; ++i) {
    const Format& format = *formats_[i];
    if (format.values.plain()) continue;
    format.arrange(offsets, values, room(scratch, format.items * format.item_size));
    replacement[i] = store_values(scratch, format.item_size, format.compression, arenas);
    format.note_repeats(*replacement[i], arenas.compressed);
  }
  return replacement;
}

void Band::replace(Replacement replacement) {
  for (size_t i = 0; i < count_; ++i) {
    if (replacement[i]) formats_[i]->values = std::move(*replacement[i]);
  }
}

}  // namespace mpimgr::core
