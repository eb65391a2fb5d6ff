#include "precondition/direct/scaling.hpp"

#include <cmath>

#include "precondition/direct/wide.hpp"

namespace mpimgr::core {
namespace {

// The power of two near 1 / sqrt(size).
double inverse_root(double size) {
  return size > 0 && std::isfinite(size) ? std::ldexp(1.0, -((std::ilogb(size) + 1) >> 1)) : 1;
}

template <class V>
class Equilibration {
 public:
  explicit Equilibration(Csr& a) : a_(a), values_(a.writable_values<V>()), diagonal_(a.rows(), 0.0) {
    for_each_entry(a, [&](int32_t i, int32_t j, int32_t k) {
      if (i == j) diagonal_[i] = magnitude(values_[k]);
    });
  }

  FactorScaling run() && {
    scaling_ = {Buffer<double>(a_.rows(), 1.0), Buffer<double>(a_.rows(), 1.0), is_hermitian()};
    if (2 * std::ranges::count(diagonal_, 0.0) <= a_.rows()) start_from_diagonal();
    constexpr int most_rounds = 30;
    for (int round = 0; round < most_rounds && balance();) ++round;
    for_each_entry(a_, [&](int32_t i, int32_t j, int32_t k) {
      values_[k] = values_[k] * scaling_.rows[i] * scaling_.cols[j];
    });
    return std::move(scaling_);
  }

 private:
  bool is_hermitian() const {
    const int32_t *offsets = a_.offsets<int32_t>(), *columns = a_.columns<int32_t>();
    bool hermitian = true;
    for_each_entry(a_, [&](int32_t i, int32_t j, int32_t k) {
      if (!hermitian) return;
      const int32_t *last = columns + offsets[j + 1], *at = std::lower_bound(columns + offsets[j], last, i);
      const V mirrored = at != last && *at == i ? conjugate(values_[at - columns]) : V();
      const double size = std::max(magnitude(mirrored), std::min(diagonal_[i], diagonal_[j]));
      hermitian = magnitude(values_[k] - mirrored) <= 1e-13 * size;
    });
    return hermitian;
  }

  // Balancing alone would leave a saddle point's block of tiny entries tiny, since its constraints already
  // give each row an entry near 1.
  void start_from_diagonal() {
    Buffer<double> largest(a_.rows(), 0.0);
    std::ranges::transform(diagonal_, scaling_.rows.begin(), inverse_root);
    for_each_entry(a_, [&](int32_t i, int32_t j, int32_t k) {
      if (diagonal_[i] == 0 && diagonal_[j] != 0)
        largest[i] = std::max(largest[i], magnitude(values_[k]) * scaling_.rows[j]);
    });
    for (int64_t i = 0; i < a_.rows(); ++i) {
      if (diagonal_[i] == 0) scaling_.rows[i] = std::pow(inverse_root(largest[i]), 2);
    }
    std::ranges::copy(scaling_.rows, scaling_.cols.begin());
  }

  // A round of Ruiz's method. Returns whether it changed anything.
  bool balance() {
    Buffer<double> in_row(a_.rows(), 0.0), in_col(a_.rows(), 0.0);
    for_each_entry(a_, [&](int32_t i, int32_t j, int32_t k) {
      const double size = magnitude(values_[k]) * scaling_.rows[i] * scaling_.cols[j];
      in_row[i] = std::max(in_row[i], size);
      in_col[j] = std::max(in_col[j], size);
    });
    bool changed = false;
    for (int64_t i = 0; i < a_.rows(); ++i) {
      const double row = inverse_root(in_row[i]), col = scaling_.hermitian ? row : inverse_root(in_col[i]);
      changed = changed || row != 1 || col != 1;
      scaling_.rows[i] *= row;
      scaling_.cols[i] *= col;
    }
    return changed;
  }

  const Csr& a_;
  V* values_;
  Buffer<double> diagonal_;
  FactorScaling scaling_;
};

}  // namespace

FactorScaling equilibrate(Csr& a) {
  return with_wide_type(a.value_type(), [&]<class V>(V) { return Equilibration<V>(a).run(); });
}

}  // namespace mpimgr::core
