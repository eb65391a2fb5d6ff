// A level of the hierarchy as the cycle sees it: operators in the tuned formats, and room for its vectors.
#pragma once

#include <deque>

#include "operator/operator.hpp"
#include "precondition/multigrid/coarsest.hpp"

namespace mpimgr::core {

// Steps of x += factor W (b - A x), for a diagonal W that brings the eigenvalues of W A below 1.
struct Smoother {
  WorkVectors weights;
  std::vector<double> factors;
};

struct Level {
  const Space& space() const { return a->rows(); }

  std::shared_ptr<Operator> a;
  Smoother smoother;
  std::shared_ptr<Operator> down, up;   // To the next level and back; the last has none.
  std::optional<CoarsestSolver> exact;  // The last has one if it is small.
  // It is visited twice for each visit of the level above, as two steps of a Krylov method.
  bool twice = false;
  WorkVectors work;
  std::optional<Sums> sums;
};

// A deque, since the sums point into their level.
using Levels = std::deque<Level>;

// The work vectors of a level. Only one that is visited twice has the last two.
enum LevelVector { level_b, level_x, level_spare, level_first, level_first_product };

// Collective. One cycle for the first level's vector `level_b`, from a guess of zero. `finished` runs once on
// each of some ranges that cover the result, and is told where that lies.
void run_multigrid_cycle(Levels& levels, FunctionRef<void(Range, const void*)> finished);

}  // namespace mpimgr::core
