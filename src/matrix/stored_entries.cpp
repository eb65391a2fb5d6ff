// Reading a matrix's entries back out of its storage formats.
#include "base/scalar.hpp"
#include "comm/together.hpp"
#include "matrix/stored_matrix.hpp"

namespace mpimgr::core {

// A reproducible matrix keeps some of its own columns among the ghosts.
bool StoredMatrix::has_whole_block() const {
  return !plans_->y && rank_entries_.owned_columns.count() == local_cols() &&
         (!reproducible() || rank_entries_.ghost->entries() == 0);
}

void StoredMatrix::diagonal(void* out) {
  const int64_t size = type_->size;
  auto* found = plans_->y ? plans_->partial.data() : static_cast<std::byte*>(out);
  together(comm(), [&] {
    scale(value_type(), &any_zero, out, local_rows());
    if (has_whole_block() && layout_.rows.fingerprint() == layout_.cols.fingerprint())
      return rank_entries_.owned->find_diagonal(out);
    scale(value_type(), &any_zero, plans_->partial.data(), plans_->held.size());
    rank_entries_.for_each_band([&](const RankEntries::Entries& band) {
      for (int64_t i = 0, row = band.first_row; i < band.rows; ++i, ++row) {
        const int64_t* last = band.columns + band.offsets[i + 1];
        const int64_t* at = std::lower_bound(band.columns + band.offsets[i], last, global_row(row));
        if (at != last && *at == global_row(row))
          std::memcpy(found + row * size, band.values + (at - band.columns) * size, size);
      }
    });
  });
  if (plans_->y) add_to_owned_rows(found, out);
}

Csr StoredMatrix::local_csr(mpimgr_type index_type, int32_t base) const {
  Csr stored = rank_entries_.to_csr(index_type, base);
  if (!plans_->y) return stored;

  // On a grid, the empty rows come back.
  Csr csr(layout_.rows_held(comm().rank()), stored.cols(), stored.entries(), stored.format());
  with_index_type(index_type, [&]<class I>(I) {
    I* offsets = csr.writable_offsets<I>();
    for (int64_t row = 0, next = 0; row <= stored.rows(); ++row) {
      const int64_t place = row < stored.rows()
                                ? layout_.rows.position(global_row(row)) - layout_.first_held(comm().rank())
                                : csr.rows();
      while (next <= place) offsets[next++] = stored.offsets<I>()[row];
    }
    std::copy_n(stored.columns<I>(), stored.entries(), csr.writable_columns<I>());
  });
  std::copy_n(stored.values(), stored.entries() * type_->size, csr.writable_values());
  return csr;
}

Placed StoredMatrix::entries() const {
  return {layout_, local_csr(narrowest_index(layout_.cols.size(), rank_entries_.entries()), 0)};
}

Rows StoredMatrix::owned_rows() const {
  Placed placed;
  together(comm(), [&] { placed = entries(); });
  return whole_rows(comm(), std::move(placed));
}

std::shared_ptr<Operator> StoredMatrix::complex_copy() const {
  Placed placed;
  NodeInfo nodes;
  const auto widen = [&]<class R>(R, mpimgr_type type) {
    placed = entries();
    const Csr real = std::move(placed.local);
    const int64_t size = index_size(real.index_type());
    placed.local = Csr(real.rows(), real.cols(), real.entries(), {real.index_type(), type, 0});
    std::copy_n(real.offsets(), (real.rows() + 1) * size, placed.local.writable_offsets());
    std::copy_n(real.columns(), real.entries() * size, placed.local.writable_columns());
    std::copy_n(real.values<R>(), real.entries(), placed.local.writable_values<std::complex<R>>());
    nodes = nodes_.copy();
    nodes.near_null = Bytes(2 * nodes_.near_null.size());
    std::copy_n(reinterpret_cast<const R*>(nodes_.near_null.data()), nodes_.near_null.size() / sizeof(R),
                reinterpret_cast<std::complex<R>*>(nodes.near_null.data()));
  };
  together(comm(), [&] {
    rows().is_single() ? widen(float{}, MPIMGR_COMPLEX64) : widen(double{}, MPIMGR_COMPLEX128);
  });
  std::shared_ptr<StoredMatrix> copy = from_placed(comm(), std::move(placed), reproducible());
  copy->set_nodes(std::move(nodes));
  return copy;
}

void StoredMatrix::renew_complex_copy(Operator& copy) const {
  const std::shared_ptr<Operator> fresh = complex_copy();
  NodeInfo nodes = std::move(fresh->stored()->nodes_);
  copy.stored()->take_entries_of(*fresh->stored());
  copy.stored()->set_nodes(std::move(nodes));
}

Csr StoredMatrix::diagonal_block() {
  Csr block;
  together(comm(), [&] {
    const mpimgr_type index_type = narrowest_index(layout_.cols.size(), rank_entries_.entries());
    block = has_whole_block() && index_type == MPIMGR_INT32 ? rank_entries_.owned->to_csr()
                                                            : split_csr(index_type).first;
  });
  return block;
}

int64_t StoredMatrix::column_position(int64_t column) const {
  const Partition& owners = layout_.cols;
  if (!owners.distributed()) return owners.position(column);
  const int64_t local = owners.find_local(comm().rank(), column);
  if (local >= 0) return owners.start(comm().rank()) + local;
  int32_t ghost = 0;
  rank_entries_.ghost_numbers->number({&column, 1}, &ghost);
  return plans_->ghost_positions[ghost];
}

std::pair<Csr, Csr> StoredMatrix::split_csr(mpimgr_type index_type) const {
  if (plans_->y) {
    fail(MPIMGR_ERR_UNSUPPORTED, "the grid strategy has spread each row over ", layout_.grid_cols,
         " ranks; repartition the matrix first");
  }
  const Partition& owners = layout_.cols;
  const int64_t start = owners.start(comm().rank()), size = type_->size;
  const CsrFormat format{index_type, value_type(), 0};
  const auto side_of = [&](int64_t position) {
    return position >= start && position < start + local_cols() ? 0 : 1;
  };

  std::array<int64_t, 2> counts{rank_entries_.owned->entries(), rank_entries_.ghost->entries()};
  if (!has_whole_block()) {
    counts = {};
    rank_entries_.for_each_band([&](const RankEntries::Entries& band) {
      for (int64_t k = 0; k < band.offsets[band.rows]; ++k)
        ++counts[side_of(column_position(band.columns[k]))];
    });
  }
  std::array halves{Csr(local_rows(), local_cols(), counts[0], format),
                    Csr(local_rows(), owners.size(), counts[1], format)};
  with_index_type(index_type, [&]<class I>(I) {
    counts = {};
    for (Csr& half : halves) half.writable_offsets<I>()[0] = 0;
    rank_entries_.for_each_band([&](const RankEntries::Entries& band) {
      for (int64_t i = 0; i < band.rows; ++i) {
        for (int64_t k = band.offsets[i]; k < band.offsets[i + 1]; ++k) {
          const int64_t position = column_position(band.columns[k]);
          const int side = side_of(position);
          halves[side].writable_columns<I>()[counts[side]] =
              static_cast<I>(side == 0 ? position - start : position);
          std::memcpy(halves[side].writable_values() + counts[side]++ * size, band.values + k * size, size);
        }
        for (const int side : {0, 1})
          halves[side].writable_offsets<I>()[band.first_row + i + 1] = static_cast<I>(counts[side]);
      }
    });
  });
  return {std::move(halves[0]), sort_and_sum(std::move(halves[1]))};
}

}  // namespace mpimgr::core
