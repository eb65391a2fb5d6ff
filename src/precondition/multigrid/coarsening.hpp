// How a level gives the next. The calls are collective set-up calls.
#pragma once

#include <memory>

#include "precondition/multigrid/level_rows.hpp"

namespace mpimgr::core {

// The next level's matrix is P^H A P, for the prolongator P.
struct CoarseLevel {
  Rows prolongator;
  LevelRows matrix;
  int32_t block_size = 1;  // Of its rows, which may not be parted.
};

// One object serves a whole hierarchy, from the finest level down.
class Coarsening {
 public:
  virtual ~Coarsening() = default;
  // `smoother` has a weight for each row, of the rows' type, which brings the eigenvalues below 1.
  virtual CoarseLevel coarsen(const LevelRows& fine, const Bytes& smoother) = 0;
  // The latest coarse level has moved to these owners.
  virtual void follow(const Partition& from, const Partition& to) = 0;
  // The next level's matrix again, with those owners, for new values on that level.
  virtual LevelRows coarsen_again(int level, const LevelRows& fine, FunctionRef<Rows()> prolongator,
                                  const Partition& owners) = 0;
};

// Gives each row the value of its aggregate. That suits one unknown a node, whose smooth errors are locally
// constant, and makes the coarse matrix cheap: it is only sums.
std::unique_ptr<Coarsening> make_plain_coarsening(Comm& comm, bool hermitian, bool reproducible);

// Vectors that the matrix nearly maps to zero, such as a body's rigid motions.
struct NearNullVectors {
  void move(Comm& comm, const Partition& from, const Partition& to);

  int32_t block_size = 1, count = 0;
  double diagonal = 1;                  // The size of all the matrix's diagonal entries.
  Buffer<std::complex<double>> values;  // This rank's rows, each with its `count` elements together.
};

// The rows of a node, as the values show them: 3 or 2 if most rows are tied to those of other remainders, and
// yet map a constant in each remainder to nearly zero, as in elasticity. Otherwise 1.
int32_t find_block_size(Comm& comm, const LevelRows& rows);

class StoredMatrix;
// The caller's, or else those that the matrix's nodes imply. They have those owners, and are divided by
// `scales`.
NearNullVectors near_null_vectors_of(const StoredMatrix& a, int32_t block_size, const Partition& owners,
                                     const Buffer<double>& scales, double diagonal);

// Smoothed aggregation of nodes (Vanek, Mandel and Brezina, 1996).
std::unique_ptr<Coarsening> make_smoothed_coarsening(Comm& comm, NearNullVectors vectors, bool reproducible);

}  // namespace mpimgr::core
