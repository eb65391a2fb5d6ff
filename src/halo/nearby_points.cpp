#include "halo/nearby_points.hpp"

#include <bit>
#include <numeric>

namespace mpimgr::core {
namespace {

// Cells at least as wide as the reach, so that a near point lies in the same cell or in one beside it. They
// are known by their hashes, so that empty space costs nothing; cells that share one only add comparisons.
class HashedCells {
 public:
  HashedCells(int dimensions, const Bounds& bounds, double reach) : origin_(bounds.low) {
    for (int axis = 0; axis < dimensions; ++axis) {
      scale_[axis] = 1 / std::max(reach * (1 + 0x1p-10), (bounds.high[axis] - bounds.low[axis]) * 0x1p-40);
      for (size_t k = 0, before = steps_.size(); k < before; ++k) {
        steps_.push_back(steps_[k] - factors[axis]);
        steps_.push_back(steps_[k] + factors[axis]);
      }
    }
  }

  // Its upper bits are well stirred.
  std::uint64_t hash(const Position& p) const {
    std::uint64_t sum = 0;
    for (size_t axis = 0; axis < p.size(); ++axis)
      sum += static_cast<std::uint64_t>(static_cast<int64_t>((p[axis] - origin_[axis]) * scale_[axis])) *
             factors[axis];
    return sum;
  }
  // What to add to a cell's hash for its own, and for that of each cell beside it.
  const std::vector<std::uint64_t>& steps() const { return steps_; }

 private:
  static constexpr std::array<std::uint64_t, 3> factors{0xd1b54a32d192ed03U, 0xabc98388fb8fac03U,
                                                        0x8cb92ba72f3d8dd7U};

  Position origin_, scale_{};
  std::vector<std::uint64_t> steps_{0};
};

// For a table of at least that many places, and at least 64.
int hash_shift_for(int64_t places) {
  return 64 - static_cast<int>(std::bit_width(static_cast<std::uint64_t>(places | 63)));
}

Buffer<Position> points_beside(const Points& points, std::span<const Position> positions,
                               const HashedCells& cells) {
  const int shift = hash_shift_for(64 * std::ssize(positions));
  std::vector<bool> is_beside(size_t{1} << (64 - shift));
  for (const Position& position : positions) {
    const std::uint64_t hash = cells.hash(position);
    for (const std::uint64_t step : cells.steps()) is_beside[(hash + step) >> shift] = true;
  }
  Buffer<Position> beside;
  for (int64_t point = 0; point < points.count; ++point) {
    const Position p = position_of(points, point);
    if (is_beside[cells.hash(p) >> shift]) beside.push_back(p);
  }
  return beside;
}

}  // namespace

Buffer<int64_t> find_nearby(const Points& points, std::span<const Position> positions, const Bounds& bounds,
                            double reach) {
  Buffer<int64_t> found;
  if (positions.empty()) return found;
  const HashedCells cells(points.dimensions, bounds, reach);
  const Buffer<Position> beside = points_beside(points, positions, cells);

  // A counting sort by cell.
  const int shift = hash_shift_for(beside.size());
  Buffer<int64_t> starts((int64_t{1} << (64 - shift)) + 1, 0);
  const auto bucket = [shift](std::uint64_t hash) { return static_cast<int64_t>(hash >> shift); };
  for (const Position& p : beside) ++starts[bucket(cells.hash(p))];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  Buffer<Position> sorted(beside.size());
  for (const Position& p : beside) sorted[--starts[bucket(cells.hash(p))]] = p;

  const double scale = 1 / reach;
  for (int64_t k = 0; k < std::ssize(positions); ++k) {
    const Position& p = positions[k];
    const auto is_near = [&](const Position& q) {
      const double x = (p[0] - q[0]) * scale, y = (p[1] - q[1]) * scale, z = (p[2] - q[2]) * scale;
      return x * x + y * y + z * z <= 1;
    };
    const auto has_near_point = [&, hash = cells.hash(p)](std::uint64_t step) {
      const int64_t cell = bucket(hash + step);
      return std::any_of(sorted.data() + starts[cell], sorted.data() + starts[cell + 1], is_near);
    };
    if (std::ranges::any_of(cells.steps(), has_near_point)) found.push_back(k);
  }
  return found;
}

}  // namespace mpimgr::core
