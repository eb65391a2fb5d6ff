#include "matrix/build/stencil.hpp"

#include "base/mix.hpp"
#include "base/scalar.hpp"
#include "comm/together.hpp"
#include "halo/directory.hpp"
#include "matrix/build/make.hpp"

namespace mpimgr::core {

inline int64_t Stencil::Dimension::neighbour(int64_t cell, int64_t k) const {
  const int64_t to = cell + offsets[k];
  if (to >= 0 && to < cells) [[likely]] {
    return to;
  }
  return periodic ? (to % cells + cells) % cells : -1;
}

Stencil::Stencil(const Decomposition& grid, int32_t rank, const int32_t* offsets, int32_t points,
                 mpimgr_type value_type)
    : points_(points), value_type_(value_type) {
  require(points > 0, "points is ", points, ", but must be positive");
  require(offsets != nullptr, "offsets is NULL");
  value_size(value_type);
  const Subdomain mine = grid.subdomain(rank);
  const size_t axes = mine.count.size();
  for (size_t d = 0; d < axes; ++d) {
    const Axis& axis = grid.axes()[d];
    dimensions_.push_back({axis.cells, mine.start[d], mine.count[d], axis.periodic, {}});
    for (int64_t k = 0; k < points; ++k) dimensions_.back().offsets.push_back(offsets[k * axes + d]);
    own_cells_ *= mine.count[d];
    all_cells_ *= axis.cells;
  }
  if (grid.column_major()) std::ranges::reverse(dimensions_);
  checked_multiply(own_cells_, points_, "the number of entries");
  for (int64_t k = 0; k < points; ++k) {
    int64_t reaching = 1;  // The cells from which the offset stays inside.
    for (const Dimension& along : dimensions_) {
      const int64_t low = std::max(along.start, -along.offsets[k]);
      const int64_t high = std::min(along.start + along.count, along.cells - along.offsets[k]);
      reaching *= along.periodic ? along.count : std::max<int64_t>(high - low, 0);
    }
    entries_ += reaching;
  }
}

std::uint64_t Stencil::fingerprint() const {
  std::uint64_t state = 0;
  for (const Dimension& along : dimensions_) {
    for (const int64_t offset : along.offsets) state = mix(state + static_cast<std::uint64_t>(offset));
  }
  return state;
}

// Calls visit(line, lines) for each of the box's lines along the fastest dimension: its number in the whole
// grid, and that of the line to which each offset leads, or -1.
template <class Visit>
void Stencil::for_each_line(Visit visit) const {
  if (own_cells_ == 0) return;
  const std::span across(dimensions_.data(), dimensions_.size() - 1);
  std::vector<int64_t> place(across.size()), lines(points_);
  for (int64_t left = own_cells_ / dimensions_.back().count; left > 0; --left) {
    int64_t line = 0;
    std::ranges::fill(lines, 0);
    for (size_t d = 0; d < across.size(); ++d) {
      const int64_t cell = across[d].start + place[d];
      line = line * across[d].cells + cell;
      for (int64_t k = 0; k < points_; ++k) {
        const int64_t to = across[d].neighbour(cell, k);
        lines[k] = lines[k] < 0 || to < 0 ? -1 : lines[k] * across[d].cells + to;
      }
    }
    visit(line, lines);
    for (size_t d = across.size(); d-- > 0;) {
      if (++place[d] < across[d].count) break;
      place[d] = 0;
    }
  }
}

// Calls entry(k, column) for the entries of each row, and then end_row().
template <class Entry, class EndRow>
void Stencil::for_each_entry(Entry entry, EndRow end_row) const {
  const Dimension& along = dimensions_.back();
  for_each_line([&](int64_t, const std::vector<int64_t>& lines) {
    for (int64_t cell = along.start; cell < along.start + along.count; ++cell) {
      for (int64_t k = 0; k < points_; ++k) {
        const int64_t to = along.neighbour(cell, k);
        if (lines[k] >= 0 && to >= 0) entry(k, lines[k] * along.cells + to);
      }
      end_row();
    }
  });
}

Buffer<int64_t> Stencil::cells() const {
  const Dimension& along = dimensions_.back();
  Buffer<int64_t> numbers;
  numbers.reserve(own_cells_);
  for_each_line([&](int64_t line, const std::vector<int64_t>&) {
    for (int64_t cell = along.start; cell < along.start + along.count; ++cell)
      numbers.push_back(line * along.cells + cell);
  });
  return numbers;
}

void Stencil::write_values(const void* coefficients, int64_t count, std::byte* out) const {
  require(count == points_ || count == own_cells_ * points_, "there are ", count,
          " coefficients, but a stencil of ", points_, " points on a box of ", own_cells_, " cells takes ",
          points_, " or ", own_cells_ * points_);
  require(coefficients != nullptr || count == 0, "the coefficients are NULL");
  with_value_type(value_type_, [&]<class V>(V) {
    const auto* of_cell = static_cast<const V*>(coefficients);
    auto* next = reinterpret_cast<V*>(out);
    const int64_t step = count == points_ ? 0 : points_;
    for_each_entry([&](int64_t k, int64_t) { *next++ = of_cell[k]; }, [&] { of_cell += step; });
  });
}

Bytes Stencil::values(const void* coefficients, int64_t count) const {
  Bytes values(checked_multiply(entries_, value_size(value_type_), "the size of the entries"));
  write_values(coefficients, count, values.data());
  return values;
}

Csr Stencil::rows(const void* coefficients, int64_t count) const {
  Csr csr(own_cells_, all_cells_, entries_, {narrowest_index(all_cells_, entries_), value_type_, 0});
  write_values(coefficients, count, csr.writable_values());
  with_index_type(csr.index_type(), [&]<class I>(I) {
    I *offset = csr.writable_offsets<I>(), *const columns = csr.writable_columns<I>();
    I entries = *offset = 0;
    for_each_entry([&](int64_t, int64_t column) { columns[entries++] = static_cast<I>(column); },
                   [&] { *++offset = entries; });
  });
  return csr;
}

std::shared_ptr<StoredMatrix> stencil_matrix(Comm& comm, const Decomposition& grid, const int32_t* offsets,
                                             int32_t points, const void* coefficients, int64_t count,
                                             mpimgr_type value_type, bool reproducible) {
  std::shared_ptr<const Stencil> stencil;
  Buffer<int64_t> cells;
  Csr rows;
  std::array agreed{agreed_type("value_type", value_type), Agreed{"points", points},
                    Agreed{"the fingerprint of offsets", 0}};
  together(comm, agreed, [&] {
    stencil = std::make_shared<Stencil>(grid, comm.rank(), offsets, points, value_type);
    agreed[2].value = static_cast<int64_t>(stencil->fingerprint());
    rows = stencil->rows(coefficients, count);
    cells = stencil->cells();
  });
  MatrixOptions options;
  options.rows = distribute_owners(comm, cells);
  options.reproducible = reproducible;
  options.refillable = true;
  cells = {};
  std::shared_ptr<StoredMatrix> matrix = matrix_from_own_rows(comm, rows, options);
  matrix->stencil = std::move(stencil);
  return matrix;
}

}  // namespace mpimgr::core
