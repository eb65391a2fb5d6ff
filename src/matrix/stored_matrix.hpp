// A distributed matrix with stored entries. A multiply starts the exchange of x, multiplies the owned
// columns, finishes the exchange, and multiplies the ghost columns. On a grid the result is partial, and a
// second plan adds it into y. The transpose runs the plans in reverse.
//
// The collective calls here make no Call, and trust their arguments.
#pragma once

#include <optional>

#include "halo/exchange_plan.hpp"
#include "matrix/build/placement.hpp"
#include "matrix/constraints.hpp"
#include "matrix/rank_entries.hpp"
#include "matrix/value_routes.hpp"
#include "operator/operator.hpp"

namespace mpimgr::core {

// What the caller has said of a matrix's nodes, for multigrid: their positions, or near-null vectors.
struct NodeInfo {
  NodeInfo copy() const {
    return {dimensions, near_null_count, Buffer<double>(std::span(coordinates)), Bytes(std::span(near_null))};
  }

  int32_t dimensions = 0, near_null_count = 0;
  Buffer<double> coordinates;
  Bytes near_null;
  int64_t revision = 0;  // The matrix's, when they were given.
};

class FormulaPlan;
class Stencil;

class StoredMatrix final : public Operator {
 public:
  // Collective set-up. Nothing of `placed` is borrowed afterwards.
  static std::shared_ptr<StoredMatrix> from_placed(Comm& comm, Placed placed, bool reproducible);
  // Collective set-up, for a layout with one grid column.
  static std::shared_ptr<StoredMatrix> from_rank_entries(Comm& comm, const Layout& layout, RankEntries mine,
                                                         bool reproducible);

  const Layout& layout() const { return layout_; }
  const RankEntries& rank_entries() const { return rank_entries_; }

  const NodeInfo& nodes() const { return nodes_; }
  // Local, but all ranks call it.
  void set_nodes(NodeInfo nodes) {
    note_new_values();
    nodes_ = std::move(nodes);
    nodes_.revision = revision();
  }

  void apply(const Apply& apply) override;
  void require_transpose() const override;
  OperatorCosts costs() const override;
  int64_t halo() const override { return plans_->traffic().elements; }
  void diagonal(void* out) override;
  Csr diagonal_block() override;
  // It is a StoredMatrix too. It shares this one's pattern, plans and buffers, and may outlive it.
  std::unique_ptr<Operator> single_precision_copy(double factor) override;
  std::shared_ptr<Operator> complex_copy() const override;
  void renew_complex_copy(Operator& copy) const override;
  StoredMatrix* stored() override { return this; }

  // Collective set-up. New values: in CSR order, or for refill() in the order that `refill_routes` was
  // planned for. On failure the matrix keeps its values.
  void update(const void* values) { replace_values(values, nullptr); }
  void refill(const void* given) { refill(given, *refill_routes); }
  void refill(const void* given, ValueRoutes& routes);
  // The same, for values that are computed a band at a time. The layout has one grid column.
  void compute_values(WriteValues write);
  // Local. Takes the entries of a matrix with the same layout, whose pattern may be another.
  void take_entries_of(StoredMatrix& other) noexcept;
  // Collective, and it cannot fail. `commit` puts values into effect that the parts of rank_entries() have
  // prepared.
  void change_entries(FunctionRef<void()> commit);

  // Local. A copy of this rank's entries, with sorted rows: in the given index type, or the narrowest.
  Csr local_csr(mpimgr_type index_type, int32_t base) const;
  Placed entries() const;
  // Collective set-up. The same, with each row whole on its owner.
  Rows owned_rows() const;
  // Local. As mpimgr_matrix_split_csr.
  std::pair<Csr, Csr> split_csr(mpimgr_type index_type) const;

  // Local. Of a row of rank_entries().
  int64_t global_row(int64_t stored_row) const {
    return plans_->y ? plans_->held[stored_row] : layout_.rows.global(comm().rank(), stored_row);
  }
  // Collective. These take an element, no larger than a value, for each owned column or row. They give one
  // for each ghost column, or for each row of rank_entries().
  void copy_to_ghost_columns(const TypeRef& type, const void* owned, void* ghosts) const;
  void copy_to_stored_rows(const TypeRef& type, const void* owned, void* stored) const;
  // Collective, on a grid. The way back: adds a value for each row of rank_entries() to its owner's.
  void add_to_owned_rows(const void* stored, void* owned) const;

  // Only a refillable matrix has them.
  std::optional<ValueRoutes> refill_routes;
  // Only a sum or a product has one; see algebra.hpp.
  struct {
    std::shared_ptr<FormulaPlan> plan;
    int64_t bytes = 0;
  } formula;
  // Of a stencil matrix, whose refills give its coefficients.
  std::shared_ptr<const Stencil> stencil;
  // Set while some rows are fixed.
  std::optional<Constraints> constraints;

 private:
  // How the vectors travel.
  struct Plans {
    // Local. Makes room for elements of that many bytes, all vectors' together.
    void allocate(int64_t bytes);
    ExchangePlan::Traffic traffic() const;

    ExchangePlan x;
    Bytes ghosts;
    Buffer<int64_t> ghost_positions;  // Only if the columns' owners are distributed.
    // On a grid, only the rows with entries here are stored, all of them ghosts of this plan.
    std::optional<ExchangePlan> y;
    Buffer<int64_t> held;  // Their global rows.
    Bytes partial;
    int64_t element_bytes = 0;  // That all ranks have room for.
    // Of all ranks together.
    int64_t entries = 0, volume = 0;
    double imbalance = 1;
  };

  StoredMatrix(Comm& comm, const Layout& layout, RankEntries mine, std::shared_ptr<Plans> plans,
               bool reproducible, int64_t serial);
  // `held` has the global row of each stored row, on a grid.
  static std::shared_ptr<StoredMatrix> make(Comm& comm, const Layout& layout, RankEntries mine,
                                            Buffer<int64_t> held, bool reproducible);
  void replace_values(const void* values, const ValueRoutes* routes);
  void reserve(int64_t vectors);
  // Collective.
  void decide_on_joint_vectors();
  void apply_one_at_a_time(const Apply& all);
  void multiply_plain(const MultiplyArguments& product, const void* beta, const RangeWork* finished);
  void multiply_transposed(const MultiplyArguments& product, const void* beta, bool conjugate);
  // Of a column in which this rank has an entry.
  int64_t column_position(int64_t column) const;
  // Whether the owned part is just the owned rows' entries in the owned columns.
  bool has_whole_block() const;

  Layout layout_;
  NodeInfo nodes_;
  RankEntries rank_entries_;
  std::shared_ptr<Plans> plans_;
  TypeRef type_;
  OpRef sum_;
  StorageCounts::Text format_;
  bool joint_vectors_ = true;  // The same on all ranks.
};

}  // namespace mpimgr::core
