#include <cstdio>

#include "loaded_matrix.hpp"

namespace mpimgr::cli {
namespace {

struct EigenOutcome {
  std::vector<double> values;
  mpimgr_convergence convergence{};
  std::string failure;
  double seconds = 0;
};

std::string inverse_used(const mpimgr_convergence& convergence) {
  if (convergence.method == MPIMGR_METHOD_DIRECT) return "factors";
  if (convergence.method == MPIMGR_METHOD_MINRES) return "minres";
  return preconditioner_names[convergence.preconditioner == 0 ? MPIMGR_PRECONDITIONER_NONE
                                                              : convergence.preconditioner];
}

void report(const EigenArguments& arguments, const LoadedMatrix& a, const EigenOutcome& outcome) {
  if (arguments.json) {
    Object json = a.json();
    json.insert(json.end(), {{"highest", arguments.highest},
                             {"preconditioner", inverse_used(outcome.convergence)},
                             {"reproducible", arguments.reproducible},
                             {"tolerance", arguments.tolerance},
                             {"converged", outcome.failure.empty()},
                             {"values", outcome.values},
                             {"multiplies", outcome.convergence.multiplies},
                             {"residual", outcome.convergence.residual},
                             {"read_seconds", a.read_seconds},
                             {"setup_seconds", a.set_up_seconds},
                             {"eigen_seconds", outcome.seconds}});
    if (!arguments.mass.empty()) json.emplace_back("mass", arguments.mass);
    if (arguments.near) json.emplace_back("near", *arguments.near);
    return print_json(json);
  }
  a.print();
  if (!arguments.mass.empty()) print_row("mass", arguments.mass);
  print_row(
      "result",
      (outcome.failure.empty() ? "converged in " : "did not converge in ") +
          std::to_string(outcome.convergence.multiplies) + " multiplies" +
          (inverse_used(outcome.convergence) == "none" ? "" : ", with " + inverse_used(outcome.convergence)));
  for (size_t k = 0; k < outcome.values.size(); ++k) {
    const std::string label = (arguments.near      ? "value "
                               : arguments.highest ? "highest "
                                                   : "lowest ") +
                              std::to_string(k + 1);
    print_row(label.c_str(), with_digits(outcome.values[k], 12));
  }
  print_row("residual", with_digits(outcome.convergence.residual) + " (true and relative; the tolerance is " +
                            with_digits(arguments.tolerance) + ")");
  if (outcome.failure.empty() && outcome.convergence.residual > arguments.tolerance)
    print_row("note", "a value is so far below the matrix's norm that rounding limits its residual");
  print_row("read", duration(a.read_seconds));
  print_row("set-up", duration(a.set_up_seconds));
  print_row("eigenpairs", duration(outcome.seconds));
}

}  // namespace

void eigen(const Job& job, const EigenArguments& arguments) {
  LoadedMatrix a(job, arguments, arguments.mass);
  const auto mass = arguments.mass.empty() ? nullptr : a.load_alike(arguments.mass);
  EigenOutcome outcome;
  job.together([&] {
    if (arguments.count > a.info().rows) {
      throw std::runtime_error("--count is " + std::to_string(arguments.count) + ", but the matrix has " +
                               std::to_string(a.info().rows) + " rows");
    }
    outcome.values.resize(arguments.count);
  });
  const bool writes = !arguments.output.empty();
  std::vector<double> vectors = a.vector(MPIMGR_ROWS, 0, writes ? arguments.count : 0);

  const mpimgr_eigen_options options{sizeof(mpimgr_eigen_options),
                                     arguments.highest ? 1 : 0,
                                     arguments.tolerance,
                                     arguments.max_iterations,
                                     arguments.work_vectors,
                                     mass.get(),
                                     arguments.near ? &*arguments.near : nullptr,
                                     nullptr};
  outcome.convergence.size = sizeof outcome.convergence;
  const double start = mpimgr_wall_time();
  const mpimgr_status status =
      mpimgr_matrix_eigenpairs(a.handle(), arguments.count, &options, outcome.values.data(),
                               writes ? vectors.data() : nullptr, &outcome.convergence);
  outcome.seconds = mpimgr_wall_time() - start;
  if (status == MPIMGR_ERR_CONVERGENCE) {
    outcome.failure = mpimgr_last_error();
  } else {
    check(status);
  }

  // Vectors that have not converged are not written, so that no later step can mistake them.
  if (outcome.failure.empty() && writes) {
    check(mpimgr_matrix_write_vectors(a.handle(), MPIMGR_ROWS, arguments.count, vectors.data(),
                                      arguments.output.c_str()));
  }
  job.on_root([&] {
    report(arguments, a, outcome);
    std::fflush(stdout);
  });
  if (!outcome.failure.empty()) throw Error(status, outcome.failure);
}

}  // namespace mpimgr::cli
