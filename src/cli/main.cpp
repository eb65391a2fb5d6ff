// The mpimgr program: its flags, its exit statuses, and printing an error once.
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <cmath>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <span>

#include "command.hpp"

namespace mpimgr::cli {
namespace {

constexpr int done = 0, failed = 1, bad_usage = 2;

// The library's messages start with the name of a call, and name the fields of its options. The program's
// user knows neither, but each such field has a flag: options->block_size is --block-size.
void print_error(std::string_view message) {
  constexpr std::string_view name_letters = "abcdefghijklmnopqrstuvwxyz_", field = " options->";
  const size_t call = message.find_first_not_of(name_letters);
  if (message.starts_with("mpimgr_") && message.substr(std::min(call, message.size())).starts_with(": ")) {
    message.remove_prefix(call + 2);
  }
  std::string line = "mpimgr: " + std::string(message) + "\n";
  for (size_t at = line.find(field); at != std::string::npos; at = line.find(field, at)) {
    line.replace(at, field.size(), " --");
    std::replace(&line[at], &line[line.find_first_not_of(name_letters, at + 3)], '_', '-');
  }
  std::fputs(line.c_str(), stderr);
}

CLI::Validator at_least(int64_t least) {
  return CLI::Range(least, std::numeric_limits<int64_t>::max()).description("");
}

// CLI::PositiveNumber lets a NaN pass.
CLI::Validator positive() {
  return {[](const std::string& text) {
            const double number = std::strtod(text.c_str(), nullptr);
            return number > 0 && std::isfinite(number) ? "" : text + " is not a positive number";
          },
          ""};
}

CLI::Validator one_of(std::span<const char* const> names) {
  return CLI::IsMember(std::vector<std::string>(names.begin(), names.end())).description("");
}

// `shown` stands for the value in the help.
CLI::Option* add_path(CLI::App& command, const char* flags, std::string& path, const char* help,
                      const char* shown) {
  return command.add_option(flags, path, help)->type_name(shown)->check([](const std::string& name) {
    return name.empty() ? "the name is empty" : "";
  });
}

CLI::Option* add_count(CLI::App& command, const char* flags, int64_t& count, const char* help,
                       const char* shown = "N") {
  return command.add_option(flags, count, help)->type_name(shown)->check(at_least(1));
}

void add_matrix(CLI::App& command, std::string& path) {
  command.add_option("matrix", path, "A Matrix Market, PETSc binary, .npz or .npy file")
      ->type_name("A.mtx")
      ->required();
}

void add_strategy(CLI::App& command, std::string& strategy) {
  command
      .add_option("--partition", strategy,
                  "rows (default), entries, graph, parallel-graph, grid, or a file with each row's owner")
      ->type_name("S")
      ->check([](const std::string& name) -> std::string {
        if (find_strategy(name) || access(name.c_str(), F_OK) == 0) return "";
        return "'" + name + "' is not rows, entries, graph, parallel-graph or grid, nor a file of owners";
      });
}

void add_file_type(CLI::App& command, mpimgr_type& file_type) {
  static const std::map<std::string, mpimgr_type> types{
      {"float32", MPIMGR_FLOAT32},       {"float64", MPIMGR_FLOAT64},
      {"float128", MPIMGR_LONG_DOUBLE},  {"complex64", MPIMGR_COMPLEX64},
      {"complex128", MPIMGR_COMPLEX128}, {"complex256", MPIMGR_COMPLEX_LONG_DOUBLE}};
  const auto choose = [&file_type](const std::string& name) { file_type = types.at(name); };
  command.add_option_function<std::string>("--file-type", choose, "The type of the values in PETSc files")
      ->type_name("T")
      ->check(CLI::IsMember(types));
}

void add_matrix_flags(CLI::App& command, MatrixArguments& arguments) {
  add_file_type(command, arguments.file_type);
  add_strategy(command, arguments.partition);
  command.add_option("--block-size", arguments.block_size, "Keep each N consecutive rows on one rank")
      ->type_name("N")
      ->check(positive());
  command.add_flag("--reproducible", arguments.reproducible, "Give the same bits on any ranks and threads");
  command.add_flag("--progress", arguments.progress, "Show progress even where mpiexec hides the terminal");
  command.add_flag("--json", arguments.json, "Print the report as JSON");
}

void add_multiply(CLI::App& app, const Job& job) {
  const auto arguments = std::make_shared<MultiplyArguments>();
  CLI::App& command = *app.add_subcommand("multiply", "Compute y = A x, under mpiexec or alone");
  add_matrix(command, arguments->matrix);
  add_path(command, "--x", arguments->x, "The vector to multiply; by default, ones", "X.mtx");
  add_path(command, "-o,--output", arguments->output, "Write y as an array, in the file's order", "Y.mtx");
  auto* transpose = command.add_flag("--transpose", arguments->transpose, "Multiply by the transpose");
  command.add_flag("--adjoint", arguments->adjoint, "Multiply by the conjugate transpose")
      ->excludes(transpose);
  add_count(command, "--repeat", arguments->repeat, "Multiply N times and report the mean time");
  add_matrix_flags(command, *arguments);
  command.callback([&job, arguments] { multiply(job, *arguments); });
}

void add_solve(CLI::App& app, const Job& job) {
  const auto arguments = std::make_shared<SolveArguments>();
  CLI::App& command = *app.add_subcommand("solve", "Solve A x = b, under mpiexec or alone");
  add_matrix(command, arguments->matrix);
  add_path(command, "--b", arguments->b,
           "The right-hand sides, one a column; by default, the one in A's file, or else ones", "B.mtx");
  add_path(command, "-o,--output", arguments->output, "Write x, if the solve converges", "X.mtx");
  command
      .add_option("--method", arguments->method,
                  "auto (default), cg, minres, gmres, bicgstab, direct or cocg")
      ->type_name("M")
      ->check(one_of(method_names));
  command
      .add_option("--preconditioner", arguments->preconditioner,
                  "auto (default), none, jacobi, ilu or multigrid")
      ->type_name("P")
      ->check(one_of(std::array{"auto", "none", "jacobi", "ilu", "multigrid"}));
  command.add_option("--null-space", arguments->null_space, "constant, or a file whose columns span it")
      ->type_name("N");
  command.add_option("--tolerance", arguments->tolerance, "On |b - A x| / |b|; by default, 1e-8")
      ->type_name("T")
      ->check(positive());
  command
      .add_option("--absolute-tolerance", arguments->absolute_tolerance, "A |b - A x| that is also enough")
      ->type_name("T")
      ->check(positive());
  add_count(command, "--max-iterations", arguments->max_iterations, "By default, 10000");
  add_count(command, "--restart", arguments->restart, "The iterations after which GMRES starts again");
  command.add_flag("--full-precision", arguments->full_precision,
                   "Never iterate on a copy in single precision");
  add_path(command, "--coordinates", arguments->coordinates,
           "For multigrid: a row for each node of --block-size rows", "F");
  add_path(command, "--svg", arguments->svg, "Draw the residual's history", "F");
  add_matrix_flags(command, *arguments);
  command.callback([&job, arguments] { solve(job, *arguments); });
}

void add_eigen(CLI::App& app, const Job& job) {
  const auto arguments = std::make_shared<EigenArguments>();
  CLI::App& command = *app.add_subcommand("eigen", "Find the lowest eigenpairs of a Hermitian matrix");
  add_matrix(command, arguments->matrix);
  add_count(command, "--count", arguments->count, "How many; by default, 1", "K");
  add_path(command, "--mass", arguments->mass, "Solve A v = value M v, for a positive definite M", "M.mtx");
  CLI::Option* highest = command.add_flag("--highest", arguments->highest, "Find the highest ones");
  command.add_option("--near", arguments->near, "Find those closest to a number")
      ->type_name("S")
      ->excludes(highest);
  add_path(command, "-o,--output", arguments->output, "Write the eigenvectors as columns, if they converge",
           "V.mtx");
  command.add_option("--tolerance", arguments->tolerance, "On the relative residual; by default, 1e-8")
      ->type_name("T")
      ->check(positive());
  add_count(command, "--max-iterations", arguments->max_iterations, "Multiplies; by default, 100000");
  command.add_option("--work-vectors", arguments->work_vectors, "The most vectors of memory; at least K + 3")
      ->type_name("N")
      ->check(at_least(4));
  add_matrix_flags(command, *arguments);
  command.callback([&job, arguments] { eigen(job, *arguments); });
}

void add_partition(CLI::App& app, const Job& job) {
  const auto arguments = std::make_shared<PartitionArguments>();
  CLI::App& command =
      *app.add_subcommand("partition", "Plan for K ranks in one process, and compare the strategies");
  add_matrix(command, arguments->matrix);
  command.add_option("--parts", arguments->parts, "The number of ranks to plan for")
      ->type_name("K")
      ->check(CLI::Range(1, MPIMGR_MAX_PARTS).description(""))
      ->required();
  add_file_type(command, arguments->file_type);
  add_strategy(command, arguments->partition);
  add_path(command, "-o,--output", arguments->output, "Write each row's owner, one a line", "OWNERS");
  add_path(command, "--svg", arguments->svg, "Draw the entries, the boundaries and the loads", "F");
  command.add_flag("--json", arguments->json, "Print the report as JSON");
  command.callback([&job, arguments] { job.on_root([&] { partition(*arguments); }); });
}

void add_convert(CLI::App& app, const Job& job) {
  const auto arguments = std::make_shared<ConvertArguments>();
  CLI::App& command = *app.add_subcommand("convert", "Write a matrix or a vector in another format");
  command
      .add_option("input", arguments->input, "A Matrix Market, PETSc binary, .npz or .npy file, or a table")
      ->type_name("IN")
      ->required();
  add_path(command, "output,-o,--output", arguments->output,
           "Ending in .mtx, .petsc, .npz, .npy, .txt or .csv", "OUT")
      ->required();
  add_file_type(command, arguments->file_type);
  command.add_option("--object", arguments->object, "Which of a PETSc file's objects to read, from 1")
      ->type_name("K")
      ->check(CLI::Range(1, std::numeric_limits<int32_t>::max()).description(""));
  command.add_flag("--progress", arguments->progress, "Show progress even where mpiexec hides the terminal");
  command.callback([&job, arguments] { convert(job, *arguments); });
}

void add_generate(CLI::App& app, const Job& job) {
  const auto arguments = std::make_shared<GenerateArguments>();
  CLI::App& command = *app.add_subcommand("generate", "Write a benchmark matrix");
  command
      .add_option(
          "kind", arguments->kind,
          "square, wind (size^2 rows); cube, jumps, layers, stencil, fem, diffusion, flow (size^3 rows); "
          "beam (6 size x size x size elements); spin, rmat (2^size rows)")
      ->type_name("KIND")
      ->check(one_of(std::array{"square", "cube", "jumps", "layers", "wind", "beam", "stencil", "fem",
                                "diffusion", "flow", "spin", "rmat"}))
      ->required();
  add_count(command, "size", arguments->size, "The grid's side, the qubits, or the graph's scale", "SIZE")
      ->required();
  add_path(command, "-o,--output", arguments->output, "The file to write", "A.mtx")->required();
  command.callback([&job, arguments] { job.on_root([&] { generate(*arguments); }); });
}

void add_info(CLI::App& app, const Job& job) {
  CLI::App& command =
      *app.add_subcommand("info", "Show the MPI, ranks, nodes, threads, SIMD target and features");
  const auto json = std::make_shared<bool>();
  command.add_flag("--json", *json, "Print JSON");
  command.callback([&job, json] { job.on_root([&] { info(job, *json); }); });
}

// Parsing runs the command.
int dispatch(const Job& job, int argc, char** argv) {
  mpimgr_library_info library{};
  check(mpimgr_get_library_info(&library));
  CLI::App app("Distributes sparse matrices over MPI ranks, and solves and multiplies with them.", "mpimgr");
  app.set_version_flag("--version", std::string("mpimgr ") + library.version);
  app.require_subcommand(0, 1);
  add_solve(app, job);
  add_eigen(app, job);
  add_multiply(app, job);
  add_partition(app, job);
  add_convert(app, job);
  add_generate(app, job);
  add_info(app, job);
  app.footer("Exit status: 0 done, 1 bad data or a failed run, 2 bad usage.");
  try {
    app.parse(argc, argv);
    if (!app.get_subcommands().empty()) return done;
    if (job.rank() == 0) std::fputs(app.help().c_str(), stderr);
    return bad_usage;
  } catch (const CLI::Success& request) {
    if (job.rank() == 0) app.exit(request);
    return done;
  } catch (const CLI::ParseError& error) {
    const bool no_command = app.get_subcommands().empty() && argc > 1 && argv[1][0] != '-';
    const std::string cause =
        no_command ? "there is no command '" + std::string(argv[1]) + "'" : error.what();
    if (job.rank() == 0) print_error(cause + "; see --help");
    return bad_usage;
  }
}

// Throws only what the other ranks may not know of.
int run(int argc, char** argv) {
  const Job job;
  try {
    const int status = dispatch(job, argc, argv);
    job.together([] {
      if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
        throw IoError("cannot write to standard output");
    });
    return status;
  } catch (const Error& error) {
    if (error.status() == MPIMGR_ERR_MPI || error.status() == MPIMGR_ERR_TIMEOUT) throw;
    if (job.rank() == 0) print_error(error.what());
    return failed;
  }
}

}  // namespace
}  // namespace mpimgr::cli

int main(int argc, char** argv) {
  using namespace mpimgr::cli;
  std::signal(SIGXFSZ, SIG_IGN);  // A write past the size limit then fails like any other.
  try {
    mpimgr_init_options options{};
    options.size = sizeof options;
    options.warn_srun = 1;
    mpimgr::check(mpimgr_init(&options));
    const int status = run(argc, argv);
    mpimgr::check(mpimgr_finalize());
    return status;
  } catch (const std::exception& error) {
    print_error(error.what());
    mpimgr_abandon();
    return failed;
  }
}
