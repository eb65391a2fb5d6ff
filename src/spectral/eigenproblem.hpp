// K v = value M v as every method sees it: the rows that take part, and when a pair is good enough.
//
// The methods look for the lowest values of B = sign (K - constant I), and "value" means one of B's. The sign
// is -1 for K's highest, and the constant is a Pauli sum's identity term.
#pragma once

#include <optional>
#include <vector>

#include "operator/operator.hpp"

namespace mpimgr::core {

// The arguments of mpimgr_matrix_eigenpairs.
struct EigenRequest {
  int64_t count = 1;
  bool highest = false;
  double tolerance = 0;
  int64_t max_iterations = 0, work_vectors = 0;
  Operator* mass = nullptr;
  std::optional<double> near = {};
  const void* start = nullptr;
  bool has_start = false;  // `start` may be null on a rank without rows.
};

// What rounding is relative to, for one unit vector v: the sizes of |B| |v| and of |v|^T |B| |v|. A large row
// counts only as far as v has a part in it.
struct RoundingScale {
  double product = 0, quotient = 0;
};

struct Eigenpair {
  double value = 0, residual = 0;
  RoundingScale scale = {};  // Zero if the residual is small enough without it.
};

// Why a method stopped.
enum class EigenEnd { converged, limit, rounding, slow, unsolved };

class Eigenproblem {
 public:
  // Collective set-up. Validates the request and both matrices, and fills in the defaults.
  Eigenproblem(Operator& matrix, const EigenRequest& given);

  bool out_of_iterations() const { return multiplies >= request.max_iterations; }
  // Collective. y = B x, which is counted.
  void multiply(const void* x, void* y, const RangeWork* finished = nullptr);

  // Local. Zeroes the rows that constrain() has fixed.
  void clear_fixed(Range range, void* x) const {
    if (free_.size() > 0) space.multiply_elements(range, x, free_[0], x);
  }
  bool is_fixed(int64_t row) const { return is_fixed_ != nullptr && is_fixed_[row] != 0; }
  // Local. Divides by the square root of M's diagonal, which frees a residual of the units of the rows.
  void weigh(Range range, void* out, const void* x) const;
  // Local. It is zero in the fixed rows.
  void fill_random(void* out, std::uint64_t seed) const;
  // Local. One of the caller's start vectors.
  const void* start(int64_t k) const {
    return static_cast<const std::byte*>(request.start) + k * space.local_bytes();
  }

  // Collective. Sets smallest_row and largest_row, and leaves the size of each weighed row in the first of
  // three spare vectors.
  void measure_rows(VectorList spare);
  // Collective. Of x, with that length in M, and with that length of the weighed M x. It needs three spare
  // vectors.
  RoundingScale rounding_scale(const void* x, double length, double weighed_length, VectorList spare);

  // The residual that the tolerance asks for.
  double aimed_residual(double value) const;
  // The largest residual that is put down to rounding, whatever the value.
  double rounding_limit(double scale) const;
  // The largest residual with which a pair has converged, if it can get no smaller.
  double allowed_residual(double value, RoundingScale scale) const;
  // K's value, and the residual relative to it, as the caller is told them.
  std::pair<double, double> reported(const Eigenpair& pair) const;

  Operator& k;
  const Space& space;
  EigenRequest request;  // With the defaults, and with `near` as a value of B.
  Operator* mass;
  double sign, constant;
  int64_t dimension = 0;  // The rows that are not fixed.

  // Estimates, which the methods improve. The norm is B's, and the spread that of its values.
  double norm = 0, spread = 0;
  double smallest_row = -1,
         largest_row = -1;  // Of those that are not zero; negative until they are measured.
  int64_t multiplies = 0;

 private:
  void find_fixed_rows();
  void check_mass();
  double reference(double value) const;
  double zero_level(RoundingScale scale) const { return 4 * space.epsilon() * scale.quotient; }

  const std::uint8_t* is_fixed_ = nullptr;
  mutable WorkVectors free_, weights_;  // One vector each, or none: 1 in the free rows, and as for weigh().
};

// Local. out[i] = change(i, out[i]) on this rank's elements, in complex doubles.
void change_elements(const Space& space, void* out, FunctionRef<Scalar(int64_t, Scalar)> change);
inline Scalar element_of(const Space& space, const void* x, int64_t i) {
  return space.load(static_cast<const std::byte*>(x) + i * space.value_bytes());
}

}  // namespace mpimgr::core
