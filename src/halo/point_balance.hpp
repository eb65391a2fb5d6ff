// A rank for each point, by recursive bisection.
//
// A region is a range of ranks with the points that they will get. It is cut across its widest axis, so that
// each half of its ranks gets its part of the weight. All regions of a level are cut at once, and the points
// stay where they are: the ranks only add up a few numbers a region.
#pragma once

#include "halo/points.hpp"

namespace mpimgr::core {

// The arguments are those of mpimgr_balance_points, and are validated here. It fails on all ranks alike.
void balance_points(Comm& comm, const Points& given, const double* weights, int32_t* destinations);

}  // namespace mpimgr::core
