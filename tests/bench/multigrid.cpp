// multigrid SYSTEM ROUNDS CONTENDER...: the seconds to a true residual of 1e-8 for a first solve, with its
// set-up, and for a later one. SYSTEM is as in systems.hpp. A contender is `default`, `multigrid` or
// `reproducible` of ours, or else PETSc's options, such as "-ksp_type cg -pc_type gamg".
//
// MPIMGR_BENCH_COORDINATES names a .npy file of the nodes' coordinates, and MPIMGR_BENCH_AXES their number.
// With MPIMGR_BENCH_STEPS, a later solve is that many time steps, in each of which the coefficients change.
#include <cmath>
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

int number_from(const char* variable, int otherwise) {
  const char* text = std::getenv(variable);
  return text != nullptr ? std::stoi(text) : otherwise;
}

Matrix spread(const mpimgr::Comm& world, const std::string& system, int32_t block_size) {
  const auto whole = world.rank() == 0 ? bench::make_system(system) : bench::Arrays<double>();
  return Matrix::scatter(world, mpimgr::Csr<double>(whole.wrap()), 0, {.block_size = block_size});
}

// This rank's part.
struct Problem {
  Problem(const mpimgr::Comm& world, const std::string& system)
      : world(world),
        axes(number_from("MPIMGR_BENCH_AXES", 1)),
        a(spread(world, system, axes)),
        rows(a.local_csr()),
        values(rows.values().begin(), rows.values().end()) {
    std::mt19937 random(world.rank());
    for (int64_t i = 0; i < a.local_rows(); ++i) b.push_back(std::uniform_real_distribution()(random));
    if (axes > 1) {
      coordinates.resize(b.size());
      mpimgr::check(mpimgr_matrix_read_vector(
          a.handle(), MPIMGR_ROWS, std::getenv("MPIMGR_BENCH_COORDINATES"), nullptr, coordinates.data()));
    }
  }

  // A wave that travels through the rows makes links up to twice as strong, and keeps the rows' sums.
  void move_to(int step) {
    const int64_t first = a.owned().front(), size = a.rows();
    Vector waves;
    for (int k = 0; k < 1024; ++k) waves.push_back((1 + std::sin(0.012 * k + 0.2 * step)) / 4);
    const auto wave = [&](int64_t i) { return waves[i * 1024 / size]; };
    const auto offsets = rows.offsets(), columns = rows.columns();
    const auto original = rows.values();
    for (int64_t i = 0, count = a.local_rows(); i < count; ++i) {
      double added = 0, *diagonal = nullptr;
      for (int64_t k = offsets[i]; k < offsets[i + 1]; ++k) {
        const int64_t j = columns[k];
        const double more = original[k] * (wave(first + i) + wave(j));
        values[k] = original[k] + more;
        added += more;
        if (j == first + i) diagonal = &values[k];
      }
      if (diagonal != nullptr) *diagonal -= added;
    }
    a.update(values);
  }

  double residual(const Vector& x) const {
    Vector r = b;
    a.apply(mpimgr::Operation::plain, -1, x, 1, r);
    return a.norm(r) / a.norm(b);
  }

  const mpimgr::Comm& world;
  int32_t axes;
  Matrix a;
  decltype(a.local_csr()) rows;
  Vector values, b, coordinates;
};

class Entrant {
 public:
  virtual ~Entrant() = default;
  // Neither of these is timed.
  virtual void forget_solver() = 0;
  virtual void take_values() = 0;
  // From a guess of zero. Returns the iterations.
  virtual int64_t solve(Vector& x) = 0;
};

class Ours final : public Entrant {
 public:
  Ours(const Problem& problem, const std::string& name)
      : problem_(problem),
        a_(problem.a.repartition({.reproducible = name == "reproducible", .block_size = problem.axes})),
        options_{.preconditioner = name == "multigrid" ? mpimgr::Preconditioner::multigrid
                                                       : mpimgr::Preconditioner::automatic} {
    if (problem.axes > 1) a_.set_coordinates(problem.axes, problem.coordinates);
  }
  void forget_solver() override { solver_.reset(); }
  void take_values() override { a_.update(problem_.values); }
  int64_t solve(Vector& x) override {
    if (!solver_) solver_.emplace(a_, options_);
    return solver_->solve(problem_.b, x).iterations;
  }

 private:
  const Problem& problem_;
  Matrix a_;
  mpimgr::SolverOptions<double> options_;
  std::optional<mpimgr::Solver<double>> solver_;
};

#if BENCH_HAVE_PETSC
class Petsc final : public Entrant {
 public:
  Petsc(const Problem& problem, std::string options) : problem_(problem), options_(std::move(options)) {
    const Matrix& a = problem.a;
    call(MatCreate(MPI_COMM_WORLD, &matrix_));
    call(MatSetSizes(matrix_, a.local_rows(), a.local_cols(), a.rows(), a.cols()));
    call(MatSetBlockSize(matrix_, problem.axes));
    call(MatSetType(matrix_, MATMPIAIJ));
    call(MatMPIAIJSetPreallocationCSR(matrix_, problem.rows.offsets().data(), problem.rows.columns().data(),
                                      problem.values.data()));
    if (options_.find("-ksp_type cg") != std::string::npos) call(MatSetOption(matrix_, MAT_SPD, PETSC_TRUE));
    if (problem.axes == 1) return;
    Vec coordinates = vector(problem.coordinates);
    MatNullSpace motions = nullptr;
    call(MatNullSpaceCreateRigidBody(coordinates, &motions));
    call(MatSetNearNullSpace(matrix_, motions));
    call(MatNullSpaceDestroy(&motions));
    call(VecDestroy(&coordinates));
  }
  Petsc(const Petsc&) = delete;
  ~Petsc() override {
    call(KSPDestroy(&ksp_));
    call(MatDestroy(&matrix_));
  }

  void forget_solver() override { call(KSPDestroy(&ksp_)); }
  void take_values() override { call(MatUpdateMPIAIJWithArray(matrix_, problem_.values.data())); }
  int64_t solve(Vector& x) override {
    if (ksp_ == nullptr) {
      call(PetscOptionsClear(nullptr));
      call(PetscOptionsInsertString(nullptr, options_.c_str()));
      call(KSPCreate(MPI_COMM_WORLD, &ksp_));
      call(KSPSetOperators(ksp_, matrix_, matrix_));
      call(KSPSetNormType(ksp_, KSP_NORM_UNPRECONDITIONED));
      call(KSPSetTolerances(ksp_, tolerance, 0, PETSC_DEFAULT, 300));
      call(KSPSetFromOptions(ksp_));
    }
    Vec in = vector(problem_.b), out = vector(x);
    PetscInt iterations = 0;
    call(KSPSolve(ksp_, in, out));
    call(KSPGetIterationNumber(ksp_, &iterations));
    call(VecDestroy(&in));
    call(VecDestroy(&out));
    return iterations;
  }

 private:
  static void call(PetscErrorCode code) { PetscCallAbort(MPI_COMM_WORLD, code); }
  Vec vector(const Vector& values) const {
    Vec made = nullptr;
    call(VecCreateMPIWithArray(MPI_COMM_WORLD, problem_.axes, values.size(), PETSC_DETERMINE, values.data(),
                               &made));
    return made;
  }

  const Problem& problem_;
  std::string options_;
  Mat matrix_ = nullptr;
  KSP ksp_ = nullptr;
};
#endif

std::unique_ptr<Entrant> make_entrant(const Problem& problem, const std::string& name) {
  if (!name.starts_with("-")) return std::make_unique<Ours>(problem, name);
#if BENCH_HAVE_PETSC
  return std::make_unique<Petsc>(problem, name);
#else
  throw std::runtime_error("this build has no PETSc");
#endif
}

// The least of the rounds, for each contender alike. One that does not solve the system gets a time of 1e9.
void measure(Problem& problem, int rounds, const std::string& name) {
  const int steps = number_from("MPIMGR_BENCH_STEPS", 0);
  if (steps > 0) problem.move_to(0);
  const std::unique_ptr<Entrant> entrant = make_entrant(problem, name);
  Vector x(problem.b.size());
  int64_t iterations = 0;
  const auto timed_solve = [&] {
    std::ranges::fill(x, 0);
    problem.world.barrier();
    const double start = mpimgr_wall_time();
    iterations = entrant->solve(x);
    const double seconds = problem.world.allreduce(mpimgr_wall_time() - start, mpimgr::max);
    // PETSc stops by its estimate, which may be a little too hopeful.
    return problem.residual(x) <= 3 * tolerance ? seconds : 1e9;
  };
  double first = 1e9, later = 1e9;
  for (int round = 0; round < rounds; ++round) {
    entrant->forget_solver();
    first = std::min(first, timed_solve());
    if (steps == 0) later = std::min(later, timed_solve());
  }
  for (int step = 1; step <= steps && (step == 1 || later < 1e9); ++step) {
    problem.move_to(step);
    entrant->take_values();
    later = (step == 1 ? 0 : later) + timed_solve();
  }
  bench::report({{"first", first}, {"later", later}, {"iterations", iterations}});
}

}  // namespace

int main(int argc, char** argv) {
  const mpimgr::Environment env;
#if BENCH_HAVE_PETSC
  PetscCallAbort(MPI_COMM_WORLD, PetscInitializeNoArguments());
#endif
  {
    const auto world = mpimgr::Comm::world();
    Problem problem(world, argv[1]);
    for (int k = 3; k < argc; ++k) measure(problem, std::stoi(argv[2]), argv[k]);
  }
#if BENCH_HAVE_PETSC
  PetscCallAbort(MPI_COMM_WORLD, PetscFinalize());
#endif
}
