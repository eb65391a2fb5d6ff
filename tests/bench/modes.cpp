// modes MODEL CONTENDER: the seconds for the six lowest modes to 1e-8, with all set-up but the matrices', and
// their values. The contenders are ours, and SLEPc's sinvert and gd. All have the same row split.
// modes qubits: the seconds for two pairs of a Pauli sum, and those that its multiplies take by themselves.
#include <map>
#include <mpimgr/mpimgr.hpp>

#include "timing.hpp"

#if BENCH_HAVE_SLEPC
#include <slepceps.h>
#endif

namespace {

using Matrix = mpimgr::Matrix<double>;
constexpr int modes = 6, beam_side = 20;

// One rank's rows.
struct LocalRows {
  void add(int32_t column, double value) {
    columns.push_back(column);
    values.push_back(value);
  }
  void end_row() { offsets.push_back(static_cast<int32_t>(columns.size())); }
  int32_t count() const { return static_cast<int32_t>(offsets.size()) - 1; }

  std::vector<int32_t> offsets{0}, columns;
  std::vector<double> values;
};

struct Model {
  int32_t size = 0, block_size = 1;
  LocalRows stiffness = {}, mass = {};
  std::vector<double> coordinates = {};
};

std::pair<int32_t, int32_t> share_of(const mpimgr::Comm& world, int64_t nodes) {
  return {nodes * world.rank() / world.size(), nodes * (world.rank() + 1) / world.size()};
}

Model laplacian(const mpimgr::Comm& world, const std::vector<int32_t>& sides) {
  Model model{1};
  for (const int32_t side : sides) model.size *= side;
  const auto [first, last] = share_of(world, model.size);
  for (int32_t row = first; row < last; ++row) {
    std::map<int32_t, double> entries{{row, 2.0 * static_cast<double>(sides.size())}};
    int32_t stride = 1;
    for (const int32_t side : sides) {
      if (row / stride % side > 0) entries[row - stride] = -1;
      if (row / stride % side < side - 1) entries[row + stride] = -1;
      stride *= side;
    }
    for (const auto& [column, value] : entries) model.stiffness.add(column, value);
    model.stiffness.end_row();
  }
  return model;
}

// The mass matrix is the consistent one. As in the stiffness matrix, a clamped row has only its diagonal.
Model beam(const mpimgr::Comm& world) {
  const auto whole = mpimgr::Csr<double>::generate("beam", beam_side);
  constexpr int32_t across = beam_side + 1;
  constexpr std::array<int32_t, 3> sides{6 * beam_side + 1, across, across};
  const auto position = [](int32_t node) {
    return std::array{node / across / across, node / across % across, node % across};
  };
  Model model{static_cast<int32_t>(whole.rows()), 3};
  const auto [first, last] = share_of(world, model.size / 3);
  for (int32_t row = 3 * first; row < 3 * last; ++row) {
    const auto here = position(row / 3);
    model.coordinates.push_back(here[row % 3]);
    for (int32_t k = whole.offsets()[row]; k < whole.offsets()[row + 1]; ++k) {
      const int32_t column = whole.columns()[k];
      model.stiffness.add(column, whole.values()[k]);
      const auto there = position(column / 3);
      if (column % 3 != row % 3 || (column != row && here[0] * there[0] == 0)) continue;
      double mass = 1;
      for (int axis = 0; axis < 3; ++axis)
        mass *= (here[axis] != there[axis] ? 1 : here[axis] % (sides[axis] - 1) == 0 ? 2 : 4) / 6.0;
      model.mass.add(column, mass);
    }
    model.stiffness.end_row();
    model.mass.end_row();
  }
  return model;
}

double time_ours(const mpimgr::Comm& world, const Model& model, std::vector<double>& values) {
  const auto make = [&](const LocalRows& rows) {
    return Matrix::from_rows(
        world, mpimgr::Csr<double>::wrap(rows.count(), model.size, rows.offsets, rows.columns, rows.values),
        {.block_size = model.block_size});
  };
  Matrix k = make(model.stiffness);
  std::optional<Matrix> m;
  mpimgr::EigenOptions options;
  if (model.mass.count() > 0) {
    k.set_coordinates(3, model.coordinates);
    options.mass = m.emplace(make(model.mass));
  }
  return bench::medians({{[&] { values = k.eigenpairs(modes, options).values; }}}, 3, 1, false)[0];
}

void time_qubits(const mpimgr::Comm& world) {
  constexpr int spins = 20;
  using Complex = std::complex<double>;
  std::vector<std::string> words;
  for (int spin = 0; spin < spins; ++spin) {
    for (const char letter : {'X', 'Y', 'Z'}) {
      std::string& word = words.emplace_back(spins, 'I');
      word[spin] = word[(spin + 1) % spins] = letter;
    }
  }
  const auto h =
      mpimgr::Matrix<Complex>::from_paulis(world, spins, words, std::vector<Complex>(words.size(), 0.25));
  std::vector<Complex> x = h.vector(mpimgr::Side::cols, 1), y = x;
  int64_t multiplies = 0;
  const auto multiply_as_often = [&] {
    for (int64_t done = 0; done < multiplies; ++done) h.multiply(x, y);
  };
  const std::vector<double> seconds = bench::medians(
      {{[&] { multiplies = h.eigenpairs(2).convergence.multiplies; }}, {multiply_as_often}}, 3, 1, false);
  bench::report({{"seconds", seconds[0]}, {"multiplying", seconds[1]}});
}

#if BENCH_HAVE_SLEPC
double time_slepc(const Model& model, const std::string& contender, std::vector<double>& values) {
  const auto make = [&](const LocalRows& rows) {
    Mat matrix = nullptr;
    if (rows.count() == 0) return matrix;
    MatCreate(PETSC_COMM_WORLD, &matrix);
    MatSetSizes(matrix, rows.count(), rows.count(), model.size, model.size);
    MatSetBlockSize(matrix, model.block_size);
    MatSetType(matrix, MATMPIAIJ);
    MatMPIAIJSetPreallocationCSR(matrix, rows.offsets.data(), rows.columns.data(), rows.values.data());
    MatSetOption(matrix, MAT_SPD, PETSC_TRUE);
    return matrix;
  };
  Mat k = make(model.stiffness), m = make(model.mass);
  PetscOptionsInsertString(
      nullptr,
      contender == "sinvert"
          ? "-st_type sinvert -eps_target 0 -st_pc_type cholesky -st_pc_factor_mat_solver_type mumps"
          : "-eps_type gd -eps_smallest_real -st_pc_type hypre -st_pc_hypre_boomeramg_coarsen_type HMIS "
            "-st_pc_hypre_boomeramg_interp_type ext+i -st_pc_hypre_boomeramg_P_max 4 "
            "-st_pc_hypre_boomeramg_no_CF -st_pc_hypre_boomeramg_strong_threshold 0.25 "
            "-st_pc_hypre_boomeramg_relax_type_down l1-Gauss-Seidel "
            "-st_pc_hypre_boomeramg_relax_type_up backward-l1-Gauss-Seidel");
  const auto solve = [&] {
    EPS solver = nullptr;
    EPSCreate(PETSC_COMM_WORLD, &solver);
    EPSSetOperators(solver, k, m);
    EPSSetProblemType(solver, m != nullptr ? EPS_GHEP : EPS_HEP);
    EPSSetDimensions(solver, modes, PETSC_DETERMINE, PETSC_DETERMINE);
    EPSSetFromOptions(solver);
    EPSSolve(solver);
    values.resize(modes);
    for (int mode = 0; mode < modes; ++mode) EPSGetEigenvalue(solver, mode, &values[mode], nullptr);
    EPSDestroy(&solver);
  };
  const double seconds = bench::medians({{solve}}, 1, 1, false)[0];
  MatDestroy(&k);
  MatDestroy(&m);
  return seconds;
}
#endif

}  // namespace

int main(int /*argc*/, char** argv) {
  const mpimgr::Environment env;
  const auto world = mpimgr::Comm::world();
  const std::string name = argv[1];
  if (name == "qubits") return time_qubits(world), 0;
  const std::string contender = argv[2];
  const Model model = name == "beam"        ? beam(world)
                      : name == "rectangle" ? laplacian(world, {500, 400})
                                            : laplacian(world, {60, 56, 50});
  std::vector<double> values;
  double seconds = 0;
  if (contender == "ours") seconds = time_ours(world, model, values);
#if BENCH_HAVE_SLEPC
  if (contender != "ours") {
    SlepcInitializeNoArguments();
    PetscPushErrorHandler(PetscAbortErrorHandler, nullptr);
    seconds = time_slepc(model, contender, values);
    SlepcFinalize();
  }
#endif
  std::vector<std::pair<std::string, double>> figures{{"seconds", seconds}};
  for (size_t mode = 0; mode < values.size(); ++mode)
    figures.emplace_back("value_" + std::to_string(mode), values[mode]);
  bench::report(figures);
}
