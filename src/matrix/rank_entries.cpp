#include "matrix/rank_entries.hpp"

#include "base/scalar.hpp"

namespace mpimgr::core {
namespace {

// Joins the two parts of a rank's bands, for one thread.
class JoinedReader {
 public:
  // What the threads share.
  struct Sources {
    explicit Sources(const RankEntries& mine)
        : owned(mine.owned->unpacker()),
          ghost(mine.ghost->unpacker()),
          ghost_columns(mine.ghost_numbers->columns()) {}
    Unpack owned, ghost;
    Buffer<int64_t> ghost_columns;
  };

  JoinedReader(const RankEntries& mine, const Sources& sources)
      : mine_(mine),
        ghost_columns_(sources.ghost_columns.data()),
        owned_(*mine.owned, sources.owned),
        ghost_(*mine.ghost, sources.ghost) {}

  // Writes the band's global columns, counted from `base`, and its values.
  template <class I>
  RowsOfBand<I> read(int64_t band, int32_t base, I* columns, std::byte* values) {
    const OwnedColumns& owned = mine_.owned_columns;
    if (!owned.owners().contiguous())
      return join(band, base, columns, values,
                  [&](int32_t column) { return static_cast<I>(owned.global(column) + base); });
    return join(
        band, base, columns, values,
        [start = static_cast<I>(owned.start() + base)](int32_t column) -> I { return start + column; });
  }

 private:
  template <class I, class Global>
  RowsOfBand<I> join(int64_t band, int32_t base, I* columns, std::byte* values, Global global) {
    if (mine_.ghost->entries_in(band) == 0) {
      const BandRows own = owned_.read(band, nullptr, values);
      std::transform(own.columns, own.columns + own.entries(), columns, global);
      return {own.first_row, own.rows, own.offsets, columns, values};
    }
    const BandRows own = owned_.read(band), other = ghost_.read(band);
    int64_t* offsets = room(offsets_, own.rows + 1);
    for (int32_t row = 0; row <= own.rows; ++row) offsets[row] = own.offsets[row] + other.offsets[row];
    const uint64_t* bits = mine_.ghost_bits[band].data();
    with_bits(value_size(mine_.type), [&]<class B>(B) {
      auto* joined = reinterpret_cast<B*>(values);
      const auto *owned_values = reinterpret_cast<const B*>(own.values),
                 *ghost_values = reinterpret_cast<const B*>(other.values);
      for (int64_t k = 0, i = 0, j = 0, count = offsets[own.rows]; k < count; ++k) {
        if (bits == nullptr || (bits[k / 64] >> k % 64 & 1) != 0) {
          columns[k] = static_cast<I>(ghost_columns_[other.columns[j]] + base);
          joined[k] = ghost_values[j++];
        } else {
          columns[k] = global(own.columns[i]);
          joined[k] = owned_values[i++];
        }
      }
    });
    return {own.first_row, own.rows, offsets, columns, values};
  }

  const RankEntries& mine_;
  const int64_t* ghost_columns_;
  BandReader owned_, ghost_;
  Buffer<int64_t> offsets_;
};

}  // namespace

int64_t RankEntries::bytes() const {
  int64_t total = owned->bytes() + ghost->bytes() + ghost_numbers->bytes();
  for (const auto& bits : ghost_bits) total += bits.bytes();
  return total;
}

RankEntries RankEntries::in_single_precision(double factor) const {
  return {
      single_precision_of(type),          owned_columns, ghost_numbers, owned->in_single_precision(factor),
      ghost->in_single_precision(factor), ghost_bits};
}

void RankEntries::for_each_band(Range bands, FunctionRef<void(const Entries&)> visit) const {
  if (bands.size() == 0) return;
  const JoinedReader::Sources sources(*this);
  JoinedReader reader(*this, sources);
  Buffer<int64_t> columns;
  Bytes values;
  for (int64_t b = bands.first; b < bands.last; ++b) {
    const int64_t count = first_entry(b + 1) - first_entry(b);
    visit(reader.read(b, 0, room(columns, count), room(values, count * value_size(type))));
  }
}

void RankEntries::copy_values(std::byte* out) const {
  const JoinedReader::Sources sources(*this);
  for_shares(owned->bands(), threads_for(entries(), entries_a_thread), [&](Range mine) {
    JoinedReader reader(*this, sources);
    Buffer<uint32_t> unwanted;
    for (int64_t b = mine.first; b < mine.last; ++b)
      reader.read(b, 0, room(unwanted, first_entry(b + 1) - first_entry(b)),
                  out + first_entry(b) * value_size(type));
  });
}

Csr RankEntries::to_csr(mpimgr_type index_type, int32_t base) const {
  Csr csr(owned->rows(), owned_columns.owners().size(), entries(), {index_type, type, base});
  const JoinedReader::Sources sources(*this);
  with_index_type(index_type, [&]<class I>(I) {
    I* offsets = csr.writable_offsets<I>();
    for_shares(owned->bands(), threads_for(entries(), entries_a_thread), [&](Range mine) {
      JoinedReader reader(*this, sources);
      for (int64_t b = mine.first; b < mine.last; ++b) {
        const int64_t first = first_entry(b);
        const auto band = reader.read(b, base, csr.writable_columns<I>() + first,
                                      csr.writable_values() + first * value_size(type));
        std::transform(band.offsets, band.offsets + band.rows, offsets + band.first_row,
                       [=](int64_t offset) { return static_cast<I>(first + offset + base); });
      }
    });
    offsets[csr.rows()] = static_cast<I>(entries() + base);
  });
  return csr;
}

}  // namespace mpimgr::core
