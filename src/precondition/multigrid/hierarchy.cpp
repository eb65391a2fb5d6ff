#include "precondition/multigrid/hierarchy.hpp"

#include <cmath>
#include <limits>

#include "algebra/transpose.hpp"
#include "base/tuning.hpp"
#include "comm/typed.hpp"
#include "matrix/stored_matrix.hpp"
#include "precondition/multigrid/smoother.hpp"

namespace mpimgr::core {
namespace {

// Local. Each row's values are multiplied by its factor, or divided; there may be no factors.
void scale_rows(Csr& csr, const Buffer<double>& factors, bool divide = false) {
  if (factors.empty()) return;
  with_wide_type(csr.value_type(), [&]<class V>(V) {
    for (int64_t i = 0; i < csr.rows(); ++i) {
      const double factor = divide ? 1 / factors[i] : factors[i];
      for (int64_t k = csr.offset(i), last = csr.offset(i + 1); k < last; ++k)
        csr.writable_values<V>()[k] *= factor;
    }
  });
}

// Local. A node's rows must have one owner. And coarse rows are numbered rank after rank, which only among
// contiguous owners gives the same numbers on any ranks.
Partition owners_to_coarsen_with(const StoredMatrix& a, int32_t block_size) {
  const Partition& owners = a.rows().owners();
  if (block_size == a.layout().block_size && (owners.contiguous() || !a.reproducible())) return owners;
  Buffer<int64_t> starts(owners.starts());
  for (int64_t& start : starts) start -= start % block_size;
  return Partition::from_starts(std::move(starts));
}

}  // namespace

Hierarchy::Hierarchy(StoredMatrix& a, const PreconditionerRequest& request)
    : a_(a),
      comm_(a.comm()),
      hermitian_(request.hermitian),
      single_precision_(request.single_precision),
      noise_((a.rows().is_single() ? 2 : 16) * a.rows().epsilon()),
      nodes_revision_(a.nodes().revision),
      finest_owners_(a.rows().owners()) {}

void Hierarchy::build(bool nonlinear) {
  LevelRows rows = finest_rows();
  const int32_t block_size =
      a_.layout().block_size > 1 ? a_.layout().block_size : find_block_size(comm_, rows);
  together(comm_, [&] { finest_owners_ = owners_to_coarsen_with(a_, block_size); });
  if (finest_owners_ != rows.owners) rows = finest_rows();
  choose_precision(rows);
  smoothed_ = block_size > 1 || a_.nodes().near_null_count > 0;
  if (smoothed_) {
    scaling_ = scaling_to_equal_diagonal(comm_, rows, unit_);
    NearNullVectors vectors = near_null_vectors_of(a_, block_size, finest_owners_, scaling_.right, unit_);
    together(comm_,
             [&] { coarsening_ = make_smoothed_coarsening(comm_, std::move(vectors), a_.reproducible()); });
  } else {
    if (uneven_) scaling_ = scaling_to_zero_sums(comm_, rows, hermitian_, unit_);
    together(comm_, [&] { coarsening_ = make_plain_coarsening(comm_, hermitian_, a_.reproducible()); });
  }
  scale_entries(rows, scaling_);

  for (size_t k = 0;; ++k) {
    together(comm_, [&] { levels_.emplace_back(); });
    const Bytes weights = store_level(k, rows);
    if (levels_[k].exact || rows.owners.size() == 0) break;
    CoarseLevel coarse = coarsening_->coarsen(rows, weights);
    const int64_t size = coarse.matrix.owners.size();
    if (size == 0 || 5 * size > 4 * rows.owners.size()) break;
    rows = std::move(coarse.matrix);
    Partition owners;
    together(comm_, [&] { owners = owners_for(rows.owners, coarse.block_size); });
    // A move also sorts the rows, which decides the order of later sums.
    if (owners != rows.owners || a_.reproducible()) {
      coarsening_->follow(rows.owners, owners);
      rows = moved_to(comm_, rows, owners);
    }
    store_transfers(std::move(coarse.prolongator), owners);
  }
  if (nonlinear) plan_visits();
}

bool Hierarchy::refresh() {
  if (a_.nodes().revision != nodes_revision_) return false;
  LevelRows rows = finest_rows();
  const mpimgr_type type = type_;
  const double unit = unit_;
  choose_precision(rows);
  if (type_ != type || (!scaling_.right.empty() && std::abs(std::ilogb(unit_ / unit)) > 10)) return false;
  scale_entries(rows, scaling_);
  for (size_t k = 0;; ++k) {
    store_level(k, rows);
    if (k + 1 == levels_.size()) break;
    const Partition owners = levels_[k].up->cols().owners();
    rows = coarsening_->coarsen_again(
        static_cast<int>(k), rows, [&] { return stored_prolongator(k, rows.owners); }, owners);
    if (a_.reproducible()) rows = moved_to(comm_, rows, owners);
  }
  return true;
}

LevelRows Hierarchy::finest_rows() {
  Rows rows = a_.owned_rows();
  together(comm_, [&] { rows.local = with_values_as(std::move(rows.local), wide_type(a_.value_type())); });
  if (finest_owners_ != rows.owners) {
    rows = {finest_owners_,
            move_entries(comm_, {rows.owners, rows.owners}, rows.local, {finest_owners_, finest_owners_})};
  }
  return level_rows_of(comm_, std::move(rows));
}

// Single precision serves unless the rows differ so much in size that products could leave its range.
void Hierarchy::choose_precision(const LevelRows& finest) {
  std::array<double, 2> most{0, -std::numeric_limits<double>::max()};
  with_wide_type(finest.local.value_type(), [&]<class V>(V) {
    const auto [rows, offsets, columns, values] = finest.arrays<V>();
    for (int32_t i = 0; i < rows; ++i) {
      const int32_t* at = std::find(columns + offsets[i], columns + offsets[i + 1], i);
      const double size = at != columns + offsets[i + 1] ? std::abs(values[at - columns]) : 0;
      if (size > 0 && std::isfinite(size)) most = {std::max(most[0], size), std::max(most[1], -size)};
    }
  });
  allreduce(comm_, most.data(), 2, MPIMGR_MAX);
  const double largest = most[0] > 0 ? most[0] : 1, least = most[0] > 0 ? -most[1] : 1;
  unit_ = std::ldexp(1.0, (std::ilogb(least) + std::ilogb(largest)) / 2);
  uneven_ = largest > 4 * least;
  const bool narrow = single_precision_ && !a_.rows().is_single() && largest < 1e16 * least;
  type_ = narrow ? single_precision_of(a_.value_type()) : a_.value_type();
  factor_ = narrow ? 1 / unit_ : 1;
}

// Makes or renews all of a level but its transfers. Returns the smoother's weights for the scaled rows.
Bytes Hierarchy::store_level(size_t k, LevelRows& rows) {
  Level& level = levels_[k];
  // The sums of a row's sizes bound the eigenvalues at no cost, but loosely where nodes have several rows.
  const bool estimates = smoothed_ && hermitian_;
  Bytes weights = examine_rows(comm_, rows, {.finest = k == 0, .by_diagonal = estimates, .noise = noise_});
  store_matrix(k, rows);
  with_wide_type(rows.local.value_type(), [&]<class V>(V) {
    const std::span scaled(reinterpret_cast<V*>(weights.data()), rows.rows());
    store_smoother<V>(k, rows.owners, scaled);
    if (!estimates || level.exact) return;
    const double largest = largest_smoothed_eigenvalue(level);
    level.space().combine(level.smoother.weights[0], {{1 / largest, level.smoother.weights[0]}});
    for (V& weight : scaled) weight /= largest;
  });
  return weights;
}

// The finest level is the matrix itself, or a copy of its values; its scaling is left to the transfers.
void Hierarchy::store_matrix(size_t k, const LevelRows& rows) {
  Level& level = levels_[k];
  level.sums.reset();
  level.a.reset();
  Csr local;
  together(comm_, [&] {
    if (k > 0) {
      local = with_global_columns(rows, comm_.rank(), type_, factor_);
    } else if (type_ != a_.value_type()) {
      level.a = a_.single_precision_copy(factor_);
    } else {
      level.a = {std::shared_ptr<void>(), &a_};
    }
  });
  if (k > 0) level.a = stored(rows.owners, rows.owners, std::move(local));
  together(comm_, [&] {
    if (level.work.size() == 0) level.work = WorkVectors(level.space(), k == 0 || smoothed_ ? 3 : 5);
    level.sums.emplace(level.space(), 4);
    if (k > 0 && rows.owners.size() <= tuning().coarsest_rows && have_coarsest_solver())
      level.exact.emplace(rows, factor_, type_, noise_);
  });
}

template <class V>
void Hierarchy::store_smoother(size_t k, const Partition& owners, std::span<const V> scaled) {
  Level& level = levels_[k];
  Buffer<V> weights;
  together(comm_, [&] {
    weights = Buffer<V>(scaled);
    for (const Buffer<double>* side : {&scaling_.left, &scaling_.right}) {
      for (int64_t i = 0; k == 0 && !side->empty() && i < weights.size(); ++i) weights[i] *= (*side)[i];
    }
  });
  if (owners != level.space().owners())
    weights = moved_to(comm_, owners, weights.data(), level.space().owners());
  together(comm_, [&] {
    level.smoother.weights = WorkVectors(level.space(), 1);
    convert_values(weights.data(), type_id<V>, level.smoother.weights[0], type_, 1 / factor_,
                   {0, weights.size()});
    // A second step does not pay on the coarse levels of a Hermitian K-cycle, which are visited often.
    level.smoother.factors = smoothing_factors(k == 0 || smoothed_ || !hermitian_ ? 2 : 1, hermitian_);
  });
}

// Those of the last level so far. On the finest they take the scaling in.
void Hierarchy::store_transfers(Rows prolongator, const Partition& coarse_owners) {
  Level& level = levels_.back();
  const Partition& owners = level.space().owners();
  const auto finished = [&](const Buffer<double>& scales) {
    Rows rows{prolongator.owners, prolongator.local.view()};
    together(comm_, [&] {
      if (levels_.size() == 1 && !scales.empty()) {
        rows.local = rows.local.copy();
        scale_rows(rows.local, scales);
      }
      rows.local = with_values_as(std::move(rows.local), type_);
    });
    if (rows.owners == owners) return rows;
    return Rows{owners,
                move_entries(comm_, {rows.owners, coarse_owners}, rows.local, {owners, coarse_owners})};
  };
  Rows up = finished(scaling_.right);
  const bool alike = hermitian_ || smoothed_ || levels_.size() > 1 || !uneven_;
  Rows down = alike ? transpose(comm_, up, coarse_owners, true)
                    : transpose(comm_, finished(scaling_.left), coarse_owners, true);
  level.down = stored(coarse_owners, owners, std::move(down.local));
  level.up = stored(owners, coarse_owners, std::move(up.local));
}

// As it was given to store_transfers(), to within rounding.
Rows Hierarchy::stored_prolongator(size_t k, const Partition& owners) const {
  Rows rows = levels_[k].up->stored()->owned_rows();
  const Partition& coarse_owners = levels_[k].up->cols().owners();
  if (rows.owners != owners)
    rows = {owners, move_entries(comm_, {rows.owners, coarse_owners}, rows.local, {owners, coarse_owners})};
  together(comm_, [&] { rows.local = with_values_as(std::move(rows.local), wide_type(a_.value_type())); });
  if (k == 0) scale_rows(rows.local, scaling_.right, true);
  return rows;
}

std::shared_ptr<Operator> Hierarchy::stored(const Partition& rows, const Partition& cols, Csr local) const {
  return StoredMatrix::from_placed(comm_, {{rows, cols}, std::move(local)}, a_.reproducible());
}

// Local. Once ranks have few rows of a level, their messages cost more than their work. The level then goes
// to fewer ranks, which are spread evenly over all.
Partition Hierarchy::owners_for(const Partition& present, int32_t block_size) const {
  const int64_t size = present.size(), parts = present.parts();
  int64_t holders = 0;
  for (int32_t rank = 0; rank < parts; ++rank) holders += present.size(rank) > 0 ? 1 : 0;
  const int64_t wanted =
      size <= tuning().coarsest_rows ? 1 : std::max<int64_t>(size / tuning().rows_a_coarse_rank, 1);
  if (holders <= wanted) return present;
  const Partition blocks = Partition::uniform(size / block_size, static_cast<int32_t>(wanted));
  Buffer<int64_t> sizes(parts, 0);
  for (int32_t k = 0; k < wanted; ++k) sizes[k * parts / wanted] = blocks.size(k) * block_size;
  return Partition::from_sizes(sizes);
}

// Plain aggregates lose too much from level to level for one visit each. A level gets two wherever the work
// of all its visits still falls from level to level.
void Hierarchy::plan_visits() {
  if (smoothed_) return;
  auto allowed = static_cast<double>(a_.costs().entries);
  for (size_t k = 1; k < levels_.size(); ++k) {
    allowed *= 0.75;
    Level& level = levels_[k];
    level.twice = level.down && 2 * static_cast<double>(level.a->costs().entries) <= allowed;
    if (level.twice) allowed /= 2;
  }
}

}  // namespace mpimgr::core
