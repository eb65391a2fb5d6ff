// algebra KIND SIZE: a product and a sum, beside PETSc's MatMatMult and MatDuplicate with MatAXPY, and then
// the forms that reuse a plan. KIND is "cube" (7 points), "box" (27 points), "mesh" or "nodes" (a mesh with
// three unknowns a node), on SIZE^3 points. All values differ, and are symmetric.
#include <cmath>
#include <mpimgr/mpimgr.hpp>
#include <numeric>
#include <random>

#include "timing.hpp"

#if BENCH_HAVE_PETSC
#include <petscmat.h>

#define PETSC(call) PetscCallAbort(MPI_COMM_WORLD, call)

namespace {

using Matrix = mpimgr::Matrix<double>;

double noise(int64_t i, int64_t j, int64_t seed) {
  uint64_t bits = (std::min(i, j) * 1000003 + std::max(i, j) + seed) * 0x9e3779b97f4a7c15U;
  bits = (bits ^ bits >> 29) * 0xbf58476d1ce4e5b9U;
  return static_cast<double>(bits >> 11) * 0x1p-53;
}

// A mesh joins each point to 14 of its 26 neighbours on average, at random, as tetrahedra do. Its points are
// numbered at random within runs of 512, which leaves about the locality that a mesh generator gives.
class Points {
 public:
  Points(const std::string& kind, int side)
      : kind_(kind), side_(side), numbers_(size_t{1} * side * side * side) {
    std::iota(numbers_.begin(), numbers_.end(), 0);
    std::mt19937 random(1);
    for (int64_t first = 0; is_mesh() && first < count(); first += 512)
      std::shuffle(numbers_.begin() + first, numbers_.begin() + std::min(first + 512, count()), random);
    places_.resize(count());
    for (int place = 0; place < count(); ++place) places_[numbers_[place]] = place;
  }
  int64_t count() const { return std::ssize(numbers_); }

  std::vector<int> neighbours(int number) const {
    const int place = places_[number], x = place % side_, y = place / side_ % side_,
              z = place / side_ / side_;
    std::vector<int> all;
    for (int k = 0; k < 27; ++k) {
      const int dx = k % 3 - 1, dy = k / 3 % 3 - 1, dz = k / 9 - 1,
                other = place + dx + side_ * (dy + side_ * dz);
      if (std::min({x + dx, y + dy, z + dz}) < 0 || std::max({x + dx, y + dy, z + dz}) >= side_) continue;
      if (kind_ == "cube" && std::abs(dx) + std::abs(dy) + std::abs(dz) > 1) continue;
      if (!is_mesh() || other == place || noise(place, other, 0) < 14.0 / 26) all.push_back(numbers_[other]);
    }
    std::ranges::sort(all);
    return all;
  }

 private:
  bool is_mesh() const { return kind_ == "mesh" || kind_ == "nodes"; }

  std::string kind_;
  int side_;
  std::vector<int> numbers_, places_;
};

// One matrix, in both libraries.
struct Operand {
  Operand(const mpimgr::Comm& world, const Points& points, int unknowns, int seed, bool diagonal) {
    const int64_t first = points.count() * world.rank() / world.size(),
                  last = points.count() * (world.rank() + 1) / world.size();
    std::vector<PetscInt> offsets{0}, columns;
    for (int64_t point = first; point < last; ++point) {
      const std::vector<int> near = points.neighbours(static_cast<int>(point));
      for (int64_t row = point * unknowns; row < (point + 1) * unknowns; ++row) {
        for (const int other : near) {
          for (int column = other * unknowns; column < (other + 1) * unknowns; ++column) {
            if (diagonal && column != row) continue;
            columns.push_back(column);
            values.push_back(noise(row, column, seed));
          }
        }
        offsets.push_back(static_cast<PetscInt>(columns.size()));
      }
    }
    const auto rows = static_cast<PetscInt>(offsets.size() - 1),
               size = static_cast<PetscInt>(points.count() * unknowns);
    ours.emplace(
        Matrix::from_rows(world, mpimgr::Csr<double, PetscInt>::wrap(rows, size, offsets, columns, values)));
    PETSC(MatCreate(MPI_COMM_WORLD, &theirs));
    PETSC(MatSetSizes(theirs, rows, rows, size, size));
    PETSC(MatSetType(theirs, MATAIJ));
    PETSC(MatSeqAIJSetPreallocationCSR(theirs, offsets.data(), columns.data(), values.data()));
    PETSC(MatMPIAIJSetPreallocationCSR(theirs, offsets.data(), columns.data(), values.data()));
  }
  Operand(const Operand&) = delete;
  ~Operand() { MatDestroy(&theirs); }

  std::vector<double> values;
  std::optional<Matrix> ours;
  Mat theirs = nullptr;
};

// How far the two matrices' products with one vector differ, relative to their size.
double difference(const Matrix& ours, Mat theirs) {
  std::vector<double> x(ours.local_rows()), y(x.size());
  for (int64_t i = 0; i < std::ssize(x); ++i) x[i] = noise(i, i, 9);
  Vec in = nullptr, out = nullptr;
  PETSC(MatCreateVecs(theirs, &in, &out));
  PETSC(VecPlaceArray(in, x.data()));
  PETSC(VecPlaceArray(out, y.data()));
  PETSC(MatMult(theirs, in, out));
  for (Vec* vector : {&in, &out}) {
    PETSC(VecResetArray(*vector));
    PETSC(VecDestroy(vector));
  }
  const double size = ours.norm(y);
  ours.apply(mpimgr::Operation::plain, -1, x, 1, y);
  return ours.norm(y) / size;
}

// Reports the seconds of making a result, of new values after both operands have changed, and of new values
// from the same operands.
void compare(Operand& a, Operand& b, const std::function<Matrix()>& make,
             const std::function<void(Matrix&)>& renew, const std::function<void(MatReuse, Mat*)>& peer) {
  std::optional<Matrix> ours;
  Mat theirs = nullptr;
  const std::vector<double> first =
      bench::medians({{[&] { ours.emplace(make()); }, [&] { ours.reset(); }},
                      {[&] { peer(MAT_INITIAL_MATRIX, &theirs); }, [&] { PETSC(MatDestroy(&theirs)); }}},
                     3);
  const auto change = [&] {
    for (Operand* operand : {&a, &b}) operand->ours->update(operand->values);
  };
  const std::vector<double> again = bench::medians(
      {{[&] { renew(*ours); }, change}, {[&] { renew(*ours); }}, {[&] { peer(MAT_REUSE_MATRIX, &theirs); }}},
      3);
  bench::report({{"mpimgr", first[0]},
                 {"petsc", first[1]},
                 {"changed", again[0]},
                 {"unchanged", again[1]},
                 {"petsc_again", again[2]},
                 {"entries", static_cast<double>(ours->entries())},
                 {"difference", difference(*ours, theirs)}});
  PETSC(MatDestroy(&theirs));
}

// PETSc is told how the patterns are related.
void compare_sums(Operand& a, Operand& b, MatStructure relation) {
  compare(
      a, b, [&] { return Matrix::from_sum(1, *a.ours, 0.3, *b.ours); },
      [&](Matrix& sum) { sum.set_sum(1, *a.ours, 0.3, *b.ours); },
      [&](MatReuse reuse, Mat* sum) {
        PETSC(reuse == MAT_INITIAL_MATRIX ? MatDuplicate(a.theirs, MAT_COPY_VALUES, sum)
                                          : MatCopy(a.theirs, *sum, SAME_NONZERO_PATTERN));
        PETSC(MatAXPY(*sum, 0.3, b.theirs, relation));
      });
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  PetscCall(PetscInitializeNoArguments());
  {
    const mpimgr::Environment environment;
    const mpimgr::Comm world = mpimgr::Comm::world();
    const Points points(argv[1], std::stoi(argv[2]));
    const int unknowns = std::string(argv[1]) == "nodes" ? 3 : 1;
    Operand a(world, points, unknowns, 1, false), b(world, points, unknowns, 2, false),
        lumped(world, points, unknowns, 3, true);
    compare(
        a, b, [&] { return *a.ours * *b.ours; },
        [&](Matrix& product) { product.set_product(*a.ours, *b.ours); },
        [&](MatReuse reuse, Mat* product) {
          PETSC(MatMatMult(a.theirs, b.theirs, reuse, PETSC_DETERMINE, product));
        });
    compare_sums(a, b, SAME_NONZERO_PATTERN);
    compare_sums(a, lumped, SUBSET_NONZERO_PATTERN);
  }
  PetscCall(PetscFinalize());
}
#else
int main() {
  std::fputs("This benchmark needs PETSc: use ./run bench.\n", stderr);
  return 1;
}
#endif
