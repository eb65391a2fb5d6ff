// The steps that iterative methods take on a run of a vector's elements, in SIMD and on one thread.
//
// No step fuses a multiply with an add, and the end of a run takes the same instructions as its middle. So an
// element's result does not depend on the processor, nor on where a vector is cut into runs or ranks.
#pragma once

#include <mpimgr/c/builtins.h>

#include <complex>
#include <cstdint>
#include <span>

namespace mpimgr::core {

// A coefficient or a sum for vectors of any value type. Real vectors ignore the imaginary part.
using Scalar = std::complex<double>;

struct Term {
  Scalar factor;
  const void* vector;
};

using VectorList = std::span<void* const>;

// out[j] = the sum over i of weight(i, j) in[i], for all j at once, so the two lists may share vectors.
struct Rotation {
  // Of each input that a rotation copies at a time.
  static constexpr std::int64_t piece_bytes = 512;

  VectorList in, out;
  // Reals of the vectors' precision, in.size() for each j; if they are complex, twice as many.
  const void* weights;
  bool complex_weights;
};

// For one value type. All work on the elements from `first` up to `last`.
struct VectorSteps {
  // out = the sum of the terms, from the left; zero if there are none. `out` may be one of the first three.
  void (*combine)(void* out, std::span<const Term> terms, std::int64_t first, std::int64_t last);
  // out[i] = d[i] x[i]. `out` may be either.
  void (*multiply_elements)(void* out, const void* d, const void* x, std::int64_t first, std::int64_t last);
  // The sum of conj(x[i]) y[i], in double precision.
  Scalar (*dot)(const void* x, const void* y, std::int64_t first, std::int64_t last);
  // Adds the dot of xs[i] and ys[j] to number i + j xs.size() of `sums`, which is two doubles if it is
  // complex.
  void (*add_dots)(VectorList xs, VectorList ys, std::int64_t first, std::int64_t last, double* sums);
  // `scratch` has a piece for each real of one output's weights.
  void (*rotate)(const Rotation& rotation, std::int64_t first, std::int64_t last, void* scratch);
};

VectorSteps vector_steps(mpimgr_type type);

}  // namespace mpimgr::core
