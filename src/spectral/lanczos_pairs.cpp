#include "spectral/lanczos_pairs.hpp"

#include <cmath>
#include <limits>

#include "comm/together.hpp"
#include "spectral/lanczos.hpp"

namespace mpimgr::core {
namespace {

KrylovBasis::Shape lanczos_shape(const Eigenproblem& problem) {
  // With fewer, restarting would take more multiplies than making the basis twice.
  constexpr int64_t fewest_for_restarts = 8;
  const int64_t count = problem.request.count, given = problem.request.work_vectors;
  if (count == 1 && given != 0 && given < fewest_for_restarts)
    return {.vectors = two_pass_vectors, .most_fixed = count, .sign = problem.sign};
  const int64_t size =
      std::min(given != 0 ? given : std::max<int64_t>(21, 2 * count + 13), problem.dimension + 3);
  return {.vectors = size, .most_fixed = count, .most_rotated = size, .sign = problem.sign};
}

class LanczosSearches {
 public:
  // Local.
  LanczosSearches(Eigenproblem& problem, bool may_give_up, void* vectors)
      : problem_(problem),
        space_(problem.space),
        count_(problem.request.count),
        two_passes_(lanczos_shape(problem).most_rotated == 0),
        basis_(problem.k, lanczos_shape(problem)),
        own_room_(vectors == nullptr && count_ > 1 ? checked_multiply(count_, space_.local_bytes(), "vectors")
                                                   : 0),
        room_(vectors != nullptr ? static_cast<std::byte*>(vectors) : own_room_.data()),
        goal_{.problem = problem},
        retry_weights_(count_) {
    // A block method gets nowhere with few multiplies.
    if (may_give_up && problem.request.max_iterations >= 200 * count_) goal_.patience = 2000 + 1000 * count_;
    goal_.pairs.reserve(count_);
    goal_.vectors.reserve(count_);
  }

  // Collective.
  EigenEnd run();
  std::vector<Eigenpair> take_pairs() { return std::move(goal_.pairs); }

 private:
  // What the true residuals of a search's vectors showed.
  struct Verdict {
    double lowest = 0;
    int64_t accepted = 0, rejected = 0;
    bool resolved = true;  // The rounding of the search leaves no doubt about the order of the values.
  };

  int64_t known() const { return std::ssize(goal_.pairs); }
  // Whether an eigenvalue would belong in the result.
  bool wanted(double value) const {
    return known() < count_ ||
           value < goal_.pairs.back().value - goal_.reachable_residual(goal_.pairs.back().value);
  }
  void start(std::uint64_t seed);
  int64_t search(bool is_retry);
  Verdict judge(int64_t found, bool accept_all);
  void accept(int64_t k, const Eigenpair& pair);

  Eigenproblem& problem_;
  const Space& space_;
  int64_t count_;
  bool two_passes_, trusts_estimates_ = true;
  KrylovBasis basis_;
  Bytes own_room_;
  std::byte* room_;  // For the eigenvectors; null if nothing needs them.
  LanczosGoal goal_;
  Buffer<Scalar> retry_weights_;  // 1 for each vector that judge() rejected, and 0 for the others.
};

// The caller's vectors may have nothing of a lower eigenvector, as when two levels have crossed. So they get
// enough of a random vector that none is missed which lies lower by a part in 10,000.
void LanczosSearches::start(std::uint64_t seed) {
  void* sum = basis_.spare(1)[0];
  problem_.fill_random(sum, seed);
  if (seed == 0 && problem_.request.has_start) {
    space_.combine(sum,
                   {{std::min(1e4 * problem_.request.tolerance, 1 / std::sqrt(problem_.dimension)), sum}});
    for (int64_t k = 0; k < count_; ++k) {
      if (basis_.assign(0, problem_.start(k)) > 0)
        space_.combine(sum, {{1, sum}, {1 / basis_.length(0), basis_.stored(0)}});
    }
    space_.sweep([&](Range range) { problem_.clear_fixed(range, sum); });
  }
  basis_.assign(0, sum);
}

int64_t LanczosSearches::search(bool is_retry) {
  if (two_passes_) return search_in_two_passes(basis_, goal_);
  if (is_retry || !trusts_estimates_ || problem_.dimension < basis_.size() + count_)
    return search_with_restarts(basis_, goal_, Reorthogonalize::always);
  return search_with_restarts(basis_, goal_,
                              count_ > 1 ? Reorthogonalize::when_needed : Reorthogonalize::never);
}

EigenEnd LanczosSearches::run() {
  constexpr int most_fruitless = 3;
  for (std::uint64_t seed = 0; known() < problem_.dimension; ++seed) {
    start(seed);
    // No eigenvalue that is still unknown lies below the lowest that a random start leads to.
    std::optional<double> lowest_unknown;
    // Rounding builds up over restarts, so vectors that their estimates flattered get a fresh search.
    for (int fruitless = 0; basis_.orthogonalize(0, goal_.vectors) > 0;) {
      const int64_t found = search(lowest_unknown.has_value());
      if (found == search_too_slow) return EigenEnd::slow;
      if (found == lost_orthogonality) {
        trusts_estimates_ = false;
        break;
      }
      const bool cut_short = problem_.out_of_iterations(), last_try = fruitless == most_fruitless;
      const Verdict verdict = judge(found, cut_short || last_try);
      lowest_unknown = std::min(lowest_unknown.value_or(verdict.lowest), verdict.lowest);
      if (!verdict.resolved) return EigenEnd::rounding;
      const bool complete = !wanted(*lowest_unknown) || known() == problem_.dimension;
      // A search that was cut short shows nothing about further copies.
      if (verdict.rejected == 0 && complete && (!cut_short || count_ == 1)) return EigenEnd::converged;
      if (cut_short) return EigenEnd::limit;
      if (verdict.rejected == 0) break;
      if (last_try) return EigenEnd::rounding;
      fruitless = verdict.accepted > 0 ? 0 : fruitless + 1;
      basis_.assign_sum(0, 0, std::span(retry_weights_.data(), found));
    }
  }
  return EigenEnd::converged;
}

LanczosSearches::Verdict LanczosSearches::judge(int64_t found, bool accept_all) {
  Verdict verdict;
  for (int64_t k = 0; k < found; ++k) {
    const auto [quotient, residual] = basis_.extend(k, basis_.size() - 1);
    ++problem_.multiplies;
    Eigenpair pair{quotient.real(), residual};
    if (k == 0) verdict.lowest = pair.value;
    retry_weights_[k] = 0;
    if (!wanted(pair.value)) continue;
    // A search has errors in proportion to the whole matrix's norm, however little a vector has of that.
    const double blur = 30 * space_.epsilon() * problem_.norm;
    bool converged = residual <= problem_.aimed_residual(pair.value);
    if (std::abs(pair.value) < blur ||
        (!converged && residual <= problem_.rounding_limit(2 * problem_.norm))) {
      pair.scale =
          problem_.rounding_scale(basis_.stored(k), basis_.length(k), basis_.length(k), basis_.spare(3));
      goal_.scale = std::min(goal_.scale.value_or(problem_.norm), pair.scale.product);
      converged = residual <= problem_.allowed_residual(pair.value, pair.scale);
      verdict.resolved = verdict.resolved && blur <= std::max(std::abs(pair.value), pair.scale.quotient);
    }
    if (converged || accept_all) accept(k, pair);
    ++(converged ? verdict.accepted : verdict.rejected);
    retry_weights_[k] = converged ? 0 : 1;
  }
  return verdict;
}

// The vectors lie in the order of their values, and the highest makes way if there is no room.
void LanczosSearches::accept(int64_t k, const Eigenpair& pair) {
  if (known() == count_) {
    goal_.pairs.pop_back();
  } else {
    goal_.vectors.push_back(room_ + known() * space_.local_bytes());
  }
  const auto place =
      std::ranges::upper_bound(goal_.pairs, pair.value, {}, &Eigenpair::value) - goal_.pairs.begin();
  goal_.pairs.insert(goal_.pairs.begin() + place, pair);
  if (room_ == nullptr) return;
  for (int64_t i = known() - 1; i > place; --i) space_.combine(goal_.vectors[i], {{1, goal_.vectors[i - 1]}});
  basis_.write_sum(goal_.vectors[place], 1, k, std::array{Scalar(1)});
}

}  // namespace

EigenEnd lanczos_pairs(Eigenproblem& problem, bool may_give_up, std::vector<Eigenpair>& pairs,
                       void* vectors) {
  std::optional<LanczosSearches> searches;
  together(problem.k.comm(), [&] { searches.emplace(problem, may_give_up, vectors); });
  const EigenEnd end = searches->run();
  pairs = searches->take_pairs();
  return end;
}

}  // namespace mpimgr::core
