#include "matrix/stored_matrix.hpp"

#include "base/scalar.hpp"
#include "base/tuning.hpp"
#include "comm/typed.hpp"
#include "halo/directory.hpp"
#include "matrix/converter.hpp"
#include "matrix/value_update.hpp"
#include "partition/quality.hpp"

namespace mpimgr::core {
namespace {

// Drops the empty rows from a rank's piece of a grid, and lists the global row of each that is left.
Csr without_empty_rows(const Placed& placed, int32_t rank, Bytes& offsets, Buffer<int64_t>& held) {
  const Csr& csr = placed.local;
  const int64_t first = placed.layout.first_held(rank);
  with_index_type(csr.index_type(), [&]<class I>(I) {
    const I* all = csr.offsets<I>();
    Buffer<I> kept(1, all[0]);
    for (int64_t row = 0; row < csr.rows(); ++row) {
      if (all[row + 1] == all[row]) continue;
      kept.push_back(all[row + 1]);
      held.push_back(placed.layout.rows.global_at(first + row));
    }
    offsets = Bytes(std::move(kept));
  });
  held.shrink_to_fit();
  return Csr::borrow(held.size(), csr.cols(), csr.entries(), offsets.data(), csr.columns(), csr.values(),
                     csr.format());
}

}  // namespace

std::shared_ptr<StoredMatrix> StoredMatrix::from_placed(Comm& comm, Placed placed, bool reproducible) {
  RankEntries mine;
  Buffer<int64_t> held;
  together(comm, [&] {
    const Csr& csr = placed.local;
    Converter converter(placed.layout, comm.rank(), csr.value_type(), reproducible, csr.entries());
    Bytes offsets;
    converter.add(placed.layout.grid_cols > 1 ? without_empty_rows(placed, comm.rank(), offsets, held)
                                              : csr.view());
    placed.local = Csr();
    mine = std::move(converter).finish();
  });
  return make(comm, placed.layout, std::move(mine), std::move(held), reproducible);
}

std::shared_ptr<StoredMatrix> StoredMatrix::from_rank_entries(Comm& comm, const Layout& layout,
                                                              RankEntries mine, bool reproducible) {
  return make(comm, layout, std::move(mine), {}, reproducible);
}

std::shared_ptr<StoredMatrix> StoredMatrix::make(Comm& comm, const Layout& layout, RankEntries mine,
                                                 Buffer<int64_t> held, bool reproducible) {
  const int64_t size = value_size(mine.type);
  Buffer<int64_t> ghosts;
  Partition ghost_owners;
  together(comm, [&] {
    ghosts = mine.ghost_numbers->columns();
    ghost_owners = layout.cols.distributed() ? layout.cols.by_position() : layout.cols;
  });
  // Located here and not by the plan, since split_csr needs the positions too.
  if (layout.cols.distributed()) ghosts = locate(comm, layout.cols, ghosts);
  ExchangePlan x_plan(comm, ghost_owners, ghosts, size);
  std::optional<ExchangePlan> y_plan;
  if (layout.grid_cols > 1) y_plan.emplace(comm, layout.rows, held, size);

  std::shared_ptr<StoredMatrix> matrix;
  together(comm, [&] {
    auto plans = std::make_shared<Plans>();
    plans->x = std::move(x_plan);
    plans->y = std::move(y_plan);
    if (layout.cols.distributed()) plans->ghost_positions = std::move(ghosts);
    plans->held = std::move(held);
    plans->allocate(plans->element_bytes = size);
    matrix.reset(
        new StoredMatrix(comm, layout, std::move(mine), std::move(plans), reproducible, comm.channels));
  });

  std::array<int64_t, 2> sums{matrix->rank_entries_.entries(), matrix->halo()};
  const int64_t most = largest(comm, sums[0]);
  allreduce(comm, sums.data(), std::ssize(sums), MPIMGR_SUM);
  matrix->plans_->entries = sums[0];
  matrix->plans_->volume = sums[1];
  matrix->plans_->imbalance = imbalance_of(most, sums[0], comm.size());
  matrix->decide_on_joint_vectors();
  return matrix;
}

// Vectors that go together share their messages and the reading of the entries. But their ghosts, and y
// between the two passes, no longer stay in the cache; where neither gain is large, that costs more.
void StoredMatrix::decide_on_joint_vectors() {
  int64_t gaining = 0;
  for (const LocalStorage* part : {rank_entries_.owned.get(), rank_entries_.ghost.get()}) {
    if (part->gains_from_several_vectors()) gaining += part->entries();
  }
  allreduce(comm(), &gaining, 1, MPIMGR_SUM);
  joint_vectors_ = 2 * gaining >= plans_->entries ||
                   plans_->volume * value_bytes() < tuning().small_halo_bytes * comm().size();
}

StoredMatrix::StoredMatrix(Comm& comm, const Layout& layout, RankEntries mine, std::shared_ptr<Plans> plans,
                           bool reproducible, int64_t serial)
    : Operator({comm, layout.rows, mine.type, reproducible}, {comm, layout.cols, mine.type, reproducible},
               serial),
      layout_(layout),
      rank_entries_(std::move(mine)),
      plans_(std::move(plans)),
      type_(find_type(value_type())),
      sum_(find_op(MPIMGR_SUM)),
      format_(rank_entries_.counts().describe()) {}

std::unique_ptr<Operator> StoredMatrix::single_precision_copy(double factor) {
  std::unique_ptr<StoredMatrix> copy(new StoredMatrix(
      comm(), layout_, rank_entries_.in_single_precision(factor), plans_, reproducible(), serial()));
  copy->joint_vectors_ = joint_vectors_;
  if (plans_->y) find_reduction(copy->value_type(), MPIMGR_SUM);  // So that no product allocates.
  return copy;
}

ExchangePlan::Traffic StoredMatrix::Plans::traffic() const {
  const ExchangePlan::Traffic of_x = x.copy_traffic(),
                              of_y = y ? y->reduce_traffic() : ExchangePlan::Traffic();
  return {of_x.elements + of_y.elements, of_x.messages + of_y.messages};
}

OperatorCosts StoredMatrix::costs() const {
  const Plans& plans = *plans_;
  return {.entries = plans.entries,
          .local_entries = rank_entries_.entries(),
          .halo = plans.traffic().elements,
          .volume = plans.volume,
          .bytes = rank_entries_.bytes() + plans.x.bytes() + plans.ghosts.bytes() +
                   plans.ghost_positions.bytes() + (plans.y ? plans.y->bytes() : 0) + plans.held.bytes() +
                   plans.partial.bytes() + scratch_bytes() + (refill_routes ? refill_routes->bytes() : 0) +
                   (constraints ? constraints->bytes() : 0) + formula.bytes,
          .imbalance = plans.imbalance,
          .format = format_.data(),
          .neighbours = plans.traffic().messages};
}

void StoredMatrix::require_transpose() const {
  if (reproducible())
    fail(MPIMGR_ERR_UNSUPPORTED, "a transposed product adds across ranks, so it cannot be reproducible");
}

void StoredMatrix::Plans::allocate(int64_t bytes) {
  x.reserve(bytes);
  ghosts = Bytes(checked_multiply(x.ghosts(), bytes, "the size of the vectors"));
  if (!y) return;
  y->reserve(bytes);
  partial = Bytes(checked_multiply(y->ghosts(), bytes, "the size of the vectors"));
}

void StoredMatrix::reserve(int64_t vectors) {
  const int64_t bytes = checked_multiply(vectors, type_->size, "the size of the vectors");
  if (bytes <= plans_->element_bytes) [[likely]] {
    return;
  }
  together(comm(), [&] { plans_->allocate(bytes); });
  plans_->element_bytes = bytes;
}

void StoredMatrix::apply(const Apply& apply) {
  if (apply.vectors > 1 && !joint_vectors_) return apply_one_at_a_time(apply);
  reserve(apply.vectors);
  const void* alpha = apply.alpha != nullptr ? apply.alpha : one_of(value_type());
  const void* beta = apply.beta != nullptr ? apply.beta : &any_zero;
  const MultiplyArguments product{apply.vectors, alpha, apply.x, apply.y};
  if (apply.operation == MPIMGR_PLAIN) return multiply_plain(product, beta, apply.finished);
  multiply_transposed(product, beta, apply.operation == MPIMGR_ADJOINT);
}

void StoredMatrix::apply_one_at_a_time(const Apply& all) {
  const bool plain = all.operation == MPIMGR_PLAIN;
  const int64_t row_bytes = local_rows() * value_bytes(), col_bytes = local_cols() * value_bytes();
  Apply one = all;
  one.vectors = 1;
  for (int64_t vector = 0; vector < all.vectors; ++vector) {
    one.x = static_cast<const std::byte*>(all.x) + vector * (plain ? col_bytes : row_bytes);
    one.y = static_cast<std::byte*>(all.y) + vector * (plain ? row_bytes : col_bytes);
    apply(one);
  }
}

void StoredMatrix::multiply_plain(const MultiplyArguments& product, const void* beta,
                                  const RangeWork* finished) {
  const auto [vectors, alpha, x, y] = product;
  // A band is final after the pass over its ghost entries, or if it has none after the first pass.
  LocalStorage &owned = *rank_entries_.owned, &ghost = *rank_entries_.ghost;
  const auto finish_interior = [&](int64_t band, Range rows) {
    if (ghost.entries_in(band) == 0) (*finished)(rows);
  };
  const auto finish_boundary = [&](int64_t band, Range rows) {
    if (ghost.entries_in(band) != 0) (*finished)(rows);
  };
  const BandWork after_owned = finish_interior, after_ghosts = finish_boundary;
  const bool by_bands = finished != nullptr && !plans_->y;

  void* result = plans_->y ? plans_->partial.data() : y;
  plans_->x.begin_copy(type_, x, plans_->ghosts.data(), vectors);
  owned.multiply({vectors, alpha, x, result}, plans_->y ? &any_zero : beta,
                 by_bands ? &after_owned : nullptr);
  plans_->x.end();
  ghost.multiply({vectors, alpha, plans_->ghosts.data(), result}, nullptr,
                 by_bands ? &after_ghosts : nullptr);
  if (!plans_->y) return;
  plans_->y->begin_reduce(type_, sum_, result, y, vectors);
  scale(value_type(), beta, y, vectors * local_rows());
  plans_->y->end();
  if (finished != nullptr) rows().sweep(*finished);
}

void StoredMatrix::multiply_transposed(const MultiplyArguments& product, const void* beta, bool conjugate) {
  auto [vectors, alpha, x, y] = product;
  if (plans_->y) {
    plans_->y->begin_copy(type_, x, plans_->partial.data(), vectors);
    plans_->y->end();
    x = plans_->partial.data();
  }
  scale(value_type(), &any_zero, plans_->ghosts.data(), vectors * plans_->x.ghosts());
  rank_entries_.ghost->multiply_transposed({vectors, alpha, x, plans_->ghosts.data()}, conjugate);
  plans_->x.begin_reduce(type_, sum_, plans_->ghosts.data(), y, vectors);
  scale(value_type(), beta, y, vectors * local_cols());
  rank_entries_.owned->multiply_transposed({vectors, alpha, x, y}, conjugate);
  plans_->x.end();
}

void StoredMatrix::copy_to_ghost_columns(const TypeRef& type, const void* owned, void* ghosts) const {
  plans_->x.begin_copy(type, owned, ghosts);
  plans_->x.end();
}

void StoredMatrix::copy_to_stored_rows(const TypeRef& type, const void* owned, void* stored) const {
  if (plans_->y) {
    plans_->y->begin_copy(type, owned, stored);
    plans_->y->end();
  } else {
    std::copy_n(static_cast<const std::byte*>(owned), local_rows() * type->size,
                static_cast<std::byte*>(stored));
  }
}

void StoredMatrix::add_to_owned_rows(const void* stored, void* owned) const {
  plans_->y->begin_reduce(type_, sum_, stored, owned);
  plans_->y->end();
}

void StoredMatrix::refill(const void* given, ValueRoutes& routes) {
  routes.deliver(given);
  replace_values(given, &routes);
}

void StoredMatrix::compute_values(WriteValues write) {
  std::optional<ValueUpdate> update;
  together(comm(), [&] { update.emplace(rank_entries_, nullptr, nullptr, &write); });
  change_entries([&] { update->commit(); });
  constraints.reset();
}

void StoredMatrix::take_entries_of(StoredMatrix& other) noexcept {
  std::swap(rank_entries_, other.rank_entries_);
  std::swap(plans_, other.plans_);
  format_ = other.format_;
  joint_vectors_ = other.joint_vectors_;
  formula = {};
  if (constraints) constraints->keep_through(Constraints::NewValues::changed);
  // As with new nodes, a multigrid must then be made anew and not refreshed.
  set_nodes(std::move(nodes_));
}

void StoredMatrix::replace_values(const void* values, const ValueRoutes* routes) {
  using NewValues = Constraints::NewValues;
  // Only values in CSR order can have been read from the matrix.
  const bool in_order = routes == nullptr || (routes->sources.empty() && routes->first_source == 0 &&
                                              routes->given_count == rank_entries_.entries());
  const bool may_stay_fixed = constraints && largest(comm(), int64_t{in_order ? 0 : 1}) == 0;
  const NewValues kind = may_stay_fixed ? constraints->classify(*this, values) : NewValues::unconstrained;
  std::optional<ValueUpdate> update;
  together(comm(), [&] { update.emplace(rank_entries_, values, routes); });
  change_entries([&] { update->commit(); });
  kind == NewValues::unconstrained ? constraints.reset() : constraints->keep_through(kind);
}

void StoredMatrix::change_entries(FunctionRef<void()> commit) {
  commit();
  format_ = rank_entries_.counts().describe();
  note_new_values();
  decide_on_joint_vectors();
}

}  // namespace mpimgr::core
