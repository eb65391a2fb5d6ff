#include "halo/point_balance.hpp"

#include <cmath>

#include "comm/typed.hpp"
#include "comm/validate.hpp"
#include "halo/keyed_points.hpp"

namespace mpimgr::core {
namespace {

// Ranks [first, end). Region r of a level has the halves 2r and 2r + 1 in the next. One rank is its own upper
// half.
struct PointRegion {
  int32_t middle() const { return first + (end - first) / 2; }

  int32_t first, end;
  int64_t weight_before;  // Of the points that go to ranks below `first`.
};

// The search for one region's cut. Each round sorts its undecided points into bins by one key, and decides
// all but those of the bin that the cut falls in.
struct CutSearch {
  int bin_of(int64_t value) const {
    return static_cast<int>((static_cast<std::uint64_t>(value) - static_cast<std::uint64_t>(lowest)) >>
                            shift);
  }

  int64_t weight_below;  // Of the points that are known to go to ranks below the middle.
  int64_t lowest;        // This round's least key.
  int key, shift, cut_bin;
  bool one_point_left;
};

// Sums over a region's points, along one axis. `side` is -1 or 1, as the point is now below the middle rank
// or not.
struct AxisSums {
  double points, place, place_squared, side, place_by_side;
};

// The spread of the points, and more if they are already cut along this axis. So a rebalance keeps its axes
// until a region has grown clearly longer in another direction.
double axis_merit(const AxisSums& sums) {
  if (sums.points == 0) return 0;
  const double mean = sums.place / sums.points;
  const double deviation = std::sqrt(std::max(sums.place_squared / sums.points - mean * mean, 0.0));
  const double covariance = (sums.place_by_side - mean * sums.side) / sums.points;
  return deviation + 0.4 * std::max(covariance, 0.0);
}

class PointBisection {
 public:
  // `region_of` is work space until run() leaves the ranks in it.
  PointBisection(Comm& comm, const KeyedPoints& points, int32_t* region_of)
      : comm_(comm), points_(points), region_of_(region_of) {
    const int64_t leaves = std::bit_ceil<std::uint64_t>(comm.size()), most_cuts = leaves / 2;
    together(comm, [&] {
      require_array(region_of, points.count(), sizeof *region_of, {"destinations", "count"});
      regions_.reserve(leaves);
      searches_.reserve(most_cuts);
      axes_.reserve(most_cuts);
      bounds_.reserve(most_cuts);
      sums_.reserve(most_cuts * points.dimensions());
      histogram_.reserve(most_cuts * bins_for(most_cuts));
      undecided_.reserve(points.count());
      is_upper_.resize(points.count());
    });
  }

  void run() {
    std::fill_n(region_of_, points_.count(), 0);
    regions_.push_back({0, comm_.size(), 0});
    while (regions_.size() < comm_.size()) cut_regions();
    for (int64_t point = 0; point < points_.count(); ++point)
      region_of_[point] = regions_[region_of_[point]].first;
  }

 private:
  // Many bins make few rounds, and few keep the messages short. A later level never has fewer in all.
  static int bins_for(int64_t regions) {
    return static_cast<int>(std::clamp<int64_t>(4096 / std::max<int64_t>(regions, 1), 8, 256));
  }

  void cut_regions() {
    const int64_t regions = regions_.size();
    undecided_.clear();
    for (int64_t point = 0; point < points_.count(); ++point) {
      const PointRegion& region = regions_[region_of_[point]];
      is_upper_[point] = true;
      if (region.end - region.first > 1) undecided_.push_back(point);
    }
    searches_.resize(regions);
    for (int64_t r = 0; r < regions; ++r) searches_[r].weight_below = regions_[r].weight_before;

    bool any_undecided = find_bounds();
    choose_axes();
    for (; any_undecided; any_undecided = find_bounds()) narrow_cuts();

    regions_.resize(2 * regions);
    for (int64_t r = regions - 1; r >= 0; --r) {
      const PointRegion whole = regions_[r];
      regions_[2 * r] = {whole.first, whole.middle(), whole.weight_before};
      regions_[2 * r + 1] = {whole.middle(), whole.end, searches_[r].weight_below};
    }
    for (int64_t point = 0; point < points_.count(); ++point)
      region_of_[point] = 2 * region_of_[point] + (is_upper_[point] ? 1 : 0);
  }

  // Of each region's undecided points. False if there are none on any rank.
  bool find_bounds() {
    bounds_.resize(regions_.size());
    std::fill(bounds_.begin(), bounds_.end(), KeyBounds());
    for (const int64_t point : undecided_) bounds_[region_of_[point]].include(points_, point);
    allreduce(comm_, reinterpret_cast<int64_t*>(bounds_.data()), bounds_.size() * KeyBounds::words,
              MPIMGR_MAX);
    return std::any_of(bounds_.begin(), bounds_.end(), [](const KeyBounds& box) { return !box.empty(); });
  }

  // Adds a point with its place in the region's box, whose longest side counts as 1 so that nothing
  // overflows.
  void add_to_sums(int64_t point) {
    const int32_t r = region_of_[point];
    const int dimensions = points_.dimensions();
    std::array<double, KeyedPoints::most_keys> half_low{};
    double half_side = std::numeric_limits<double>::min();
    for (int axis = 0; axis < dimensions; ++axis) {
      half_low[axis] = KeyedPoints::coordinate_of(bounds_[r].low(axis)) / 2;
      half_side = std::max(half_side, KeyedPoints::coordinate_of(bounds_[r].high(axis)) / 2 - half_low[axis]);
    }
    const double side = comm_.rank() < regions_[r].middle() ? -1 : 1;
    for (int axis = 0; axis < dimensions; ++axis) {
      const double place = (points_.coordinate(point, axis) / 2 - half_low[axis]) / half_side;
      AxisSums& sums = sums_[int64_t{r} * dimensions + axis];
      sums.points += 1;
      sums.place += place;
      sums.place_squared += place * place;
      sums.side += side;
      sums.place_by_side += place * side;
    }
  }

  void choose_axes() {
    const int dimensions = points_.dimensions();
    sums_.resize(regions_.size() * dimensions);
    std::fill(sums_.begin(), sums_.end(), AxisSums{});
    for (const int64_t point : undecided_) add_to_sums(point);
    allreduce(comm_, reinterpret_cast<double*>(sums_.data()), sums_.bytes() / sizeof(double), MPIMGR_SUM);

    // A later axis must be clearly better, or noise would choose among the sides of a cube.
    constexpr double clearly = 1.07;
    axes_.resize(regions_.size());
    for (int64_t r = 0; r < regions_.size(); ++r) {
      const AxisSums* sums = &sums_[r * dimensions];
      axes_[r] = 0;
      for (int axis = 1; axis < dimensions; ++axis) {
        if (axis_merit(sums[axis]) > clearly * axis_merit(sums[axes_[r]])) axes_[r] = axis;
      }
    }
    bcast(comm_, axes_.data(), axes_.size(), 0);  // MPI does not promise every rank the same rounding.
  }

  // Points are ordered along the axis, then along the other axes, and then by their numbers. The round uses
  // the first of those keys that tells any of the undecided points apart.
  void choose_key(int64_t r, int bins) {
    const KeyBounds& box = bounds_[r];
    CutSearch& search = searches_[r];
    const int dimensions = points_.dimensions();
    for (int step = 0; step <= dimensions; ++step) {
      search.key = step < dimensions ? (axes_[r] + step) % dimensions : dimensions;
      if (box.low(search.key) < box.high(search.key)) break;
    }
    search.lowest = box.low(search.key);
    const std::uint64_t span = static_cast<std::uint64_t>(box.high(search.key)) - search.lowest;
    search.one_point_left = span == 0;
    search.shift = static_cast<int>(std::bit_width(span / bins));
  }

  // Each cut aims at its place in the whole weight, not in its region's, so that errors do not add up.
  void find_cut_bin(int64_t r, std::span<const int64_t> weights) {
    const int64_t ranks = comm_.size(), middle = regions_[r].middle(), total = points_.total_weight();
    const int64_t wanted = total / ranks * middle + total % ranks * middle / ranks;
    CutSearch& search = searches_[r];
    if (search.one_point_left) {
      const bool goes_below = 2 * search.weight_below + weights[0] < 2 * wanted;
      search.cut_bin = goes_below ? 1 : -1;
      if (goes_below) search.weight_below += weights[0];
      return;
    }
    for (search.cut_bin = 0; search.cut_bin < std::ssize(weights); ++search.cut_bin) {
      if (search.weight_below + weights[search.cut_bin] > wanted) break;
      search.weight_below += weights[search.cut_bin];
    }
  }

  void narrow_cuts() {
    const int64_t regions = regions_.size();
    const int bins = bins_for(regions);
    const auto bin_of = [&](int64_t point) {
      const CutSearch& search = searches_[region_of_[point]];
      return search.bin_of(points_.key(point, search.key));
    };
    for (int64_t r = 0; r < regions; ++r) choose_key(r, bins);
    histogram_.resize(regions * bins);
    std::fill(histogram_.begin(), histogram_.end(), 0);
    for (const int64_t point : undecided_)
      histogram_[int64_t{region_of_[point]} * bins + bin_of(point)] += points_.weight(point);
    allreduce(comm_, histogram_.data(), histogram_.size(), MPIMGR_SUM);
    for (int64_t r = 0; r < regions; ++r) find_cut_bin(r, std::span(histogram_).subspan(r * bins, bins));

    int64_t kept = 0;
    for (const int64_t point : undecided_) {
      const int bin = bin_of(point), cut_bin = searches_[region_of_[point]].cut_bin;
      is_upper_[point] = bin > cut_bin;
      if (bin == cut_bin) undecided_[kept++] = point;
    }
    undecided_.resize(kept);
  }

  Comm& comm_;
  const KeyedPoints& points_;
  // One element a point.
  int32_t* region_of_;
  Buffer<bool> is_upper_;
  Buffer<int64_t> undecided_;
  // One or a few elements a region, the same on all ranks. All have their room from the start.
  Buffer<PointRegion> regions_;
  Buffer<CutSearch> searches_;
  Buffer<int32_t> axes_;
  Buffer<KeyBounds> bounds_;
  Buffer<AxisSums> sums_;
  Buffer<int64_t> histogram_;
};

}  // namespace

void balance_points(Comm& comm, const Points& given, const double* weights, int32_t* destinations) {
  const KeyedPoints points(comm, given, weights);
  PointBisection(comm, points, destinations).run();
}

}  // namespace mpimgr::core
