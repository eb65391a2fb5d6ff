// Builds the levels for a stored matrix: each in plain CSR, and then in the tuned formats. The calls are
// collective set-up calls.
#pragma once

#include "precondition/multigrid/coarsening.hpp"
#include "precondition/multigrid/level.hpp"
#include "precondition/multigrid/scaling.hpp"
#include "precondition/preconditioner.hpp"

namespace mpimgr::core {

class Hierarchy {
 public:
  // Local. The matrix must outlive it.
  Hierarchy(StoredMatrix& a, const PreconditionerRequest& request);
  // Makes the levels, once. With `nonlinear`, the cycle may visit some of them twice.
  void build(bool nonlinear);
  // Takes the matrix's new values, and keeps the transfers between the levels. False if they no longer fit.
  bool refresh();

  Levels& levels() { return levels_; }
  const Levels& levels() const { return levels_; }
  // The levels hold this many times the matrix, to keep them in the range of single precision.
  double factor() const { return factor_; }

 private:
  LevelRows finest_rows();
  void choose_precision(const LevelRows& finest);
  Bytes store_level(size_t k, LevelRows& rows);
  void store_matrix(size_t k, const LevelRows& rows);
  template <class V>
  void store_smoother(size_t k, const Partition& owners, std::span<const V> scaled);
  void store_transfers(Rows prolongator, const Partition& coarse_owners);
  Rows stored_prolongator(size_t k, const Partition& owners) const;
  std::shared_ptr<Operator> stored(const Partition& rows, const Partition& cols, Csr local) const;
  Partition owners_for(const Partition& present, int32_t block_size) const;
  void plan_visits();

  StoredMatrix& a_;
  Comm& comm_;
  bool hermitian_, single_precision_, smoothed_ = false;
  mpimgr_type type_ = 0;  // Of the levels.
  double noise_, factor_ = 1, unit_ = 1;
  bool uneven_ = false;  // The diagonal's entries differ in size.
  int64_t nodes_revision_;
  Partition finest_owners_;
  Scaling scaling_;
  std::unique_ptr<Coarsening> coarsening_;
  Levels levels_;
};

}  // namespace mpimgr::core
