#include "precondition/direct/local_factors.hpp"

#include <cmath>
#include <limits>
#include <numeric>

#include "base/mix.hpp"
#include "base/tuning.hpp"
#include "precondition/direct/least_squares.hpp"
#include "precondition/direct/scaling.hpp"
#include "precondition/direct/wide.hpp"

namespace mpimgr::core {
namespace {

constexpr double not_solved = std::numeric_limits<double>::infinity();

// `stored` entries and `flops` operations on values are those of the factors.
FactorCost cost_of(int64_t rows, int64_t entries, bool complex, double stored, double flops) {
  const double value = complex ? 16 : 8;
  // There are four copies of the matrix at the peak, and Eigen's LU works on 16 dense columns.
  const double bytes = (stored + 4 * static_cast<double>(entries)) * (value + 4) +
                       static_cast<double>(rows) * (20 * value + 200);
  // The factors have 32-bit indices.
  const double available = std::min({static_cast<double>(memory_limit()) / 2, 0x1p30 * (value + 4),
                                     static_cast<double>(tuning().factor_bytes)});
  return {complex ? 4 * flops : flops, bytes, available};
}

// These are for an equilibrated matrix, whose norm is near 1.
struct SingularLimits {
  double inverse;  // A matrix whose inverse is larger is singular to the precision of its entries.
  double growth;   // A solution of such a matrix is doubted if it is so much larger than b.
  double damping;  // Of least squares.
};

template <class V>
class RefinedFactors final : public LocalFactors {
 public:
  RefinedFactors(bool single, IfSingular singular)
      : if_singular_(singular),
        limits_(single ? SingularLimits{3e6, 30, 2e-6} : SingularLimits{1e13, 1e4, 1e-9}),
        first_shift_(single && singular == IfSingular::shift ? 0x1p-22 : 0),
        accuracy_(single ? 1e-9 + 4 * first_shift_ : 1e-14) {}

  FactorCost analyse(Csr given) override {
    factors_.reset();
    least_squares_.reset();
    singular_.reset();
    Csr a = widened(std::move(given));
    scaling_ = equilibrate(a);
    const Pivots pivots = suitable_pivots(a);
    const std::uint64_t pattern = hash_of_pattern(a);
    if (a.rows() > 0 && (pattern != pattern_ || pivots != order_.pivots)) order_ = find_order(a, pivots);
    pattern_ = pattern;
    a_ = in_order(a, order_.unknowns);
    return cost_in(order_, suits_ldl());
  }

  void factor() override {
    if (a_.rows() == 0) return;
    // A pivot that is exactly zero is made a rounding error, as it is in most singular matrices anyway.
    for (const double shift : {first_shift_, 2 * first_shift_ + 0x1p-50}) {
      if (suits_ldl()) factors_ = factor_ldl(a_, shift);
      if (factors_ && !is_stable()) factors_.reset();
      if (!factors_ && cost_in(order_, false).fits()) factors_ = factor_lu(a_, shift, order_);
      if (factors_) return;
      require_fit(cost_in(order_, false));
      singular_ = true;
    }
  }

  void solve(void* vector) override {
    auto* given = static_cast<V*>(vector);
    Buffer<V> b(a_.rows());
    for (int64_t k = 0; k < b.size(); ++k)
      b[k] = given[order_.unknowns[k]] * scaling_.rows[order_.unknowns[k]];
    Solution best = refined(factors_.get(), b);
    const double size = length(best.x);
    const bool doubted = !(best.error <= 1e-6 && size <= limits_.growth * length(b));
    if (doubted && !b.empty() && look_if_singular() && if_singular_ == IfSingular::least_squares) {
      // The size is due to null vectors, unless the moderate solution leaves more than those could explain.
      Solution moderate = refined(least_squares(), b);
      if (moderate.error != not_solved &&
          !(best.error <= 1e-6 && length(moderate.residual) * limits_.inverse > size))
        best = std::move(moderate);
    }
    for (int64_t k = 0; k < b.size(); ++k)
      given[order_.unknowns[k]] = best.x[k] * scaling_.cols[order_.unknowns[k]];
  }

  bool is_singular() const override { return singular_.value_or(false); }
  bool has_positive_pivots() const override { return factors_ && factors_->has_positive_pivots(); }

  int64_t bytes() const override {
    return a_.entries() * int64_t{sizeof(V) + 4} + (factors_ ? factors_->bytes() : 0) +
           (least_squares_ && *least_squares_ ? (*least_squares_)->bytes() : 0);
  }

 private:
  struct Solution {
    Buffer<V> x, residual;
    // The least relative change of the entries of A and b that makes x exact (Oettli and Prager, 1964).
    double error = not_solved;
  };

  static Csr widened(Csr a) {
    if (a.value_type() == type_id<V>) return a;
    Csr wide(a.rows(), a.cols(), a.entries(), {MPIMGR_INT32, type_id<V>, 0});
    std::copy_n(a.offsets<int32_t>(), a.rows() + 1, wide.writable_offsets<int32_t>());
    std::copy_n(a.columns<int32_t>(), a.entries(), wide.writable_columns<int32_t>());
    using Single = std::conditional_t<is_complex<V>, std::complex<float>, float>;
    std::copy_n(a.values<Single>(), a.entries(), wide.writable_values<V>());
    return wide;
  }

  static std::uint64_t hash_of_pattern(const Csr& a) {
    std::uint64_t hash = 1;
    for_each_entry(a, [&](int64_t i, int64_t j, int32_t) { hash += mix(i * a.cols() + j); });
    return hash;
  }

  static double length(const Buffer<V>& x) {
    double largest = std::numeric_limits<double>::min(), squares = 0;
    for (const V value : x) largest = std::max(largest, magnitude(value));
    for (const V value : x) squares += std::norm(value / largest);
    return largest * std::sqrt(squares);
  }

  // L D L^H has half the work, but Eigen's works on single entries. Its LU wins where dense blocks are large.
  bool suits_ldl() const {
    return scaling_.hermitian && order_.pivots == Pivots::diagonal && order_.squares < 200 * order_.entries;
  }

  FactorCost cost_in(const EliminationOrder& order, bool ldl) const {
    const double triangles = ldl ? 1 : 2;
    return cost_of(order.unknowns.size(), a_.entries(), is_complex<V>, triangles * order.entries,
                   triangles * order.squares);
  }

  Solution judged(Buffer<V> x, const Buffer<V>& b) const {
    Solution solution{std::move(x), Buffer<V>(b.size()), 0};
    const int32_t *offsets = a_.offsets<int32_t>(), *columns = a_.columns<int32_t>();
    // Where all the terms of a row should vanish, their rounding errors are compared with x as a whole.
    double floor = std::numeric_limits<double>::min();
    for (const V value : solution.x) floor = std::max(floor, 1e-14 * magnitude(value));
    for (int64_t i = 0; i < b.size(); ++i) {
      V left = b[i];
      double terms = magnitude(left) + floor;
      for (int32_t k = offsets[i]; k < offsets[i + 1]; ++k) {
        const V term = times(a_.values<V>()[k], solution.x[columns[k]]);
        left -= term;
        terms += magnitude(term);
      }
      solution.residual[i] = left;
      solution.error = std::isfinite(terms) ? std::max(solution.error, magnitude(left) / terms) : not_solved;
    }
    return solution;
  }

  static Buffer<V> solved(const TriangularFactors& factors, const Buffer<V>& b) {
    Buffer<V> x{std::span<const V>(b)};
    factors.solve(x.data());
    return x;
  }

  Solution refined(const TriangularFactors* factors, const Buffer<V>& b) const {
    if (factors == nullptr) return {Buffer<V>(b.size(), V()), {}};
    Solution best = judged(solved(*factors, b), b);
    constexpr int most_steps = 10;
    for (int step = 0; step < most_steps && best.error > accuracy_; ++step) {
      Buffer<V> x = solved(*factors, best.residual);
      std::transform(x.begin(), x.end(), best.x.begin(), x.begin(), std::plus());
      Solution next = judged(std::move(x), b);
      if (!(next.error < best.error / 2 || length(next.residual) < length(best.residual) / 2)) break;
      best = std::move(next);
    }
    return best;
  }

  Buffer<V> random_vector() const {
    Buffer<V> b(a_.rows());
    for (int64_t i = 0; i < b.size(); ++i) b[i] = static_cast<double>(static_cast<int64_t>(mix(i))) * 0x1p-62;
    return b;
  }

  // Whether factors that were made without pivoting are good enough to refine with.
  bool is_stable() const {
    const Buffer<V> b = random_vector();
    return judged(solved(*factors_, b), b).error <= 1e-9 + accuracy_;
  }

  // The inverse times a random vector is about as long as the inverse's Frobenius norm.
  bool look_if_singular() {
    if (!singular_) singular_ = !(length(solved(*factors_, random_vector())) < limits_.inverse);
    return *singular_;
  }

  const TriangularFactors* least_squares() {
    if (!least_squares_) {
      least_squares_ = factor_least_squares(a_, limits_.damping, [&](const EliminationOrder& order) {
        const FactorCost cost = cost_in(order, false);
        return cost.bytes + static_cast<double>(bytes()) <= cost.available;
      });
    }
    return least_squares_->get();
  }

  IfSingular if_singular_;
  SingularLimits limits_;
  double first_shift_, accuracy_;

  std::uint64_t pattern_ = 0;
  EliminationOrder order_;
  FactorScaling scaling_;
  Csr a_;  // Equilibrated, and in the order.
  std::unique_ptr<TriangularFactors> factors_;
  // These two are found when they are first needed.
  std::optional<bool> singular_;
  std::optional<std::unique_ptr<TriangularFactors>> least_squares_;
};

}  // namespace

std::unique_ptr<LocalFactors> make_local_factors(mpimgr_type type, IfSingular singular) {
  return with_wide_type(type, [&]<class V>(V) -> std::unique_ptr<LocalFactors> {
    return std::make_unique<RefinedFactors<V>>(type != type_id<V>, singular);
  });
}

FactorCost least_factor_cost(int64_t rows, int64_t entries, bool complex) {
  const auto count = static_cast<double>(entries);
  return cost_of(rows, entries, complex, count / 2, count);
}

}  // namespace mpimgr::core
