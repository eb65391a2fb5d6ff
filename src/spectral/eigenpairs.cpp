// Chooses the method. Lanczos's comes first where it applies, since its steps are the cheapest. It gives way
// to a preconditioned block method when the matrix turns out to be stiff.
#include "spectral/eigenpairs.hpp"

#include <limits>

#include "comm/together.hpp"
#include "solve/two_digits.hpp"
#include "spectral/block_pairs.hpp"
#include "spectral/lanczos_pairs.hpp"

namespace mpimgr::core {
namespace {

EigenEnd search_for_pairs(Eigenproblem& problem, std::vector<Eigenpair>& pairs, void* vectors,
                          mpimgr_convergence& convergence) {
  EigenRequest& request = problem.request;
  const int64_t needed = block_work_vectors(problem);
  const bool has_room = request.work_vectors == 0 || request.work_vectors >= needed;
  if (problem.mass != nullptr || request.near) {
    require(has_room, "options->work_vectors is ", request.work_vectors, ", but must be at least ", needed,
            " with options->mass or options->near");
    return block_pairs(problem, pairs, vectors, convergence);
  }
  const EigenEnd end = lanczos_pairs(problem, has_room && problem.k.stored() != nullptr, pairs, vectors);
  if (end == EigenEnd::converged || end == EigenEnd::limit || !has_room) return end;
  // The searches may have overwritten start vectors that lie where the results go.
  if (!pairs.empty()) request.has_start = false;
  return block_pairs(problem, pairs, vectors, convergence);
}

std::string eigen_failure(const Eigenproblem& problem, EigenEnd end, int64_t found, double residual) {
  const EigenRequest& request = problem.request;
  const char* cause = end == EigenEnd::limit      ? "max_iterations was reached"
                      : end == EigenEnd::unsolved ? "the systems with the shifted matrix could not be solved"
                                                  : "rounding allows no smaller residual at this precision";
  if (found < request.count) return text(cause, " with ", found, " of ", request.count, " pairs found");
  if (residual > request.tolerance)
    return text(cause, "; the relative residual is ", two_digits(residual), ", and the tolerance is ",
                request.tolerance);
  if (end == EigenEnd::rounding) return "at this precision the values cannot be told apart";
  return text(cause, " before it was certain that no value had been missed");
}

}  // namespace

void find_eigenpairs(Operator& a, const EigenRequest& request, double* values, void* vectors,
                     mpimgr_convergence& convergence) {
  Eigenproblem problem(a, request);
  if (request.count == 0) return;
  std::vector<Eigenpair> pairs;
  const EigenEnd end = search_for_pairs(problem, pairs, vectors, convergence);

  convergence.iterations = problem.multiplies;
  for (int64_t k = 0; k < request.count; ++k) {
    if (k < std::ssize(pairs)) {
      const auto [value, residual] = problem.reported(pairs[k]);
      values[k] = value;
      convergence.residual = std::max(convergence.residual, residual);
      continue;
    }
    values[k] = std::numeric_limits<double>::quiet_NaN();
    convergence.residual = std::numeric_limits<double>::infinity();
    if (vectors != nullptr)
      a.rows().combine(static_cast<std::byte*>(vectors) + k * a.rows().local_bytes(), {});
  }
  if (end == EigenEnd::converged) return;
  fail(MPIMGR_ERR_CONVERGENCE, "the eigenpairs did not converge in ", problem.multiplies,
       " multiplies: ", eigen_failure(problem, end, std::ssize(pairs), convergence.residual));
}

}  // namespace mpimgr::core
