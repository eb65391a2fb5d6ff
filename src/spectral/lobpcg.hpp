// The lowest eigenpairs by LOBPCG (Knyazev, 2001), on any preconditioner. The basis is a block of approximate
// eigenvectors, the directions in which they last moved, and their preconditioned residuals. The block has a
// few vectors more than are wanted, so that a close value above the last does not slow it.
//
// No products with the matrix are kept from one iteration to the next, so every residual is a true one.
#pragma once

#include "spectral/subspace.hpp"

namespace mpimgr::core {

class Lobpcg {
 public:
  static int64_t block_for(int64_t count) { return count + std::max<int64_t>(2, count / 4); }
  static int64_t capacity_for(int64_t count) { return 3 * block_for(count); }

  // Local.
  Lobpcg(Eigenproblem& problem, Subspace& basis);

  // These are collective set-up calls. After an iteration that ends the search, the basis starts with the
  // vectors of its pairs.
  void start(ApplyInverse preconditioner);
  std::optional<EigenEnd> iterate(ApplyInverse preconditioner);

  // Of the block, rising.
  std::span<const double> values() const {
    return std::span(values_).first(std::min<size_t>(block_, values_.size()));
  }

 private:
  void make_independent(int64_t first);
  void rayleigh_ritz();
  void refresh();

  Eigenproblem& problem_;
  Subspace& basis_;
  int64_t block_, since_refresh_ = 0;
  std::vector<double> values_;
  std::vector<int64_t> active_;  // The vectors of the block whose residuals are in the basis.
};

}  // namespace mpimgr::core
