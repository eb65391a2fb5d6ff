#include "precondition/direct/mumps/mumps_factors.hpp"

#include <dmumps_c.h>
#include <zmumps_c.h>

#include <limits>

#include "base/mix.hpp"
#include "base/tuning.hpp"
#include "comm/typed.hpp"
#include "matrix/stored_matrix.hpp"
#include "precondition/direct/root_vector.hpp"
#include "precondition/direct/wide.hpp"

namespace mpimgr::core {
namespace {

// One of MUMPS's instances. Its controls and results have the numbers of the MUMPS manual.
template <class V>
class MumpsInstance : public std::conditional_t<is_complex<V>, ZMUMPS_STRUC_C, DMUMPS_STRUC_C> {
 public:
  enum Job { start = -1, end = -2, analyse = 1, factor = 2, solve = 3 };

  // Collective.
  MumpsInstance(Comm& comm, bool symmetric)
      : std::conditional_t<is_complex<V>, ZMUMPS_STRUC_C, DMUMPS_STRUC_C>{} {
    this->comm_fortran = MPI_Comm_c2f(comm.internal());
    this->par = 1;
    this->sym = symmetric ? 2 : 0;
    run(start);
    for (const int output : {1, 2, 3, 4}) control(output) = 0;
    control(18) = 3;  // The entries are distributed.
    control(10) = 3;  // Steps of refinement, until the backward error is this:
    this->cntl[1] = 1e-14;
  }
  MumpsInstance(const MumpsInstance&) = delete;
  // Freeing may not wait for other ranks, so each ends its part as if it were alone.
  ~MumpsInstance() {
    int ended = 0;
    MPI_Finalized(&ended);
    if (ended != 0) return;
    this->comm_fortran = MPI_Comm_c2f(MPI_COMM_SELF);
    run(end);
  }

  MUMPS_INT& control(int number) { return this->icntl[number - 1]; }
  int64_t result(int number) const { return this->infog[number - 1]; }

  // Returns the error, which is negative, and the same on all ranks.
  int64_t run(Job wanted) {
    this->job = wanted;
    if constexpr (is_complex<V>) {
      zmumps_c(this);
    } else {
      dmumps_c(this);
    }
    return std::min<int64_t>(result(1), 0);
  }

  void check(int64_t error) const {
    if (error == -5 || error == -7 || error == -13) fail(MPIMGR_ERR_MEMORY, "MUMPS ran out of memory");
    if (error != 0)
      fail(MPIMGR_ERR_INTERNAL, "MUMPS failed with INFOG(1) = ", error, " and INFOG(2) = ", result(2));
  }
};

// A rank's entries as MUMPS reads them, from 1; of a symmetric matrix, one triangle.
template <class V>
struct MumpsEntries {
  Buffer<MUMPS_INT> rows, columns;
  Buffer<V> values;
  bool symmetric = false, finite = true;
};

// Collective set-up.
template <class V>
MumpsEntries<V> entries_for_mumps(StoredMatrix& a) {
  const Rows mine = a.owned_rows();
  MumpsEntries<V> entries;
  // A sum of hashes in which each entry cancels its mirror image, and the entries that are not finite.
  std::array<std::uint64_t, 2> sums{};
  together(a.comm(), [&] {
    entries.rows.resize(mine.local.entries());
    entries.columns.resize(mine.local.entries());
    entries.values.resize(mine.local.entries());
    with_value_type(a.value_type(), [&]<class Given>(Given) {
      if constexpr (std::is_same_v<DoubleOf<Given>, V>)
        std::copy_n(mine.local.values<Given>(), mine.local.entries(), entries.values.begin());
    });
    for (int64_t row = 0; row < mine.local.rows(); ++row) {
      const int64_t i = mine.owners.global(a.comm().rank(), row);
      for (int64_t k = mine.local.offset(row); k < mine.local.offset(row + 1); ++k) {
        const int64_t j = mine.local.column(k);
        entries.rows[k] = static_cast<MUMPS_INT>(i + 1);
        entries.columns[k] = static_cast<MUMPS_INT>(j + 1);
        const V value = entries.values[k];
        const std::uint64_t hash = mix(std::bit_cast<std::uint64_t>(std::real(value) + 0.0) +
                                       mix(std::bit_cast<std::uint64_t>(std::imag(value) + 0.0)));
        if (value != V()) sums[0] += mix(mix(hash + i) + j) - mix(mix(hash + j) + i);
        if (!std::isfinite(std::real(value) + std::imag(value))) ++sums[1];
      }
    }
  });
  allreduce(a.comm(), sums.data(), 2, MPIMGR_SUM);
  entries.symmetric = sums[0] == 0;
  entries.finite = sums[1] == 0;
  int64_t kept = 0;
  for (int64_t k = 0; k < entries.values.size(); ++k) {
    if (entries.symmetric && entries.rows[k] < entries.columns[k]) continue;
    entries.rows[kept] = entries.rows[k];
    entries.columns[kept] = entries.columns[k];
    entries.values[kept++] = entries.values[k];
  }
  entries.rows.resize(kept);
  entries.columns.resize(kept);
  entries.values.resize(kept);
  return entries;
}

template <class V>
class MumpsFactors final : public Factors {
 public:
  MumpsFactors(Operator& a, IfSingular singular) : Factors(a.rows()), a_(a), if_singular_(singular) {}

  // Collective set-up.
  void analyse() {
    Comm& comm = a_.comm();
    MumpsEntries<V> fresh = entries_for_mumps<V>(*a_.stored());
    const bool same = mumps_ && fresh.symmetric == entries_.symmetric &&
                      std::ranges::equal(fresh.rows, entries_.rows) &&
                      std::ranges::equal(fresh.columns, entries_.columns);
    const bool anew = largest(comm, same ? 0 : 1) != 0;
    entries_ = std::move(fresh);
    if (anew) mumps_.emplace(comm, entries_.symmetric);
    mumps_->n = static_cast<MUMPS_INT>(space_.global_size());
    mumps_->nnz_loc = entries_.values.size();
    mumps_->irn_loc = entries_.rows.data();
    mumps_->jcn_loc = entries_.columns.data();
    mumps_->a_loc = reinterpret_cast<decltype(mumps_->a_loc)>(entries_.values.data());
    if (!anew) return;
    mumps_->check(mumps_->run(Mumps::analyse));
    const int64_t available = std::min(memory_share() / 4 * 3, tuning().factor_bytes);
    cost_ = {(is_complex<V> ? 4 : 1) * mumps_->rinfog[0] / comm.size(),
             1e6 * static_cast<double>(mumps_->result(16)), static_cast<double>(-largest(comm, -available))};
  }

  FactorCost cost() const override { return cost_; }
  bool is_singular() const override { return singular_; }

  void factor() override {
    require_fit(cost_);
    if (!vector_) vector_.emplace(space_);
    singular_ = false;
    if (!entries_.finite) return;
    // A pivot below this bound is left out, which gives a solution of moderate size.
    mumps_->control(24) = if_singular_ == IfSingular::least_squares ? 1 : 0;
    mumps_->cntl[2] = 1e-13;
    // One below this is raised to it.
    mumps_->cntl[3] = if_singular_ == IfSingular::shift && space_.is_single() ? 2e-7 : -1;
    constexpr int most_tries = 8;
    int64_t error = mumps_->run(Mumps::factor);
    for (int tries = 1; tries < most_tries && try_to_avoid(error); ++tries)
      error = mumps_->run(Mumps::factor);
    mumps_->check(error);
    singular_ = singular_ || mumps_->result(28) > 0;
  }

  bool refresh() override {
    analyse();
    if (cost_.fits()) factor();
    return cost_.fits();
  }

  void apply(RangeWork before, const void* r, void* z, RangeWork after) override {
    space_.sweep(before);
    if (entries_.finite) {
      vector_->gather(r);
      mumps_->rhs = static_cast<decltype(mumps_->rhs)>(vector_->whole());
      mumps_->check(mumps_->run(Mumps::solve));
      vector_->scatter(z);
    } else {
      space_.combine(z, {{std::numeric_limits<double>::quiet_NaN(), r}});
    }
    space_.sweep(after);
  }

  PreconditionerDescription describe() const override {
    return {.name = "factors", .bytes = int64_t{1'000'000} * mumps_->info[21]};
  }

 private:
  using Mumps = MumpsInstance<V>;

  // Returns whether other controls may help.
  bool try_to_avoid(int64_t error) {
    // Pivots that were put off have outgrown the work space, whose margin this is in percent.
    if (error == -8 || error == -9 || error == -17 || error == -20) return (mumps_->control(14) *= 2) > 0;
    if (error != -10 || singular_) return false;
    // A pivot is zero. ScaLAPACK cannot go on from that, and MUMPS itself only if it may change the pivot.
    singular_ = true;
    mumps_->control(13) = 1;
    if (if_singular_ != IfSingular::least_squares) mumps_->cntl[3] = std::max(mumps_->cntl[3], 1e-14);
    return true;
  }

  Operator& a_;
  IfSingular if_singular_;
  MumpsEntries<V> entries_;
  std::optional<Mumps> mumps_;
  FactorCost cost_;
  std::optional<RootVector> vector_;
  bool singular_ = false;
};

}  // namespace

bool has_mumps() { return true; }

std::unique_ptr<Factors> analyse_with_mumps(Operator& a, IfSingular singular) {
  return with_wide_type(a.value_type(), [&]<class V>(V) -> std::unique_ptr<Factors> {
    std::unique_ptr<MumpsFactors<V>> made;
    together(a.comm(), [&] {
      if (a.rows().global_size() > std::numeric_limits<MUMPS_INT>::max())
        fail(MPIMGR_ERR_UNSUPPORTED, "this MUMPS takes at most ", std::numeric_limits<MUMPS_INT>::max(),
             " rows");
      made = std::make_unique<MumpsFactors<V>>(a, singular);
    });
    made->analyse();
    return made;
  });
}

}  // namespace mpimgr::core
