// solve MATRIX ROUNDS CONTENDER...: the time to a true residual of 1e-8, with the preconditioner's set-up,
// beside PETSc on the same rows. MATRIX is as in systems.hpp. Ours are `default`, `jacobi`, `full`
// (in double precision throughout), `reproducible` and `direct`; PETSc's are petsc_jacobi, petsc_ilu,
// petsc_sbaij, petsc_mumps and petsc_gamg. The method is CG if the matrix is symmetric, and BiCGStab
// otherwise.
#include <mpimgr/mpimgr.hpp>

#include "systems.hpp"
#include "timing.hpp"

#if BENCH_HAVE_PETSC
#include <petscksp.h>
#endif

namespace {

using Matrix = mpimgr::Matrix<double>;
using Vector = std::vector<double>;
constexpr double tolerance = 1e-8;

Matrix spread(const mpimgr::Comm& world, const bench::Arrays<double>& whole, bool reproducible) {
  const mpimgr::Csr<double> csr(whole.wrap());
  return Matrix::scatter(world, csr, 0, {.reproducible = reproducible});
}

#if BENCH_HAVE_PETSC
class PetscSolver {
 public:
  PetscSolver(const Matrix& a, const std::string& name, bool symmetric) : name_(name), symmetric_(symmetric) {
    const auto csr = a.local_csr();
    call(MatCreateMPIAIJWithArrays(MPI_COMM_WORLD, a.local_rows(), a.local_cols(), a.rows(), a.cols(),
                                   csr.offsets().data(), csr.columns().data(), csr.values().data(),
                                   &matrix_));
    call(MatSetOption(matrix_, MAT_SPD, symmetric ? PETSC_TRUE : PETSC_FALSE));
    if (name == "petsc_sbaij") call(MatConvert(matrix_, MATSBAIJ, MAT_INPLACE_MATRIX, &matrix_));
  }
  PetscSolver(const PetscSolver&) = delete;
  ~PetscSolver() { call(MatDestroy(&matrix_)); }

  int64_t solve(const Vector& b, Vector& x) const {
    Vec in = nullptr, out = nullptr;
    KSP ksp = nullptr;
    PC pc = nullptr;
    PetscInt iterations = 0;
    call(VecCreateMPIWithArray(MPI_COMM_WORLD, 1, b.size(), PETSC_DETERMINE, b.data(), &in));
    call(VecCreateMPIWithArray(MPI_COMM_WORLD, 1, x.size(), PETSC_DETERMINE, x.data(), &out));
    call(KSPCreate(MPI_COMM_WORLD, &ksp));
    call(KSPSetOperators(ksp, matrix_, matrix_));
    call(KSPSetType(ksp, symmetric_ ? KSPCG : KSPBCGS));
    call(KSPSetNormType(ksp, KSP_NORM_UNPRECONDITIONED));
    call(KSPSetTolerances(ksp, tolerance, 0, PETSC_DEFAULT, 10000));
    call(KSPGetPC(ksp, &pc));
    call(PCSetType(pc, name_ == "petsc_ilu" ? PCBJACOBI : name_ == "petsc_gamg" ? PCGAMG : PCJACOBI));
    if (name_ == "petsc_mumps") {
      call(KSPSetType(ksp, KSPPREONLY));
      call(KSPSetNormType(ksp, KSP_NORM_NONE));
      call(PCSetType(pc, symmetric_ ? PCCHOLESKY : PCLU));
      call(PCFactorSetMatSolverType(pc, MATSOLVERMUMPS));
    }
    call(KSPSolve(ksp, in, out));
    call(KSPGetIterationNumber(ksp, &iterations));
    call(KSPDestroy(&ksp));
    call(VecDestroy(&in));
    call(VecDestroy(&out));
    return iterations;
  }

 private:
  static void call(PetscErrorCode code) { PetscCallAbort(MPI_COMM_WORLD, code); }

  std::string name_;
  bool symmetric_;
  Mat matrix_ = nullptr;
};
#else
struct PetscSolver {
  PetscSolver(const Matrix& /*a*/, const std::string& /*name*/, bool /*symmetric*/) {}
  int64_t solve(const Vector& /*b*/, Vector& /*x*/) const {
    throw std::runtime_error("this build has no PETSc");
  }
};
#endif

void measure(const std::string& kind, int rounds, const std::vector<std::string>& names) {
  const auto world = mpimgr::Comm::world();
  const auto whole = world.rank() == 0 ? bench::make_system(kind) : bench::Arrays<double>();
  const Matrix a = spread(world, whole, false);
  if (std::getenv("MPIMGR_BENCH_FORMATS") != nullptr) std::fprintf(stderr, "%s\n", a.info().format);
  Vector b;
  for (const int64_t i : a.owned()) b.push_back(1 + static_cast<double>(i * 7919 % 1013) / 1013);
  Vector difference = a.multiply(b);
  a.apply(mpimgr::Operation::transpose, -1, b, 1, difference);
  const bool symmetric = a.norm(difference) < 1e-10 * a.norm(b);

  std::vector<Vector> solutions(names.size(), Vector(b.size()));
  std::vector<int64_t> iterations(names.size());
  std::vector<bench::Contender> contenders;
  for (size_t k = 0; k < names.size(); ++k) {
    std::function<int64_t()> solve;
    if (names[k].starts_with("petsc_")) {
      solve = [&, k, peer = std::make_shared<PetscSolver>(a, names[k], symmetric)] {
        return peer->solve(b, solutions[k]);
      };
    } else {
      mpimgr::SolverOptions<double> options;
      if (names[k] == "direct") {
        options.method = mpimgr::Method::direct;
      } else if (names[k] != "default") {
        options.method = symmetric ? mpimgr::Method::cg : mpimgr::Method::bicgstab;
        options.preconditioner = mpimgr::Preconditioner::jacobi;
      }
      options.full_precision = names[k] == "full";
      const auto exact =
          names[k] == "reproducible" ? std::make_shared<Matrix>(spread(world, whole, true)) : nullptr;
      solve = [&, k, options, exact] {
        return mpimgr::Solver<double>(exact ? *exact : a, options).solve(b, solutions[k]).iterations;
      };
    }
    contenders.push_back(
        {[&, k, solve] { iterations[k] = solve(); }, [&, k] { std::ranges::fill(solutions[k], 0); }});
  }

  // A solve is long enough to need no round of warming up.
  const std::vector<double> seconds = bench::medians(contenders, rounds, 1, false);
  std::vector<std::pair<std::string, double>> figures;
  for (size_t k = 0; k < names.size(); ++k) {
    Vector residual = b;
    a.apply(mpimgr::Operation::plain, -1, solutions[k], 1, residual);
    // PETSc stops by its estimate, which may be a little too hopeful.
    if (!(a.norm(residual) <= 2 * tolerance * a.norm(b)))
      throw std::runtime_error(names[k] + " did not solve it");
    figures.insert(figures.end(), {{names[k], seconds[k]}, {names[k] + "_iterations", iterations[k]}});
  }
  bench::report(figures);
}

}  // namespace

int main(int argc, char** argv) {
  const mpimgr::Environment env;
#if BENCH_HAVE_PETSC
  PetscCallAbort(MPI_COMM_WORLD, PetscInitializeNoArguments());
#endif
  measure(argv[1], std::stoi(argv[2]), {argv + 3, argv + argc});
#if BENCH_HAVE_PETSC
  PetscCallAbort(MPI_COMM_WORLD, PetscFinalize());
#endif
}
