#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <mpimgr/cpp/query.hpp>
#include <utility>

#include "history_picture.hpp"
#include "loaded_matrix.hpp"

namespace mpimgr::cli {
namespace {

using std::to_string;

template <size_t Count>
int32_t constant_of(const std::array<const char*, Count>& names, const std::string& name) {
  return static_cast<int32_t>(std::ranges::find(names, name) - names.begin());
}

// Keeps the estimates, and shows the latest on standard error a few times a second.
class SolveProgress {
 public:
  explicit SolveProgress(bool shown) : shown_(shown) {}
  SolveProgress(const SolveProgress&) = delete;
  ~SolveProgress() { erase(); }

  static int32_t hear(int64_t iteration, double residual, void* context) {
    auto& self = *static_cast<SolveProgress*>(context);
    self.estimates.push_back(residual);
    if (self.shown_ && mpimgr_wall_time() >= self.next_) {
      self.next_ = mpimgr_wall_time() + 0.1;
      std::fprintf(stderr, "\riteration %s, residual %.2e\033[K", to_string(iteration).c_str(), residual);
    }
    return 0;
  }
  void erase() {
    if (std::exchange(next_, 0) != 0) std::fputs("\r\033[K", stderr);
  }

  std::vector<double> estimates{1};

 private:
  bool shown_;
  double next_ = 0;  // When to write again; zero while nothing is on the screen.
};

struct SolveOutcome {
  std::string b;  // Where it came from.
  int64_t columns = 1;
  mpimgr_convergence convergence{};
  std::string failure;
  double seconds = 0;
  std::vector<mpimgr_level_info> levels;

  std::string method() const { return method_names.at(convergence.method); }
  std::string preconditioner() const { return preconditioner_names.at(convergence.preconditioner); }
  std::string result() const {
    return (failure.empty() ? "converged in " : "did not converge in ") + to_string(convergence.iterations) +
           (convergence.iterations == 1 ? " iteration" : " iterations");
  }
};

// The vectors in a file. Those that follow a matrix in a PETSc file are b and a first guess.
int64_t columns_in(const Job& job, const LoadedMatrix& a, const std::string& path) {
  mpimgr_file_info file{};
  job.together([&] { file = describe_file(path); });
  return file.rows == a.info().rows && (file.vectors == 0 || file.dense != 0) ? file.cols : 1;
}

// The file has a row for each node. It is read as vectors of an empty matrix whose rows are the nodes.
void read_coordinates(const Job& job, const LoadedMatrix& a, const SolveArguments& arguments) {
  const int64_t block = arguments.block_size, nodes = a.info().rows / block,
                own = a.info().local_rows / block;
  mpimgr_file_info file{};
  std::vector<int64_t> owned;
  std::vector<double> by_axis, by_node;
  job.together([&] {
    file = describe_file(arguments.coordinates);
    if (file.rows != nodes || file.cols < 1 || file.cols > 3) {
      throw Error(MPIMGR_ERR_ARGUMENT,
                  arguments.coordinates + " is " + to_string(file.rows) + " x " + to_string(file.cols) +
                      ", but must have 1 to 3 columns, and with --block-size " + to_string(block) +
                      " a row for each of " + to_string(nodes) + " nodes");
    }
    owned.resize(a.info().local_rows);
    check(mpimgr_matrix_owned(a.handle(), MPIMGR_ROWS, 0, owned.data()));
    for (int64_t node = 0; node < own; ++node) owned[node] = owned[node * block] / block;
    by_axis.resize(own * file.cols);
    by_node.resize(by_axis.size());
  });
  const PartitionHandle owners(
      detail::query(mpimgr_partition_from_indices, job.comm(), owned.data(), own, 0));
  mpimgr_matrix_options options{};
  options.rows = owners.get();
  const detail::Owned<mpimgr_matrix, mpimgr_matrix_free> of_nodes(
      detail::query(mpimgr_matrix_assemble, job.comm(), nodes, nodes, 0, nullptr, nullptr, nullptr,
                    MPIMGR_INT64, MPIMGR_FLOAT64, 0, &options));
  check(mpimgr_matrix_read_vectors(of_nodes.get(), MPIMGR_ROWS, file.cols, arguments.coordinates.c_str(),
                                   nullptr, by_axis.data()));
  for (int64_t k = 0; k < own * file.cols; ++k) by_node[k] = by_axis[k % file.cols * own + k / file.cols];
  check(mpimgr_matrix_set_coordinates(a.handle(), static_cast<int32_t>(file.cols), by_node.data()));
}

void report(const SolveArguments& arguments, const LoadedMatrix& a, const SolveOutcome& outcome) {
  if (arguments.json) {
    Object json = a.json();
    json.insert(json.end(), {{"b", outcome.b.empty() ? "ones" : outcome.b},
                             {"columns", outcome.columns},
                             {"method", outcome.method()},
                             {"preconditioner", outcome.preconditioner()},
                             {"reproducible", arguments.reproducible},
                             {"tolerance", arguments.tolerance},
                             {"converged", outcome.failure.empty()},
                             {"iterations", outcome.convergence.iterations},
                             {"multiplies", outcome.convergence.multiplies},
                             {"residual", outcome.convergence.residual},
                             {"removed", outcome.convergence.removed},
                             {"read_seconds", a.read_seconds},
                             {"setup_seconds", a.set_up_seconds},
                             {"solve_seconds", outcome.seconds}});
    std::vector<Object> levels;
    levels.reserve(outcome.levels.size());
    for (const mpimgr_level_info& level : outcome.levels)
      levels.push_back({{"rows", level.rows}, {"entries", level.entries}, {"ranks", int64_t{level.ranks}}});
    json.push_back({"levels", std::move(levels)});
    return print_json(json);
  }
  a.print();
  print_row("b", outcome.b.empty() ? "all ones, as none was given" : outcome.b);
  if (outcome.columns != 1) print_row("columns", to_string(outcome.columns));
  if (!arguments.null_space.empty())
    print_row("null space", arguments.null_space + "; it took " + with_digits(outcome.convergence.removed) +
                                " of |b| out of b");
  print_row("method",
            outcome.method() + (arguments.method == method_names[0] ? ", chosen for this matrix" : ""));
  print_row("preconditioner", outcome.preconditioner());
  for (size_t k = 0; k < outcome.levels.size(); ++k) {
    const mpimgr_level_info& level = outcome.levels[k];
    print_row(("level " + to_string(k)).c_str(),
              to_string(level.rows) + " rows, " + to_string(level.entries) + " entries, on " +
                  to_string(level.ranks) + (level.ranks == 1 ? " rank" : " ranks"));
  }
  print_row("result", outcome.result());
  print_row("residual", with_digits(outcome.convergence.residual) + " (true and relative; the tolerance is " +
                            with_digits(arguments.tolerance) + ")");
  print_row("read", duration(a.read_seconds));
  print_row("set-up", duration(a.set_up_seconds));
  print_row("solve", duration(outcome.seconds));
}

void write_history(const SolveArguments& arguments, const LoadedMatrix& a, const SolveOutcome& outcome,
                   const std::vector<double>& estimates) {
  const std::string picture = draw_history({.title = outcome.method() + " " + outcome.result(),
                                            .subtitle = to_string(a.info().rows) + " rows; preconditioner " +
                                                        outcome.preconditioner() + "; true residual " +
                                                        with_digits(outcome.convergence.residual),
                                            .estimates = estimates,
                                            .tolerance = arguments.tolerance,
                                            .true_residual = outcome.convergence.residual});
  check(mpimgr_file_write(arguments.svg.c_str(), picture.data(), std::ssize(picture)));
}

}  // namespace

void solve(const Job& job, const SolveArguments& arguments) {
  const LoadedMatrix a(job, arguments, arguments.b);
  if (!arguments.coordinates.empty()) read_coordinates(job, a, arguments);
  SolveOutcome outcome;
  outcome.b = arguments.b.empty() && a.file().vectors > 0 ? arguments.matrix : arguments.b;
  if (!outcome.b.empty()) outcome.columns = columns_in(job, a, outcome.b);
  const std::vector<double> b =
      outcome.b.empty() ? a.vector(MPIMGR_ROWS, 1) : a.read_vector(MPIMGR_ROWS, outcome.b, outcome.columns);
  std::vector<double> x = a.vector(MPIMGR_COLS, 0, outcome.columns);

  // Systems that are watched do not iterate together.
  const bool shown = arguments.progress || (outcome.columns == 1 && isatty(STDERR_FILENO) != 0);
  SolveProgress progress(shown);
  mpimgr_solver_options options{};
  options.method = constant_of(method_names, arguments.method);
  options.preconditioner = constant_of(preconditioner_names, arguments.preconditioner);
  options.tolerance = arguments.tolerance;
  options.absolute_tolerance = arguments.absolute_tolerance;
  options.max_iterations = arguments.max_iterations;
  options.restart = arguments.restart;
  options.full_precision = arguments.full_precision ? 1 : 0;
  std::vector<double> null_vectors;
  if (arguments.null_space == "constant") {
    options.null_space = MPIMGR_NULL_SPACE_CONSTANT;
  } else if (!arguments.null_space.empty()) {
    options.null_count = columns_in(job, a, arguments.null_space);
    null_vectors = a.read_vector(MPIMGR_COLS, arguments.null_space, options.null_count);
    options.null_vectors = null_vectors.data();
  }
  if (job.rank() == 0 && (shown || !arguments.svg.empty())) options.monitor = SolveProgress::hear;
  options.monitor_context = &progress;

  const double start = mpimgr_wall_time();
  mpimgr_solver* made = nullptr;
  check(mpimgr_solver_create(a.handle(), &options, &made));
  const detail::Owned<mpimgr_solver, mpimgr_solver_free> solver(made);
  const mpimgr_status status =
      mpimgr_solver_solve_several(solver.get(), outcome.columns, b.data(), x.data(), &outcome.convergence);
  outcome.seconds = mpimgr_wall_time() - start;
  progress.erase();
  if (status == MPIMGR_ERR_CONVERGENCE) {
    outcome.failure = mpimgr_last_error();
  } else {
    check(status);
  }
  mpimgr_solver_info info{};
  check(mpimgr_solver_get_info(solver.get(), &info));
  for (int32_t k = 0; k < info.levels; ++k)
    check(mpimgr_solver_get_level(solver.get(), k, &outcome.levels.emplace_back()));

  // An x that does not solve the system is not written, so that no later step can mistake it.
  if (outcome.failure.empty() && !arguments.output.empty())
    check(outcome.columns == 1
              ? mpimgr_matrix_write_vector(a.handle(), MPIMGR_COLS, x.data(), arguments.output.c_str())
              : mpimgr_matrix_write_vectors(a.handle(), MPIMGR_COLS, outcome.columns, x.data(),
                                            arguments.output.c_str()));
  job.on_root([&] {
    if (!arguments.svg.empty()) write_history(arguments, a, outcome, progress.estimates);
    report(arguments, a, outcome);
    std::fflush(stdout);
  });
  if (!outcome.failure.empty()) throw Error(status, outcome.failure);
}

}  // namespace mpimgr::cli
