#include "matrix/build/stencil.hpp"

#include <mpimgr/c/stencil.h>

#include "domain.hpp"
#include "matrix.hpp"
#include "solver.hpp"

using namespace mpimgr::core;

mpimgr_status mpimgr_domain_stencil_matrix(mpimgr_domain* domain, const int32_t* offsets, int32_t points,
                                           const void* coefficients, int64_t count, mpimgr_type value_type,
                                           const mpimgr_matrix_options* options, mpimgr_matrix** out) {
  set_if_wanted(out, nullptr);
  return whole_field_call(__func__, domain, [&](Domain& found) {
    MatrixOptions chosen;
    together(found.comm(), [&] {
      output(out);
      chosen = read_matrix_options(options, Refill::allowed);
      require(
          !chosen.rows && !chosen.cols && chosen.strategy == MPIMGR_PARTITION_ROWS && chosen.block_size == 1,
          "the owners of a stencil's rows are the domain's, so the options may not choose them");
    });
    publish(found.comm(),
            stencil_matrix(found.comm(), found.grid(), offsets, points, coefficients, count, value_type,
                           chosen.reproducible),
            out);
  });
}

mpimgr_status mpimgr_domain_solve(mpimgr_domain* domain, mpimgr_solver* solver, const void* b, void* x,
                                  mpimgr_convergence* convergence) {
  return whole_field_call(__func__, domain, [&](Domain& found) {
    const Box& box = found.interior();
    std::shared_ptr<Solver> kept;  // A callback may free the handle.
    TypeRef type;
    Bytes right, solution;
    together(found.comm(), [&] {
      kept = shared(solver, "solver");
      kept->require_idle();
      const Operator& a = kept->matrix();
      require(&a.comm() == &found.comm(), "the solver and the domain have different communicators");
      require(a.local_rows() == box.size(), "the solver's vectors have ", a.local_rows(),
              " elements on rank ", found.comm().rank(), ", but the box has ", box.size(), " cells");
      type = find_type(a.value_type());
      found.require_field(b, *type);
      found.require_field(x, *type);
      if (convergence != nullptr) write_result(convergence, {}, "convergence");
      right.resize(box.size() * type->size);
      solution.resize(right.size());
    });
    box.pack(*type, b, right.data());
    box.pack(*type, x, solution.data());
    const std::optional<std::string> failure = kept->solve(right.data(), solution.data());
    box.unpack(*type, solution.data(), x);
    if (convergence != nullptr) write_result(convergence, kept->convergence(), "convergence");
    if (failure) fail(MPIMGR_ERR_CONVERGENCE, *failure);
  });
}
