// The enums and options that a Matrix's calls take.
#pragma once

#include <mpimgr/c/matrix.h>

#include <mpimgr/cpp/partition.hpp>
#include <optional>

namespace mpimgr {

// What a product applies: A, its transpose, or its conjugate transpose.
enum class Operation : int32_t {
  plain = MPIMGR_PLAIN,
  transpose = MPIMGR_TRANSPOSE,
  adjoint = MPIMGR_ADJOINT
};

// In y = A x, y follows the rows and x the columns.
enum class Side : int32_t { rows = MPIMGR_ROWS, cols = MPIMGR_COLS };

template <class Value>
class Matrix;

// A matrix of any value type, or none. It converts from a Matrix, which must outlive it.
class AnyMatrix {
 public:
  // Local. None, or that matrix.
  AnyMatrix() = default;
  template <class Value>
  AnyMatrix(const Matrix<Value>& matrix) : handle_(matrix.handle()) {}
  // Local. Its C handle, or null.
  mpimgr_matrix* handle() const { return handle_; }

 private:
  mpimgr_matrix* handle_ = nullptr;
};

// How a matrix is spread and kept, as in `{.strategy = Strategy::graph}`. They are the same on all ranks.
struct MatrixOptions {
  Strategy strategy = Strategy::rows;
  bool reproducible = false;                      // A x has the same bits on any ranks and threads.
  std::optional<Partition> rows = {}, cols = {};  // Your own owners, in place of a strategy.
  int32_t block_size = 1;                         // So many consecutive rows have one owner.
  bool refillable = false;                        // It can take new values through refill().
  AnyMatrix like = {};  // It takes this matrix's owners, so the two can share vectors.
};

namespace detail {

inline mpimgr_matrix_options to_c(const MatrixOptions& options) {
  mpimgr_matrix_options given{};
  given.size = sizeof given;
  given.rows = options.rows ? options.rows->handle() : nullptr;
  given.cols = options.cols ? options.cols->handle() : nullptr;
  given.strategy = static_cast<int32_t>(options.strategy);
  given.reproducible = options.reproducible ? 1 : 0;
  given.block_size = options.block_size == 1 ? 0 : options.block_size;  // So that `like` can give it.
  given.refillable = options.refillable ? 1 : 0;
  given.like = options.like.handle();
  return given;
}

}  // namespace detail
}  // namespace mpimgr
