#include "solver.hpp"

#include "matrix.hpp"

using namespace mpimgr::core;

namespace {

void solve_columns(mpimgr_solver* solver, int64_t count, const void* b, void* x,
                   mpimgr_convergence* convergence) {
  // A callback may free the handle.
  const std::shared_ptr<Solver> kept = shared(solver, "solver");
  const Operator& a = kept->matrix();
  kept->require_idle();
  const Call call = matrix_call(a, "solver_solve");
  together(a.comm(), std::array{Agreed{"the number of right-hand sides", count}}, [&] {
    require(count >= 0, "count is ", count, ", but may not be negative");
    const int64_t length = checked_multiply(count, a.rows().local_bytes(), "the size of b") / a.value_bytes();
    require_vectors(a, b, length, x, length, "b", "x");
    if (convergence != nullptr) write_result(convergence, {}, "convergence");
  });
  const std::optional<std::string> failure = kept->solve(b, x, count);
  if (convergence != nullptr) write_result(convergence, kept->convergence(), "convergence");
  if (failure) fail(MPIMGR_ERR_CONVERGENCE, *failure);
}

}  // namespace

mpimgr_status mpimgr_solver_create(mpimgr_matrix* matrix, const mpimgr_solver_options* options,
                                   mpimgr_solver** out) {
  return guard(__func__, [&] {
    set_if_wanted(out, nullptr);
    const std::shared_ptr<Operator> a = shared(matrix, "matrix");
    const Call call = matrix_call(*a, "solver_create");
    mpimgr_solver_options chosen{};
    std::shared_ptr<Operator> other;
    together(a->comm(), [&] {
      output(out);
      chosen = read_options(options);
      if (chosen.preconditioner_matrix != nullptr)
        other = shared(chosen.preconditioner_matrix, "options->preconditioner_matrix");
    });
    publish(a->comm(), Solver::make(a, chosen, other), out);
  });
}

mpimgr_status mpimgr_solver_comm(const mpimgr_solver* solver, mpimgr_comm** out) {
  return guard(__func__, [&] {
    mpimgr_comm*& result = output(out);
    result = make_handle<mpimgr_comm>(object(solver, "solver").matrix().comm().shared_from_this());
  });
}

mpimgr_status mpimgr_solver_vectors(const mpimgr_solver* solver, int64_t* length, mpimgr_type* type) {
  return guard(__func__, [&] {
    const Operator& a = object(solver, "solver").matrix();
    set_if_wanted(length, a.local_rows());
    set_if_wanted(type, a.value_type());
  });
}

mpimgr_status mpimgr_solver_solve(mpimgr_solver* solver, const void* b, void* x,
                                  mpimgr_convergence* convergence) {
  return guard(__func__, [&] { solve_columns(solver, 1, b, x, convergence); });
}

mpimgr_status mpimgr_solver_solve_several(mpimgr_solver* solver, int64_t count, const void* b, void* x,
                                          mpimgr_convergence* convergence) {
  return guard(__func__, [&] { solve_columns(solver, count, b, x, convergence); });
}

mpimgr_status mpimgr_solver_precondition(mpimgr_solver* solver, const void* r, void* z) {
  return guard(__func__, [&] {
    const std::shared_ptr<Solver> kept = shared(solver, "solver");
    const Operator& a = kept->matrix();
    kept->require_idle();
    const Call call = matrix_call(a, "solver_precondition");
    together(a.comm(), [&] { require_vectors(a, r, a.local_rows(), z, a.local_rows(), "r", "z"); });
    kept->precondition(r, z);
  });
}

mpimgr_status mpimgr_solver_get_info(mpimgr_solver* solver, mpimgr_solver_info* info) {
  return guard(__func__, [&] {
    Solver& asked = object(solver, "solver");
    const PreconditionerDescription preconditioner = asked.preconditioner();
    write_result(
        info,
        {0, asked.description(), preconditioner.bytes, static_cast<int32_t>(preconditioner.levels.size())},
        "info");
  });
}

mpimgr_status mpimgr_solver_get_level(const mpimgr_solver* solver, int32_t level, mpimgr_level_info* info) {
  return guard(__func__, [&] {
    const std::vector<mpimgr_level_info> levels = object(solver, "solver").preconditioner().levels;
    require(level >= 0 && level < std::ssize(levels), "level is ", level, ", but the solver has ",
            levels.size(), " levels");
    write_result(info, levels[level], "info");
  });
}

mpimgr_status mpimgr_solver_free(mpimgr_solver** solver) {
  return guard(__func__, [&] { free_handle(solver, "solver"); });
}
