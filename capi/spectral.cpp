#include <mpimgr/c/spectral.h>

#include "matrix.hpp"
#include "spectral/eigenpairs.hpp"
#include "spectral/exponential.hpp"
#include "spectral/variance.hpp"

using namespace mpimgr::core;

namespace {

// Runs iterate(convergence), and tells the caller how it went even if it fails.
template <class F>
void report_convergence(mpimgr_convergence* out, const F& iterate) {
  mpimgr_convergence convergence{};
  const auto report = [&] {
    convergence.multiplies = convergence.iterations;
    if (out != nullptr) write_result(out, convergence, "convergence");
  };
  try {
    iterate(convergence);
  } catch (...) {
    report();
    throw;
  }
  report();
}

}  // namespace

mpimgr_status mpimgr_matrix_eigenpairs(mpimgr_matrix* matrix, int64_t count,
                                       const mpimgr_eigen_options* options, double* values, void* vectors,
                                       mpimgr_convergence* convergence) {
  return guard(__func__, [&] {
    Operator& a = object(matrix, "matrix");
    const Call call =
        matrix_call(a, "matrix_eigenpairs", [&](Arguments& arguments) { arguments.add("count", count); });
    EigenRequest request;
    std::array<Agreed, 8> agreed{};
    together(a.comm(), agreed, [&] {
      require(values != nullptr || count == 0, "values is NULL");
      if (convergence != nullptr) struct_size(*convergence, "convergence");
      const mpimgr_eigen_options chosen = read_options(options);
      request = {count, chosen.highest != 0, chosen.tolerance, chosen.max_iterations, chosen.work_vectors};
      if (chosen.mass != nullptr) request.mass = &object(chosen.mass, "options->mass");
      require(request.mass == nullptr || &request.mass->comm() == &a.comm(),
              "options->mass belongs to another communicator than the matrix");
      if (chosen.near != nullptr) request.near = *chosen.near;
      request.start = chosen.start;
      agreed = {{{"count", count},
                 {"options->highest", request.highest ? 1 : 0},
                 agreed_real("options->tolerance", request.tolerance),
                 {"options->max_iterations", request.max_iterations},
                 {"options->work_vectors", request.work_vectors},
                 {"the number of options->mass", request.mass != nullptr ? request.mass->serial() : 0},
                 {"whether options->near is set", request.near ? 1 : 0},
                 agreed_real("options->near", request.near.value_or(0))}};
    });
    request.has_start = largest(a.comm(), request.start != nullptr ? 1 : 0) != 0;
    report_convergence(convergence, [&](mpimgr_convergence& outcome) {
      find_eigenpairs(a, request, values, vectors, outcome);
    });
  });
}

mpimgr_status mpimgr_matrix_exponential(mpimgr_matrix* matrix, const void* t, const void* x, void* y,
                                        const mpimgr_exponential_options* options,
                                        mpimgr_convergence* convergence) {
  return guard(__func__, [&] {
    Operator& a = object(matrix, "matrix");
    const Call call = matrix_call(a, "matrix_exponential");
    mpimgr_exponential_options chosen{};
    Scalar time;
    std::array<Agreed, 5> agreed{};
    together(a.comm(), agreed, [&] {
      require(t != nullptr, "t is NULL");
      require_local_array(x, a.local_cols(), "x");
      if (x != y) require_vectors(a, x, a.local_cols(), y, a.local_rows());
      if (convergence != nullptr) struct_size(*convergence, "convergence");
      chosen = read_options(options);
      time = a.rows().load(t);
      agreed = {{agreed_real("the real part of t", time.real()),
                 agreed_real("the imaginary part of t", time.imag()),
                 agreed_real("options->tolerance", chosen.tolerance),
                 {"options->max_iterations", chosen.max_iterations},
                 {"options->work_vectors", chosen.work_vectors}}};
    });
    report_convergence(
        convergence, [&](mpimgr_convergence& outcome) { apply_exponential(a, time, x, y, chosen, outcome); });
  });
}

mpimgr_status mpimgr_matrix_variance(mpimgr_matrix* matrix, const void* x, double* variance) {
  return guard(__func__, [&] {
    Operator& a = object(matrix, "matrix");
    const Call call = matrix_call(a, "matrix_variance");
    together(a.comm(), [&] {
      require_local_array(x, a.local_cols(), "x");
      required(variance, "variance");
    });
    *variance = variance_of(a, x);
  });
}
