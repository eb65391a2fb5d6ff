// A linear map from one space of distributed vectors to another: what an mpimgr_matrix holds. It may store
// entries or compute them. The collective calls here make no Call, and trust their arguments.
#pragma once

#include <mpimgr/c/matrix.h>

#include <optional>

#include "operator/sums.hpp"
#include "sparse/csr.hpp"

namespace mpimgr::core {

class StoredMatrix;

// y = alpha op(A) x + beta y, as in mpimgr_matrix_apply.
struct Apply {
  const void* x = nullptr;
  void* y = nullptr;
  int32_t operation = MPIMGR_PLAIN;
  int64_t vectors = 1;
  const void *alpha = nullptr, *beta = nullptr;  // Null stands for 1, and for 0.
  // Only with one vector and MPIMGR_PLAIN. It runs once on each of some ranges that cover y, when the range
  // is final and still in the cache. It may change y there, but not x.
  const RangeWork* finished = nullptr;
  // Only with MPIMGR_PLAIN. A is then the operator less constant_term() times the identity.
  bool without_constant = false;
};

// The fields of mpimgr_matrix_info that depend on the kind of operator.
struct OperatorCosts {
  int64_t entries = 0, local_entries = 0, halo = 0, volume = 0, bytes = 0;
  double imbalance = 1;
  const char* format = "";
  int32_t neighbours = 0;
};

class Operator {
 public:
  Operator(const Operator&) = delete;
  virtual ~Operator() = default;

  // In y = A x, y lives in rows() and x in cols().
  const Space& rows() const { return rows_; }
  const Space& cols() const { return cols_; }
  // Validates `side`.
  const Space& space(int32_t side) const;
  Comm& comm() const { return rows_.comm(); }
  mpimgr_type value_type() const { return rows_.type(); }
  int64_t value_bytes() const { return rows_.value_bytes(); }
  bool reproducible() const { return rows_.exact(); }
  int64_t local_rows() const { return rows_.local_size(); }
  int64_t local_cols() const { return cols_.local_size(); }
  // The same on all ranks, and different for each operator of a communicator.
  int64_t serial() const { return serial_; }
  // The same on all ranks. It rises whenever the values change, so that what was derived can be made anew.
  virtual int64_t revision() const { return revision_; }
  // Local. That y = A x can be the next x: the matrix is square, with the same owners on both sides.
  void require_same_sides() const;

  // Collective. With more vectors than ever before, it is a set-up call.
  virtual void apply(const Apply& apply) = 0;
  void multiply(const void* x, void* y) { apply({.x = x, .y = y}); }
  void multiply(const void* x, void* y, RangeWork finished) {
    apply({.x = x, .y = y, .finished = &finished});
  }
  // Collective; the first call is a set-up call. As apply(), but the vectors and the
  // factors are complex, of the operator's precision, even if it is real.
  void apply_complex(const Apply& given);
  // Collective. A callback's failure in apply() comes out of the next Sums::reduce() on rows(), or of this.
  virtual void raise_failure() {}

  // Local. MPIMGR_ERR_UNSUPPORTED unless apply() can do MPIMGR_TRANSPOSE and MPIMGR_ADJOINT.
  virtual void require_transpose() const = 0;
  virtual OperatorCosts costs() const = 0;
  // The elements that this rank receives in one multiply; cheaper than costs().
  virtual int64_t halo() const { return costs().halo; }

  // Whether it is Hermitian, if that is known without a test; see is_hermitian().
  virtual std::optional<bool> known_hermitian() const { return std::nullopt; }
  // A multiple of the identity that the operator holds apart, and can leave out so that its rounding is not
  // added to that of the rest.
  virtual Scalar constant_term() const { return 0; }
  virtual bool has_diagonal() const { return true; }
  // Collective set-up. Entry (i, i) of each owned row.
  virtual void diagonal(void* out) = 0;
  // Collective set-up, for a stored() one. The owned rows' entries in owned columns: sorted, with local
  // indices from 0.
  virtual Csr diagonal_block();
  // Local, for a stored() one of double precision, which must outlive the result. It is `factor` times the
  // present values, rounded, and offers only multiply().
  virtual std::unique_ptr<Operator> single_precision_copy(double /*factor*/) { return nullptr; }
  // Collective set-up, for a real stored() one. Its entries and nodes as complex ones of their precision.
  virtual std::shared_ptr<Operator> complex_copy() const { return nullptr; }
  // Collective set-up. Brings what complex_copy() returned up to date.
  virtual void renew_complex_copy(Operator& /*copy*/) const {}
  // Null if it stores no entries.
  virtual StoredMatrix* stored() { return nullptr; }
  // MPIMGR_ERR_UNSUPPORTED in that case.
  StoredMatrix& require_stored();

  // Collective. The sum of conj(x[i]) y[i], over two vectors of `space`, which is rows() or cols().
  void dot(const Space& space, const void* x, const void* y, void* result);
  // Collective. Right even where the sum of squares would overflow or underflow.
  double norm(const Space& space, const void* x);
  // Collective. <x|A|x>. The first call is a set-up call.
  void expectation(const void* x, void* result);

 protected:
  // Local. `serial` is comm.channels, just after the operator has made a Channel.
  Operator(Space rows, Space cols, int64_t serial);
  void note_new_values() { ++revision_; }
  // Collective set-up on first use. A vector of rows() that lasts as long as the operator.
  void* scratch_vector();
  int64_t scratch_bytes() const { return scratch_.bytes() + (complex_parts_ ? complex_parts_->bytes() : 0); }

 private:
  Space rows_, cols_;
  int64_t serial_, revision_ = 0;
  Sums sum_;
  WorkVectors scratch_;
  std::optional<Bytes> complex_parts_;
};

// Collective set-up. Whether an operator with the same sides is Hermitian, to within rounding. Unless that is
// known, it compares <u|A v> with <A u|v> for two random vectors.
bool is_hermitian(Operator& a);
// Collective. That comparison, for W A W if there are real weights W. It needs two sums and four vectors, and
// leaves the two products in the last two.
bool acts_hermitian(Operator& a, WorkVectors& work, Sums& sums, const void* weights);

}  // namespace mpimgr::core
