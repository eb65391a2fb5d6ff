// assemble KIND SIZE ORDER: assembly from triplets, beside PETSc's MatSetPreallocationCOO + MatSetValuesCOO.
// With ORDER "own", each rank gives its own rows in order. With "shuffled", it gives its share of all the
// entries, for any rank and in no order. With "elements", it gives each entry of a run of rows that overlaps
// its neighbour's in two halves, far apart, as a finite-element code would.
#include <mpimgr/mpimgr.h>

#include <cmath>
#include <mpimgr/cpp/error.hpp>
#include <random>

#include "timing.hpp"

#if BENCH_HAVE_PETSC
#include <petscmat.h>

namespace {

using mpimgr::check;

struct Triplets {
  int64_t size = 0;
  std::vector<PetscInt> rows, cols;
  std::vector<double> values;
};

Triplets make_triplets(const char* kind, int64_t size, const std::string& order, int rank, int ranks) {
  mpimgr_csr* csr = nullptr;
  check(mpimgr_csr_generate(kind, size, MPIMGR_INT32, MPIMGR_FLOAT64, 0, &csr));
  Triplets mine;
  const void *offsets = nullptr, *columns = nullptr, *values = nullptr;
  check(mpimgr_csr_shape(csr, &mine.size, nullptr, nullptr));
  check(mpimgr_csr_arrays(csr, &offsets, &columns, &values));
  const int parts = order == "elements" ? 2 : 1;
  std::vector<std::pair<int32_t, int32_t>> chosen;  // A row, and an entry of it.
  for (int part = 0; part < parts; ++part) {
    for (int32_t row = 0, k = 0; row < mine.size; ++row) {
      const int64_t giver = (row + part * mine.size / 50) % mine.size * ranks / mine.size;
      for (; k < static_cast<const int32_t*>(offsets)[row + 1]; ++k) {
        if ((order == "shuffled" ? k % ranks : giver) == rank) chosen.emplace_back(row, k);
      }
    }
  }
  if (order == "shuffled") std::shuffle(chosen.begin(), chosen.end(), std::mt19937(rank));
  for (const auto& [row, k] : chosen) {
    mine.rows.push_back(row);
    mine.cols.push_back(static_cast<const int32_t*>(columns)[k]);
    mine.values.push_back(static_cast<const double*>(values)[k] / parts);
  }
  check(mpimgr_csr_free(&csr));
  return mine;
}

// How far the two matrices' products with one vector differ, relative to their size.
double difference(mpimgr_matrix* ours, Mat theirs) {
  Vec x = nullptr, y = nullptr, z = nullptr;
  PetscCallAbort(MPI_COMM_WORLD, MatCreateVecs(theirs, &x, &y));
  PetscCallAbort(MPI_COMM_WORLD, VecDuplicate(y, &z));
  PetscCallAbort(MPI_COMM_WORLD, VecSetRandom(x, nullptr));
  PetscCallAbort(MPI_COMM_WORLD, MatMult(theirs, x, y));
  const double* in = nullptr;
  double *out = nullptr, size = 0, error = 0;
  PetscCallAbort(MPI_COMM_WORLD, VecGetArrayRead(x, &in));
  PetscCallAbort(MPI_COMM_WORLD, VecGetArray(z, &out));
  check(mpimgr_matrix_multiply(ours, in, out));
  PetscCallAbort(MPI_COMM_WORLD, VecRestoreArray(z, &out));
  PetscCallAbort(MPI_COMM_WORLD, VecRestoreArrayRead(x, &in));
  PetscCallAbort(MPI_COMM_WORLD, VecAXPY(z, -1, y));
  PetscCallAbort(MPI_COMM_WORLD, VecNorm(y, NORM_2, &size));
  PetscCallAbort(MPI_COMM_WORLD, VecNorm(z, NORM_2, &error));
  for (Vec* vector : {&x, &y, &z}) PetscCallAbort(MPI_COMM_WORLD, VecDestroy(vector));
  return error / size;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 4) return 2;
  PetscCall(PetscInitializeNoArguments());
  check(mpimgr_init(nullptr));
  mpimgr_comm* world = nullptr;
  int32_t rank = 0, ranks = 0;
  check(mpimgr_comm_world(&world));
  check(mpimgr_comm_rank(world, &rank));
  check(mpimgr_comm_size(world, &ranks));
  const Triplets given = make_triplets(argv[1], std::stoll(argv[2]), argv[3], rank, ranks);
  const int64_t count = std::ssize(given.values);

  mpimgr_matrix* ours = nullptr;
  Mat theirs = nullptr;
  Triplets copy;  // PETSc overwrites the indices.
  const auto assemble_ours = [&] {
    check(mpimgr_matrix_assemble(world, given.size, given.size, count, given.rows.data(), given.cols.data(),
                                 given.values.data(), sizeof(PetscInt) == 4 ? MPIMGR_INT32 : MPIMGR_INT64,
                                 MPIMGR_FLOAT64, 0, nullptr, &ours));
  };
  const auto assemble_theirs = [&] {
    PetscCallAbort(MPI_COMM_WORLD, MatSetPreallocationCOO(theirs, count, copy.rows.data(), copy.cols.data()));
    PetscCallAbort(MPI_COMM_WORLD, MatSetValuesCOO(theirs, copy.values.data(), INSERT_VALUES));
  };
  const auto reset_theirs = [&] {
    copy = given;
    PetscCallAbort(MPI_COMM_WORLD, MatDestroy(&theirs));
    PetscCallAbort(MPI_COMM_WORLD, MatCreate(MPI_COMM_WORLD, &theirs));
    PetscCallAbort(MPI_COMM_WORLD, MatSetSizes(theirs, PETSC_DECIDE, PETSC_DECIDE, given.size, given.size));
    PetscCallAbort(MPI_COMM_WORLD, MatSetType(theirs, MATAIJ));
  };
  const std::vector<double> seconds = bench::medians(
      {{assemble_ours, [&] { check(mpimgr_matrix_free(&ours)); }}, {assemble_theirs, reset_theirs}}, 3);
  bench::report({{"mpimgr", seconds[0]}, {"petsc", seconds[1]}, {"difference", difference(ours, theirs)}});

  PetscCall(MatDestroy(&theirs));
  check(mpimgr_matrix_free(&ours));
  check(mpimgr_comm_free(&world));
  check(mpimgr_finalize());
  PetscCall(PetscFinalize());
}
#else
int main() {
  std::fputs("This benchmark needs PETSc: use ./run bench.\n", stderr);
  return 1;
}
#endif
