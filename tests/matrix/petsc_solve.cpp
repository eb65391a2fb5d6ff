// Hands a matrix to PETSc as its split arrays, under each strategy, and solves a system with it.
#include <cmath>
#include <cstdio>
#include <mpimgr/mpimgr.hpp>

#if BENCH_HAVE_PETSC
#include <petscksp.h>

int main() {
  using mpimgr::Side;
  using mpimgr::Strategy;
  const mpimgr::Environment env;
  PetscCall(PetscInitializeNoArguments());
  const auto world = mpimgr::Comm::world();
  double worst = 0;
  for (const Strategy strategy : {Strategy::rows, Strategy::entries, Strategy::graph}) {
    const auto a = mpimgr::Matrix<double>::scatter(world, mpimgr::Csr<double>::generate("stencil", 12),
                                                   world.size() - 1, {.strategy = strategy});
    std::vector<double> solution, found = a.vector(Side::cols);
    for (const int64_t i : a.owned(Side::cols)) solution.push_back(std::sin(double(i)));
    const std::vector<double> right_side = a.multiply(solution);

    auto [diagonal, off] = a.split_csr<PetscInt>();
    Mat matrix = nullptr;
    Vec b = nullptr, x = nullptr;
    KSP solver = nullptr;
    PetscCall(
        MatCreateMPIAIJWithSplitArrays(PETSC_COMM_WORLD, a.local_rows(), a.local_cols(), a.rows(), a.cols(),
                                       diagonal.writable_offsets().data(), diagonal.writable_columns().data(),
                                       diagonal.writable_values().data(), off.writable_offsets().data(),
                                       off.writable_columns().data(), off.writable_values().data(), &matrix));
    PetscCall(VecCreateMPIWithArray(PETSC_COMM_WORLD, 1, a.local_rows(), a.rows(), right_side.data(), &b));
    PetscCall(VecCreateMPIWithArray(PETSC_COMM_WORLD, 1, a.local_cols(), a.cols(), found.data(), &x));
    PetscCall(KSPCreate(PETSC_COMM_WORLD, &solver));
    PetscCall(KSPSetOperators(solver, matrix, matrix));
    PetscCall(KSPSetTolerances(solver, 1e-13, 0, 1e5, 500));
    PetscCall(KSPSolve(solver, b, x));
    PetscCall(KSPDestroy(&solver));
    PetscCall(VecDestroy(&b));
    PetscCall(VecDestroy(&x));
    PetscCall(MatDestroy(&matrix));

    for (size_t i = 0; i < found.size(); ++i) found[i] -= solution[i];
    worst += a.norm(found, Side::cols);
  }
  if (world.rank() == 0) std::printf("{\"error\": %g}\n", worst);
  PetscCall(PetscFinalize());
}
#else
int main() {
  std::fputs("this build has no PETSc\n", stderr);
  return 1;
}
#endif
