// The state is seen as a matrix, with a row for each state of the chosen qubits and a column for each state
// of the others. The density matrix is that times its adjoint. Each rank takes some of the columns, a panel
// at a time. In a sector, rows with different numbers of ones have no column in common, so each number is a
// problem of its own.
#include "base/mix.hpp"
#include "base/scalar.hpp"
#include "base/shares.hpp"
#include "comm/typed.hpp"
#include "halo/rank_links.hpp"
#include "operator/measurements.hpp"

namespace mpimgr::core {
namespace {

// Some of the qubits. Bit k of one of their states is bit bits[k] of the whole state.
struct Subsystem {
  std::uint64_t placed(std::uint64_t state) const {
    std::uint64_t whole = 0;
    for (; state != 0; state &= state - 1) whole |= std::uint64_t{1} << bits[std::countr_zero(state)];
    return whole;
  }
  int32_t qubits() const { return static_cast<int32_t>(bits.size()); }

  std::vector<int> bits;
};

// The rows of one problem, and their products with each other.
template <class V>
class DensityBlock {
 public:
  DensityBlock(const Space& space, const PauliBasis& basis, const Subsystem& chosen, const PauliBasis& rows)
      : space_(space), basis_(basis), size_(rows.size()), sums_(size_ * size_, 0) {
    for (int64_t a = 0; a < size_; ++a) row_bits_.push_back(chosen.placed(rows.state_at(a)));
  }

  // Collective set-up. Adds the products of a range of columns, which may be empty.
  void add_panel(const V* x, const Subsystem& others, const PauliBasis& columns, Range range) {
    Comm& comm = space_.comm();
    together(comm, [&] { read_own_elements(x, others, columns, range); });
    const RankLinks links = RankLinks::to_destinations(comm, owners_, order_);
    Buffer<int64_t> asking, asked;
    Buffer<V> answers, arrived;
    together(comm, [&] {
      for (const int64_t k : order_) asking.push_back(foreign_[k].local);
      asked.resize(links.received());
      answers.resize(links.received());
      arrived.resize(links.sent());
    });
    links.forward(asking.data(), asked.data(), sizeof(int64_t));
    std::ranges::transform(asked, answers.begin(), [&](int64_t local) { return x[local]; });
    links.back(answers.data(), arrived.data(), sizeof(V));
    for (int64_t k = 0; k < arrived.size(); ++k) panel_[foreign_[order_[k]].place] = arrived[k];
    add_products(range.size());
  }

  // Collective. The density matrix has `side` rows.
  void write(const PauliBasis& rows, int64_t side, V* density) {
    allreduce(space_.comm(), sums_.data(), sums_.size(), MPIMGR_SUM);
    std::uint64_t row = rows.state_at(0);
    for (int64_t a = 0; a < size_; ++a, row = rows.after(row)) {
      std::uint64_t column = rows.state_at(0);
      for (int64_t b = 0; b <= a; ++b, column = rows.after(column)) {
        const Scalar sum = a == b ? sums_[a * size_ + b].real() : sums_[a * size_ + b];
        space_.store(std::conj(sum), density + column + side * row);
        space_.store(sum, density + row + side * column);
      }
    }
  }

 private:
  struct Foreign {
    int64_t local, place;  // On its owner, and in the panel.
  };

  void read_own_elements(const V* x, const Subsystem& others, const PauliBasis& columns, Range range) {
    const Partition& owners = space_.owners();
    const int64_t start = owners.start(space_.comm().rank());
    panel_.resize(size_ * range.size());
    foreign_.clear();
    owners_.clear();
    column_bits_.clear();
    for (std::uint64_t column = columns.state_at(range.first); column_bits_.size() < range.size();
         column = columns.after(column))
      column_bits_.push_back(others.placed(column));
    int64_t place = 0;
    for (const std::uint64_t row : row_bits_) {
      for (const std::uint64_t column : column_bits_) {
        const int64_t index = basis_.index_of(row | column);
        if (index >= start && index < start + space_.local_size()) {
          panel_[place++] = x[index - start];
        } else {
          owners_.push_back(owners.part_at(index));
          foreign_.push_back({index - owners.start(owners_.end()[-1]), place++});
        }
      }
    }
  }

  // Of the lower triangle. A few rows at a time meet all the earlier ones, so that those few stay in the
  // cache.
  void add_products(int64_t length) {
    constexpr int64_t few = 8;
    const int threads = threads_for(size_ * size_ * length, 64 * entries_a_thread);
    for_shares(
        size_, threads, [](int64_t rows) { return rows * rows; },
        [&](Range mine) {
          for (int64_t first = mine.first; first < mine.last && length > 0; first += few) {
            const int64_t last = std::min(first + few, mine.last);
            for (int64_t b = 0; b < last; ++b) {
              for (int64_t a = std::max(first, b); a < last; ++a)
                sums_[a * size_ + b] +=
                    space_.plain_dot({0, length}, &panel_[b * length], &panel_[a * length]);
            }
          }
        });
  }

  const Space& space_;
  const PauliBasis& basis_;
  int64_t size_;
  Buffer<Scalar> sums_;
  Buffer<std::uint64_t> row_bits_, column_bits_;
  Buffer<V> panel_;  // Row after row.
  Buffer<Foreign> foreign_;
  Buffer<int32_t> owners_;
  Buffer<int64_t> order_;
};

template <class V>
void write_density_block(const Space& space, const PauliBasis& basis, const V* x, const Subsystem& chosen,
                         const PauliBasis& rows, const Subsystem& others, const PauliBasis& columns,
                         V* density) {
  Comm& comm = space.comm();
  std::optional<DensityBlock<V>> block;
  together(comm, [&] { block.emplace(space, basis, chosen, rows); });
  constexpr int64_t panel_elements = 1 << 16, shortest_panel = 256;
  const int64_t length = std::max(panel_elements / rows.size(), shortest_panel);
  const int64_t share = divide_up(columns.size(), comm.size());
  const int64_t first = std::min(share * comm.rank(), columns.size()),
                last = std::min(first + share, columns.size());
  for (int64_t done = 0; done < share; done += length)
    block->add_panel(x, others, columns,
                     {std::min(first + done, last), std::min(first + done + length, last)});
  block->write(rows, int64_t{1} << chosen.qubits(), density);
}

}  // namespace

void reduced_density(const Space& space, const PauliBasis& basis, const void* x, int32_t count,
                     const int32_t* qubits, void* density) {
  constexpr int32_t most_chosen = 16;
  Subsystem chosen, others;
  std::array agreed{Agreed{"count", count}, Agreed{"the checksum of the qubits", 0}};
  together(space.comm(), agreed, [&] {
    require(count >= 0 && count <= most_chosen, "count is ", count, ", but must be from 0 to ", most_chosen,
            " qubits");
    require(qubits != nullptr || count == 0, "qubits is NULL");
    require(density != nullptr, "density is NULL");
    for (int32_t k = 0; k < count; ++k) {
      require(qubits[k] >= 0 && qubits[k] < basis.qubits(), "qubits[", k, "] is ", qubits[k],
              ", but must be from 0 to ", basis.qubits() - 1);
      require(std::count(qubits, qubits + k, qubits[k]) == 0, "qubit ", qubits[k], " is listed twice");
      chosen.bits.insert(chosen.bits.begin(), basis.qubits() - 1 - qubits[k]);
      agreed[1].value = static_cast<int64_t>(mix(agreed[1].value + qubits[k]) / 4);
    }
    for (int bit = 0; bit < basis.qubits(); ++bit) {
      if (std::ranges::count(chosen.bits, bit) == 0) others.bits.push_back(bit);
    }
    find_reduction(MPIMGR_COMPLEX128, MPIMGR_SUM);
  });
  with_value_type(space.type(), [&]<class V>(V) {
    const auto write_block = [&](std::optional<int32_t> ones_in_rows,
                                 std::optional<int32_t> ones_in_columns) {
      write_density_block(space, basis, static_cast<const V*>(x), chosen, {count, ones_in_rows}, others,
                          {others.qubits(), ones_in_columns}, static_cast<V*>(density));
    };
    const std::optional<int32_t> ones = basis.ones();
    if (!ones) return write_block({}, {});
    std::fill_n(static_cast<V*>(density), int64_t{1} << (2 * count), V{});
    for (int32_t some = std::max(0, *ones - others.qubits()); some <= std::min(count, *ones); ++some)
      write_block(some, *ones - some);
  });
}

}  // namespace mpimgr::core
