// Several systems with one matrix as a single larger system, whose vectors are theirs one after another. It
// has the matrix's eigenvalues, so a Krylov method needs about as many iterations as for one of them, and
// each reads the matrix once, and sends the messages and makes the reductions of one.
#pragma once

#include "solve/iteration.hpp"

namespace mpimgr::core {

class StackedSystems {
 public:
  // Collective set-up. They get the plan and the preconditioner of `single`. All must outlive the result.
  StackedSystems(Operator& a, MatrixFacts& facts, const mpimgr_solver_options& options, Iteration& single,
                 int64_t count);

  // Vectors of the matrix's own space. solve() turns the right-hand sides into the solutions.
  void* right_side(int64_t k) { return part(0, k); }
  void* solution(int64_t k) { return part(1, k); }

  // Collective. Iterates until the residuals together are no longer than 1. Returns the iterations, or
  // nothing if it fails or needs more than `most`. `multiplies` rises by one for each system.
  std::optional<int64_t> solve(int64_t most, int64_t& multiplies);

 private:
  void* part(int vector, int64_t k) { return static_cast<std::byte*>(vectors_[vector]) + k * part_bytes_; }

  int64_t count_, part_bytes_;
  std::unique_ptr<Operator> a_;
  MatrixFacts facts_;
  Iteration iteration_;
  WorkVectors vectors_;
};

}  // namespace mpimgr::core
