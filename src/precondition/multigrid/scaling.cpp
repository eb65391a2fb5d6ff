#include "precondition/multigrid/scaling.hpp"

#include <cmath>

#include "algebra/transpose.hpp"
#include "comm/typed.hpp"

namespace mpimgr::core {
namespace {

// Looks for a positive vector that a matrix nearly maps to zero.
template <class V>
class SmoothVectorSearch {
 public:
  SmoothVectorSearch(Comm& comm, const LevelRows& rows, double unit)
      : comm_(comm), rows_(rows), arrays_(rows.arrays<V>()), update_(comm, rows) {
    together(comm, [&] {
      diagonal_ = Buffer<V>(rows.rows(), V(unit));
      sizes_.resize(rows.columns());
      for (int32_t i = 0; i < arrays_.rows; ++i) {
        for (int32_t k = arrays_.offsets[i]; k < arrays_.offsets[i + 1]; ++k) {
          if (arrays_.columns[k] == i && arrays_.values[k] != V(0)) diagonal_[i] = arrays_.values[k];
        }
        sizes_[i] = std::abs(diagonal_[i]) / unit;
      }
    });
    update_(sizes_);
  }

  // The diagonal to the power of -1/2 undoes a change of the unknowns' units in a symmetric system, and to
  // the power of -1 a change in the columns alone.
  Buffer<double> power_of_diagonal(int halves) const {
    Buffer<double> vector;
    together(comm_, [&] {
      vector.resize(sizes_.size());
      for (int64_t j = 0; j < vector.size(); ++j) vector[j] = element(j, halves);
    });
    return vector;
  }

  Buffer<double> find() {
    std::array<int64_t, 3> defects{};
    for (int32_t i = 0; i < arrays_.rows; ++i) {
      if (!is_sampled(rows_, comm_.rank(), i)) continue;
      for (int halves = 0; halves < 3; ++halves) {
        const double defect = std::abs(relative_sum(i, [&](int32_t j) { return element(j, halves); }));
        defects[halves] += std::llround(0x1p30 * (defect < 1 ? defect : 1));
      }
    }
    allreduce(comm_, defects.data(), std::ssize(defects), MPIMGR_SUM);
    const int best = defects[1] <= defects[2] ? 1 : 2;
    if (10 * (defects[best] / 9) >= defects[0]) return {};
    Buffer<double> vector = power_of_diagonal(best);
    smooth(vector);
    return vector;
  }

 private:
  double element(int64_t j, int halves) const {
    return halves == 0 ? 1 : halves == 1 ? 1 / std::sqrt(sizes_[j]) : 1 / sizes_[j];
  }

  // (A v)_i over its term from the diagonal.
  template <class Vector>
  double relative_sum(int32_t i, const Vector& vector) const {
    V sum = 0;
    for (int32_t k = arrays_.offsets[i]; k < arrays_.offsets[i + 1]; ++k)
      sum += arrays_.values[k] * vector(arrays_.columns[k]);
    return std::real(sum / diagonal_[i]) / vector(i);
  }

  // The diagonal also shows the mesh and the coefficients. Steps of Jacobi's method take those out again.
  void smooth(Buffer<double>& vector) {
    Buffer<double> next;
    together(comm_, [&] { next.resize(vector.size()); });
    for (int step = 0; step < 30; ++step) {
      for (int32_t i = 0; i < arrays_.rows; ++i) {
        const double defect = relative_sum(i, [&](int32_t j) { return vector[j]; });
        next[i] = vector[i] * std::clamp(1 - 0.7 * defect, 0.7, 4.0);
      }
      update_(next);
      std::swap(vector, next);
    }
  }

  Comm& comm_;
  const LevelRows& rows_;
  LevelRows::Arrays<V> arrays_;
  GhostUpdate update_;
  Buffer<V> diagonal_;
  Buffer<double> sizes_;  // Of the diagonal, over the unit.
};

// Local.
Scaling on_both_sides(Buffer<double> vector) {
  Buffer<double> copy(std::span<const double>(vector.data(), vector.size()));
  return {std::move(copy), std::move(vector)};
}

}  // namespace

Scaling scaling_to_zero_sums(Comm& comm, const LevelRows& rows, bool hermitian, double unit) {
  return with_wide_type(rows.local.value_type(), [&]<class V>(V) {
    Scaling scaling{{}, SmoothVectorSearch<V>(comm, rows, unit).find()};
    if (hermitian) {
      together(comm, [&] { scaling = on_both_sides(std::move(scaling.right)); });
    } else {
      const LevelRows adjoint =
          level_rows_of(comm, transpose(comm, {rows.owners, rows.given.view()}, rows.owners, true));
      scaling.left = SmoothVectorSearch<V>(comm, adjoint, unit).find();
    }
    return scaling;
  });
}

Scaling scaling_to_equal_diagonal(Comm& comm, const LevelRows& rows, double unit) {
  return with_wide_type(rows.local.value_type(), [&]<class V>(V) {
    Scaling scaling{{}, SmoothVectorSearch<V>(comm, rows, unit).power_of_diagonal(1)};
    together(comm, [&] { scaling = on_both_sides(std::move(scaling.right)); });
    return scaling;
  });
}

void scale_entries(LevelRows& rows, const Scaling& scaling) {
  if (scaling.left.empty() && scaling.right.empty()) return;
  with_wide_type(rows.local.value_type(), [&]<class V>(V) {
    const auto [count, offsets, columns, values] = rows.arrays<V>();
    for (int32_t i = 0; i < count; ++i) {
      const double left = scaling.left.empty() ? 1 : scaling.left[i];
      for (int32_t k = offsets[i]; k < offsets[i + 1]; ++k)
        values[k] *= scaling.right.empty() ? left : left * scaling.right[columns[k]];
    }
  });
}

}  // namespace mpimgr::core
