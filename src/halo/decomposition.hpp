// How a structured grid is cut into one box a rank. Each dimension is cut into slabs, and a box is one slab
// of each.
//
//   10 x 4 cells on 3 ranks:  cuts {0, 4, 7, 10} and {0, 4};  rank 1 has start {4, 0} and count {3, 4}.
#pragma once

#include <mpimgr/c/domain.h>

#include <functional>
#include <span>
#include <vector>

#include "base/checked.hpp"

namespace mpimgr::core {

struct Axis {
  int64_t cells = 0, halo = 0;
  bool periodic = false;
  std::vector<int64_t> cuts = {};  // Slab s has the cells from cuts[s] up to cuts[s + 1].

  int32_t slabs() const { return static_cast<int32_t>(cuts.size()) - 1; }
  int64_t count(int32_t slab) const { return cuts[slab + 1] - cuts[slab]; }
};

// One rank's part, with a value for each dimension.
struct Subdomain {
  std::vector<int32_t> slab;
  std::vector<int64_t> start, count, padded;
};

class Decomposition {
 public:
  // Validates the arguments of mpimgr_domain_create.
  Decomposition(int32_t ranks, int32_t dimensions, const int64_t* shape, const mpimgr_domain_options& options,
                const Decomposition* like = nullptr);

  const std::vector<Axis>& axes() const { return axes_; }
  bool corners() const { return corners_; }
  bool column_major() const { return column_major_; }
  // Of each dimension: what `property` gives for its axis.
  template <class F>
  std::vector<int64_t> each(F property) const {
    std::vector<int64_t> values;
    values.reserve(axes_.size());
    for (const Axis& axis : axes_) values.push_back(std::invoke(property, axis));
    return values;
  }

  Subdomain subdomain(int32_t rank) const;
  int32_t rank_at(std::span<const int32_t> slab) const;
  std::uint64_t fingerprint() const;

 private:
  void cut_like(const Decomposition& other, int32_t ranks);

  std::vector<Axis> axes_;
  bool corners_, column_major_;
};

}  // namespace mpimgr::core
