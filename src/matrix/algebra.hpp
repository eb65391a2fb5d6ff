// The calls of c/algebra.h on stored matrices: each reads its operands as plain rows, works on those, and
// stores the result. They are collective set-up calls, which validate all but their pointers, and make no
// Call.
#pragma once

#include <complex>

#include "matrix/stored_matrix.hpp"

namespace mpimgr::core {

// Two operands, and what is made of them.
struct Formula {
  enum class Kind { product, sum };

  Kind kind;
  const StoredMatrix *a, *b;
  std::complex<double> alpha = 1, beta = 1;  // Of a sum.
};

std::shared_ptr<StoredMatrix> evaluate(const Formula& formula, MatrixOptions options);
// New values for a matrix that evaluate() has made. On failure it keeps its values.
void evaluate_again(StoredMatrix& result, const Formula& formula);

std::shared_ptr<StoredMatrix> transposed(const StoredMatrix& a, bool conjugate, const MatrixOptions& options);
std::shared_ptr<StoredMatrix> submatrix(const StoredMatrix& a, const int32_t* row_mask,
                                        const int32_t* col_mask, const MatrixOptions& options);

void scale_in_place(StoredMatrix& a, const void* left, const void* right);
void add_diagonal(StoredMatrix& a, const void* diagonal);

// Collective set-up. Stores a result whose rows are sorted. It keeps its layout unless the options choose
// another.
std::shared_ptr<StoredMatrix> store_result(Comm& comm, Placed result, MatrixOptions options,
                                           bool of_reproducible);

}  // namespace mpimgr::core
