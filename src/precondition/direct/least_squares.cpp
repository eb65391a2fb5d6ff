#include "precondition/direct/least_squares.hpp"

#include "precondition/direct/wide.hpp"

namespace mpimgr::core {
namespace {

template <class V>
Csr augmented(const Csr& a, double damping) {
  Buffer<int32_t> rows, columns;
  Buffer<V> values;
  const auto add = [&](int32_t i, int32_t j, V value) {
    rows.push_back(i);
    columns.push_back(j);
    values.push_back(value);
  };
  const auto n = static_cast<int32_t>(a.rows());
  for (int32_t i = 0; i < 2 * n; ++i) add(i, i, i < n ? damping : -damping);
  for_each_entry(a, [&](int32_t i, int32_t j, int32_t k) {
    add(i, n + j, a.values<V>()[k]);
    add(n + j, i, conjugate(a.values<V>()[k]));
  });
  const Triplets all{rows.size(), rows.data(), columns.data(), values.data(), a.format()};
  return from_triplets(2 * a.rows(), 2 * a.rows(), {&all, 1}, a.format());
}

template <class V>
class LeastSquaresFactors final : public TriangularFactors {
 public:
  LeastSquaresFactors(std::unique_ptr<TriangularFactors> factors, Buffer<int32_t> unknowns)
      : factors_(std::move(factors)), unknowns_(std::move(unknowns)) {}

  void solve(void* x) const override {
    const int64_t n = unknowns_.size() / 2;
    Buffer<V> both(2 * n);
    for (int64_t k = 0; k < 2 * n; ++k) both[k] = unknowns_[k] < n ? static_cast<V*>(x)[unknowns_[k]] : V();
    factors_->solve(both.data());
    for (int64_t k = 0; k < 2 * n; ++k) {
      if (unknowns_[k] >= n) static_cast<V*>(x)[unknowns_[k] - n] = both[k];
    }
  }
  int64_t bytes() const override { return factors_->bytes(); }

 private:
  std::unique_ptr<TriangularFactors> factors_;
  Buffer<int32_t> unknowns_;
};

}  // namespace

std::unique_ptr<TriangularFactors> factor_least_squares(
    const Csr& a, double damping, FunctionRef<bool(const EliminationOrder&)> affordable) {
  return with_wide_type(a.value_type(), [&]<class V>(V) -> std::unique_ptr<TriangularFactors> {
    const Csr both = augmented<V>(a, damping);
    EliminationOrder order = find_order(both, Pivots::any);
    auto factors = affordable(order) ? factor_lu(in_order(both, order.unknowns), 0, order) : nullptr;
    if (!factors) return nullptr;
    return std::make_unique<LeastSquaresFactors<V>>(std::move(factors), std::move(order.unknowns));
  });
}

}  // namespace mpimgr::core
