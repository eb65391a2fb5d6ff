// A rank's points as integers, so that every rank draws the same conclusions from sums and extremes of them.
#pragma once

#include <array>
#include <bit>
#include <limits>

#include "halo/points.hpp"

namespace mpimgr::core {

// Each point has one key an axis, which rises with the coordinate. A last key is its number among all ranks'
// points, and tells coinciding points apart.
class KeyedPoints {
 public:
  static constexpr int most_keys = 4;

  // Collective. It validates, and fails on all ranks alike. The arrays are borrowed.
  KeyedPoints(Comm& comm, const Points& points, const double* weights);

  int dimensions() const { return points_.dimensions; }
  int64_t count() const { return weights_.size(); }
  double coordinate(int64_t point, int axis) const { return points_.coordinate(point, axis); }
  int64_t key(int64_t point, int which) const {
    if (which == dimensions()) return first_number_ + point;
    return flip_negative(
        std::bit_cast<int64_t>(coordinate(point, which) + 0.0));  // The sum makes -0 into +0.
  }
  static double coordinate_of(int64_t key) { return std::bit_cast<double>(flip_negative(key)); }

  // In proportion to the caller's, but at least 1, so that weightless points are shared out too.
  int64_t weight(int64_t point) const { return weights_[point]; }
  int64_t total_weight() const { return total_weight_; }

 private:
  // A negative double's bits fall as it rises.
  static int64_t flip_negative(int64_t bits) {
    return bits >= 0 ? bits : bits ^ std::numeric_limits<int64_t>::max();
  }

  Points points_;
  Buffer<int64_t> weights_;
  int64_t first_number_ = 0, total_weight_ = 0;
};

// The extremes of some points' keys. The lows are complemented, so that one maximum over the ranks finds all.
class KeyBounds {
 public:
  static constexpr int words = 2 * KeyedPoints::most_keys;

  KeyBounds() { words_.fill(std::numeric_limits<int64_t>::min()); }

  void include(const KeyedPoints& points, int64_t point) {
    for (int which = 0; which <= points.dimensions(); ++which) {
      const int64_t key = points.key(point, which);
      words_[2 * which] = std::max(words_[2 * which], ~key);
      words_[2 * which + 1] = std::max(words_[2 * which + 1], key);
    }
  }
  int64_t low(int which) const { return ~words_[2 * which]; }
  int64_t high(int which) const { return words_[2 * which + 1]; }
  bool empty() const { return low(0) > high(0); }

 private:
  std::array<int64_t, words> words_;
};

}  // namespace mpimgr::core
