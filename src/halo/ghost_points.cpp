#include "halo/ghost_points.hpp"

#include <map>

#include "comm/typed.hpp"
#include "halo/nearby_points.hpp"
#include "partition/partition.hpp"
#include "registry/layouts.hpp"

namespace mpimgr::core {
namespace {

struct RankCloud {
  int64_t count;
  PointBoxes boxes;
};

struct OfferedPoint {
  int64_t index;  // Among all ranks' points.
  Position position, shift;
};

// The images that one rank may need of this rank's points, under one shift.
struct Demand {
  int32_t rank;
  Position shift;
  std::vector<Bounds> regions;  // Where such a point lies before it is shifted.
};

class GhostSearch {
 public:
  GhostSearch(std::span<const RankCloud> clouds, int32_t rank, int dimensions, double cutoff,
              const Position& periods)
      : clouds_(clouds), rank_(rank), dimensions_(dimensions), periods_(periods) {
    // Whoever rounds a distance in another way still finds every pair.
    double largest = cutoff;
    for (const RankCloud& cloud : clouds) {
      for (const Bounds& box : cloud.boxes) {
        for (int axis = 0; axis < dimensions && !box.empty(); ++axis)
          largest = std::max({largest, std::abs(box.low[axis]), std::abs(box.high[axis]), periods[axis]});
      }
    }
    require(largest < 0x1p1000 && cutoff > 0x1p-1000,
            "the points, the periods or the cutoff are out of range");
    reach_ = cutoff + largest * 0x1p-48;
    for (const Bounds& box : clouds[rank].boxes) {
      if (box.empty()) continue;
      own_.include(box.low);
      own_.include(box.high);
    }
  }

  double reach() const { return reach_; }
  const Bounds& own() const { return own_; }

  // By rising rank.
  std::vector<Demand> demands() const {
    std::vector<Demand> all;
    for (int32_t rank = 0; rank < std::ssize(clouds_); ++rank) {
      std::map<Position, std::vector<Bounds>> by_shift;
      for (const Bounds& theirs : clouds_[rank].boxes) {
        for (const Bounds& mine : clouds_[rank_].boxes) {
          if (!theirs.empty() && !mine.empty()) add_overlaps(mine, theirs, by_shift);
        }
      }
      if (rank == rank_) by_shift.erase(Position{});
      for (auto& [shift, regions] : by_shift) all.push_back({rank, shift, std::move(regions)});
    }
    return all;
  }

 private:
  // For each shift that brings some of my box within reach of theirs, that part of mine.
  void add_overlaps(const Bounds& mine, const Bounds& theirs,
                    std::map<Position, std::vector<Bounds>>& by_shift) const {
    constexpr double most_images = 1 << 15;
    Position first{}, images{1, 1, 1};
    for (int axis = 0; axis < dimensions_; ++axis) {
      const double least = theirs.low[axis] - reach_ - mine.high[axis],
                   most = theirs.high[axis] + reach_ - mine.low[axis];
      if (periods_[axis] > 0) {
        first[axis] = std::ceil(least / periods_[axis]);
        images[axis] = std::floor(most / periods_[axis]) - first[axis] + 1;
      }
      if (periods_[axis] > 0 ? images[axis] < 1 : least > 0 || most < 0) return;
    }
    const double count = images[0] * images[1] * images[2];
    require(count <= most_images, "the cutoff and the spread of a rank's points reach over more than ",
            most_images, " periodic images; wrap the points into one period, or lower the cutoff");
    for (int image = 0; image < count; ++image) {
      Position shift{};
      Bounds region = mine;
      for (int axis = 0, rest = image; axis < dimensions_; rest /= static_cast<int>(images[axis++])) {
        shift[axis] = (first[axis] + rest % static_cast<int>(images[axis])) * periods_[axis] + 0.0;
        region.low[axis] = std::max(mine.low[axis], theirs.low[axis] - reach_ - shift[axis]);
        region.high[axis] = std::min(mine.high[axis], theirs.high[axis] + reach_ - shift[axis]);
      }
      by_shift[shift].push_back(region);
    }
  }

  std::span<const RankCloud> clouds_;
  int32_t rank_;
  int dimensions_;
  Position periods_;
  double reach_;
  Bounds own_;
};

// A part of the box that no region touches. Most points lie there, and need no further test.
Bounds untouched_part(Bounds inner, std::span<const Demand> demands, int dimensions) {
  for (const Demand& demand : demands) {
    for (const Bounds& region : demand.regions) {
      double most_kept = -1;
      Bounds best;
      for (int axis = 0; axis < dimensions; ++axis) {
        Bounds below = inner, above = inner;
        below.high[axis] = std::min(inner.high[axis], std::nextafter(region.low[axis], -Bounds::far));
        above.low[axis] = std::max(inner.low[axis], std::nextafter(region.high[axis], Bounds::far));
        for (const Bounds& side : {below, above}) {
          const double width = side.high[axis] - side.low[axis], before = inner.high[axis] - inner.low[axis];
          const double kept = width < 0 ? -1 : width == before ? 1 : width / before;
          if (kept > most_kept) best = side;
          most_kept = std::max(most_kept, kept);
        }
      }
      if (most_kept < 0) return {};
      inner = best;
    }
  }
  return inner;
}

// For each demand, the points that meet it.
std::vector<Buffer<OfferedPoint>> make_offers(const Points& points, int64_t first_index, const Bounds& box,
                                              std::span<const Demand> demands) {
  std::vector<Buffer<OfferedPoint>> offers(demands.size());
  const Bounds inner = untouched_part(box, demands, points.dimensions);
  for (int64_t point = 0; point < points.count && !demands.empty(); ++point) {
    const Position p = position_of(points, point);
    if (inner.holds(p)) continue;
    for (size_t k = 0; k < demands.size(); ++k) {
      if (std::ranges::none_of(demands[k].regions, [&](const Bounds& region) { return region.holds(p); }))
        continue;
      const Position& shift = demands[k].shift;
      offers[k].push_back({first_index + point, {p[0] + shift[0], p[1] + shift[1], p[2] + shift[2]}, shift});
    }
  }
  return offers;
}

}  // namespace

ExchangeTask GhostPoints::copy_task(const Points& owned, const Points& ghosts) {
  if (dimensions_ == 0) fail(MPIMGR_ERR_STATE, "the plan was not made from points");
  require(owned.dimensions == dimensions_, "dimensions is ", owned.dimensions,
          ", but the plan's points have ", dimensions_);
  owned.require_layout();
  ghosts.require_layout();
  if (!point_ || point_->extent != owned.stride) {
    const std::array<int64_t, 1> offset{0}, length{dimensions_};
    copied_.resize(checked_multiply(ghosts.count, owned.stride, "the size of the ghosts"));
    point_ =
        make_struct(std::array<mpimgr_type, 1>{MPIMGR_FLOAT64}, offset.data(), length.data(), owned.stride);
  }
  return {.type = point_, .source = {owned.first}, .target = {copied_.data()}};
}

void GhostPoints::write_shifted(const Points& ghosts, std::byte* coordinates) const {
  const Points copied(dimensions_, copied_.data(), ghosts.count, point_->extent);
  for (int64_t k = 0; k < ghosts.count; ++k) {
    for (int axis = 0; axis < dimensions_; ++axis) {
      const double shifted = copied.coordinate(k, axis) + shifts_[k][axis];
      std::memcpy(coordinates + k * ghosts.stride + axis * sizeof shifted, &shifted, sizeof shifted);
    }
  }
}

ExchangePlan plan_from_points(Comm& comm, const Points& points, double cutoff, const double* periods,
                              GhostPoints& ghosts) {
  Position lengths{};
  RankCloud mine{points.count, {}};
  std::array agreed{Agreed{"dimensions", points.dimensions}, agreed_real("cutoff", cutoff),
                    agreed_real("periods[0]", 0), agreed_real("periods[1]", 0), agreed_real("periods[2]", 0)};
  together(comm, agreed, [&] {
    points.require_finite(comm.rank());
    require(std::isfinite(cutoff) && cutoff > 0, "cutoff is ", cutoff, ", but must be positive and finite");
    for (int axis = 0; periods != nullptr && axis < points.dimensions; ++axis) {
      require(std::isfinite(periods[axis]) && periods[axis] >= 0, "periods[", axis, "] is ", periods[axis],
              ", but must be finite, and zero or more");
      lengths[axis] = periods[axis];
      agreed[2 + axis] = agreed_real(agreed[2 + axis].name, periods[axis]);
    }
    mine.boxes = boxes_round(points, 2 * cutoff);
  });
  const Buffer<RankCloud> clouds = allgather(comm, mine);

  Partition owners;
  std::optional<GhostSearch> search;
  std::vector<Buffer<OfferedPoint>> offers;
  std::vector<Parcel> parcels;
  together(comm, [&] {
    Buffer<int64_t> counts;
    for (const RankCloud& cloud : clouds) counts.push_back(cloud.count);
    owners = Partition::from_sizes(counts);
    search.emplace(clouds, comm.rank(), points.dimensions, cutoff, lengths);
    const std::vector<Demand> demands = search->demands();
    offers = make_offers(points, owners.start(comm.rank()), search->own(), demands);
    for (size_t k = 0; k < offers.size(); ++k) {
      if (!offers[k].empty()) parcels.push_back({demands[k].rank, offers[k].data(), offers[k].size()});
    }
  });
  const Delivered<OfferedPoint> offered = sparse_exchange<OfferedPoint>(comm, parcels);

  Buffer<int64_t> wanted;
  together(comm, [&] {
    offers.clear();
    Bounds bounds = search->own();
    Buffer<Position> positions(offered.values.size());
    for (int64_t k = 0; k < positions.size(); ++k) bounds.include(positions[k] = offered.values[k].position);
    wanted = find_nearby(points, positions, bounds, search->reach());
    Buffer<Position> shifts(wanted.size());
    for (int64_t k = 0; k < wanted.size(); ++k) {
      const OfferedPoint& point = offered.values[wanted[k]];
      shifts[k] = point.shift;
      wanted[k] = point.index;
    }
    ghosts = {points.dimensions, std::move(shifts)};
  });
  return {comm, owners, wanted, sizeof(Position), /*staged=*/true};
}

}  // namespace mpimgr::core
