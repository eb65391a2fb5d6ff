// The options and results of Matrix::eigenpairs and Matrix::exponential. c/spectral.h has the contracts.
#pragma once

#include <mpimgr/c/spectral.h>

#include <mpimgr/cpp/convergence.hpp>
#include <mpimgr/cpp/lengths.hpp>
#include <mpimgr/cpp/matrix_options.hpp>
#include <optional>
#include <span>
#include <vector>

namespace mpimgr {

// Which eigenpairs to find, and how well. Zero stands for a number's default.
struct EigenOptions {
  bool highest = false;             // The highest values, falling, in place of the lowest, rising.
  double tolerance = 0;             // On the relative residual. Default: 1e-8, or 1e-5 in single precision.
  int64_t max_iterations = 0;       // Multiplies, for all the pairs together. Default: 100,000.
  int64_t work_vectors = 0;         // The most besides the eigenvectors. Default: what the method wants.
  bool vectors = true;              // False: only the values are returned.
  AnyMatrix mass = {};              // M, for A v = value M v. It is positive definite, and has A's owners.
  std::optional<double> near = {};  // The values closest to this number, rising.
};

// How well to compute exp(t A) x. Zero stands for a number's default.
struct ExponentialOptions {
  double tolerance = 0;  // On the estimated error over |y|. Default: 1e-10, or 1e-5 in single precision.
  int64_t max_iterations = 0;  // Multiplies. Default: 1,000,000.
  int64_t work_vectors = 0;    // The most besides x and y; at least 5. Default: 31.
};

// What Matrix::eigenpairs returns.
template <class Value>
struct Eigenpairs {
  // This rank's slice of the eigenvector of values[k]. It lies in `vectors`.
  std::span<const Value> vector(size_t k) const {
    if (k >= values.size()) {
      throw ArgumentError("Eigenpairs::vector: k is " + std::to_string(k) + ", but there are " +
                          std::to_string(values.size()) + " pairs");
    }
    const size_t length = vectors.size() / values.size();
    return std::span(vectors).subspan(k * length, length);
  }

  // Every rank has all the values, and its slices of the vectors, one after another. They are orthonormal in
  // M.
  std::vector<double> values;
  std::vector<Value> vectors;
  Convergence convergence;
};

namespace detail {

template <class Value, class Square>
Eigenpairs<Value> eigenpairs(const Square& matrix, int64_t count, const EigenOptions& options,
                             std::span<const Value> start) {
  Eigenpairs<Value> pairs;
  together(matrix.comm().handle(), "Matrix::eigenpairs", [&] {
    // The library refuses a count that is out of range, with a better message than a vector's.
    const int64_t room = count >= 0 && count <= matrix.rows() ? count : 1;
    pairs.values.resize(room);
    if (!start.empty() && room == count)
      check_lengths("Matrix::eigenpairs", {{"start", start.size(), count * matrix.local_rows()}});
    if (!options.vectors || room == 0) return;
    if (matrix.local_rows() > INT64_MAX / room) throw std::bad_alloc();
    pairs.vectors.resize(room * matrix.local_rows());
  });
  const mpimgr_eigen_options given{sizeof(mpimgr_eigen_options),
                                   options.highest ? 1 : 0,
                                   options.tolerance,
                                   options.max_iterations,
                                   options.work_vectors,
                                   options.mass.handle(),
                                   options.near ? &*options.near : nullptr,
                                   start.empty() ? nullptr : start.data()};
  check(reporting(pairs.convergence, [&](auto* report) {
    return mpimgr_matrix_eigenpairs(matrix.handle(), count, &given, pairs.values.data(),
                                    options.vectors ? pairs.vectors.data() : nullptr, report);
  }));
  return pairs;
}

inline Convergence exponential(mpimgr_matrix* matrix, const void* t, const void* x, void* y,
                               const ExponentialOptions& options) {
  const mpimgr_exponential_options given{sizeof(mpimgr_exponential_options), options.tolerance,
                                         options.max_iterations, options.work_vectors};
  Convergence convergence;
  check(reporting(convergence,
                  [&](auto* report) { return mpimgr_matrix_exponential(matrix, t, x, y, &given, report); }));
  return convergence;
}

}  // namespace detail
}  // namespace mpimgr
