#include <cmath>
#include <vector>

#include "algebra/sum.hpp"
#include "algebra/transpose.hpp"
#include "comm/typed.hpp"
#include "precondition/multigrid/aggregation.hpp"
#include "precondition/multigrid/coarsening.hpp"

namespace mpimgr::core {
namespace {

// Local. The real part, once each row has been turned so that its diagonal is positive.
Csr turned_real_part(const Csr& csr, const Partition& owners, int32_t rank) {
  Csr real(csr.rows(), csr.cols(), csr.entries(), {csr.index_type(), MPIMGR_FLOAT64, 0});
  const int64_t size = index_size(csr.index_type());
  std::copy_n(csr.offsets(), (csr.rows() + 1) * size, real.writable_offsets());
  std::copy_n(csr.columns(), csr.entries() * size, real.writable_columns());
  const auto* values = csr.values<std::complex<double>>();
  for (int64_t i = 0; i < csr.rows(); ++i) {
    std::complex<double> turn = 0;
    for (int64_t k = csr.offset(i); k < csr.offset(i + 1); ++k) {
      if (csr.column(k) == owners.global(rank, i) && values[k] != 0.0)
        turn = std::conj(values[k]) / std::abs(values[k]);
    }
    for (int64_t k = csr.offset(i); k < csr.offset(i + 1); ++k)
      real.writable_values<double>()[k] = times(turn, values[k]).real();
  }
  return real;
}

// The real symmetric matrix by which the rows of any other are paired.
LevelRows symmetric_links(Comm& comm, const LevelRows& matrix) {
  const bool complex = matrix.local.value_type() == MPIMGR_COMPLEX128;
  Rows real{matrix.owners, {}};
  together(comm, [&] {
    real.local = with_global_columns(matrix, comm.rank(), matrix.local.value_type());
    if (complex) real.local = turned_real_part(real.local, matrix.owners, comm.rank());
  });
  LevelRows links = level_rows_of(comm, sum(comm, 0.5, real, 0.5, transpose(comm, real, real.owners)));
  together(comm, [&] {
    links.masses = Buffer<RowMass>(std::span(matrix.masses.data(), matrix.masses.size()));
    for (RowMass& mass : links.masses) mass.level = complex ? std::abs(mass.level) : mass.level;
  });
  return links;
}

// The wider a stencil, the weaker is even its strongest link. The mean is taken in whole numbers, so that it
// does not depend on the ranks.
double pairing_bound(Comm& comm, const LevelRows& links, double least) {
  const auto [rows, offsets, columns, values] = links.arrays<double>();
  constexpr int64_t one_in = 16;
  std::array<int64_t, 2> sums{};
  for (int32_t i = 0; i < rows; ++i) {
    const double mass = links.masses[i].level;
    if (mass == 0 || !is_sampled(links, comm.rank(), i)) continue;
    double strongest = 0;
    for (int32_t k = offsets[i]; k < offsets[i + 1]; ++k) strongest = std::max(strongest, -values[k] / mass);
    sums = {sums[0] + 1, sums[1] + std::lround(one_in / std::max(strongest, 0.01))};
  }
  allreduce(comm, sums.data(), 2, MPIMGR_SUM);
  return std::max(least, 1.7 * static_cast<double>(sums[1]) / one_in / std::max<double>(sums[0], 1));
}

Rows prolongator_of(Comm& comm, const LevelRows& fine, const Aggregates& aggregates) {
  Rows made{fine.owners, {}};
  together(comm, [&] {
    const int64_t rows = fine.rows(), cols = aggregates.owners.size();
    made.local =
        Csr(rows, cols, cols > 0 ? rows : 0, {narrowest_index(cols, rows), fine.local.value_type(), 0});
    with_index_type(made.local.index_type(), [&]<class I>(I) {
      I end = made.local.writable_offsets<I>()[0] = 0;
      for (int64_t i = 0; i < rows; ++i) {
        if (aggregates.of_row[i] != no_aggregate)
          made.local.writable_columns<I>()[end++] = I(aggregates.of_row[i]);
        made.local.writable_offsets<I>()[i + 1] = end;
      }
      made.local.truncate(end);
      with_wide_type(made.local.value_type(),
                     [&]<class V>(V) { std::fill_n(made.local.writable_values<V>(), end, V(1)); });
    });
  });
  return made;
}

class PlainCoarsening final : public Coarsening {
 public:
  PlainCoarsening(Comm& comm, bool hermitian, bool reproducible)
      : comm_(comm), hermitian_(hermitian), reproducible_(reproducible) {}

  CoarseLevel coarsen(const LevelRows& fine, const Bytes& /*smoother*/) override {
    const bool is_own_links = hermitian_ && fine.local.value_type() == MPIMGR_FLOAT64;
    const LevelRows links = is_own_links ? LevelRows() : symmetric_links(comm_, fine);
    const LevelRows& first = is_own_links ? fine : links;
    // Aggregates that are staggered across a flow add diffusion, so their order counts for more than their
    // links.
    Pairing pairing{pairing_bound(comm_, first, hermitian_ ? 10 : 25), hermitian_ ? 2.0 : 6.0, reproducible_};
    const int64_t entries = allreduce(comm_, first.local.entries(), MPIMGR_SUM);

    Aggregates aggregates = pair_rows(comm_, first, pairing);
    LevelRows paired = contract(comm_, first, aggregates);
    for (int pass = 1; pass < most_passes; ++pass) {
      // A level should have about a quarter of the entries, which two passes often just miss.
      const auto left = static_cast<double>(allreduce(comm_, paired.local.entries(), MPIMGR_SUM));
      if (3.0 * left <= static_cast<double>(entries)) break;
      // Better poor aggregates than a level that is hardly smaller.
      if (pass >= 3) pairing.bound *= 2;
      const Aggregates next = pair_rows(comm_, paired, pairing);
      paired = contract(comm_, paired, next);
      aggregates = compose(comm_, std::move(aggregates), next);
    }
    CoarseLevel made{prolongator_of(comm_, fine, aggregates),
                     is_own_links ? std::move(paired) : contract(comm_, fine, aggregates)};
    together(comm_, [&] { aggregates_.push_back(std::move(aggregates)); });
    return made;
  }

  void follow(const Partition& /*from*/, const Partition& to) override { aggregates_.back().owners = to; }

  LevelRows coarsen_again(int level, const LevelRows& fine, FunctionRef<Rows()> /*prolongator*/,
                          const Partition& /*owners*/) override {
    return contract(comm_, fine, aggregates_[level]);
  }

 private:
  static constexpr int most_passes = 5;

  Comm& comm_;
  bool hermitian_, reproducible_;
  std::vector<Aggregates> aggregates_;
};

}  // namespace

std::unique_ptr<Coarsening> make_plain_coarsening(Comm& comm, bool hermitian, bool reproducible) {
  return std::make_unique<PlainCoarsening>(comm, hermitian, reproducible);
}

}  // namespace mpimgr::core
