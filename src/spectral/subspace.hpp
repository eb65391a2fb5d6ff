// The basis of a block method, in the inner product of the mass matrix, and what all such methods do with it:
// start it, add to it, project the problem on it, and judge a vector by its true residual.
//
// All calls but the constructor are collective set-up calls.
#pragma once

#include "operator/gram_schmidt.hpp"
#include "operator/vectors.hpp"
#include "spectral/dense.hpp"
#include "spectral/eigenproblem.hpp"

namespace mpimgr::core {

// out = T x, for a T that is near the inverse of the shifted matrix. It may overwrite x.
using ApplyInverse = FunctionRef<void(void* x, void* out)>;

class Subspace {
 public:
  // The memory that a basis of that capacity takes, in vectors.
  static int64_t vectors_for(const Eigenproblem& problem, int64_t capacity);

  // Local.
  Subspace(Eigenproblem& problem, int64_t capacity);

  void* operator[](int64_t k) const { return vectors_[k]; }
  // Three vectors that any other call may overwrite, and one that only start() does.
  VectorList spare() const { return vectors_.list(capacity_ + 1, 3); }
  void* residual() const { return vectors_[capacity_]; }

  void multiply_by_mass(const void* x, void* out);
  // Improves the problem's estimates of the norm and the spread. It leaves the sizes of the rows in
  // spare()[0].
  void measure_problem();
  // Makes the basis `count` orthonormal vectors: the caller's start vectors, and smoothed random ones.
  void start(int64_t count, ApplyInverse inverse);
  // Makes the basis the unit vectors of all the rows that are not fixed.
  void start_with_every_row();
  // Scales vector `size` to a length of about 1, and zeroes its fixed rows. Returns the length that it had.
  double prepare_next();
  // Makes vector `size` orthonormal to the basis, and adds it. False if it lies in the span. It was the sum
  // of part(i) times vector i, over the basis as it is afterwards.
  bool append();
  Scalar part(int64_t i) const { return (i == appended_ ? left_ : gram_schmidt_.part(i)) * next_length_; }
  // Local.
  void swap(int64_t i, int64_t j) { vectors_.swap(i, j); }
  // Local. The vectors from `first` on become the columns of V `weights`, where V is the basis's first
  // vectors.
  void rotate(const DenseMatrix& weights, int64_t first = 0);

  // Computes the rows and columns of `projected` and `gram` from `first` up to `size`.
  void project(int64_t first);

  enum class Progress { converged, going, stuck };
  // Takes x for the eigenvector of pairs[k], and leaves its residual vector in residual(). Unless `final`, it
  // may go by an earlier vector's scale of rounding. If `final`, it may change x by as little as rounding
  // would.
  Progress judge(int64_t k, void* x, bool final);

  int64_t size = 0;
  DenseMatrix projected, gram;   // V^H B V and V^H M V, in the corner of matrices of the full capacity.
  std::vector<Eigenpair> pairs;  // As many as the capacity.

 private:
  struct History {
    double best = -1, scaled_at = -1;  // Residuals: the least, and that when the scale was measured.
    int stalls = 0;
    RoundingScale scale = {};
  };
  struct Lengths {
    double in_mass, weighed;
  };

  void find_large_rows();
  Lengths measure_residual(const void* x, void* r, Eigenpair& pair);
  bool relax_large_rows(const void* x, Eigenpair& pair, Lengths& lengths);
  Progress progress_of(int64_t k, const void* x, Lengths lengths, bool final);

  Eigenproblem& problem_;
  const Space& space_;
  int64_t capacity_, width_;  // The latter is the vectors that project() takes at a time.
  Vectors vectors_;
  GramSchmidt gram_schmidt_;
  Sums sums_;
  Buffer<void*> factors_;
  Buffer<Scalar> products_;
  std::vector<History> histories_;
  // Only if some rows are far larger than others: 1 over their diagonal entries, a relaxed x, and its
  // residual.
  WorkVectors relaxation_;
  double typical_value_ = 0, next_length_ = 1, left_ = 0;
  int64_t appended_ = 0;  // The place of the vector that append() last took.
  std::uint64_t seed_ = 0;
};

}  // namespace mpimgr::core
