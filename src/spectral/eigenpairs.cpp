// A Lanczos search sees one direction of each eigenspace. So searches from new random vectors follow each
// other, each orthogonal to all that has been found, until one finds nothing lower than the last wanted
// value. The highest eigenvalues are the lowest of -A.
#include "spectral/eigenpairs.hpp"

#include <cmath>
#include <cstring>
#include <limits>

#include "comm/together.hpp"
#include "solve/two_digits.hpp"
#include "spectral/dense.hpp"
#include "spectral/lanczos.hpp"

namespace mpimgr::core {
namespace {

// With fewer, restarting would take more multiplies than making the basis twice.
constexpr int64_t fewest_for_restarts = 8;

mpimgr_eigen_options checked_eigen_options(const Operator& a, int64_t count, mpimgr_eigen_options options) {
  require_dense_solvers();
  a.require_same_sides();
  const int64_t size = a.rows().global_size();
  require(count >= 0 && count <= size, "count is ", count, ", but must be from 0 to the matrix's ", size,
          " rows");
  require(options.tolerance >= 0 && options.tolerance < 1, "options->tolerance is ", options.tolerance,
          ", but must be at least 0 and below 1");
  require(options.max_iterations >= 0, "options->max_iterations is ", options.max_iterations,
          ", but may not be negative");
  require(options.work_vectors == 0 || options.work_vectors >= count + 3, "options->work_vectors is ",
          options.work_vectors, ", but must be at least count + 3, which is ", count + 3);
  if (options.tolerance == 0) options.tolerance = a.rows().is_single() ? 1e-5 : 1e-8;
  if (options.max_iterations == 0) options.max_iterations = 100000;
  if (options.work_vectors == 0) options.work_vectors = std::max<int64_t>(21, 2 * count + 13);
  return options;
}

class EigenpairFinder {
 public:
  // Local. `vectors` may be null.
  EigenpairFinder(Operator& a, int64_t count, const mpimgr_eigen_options& options, void* vectors)
      : space_(a.rows()),
        sign_(options.highest != 0 ? -1 : 1),
        two_passes_(count == 1 && options.work_vectors < fewest_for_restarts),
        basis_(a, {.vectors = two_passes_ ? two_pass_vectors
                                          : std::min(options.work_vectors, space_.global_size() + 1),
                   .most_fixed = count,
                   .most_rotated = two_passes_ ? 0 : std::min(options.work_vectors, space_.global_size()),
                   .sign = sign_}),
        own_room_(vectors == nullptr && count > 1 ? checked_multiply(count, space_.local_bytes(), "vectors")
                                                  : 0),
        room_(vectors != nullptr ? static_cast<std::byte*>(vectors) : own_room_.data()),
        retry_weights_(count) {
    goal_.count = count;
    goal_.max_iterations = options.max_iterations;
    goal_.tolerance = options.tolerance;
    goal_.epsilon = space_.epsilon();
    goal_.values.reserve(count);
    goal_.vectors.reserve(count);
    residuals_.reserve(count);
  }

  // Collective. Null on success, and otherwise why it stopped.
  const char* run();
  // Local.
  void report(double* values, mpimgr_convergence& convergence);

 private:
  // What the true residuals of a search's vectors showed.
  struct Verdict {
    double lowest = 0;
    int64_t accepted = 0, rejected = 0;
  };

  int64_t known() const { return std::ssize(goal_.values); }
  bool out_of_iterations() const { return basis_.multiplies() >= goal_.max_iterations; }
  // Whether an eigenvalue would belong in the result.
  bool wanted(double value) const {
    return known() < goal_.count || value < goal_.values.back() - goal_.allowed_residual(goal_.values.back());
  }
  Verdict judge(int64_t found, bool accept_all);
  void accept(int64_t k, double value, double residual);

  const Space& space_;
  double sign_;
  bool two_passes_;
  KrylovBasis basis_;
  Bytes own_room_;
  std::byte* room_;  // For the eigenvectors; null if nothing needs them.
  LanczosGoal goal_;
  std::vector<double> residuals_;  // Beside goal_.values.
  Buffer<Scalar> retry_weights_;   // 1 for each vector that judge() rejected, and 0 for the others.
};

const char* EigenpairFinder::run() {
  constexpr int most_fruitless = 3;
  for (std::uint64_t seed = 0; known() < space_.global_size(); ++seed) {
    basis_.assign_random(0, seed);
    // No eigenvalue that is still unknown lies below the lowest that a random start leads to.
    std::optional<double> lowest_unknown;
    // Rounding builds up over restarts, so vectors that their estimates flattered get a fresh search.
    for (int fruitless = 0;;) {
      if (basis_.orthogonalize(0, goal_.vectors) == 0) break;
      const bool reorthogonalize = goal_.count > 1 || lowest_unknown || basis_.size() > space_.global_size();
      const int64_t found = two_passes_ ? search_in_two_passes(basis_, goal_)
                                        : search_with_restarts(basis_, goal_, reorthogonalize);
      const bool cut_short = out_of_iterations(), last_try = fruitless == most_fruitless;
      const Verdict verdict = judge(found, cut_short || last_try);
      if (!lowest_unknown) lowest_unknown = verdict.lowest;
      const bool complete = !wanted(*lowest_unknown) || known() == space_.global_size();
      // A search that was cut short shows nothing about further copies.
      if (verdict.rejected == 0 && complete && (!cut_short || goal_.count == 1)) return nullptr;
      if (cut_short) return "max_iterations was reached; raise that, or work_vectors";
      if (verdict.rejected == 0) break;
      if (last_try)
        return "rounding allows no smaller residual; the tolerance, or a value beside the matrix's norm, is "
               "too small for this precision";
      fruitless = verdict.accepted > 0 ? 0 : fruitless + 1;
      basis_.assign_sum(0, 0, std::span(retry_weights_.data(), found));
    }
  }
  return nullptr;
}

EigenpairFinder::Verdict EigenpairFinder::judge(int64_t found, bool accept_all) {
  Verdict verdict;
  for (int64_t k = 0; k < found; ++k) {
    const auto [quotient, residual] = basis_.extend(k, basis_.size() - 1);
    const double value = quotient.real();
    if (k == 0) verdict.lowest = value;
    retry_weights_[k] = 0;
    if (!wanted(value)) continue;
    const bool converged = residual <= goal_.allowed_residual(value);
    if (converged || accept_all) accept(k, value, residual);
    ++(converged ? verdict.accepted : verdict.rejected);
    retry_weights_[k] = converged ? 0 : 1;
  }
  return verdict;
}

// The vectors lie in the order of their values, and the highest makes way if there is no room.
void EigenpairFinder::accept(int64_t k, double value, double residual) {
  if (known() == goal_.count) {
    goal_.values.pop_back();
    residuals_.pop_back();
  } else {
    goal_.vectors.push_back(room_ + known() * space_.local_bytes());
  }
  const int64_t place = std::ranges::upper_bound(goal_.values, value) - goal_.values.begin();
  goal_.values.insert(goal_.values.begin() + place, value);
  residuals_.insert(residuals_.begin() + place, residual);
  if (room_ == nullptr) return;
  for (int64_t i = known() - 1; i > place; --i) space_.combine(goal_.vectors[i], {{1, goal_.vectors[i - 1]}});
  basis_.write_sum(goal_.vectors[place], 1, k, std::array{Scalar(1)});
}

void EigenpairFinder::report(double* values, mpimgr_convergence& convergence) {
  convergence.iterations = basis_.multiplies();
  convergence.residual = 0;
  for (int64_t k = 0; k < known(); ++k) {
    const double value = goal_.values[k];
    const bool zero = goal_.is_zero(value);
    values[k] = zero ? 0 : sign_ * value;
    if (goal_.norm == 0) continue;
    const double relative =
        zero ? std::hypot(residuals_[k], value) / goal_.norm : residuals_[k] / std::abs(value);
    convergence.residual = std::max(convergence.residual, relative);
  }
  for (int64_t k = known(); k < goal_.count; ++k) {
    values[k] = std::numeric_limits<double>::quiet_NaN();
    if (room_ != nullptr) space_.combine(room_ + k * space_.local_bytes(), {});
  }
}

}  // namespace

void find_eigenpairs(Operator& a, int64_t count, const mpimgr_eigen_options& options, double* values,
                     void* vectors, mpimgr_convergence& convergence) {
  mpimgr_eigen_options chosen{};
  together(a.comm(), [&] { chosen = checked_eigen_options(a, count, options); });
  require(is_hermitian(a), "the matrix is not Hermitian, or has entries that are not finite");
  if (count == 0) return;
  std::optional<EigenpairFinder> finder;
  together(a.comm(), [&] { finder.emplace(a, count, chosen, vectors); });
  const char* failure = finder->run();
  finder->report(values, convergence);
  if (failure == nullptr) return;
  fail(MPIMGR_ERR_CONVERGENCE, "the eigenpairs did not converge: ", failure, " (the relative residual is ",
       two_digits(convergence.residual), " after ", convergence.iterations,
       " multiplies, and the tolerance is ", chosen.tolerance, ")");
}

}  // namespace mpimgr::core
