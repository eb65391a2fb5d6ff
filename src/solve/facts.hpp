// What a solver knows of a matrix before it iterates. It takes the diagonal and a few multiplies to find.
#pragma once

#include "operator/operator.hpp"

namespace mpimgr::core {

// The numbers are the same on all ranks, and for a reproducible matrix on any ranks.
struct MatrixFacts {
  int64_t rows = 0, entries = 0;
  int64_t entries_a_rank = 0;  // A reproducible matrix counts as lying on two ranks.
  bool stored = false, single = false, hermitian = false;
  bool complex_symmetric = false;  // It is its own transpose, but not Hermitian.

  // Without a diagonal these are false and zero.
  bool definite_diagonal = false;  // All its entries are real, and all positive or all negative.
  bool constant_diagonal = false;
  // It has zeros, and the rest has one sign. See saddle_point.hpp for what replaces them.
  bool saddle_point = false;
  double least_diagonal = 0, largest_diagonal = 0;  // In size, to within a factor of 2.
  // About what CG with Jacobi needs for 8 digits, if the matrix is stored and is that of a mesh.
  double jacobi_iterations = 0;
  bool negative_sums = false;  // The rows add up to the other sign than the diagonal, as for a wave equation.
  WorkVectors diagonal;

  // A row's size is near that of its largest entry. Rows without entries do not count.
  double least_row = 1, largest_row = 1;
  // The powers of two near sqrt(weighted_row / each row's size); none if all rows are of about one size.
  WorkVectors root_weights;
  double weighted_row = 1;
};

// Whether the rows differ so much in size that a method which minimises the plain residual is misled.
inline bool needs_equilibration(const MatrixFacts& facts) {
  return facts.largest_row > 1e4 * facts.least_row;
}

// Collective set-up.
MatrixFacts find_facts(Operator& a);

}  // namespace mpimgr::core
