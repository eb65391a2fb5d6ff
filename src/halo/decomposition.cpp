#include "halo/decomposition.hpp"

#include <algorithm>

#include "base/mix.hpp"

namespace mpimgr::core {
namespace {

// Tries every way of writing the rank count as a product with one factor a dimension.
class RankGridSearch {
 public:
  // `given` has a zero for each factor that is free.
  RankGridSearch(const std::vector<Axis>& axes, std::vector<int32_t> given, bool column_major, int32_t ranks)
      : axes_(axes), given_(std::move(given)), column_major_(column_major), trial_(axes.size()) {
    for (int32_t factor = 1; factor <= ranks / factor; ++factor) {
      if (ranks % factor != 0) continue;
      divisors_.push_back(factor);
      if (factor != ranks / factor) divisors_.push_back(ranks / factor);
    }
    std::ranges::sort(divisors_, std::greater());
    search(0, ranks);
  }

  // Empty if the given factors allow no product.
  const std::vector<int32_t>& best() const { return best_; }

 private:
  // The boxes that have cells, negated, and then the area of all the boxes' faces.
  using Cost = std::pair<int64_t, __int128>;

  Cost cost() const {
    int64_t cells = 1, filled = 1;
    for (const Axis& axis : axes_) cells *= axis.cells;
    __int128 surface = 0;
    for (std::size_t d = 0; d < axes_.size(); ++d) {
      filled *= std::min<int64_t>(trial_[d], axes_[d].cells);
      surface += static_cast<__int128>(cells / axes_[d].cells) * trial_[d];
    }
    return {-filled, surface};
  }

  // Slow dimensions and large factors come first, so that a tie goes to the faces with the longest runs.
  void search(std::size_t depth, int32_t ranks_left) {
    if (depth == axes_.size()) {
      if (ranks_left != 1 || (!best_.empty() && cost() >= best_cost_)) return;
      best_ = trial_;
      best_cost_ = cost();
      return;
    }
    const std::size_t d = column_major_ ? axes_.size() - 1 - depth : depth;
    for (const int32_t factor : divisors_) {
      if (ranks_left % factor != 0 || (given_[d] != 0 && factor != given_[d])) continue;
      trial_[d] = factor;
      search(depth + 1, ranks_left / factor);
    }
  }

  const std::vector<Axis>& axes_;
  std::vector<int32_t> given_;
  bool column_major_;
  std::vector<int32_t> divisors_, trial_, best_;
  Cost best_cost_;
};

std::vector<Axis> uncut_axes(int32_t dimensions, const int64_t* shape, const mpimgr_domain_options& options) {
  require(dimensions >= 1 && dimensions <= MPIMGR_MAX_DIMENSIONS, "dimensions is ", dimensions,
          ", but must be from 1 to ", MPIMGR_MAX_DIMENSIONS);
  require(shape != nullptr, "shape is NULL");
  require(options.halo >= 0, "options->halo is ", options.halo, ", but may not be negative");
  // Each lap of a halo round the grid is a box of its own in the plan.
  constexpr int64_t most_copies = 1 << 20;
  std::vector<Axis> axes;
  int64_t padded_cells = 1, copies = 1;
  for (int32_t d = 0; d < dimensions; ++d) {
    const Axis axis{.cells = shape[d],
                    .halo = options.halos != nullptr ? options.halos[d] : std::max(options.halo, 1),
                    .periodic = options.periodic != nullptr && options.periodic[d] != 0};
    require(axis.cells > 0, "shape[", d, "] is ", axis.cells, ", but must be positive");
    require(axis.halo >= 0, "options->halos[", d, "] is ", axis.halo, ", but may not be negative");
    constexpr const char* what = "the number of cells";
    padded_cells = checked_multiply(padded_cells, checked_add(axis.cells, 2 * axis.halo, what), what);
    if (axis.periodic) copies *= 1 + 2 * divide_up(axis.halo, axis.cells);
    require(copies <= most_copies, "the halo is ", axis.halo, " wide and shape[", d, "] is ", axis.cells,
            ", so a field would hold more than ", most_copies, " periodic copies of the grid");
    axes.push_back(axis);
  }
  return axes;
}

std::vector<int32_t> ranks_along(const std::vector<Axis>& axes, const mpimgr_domain_options& options,
                                 int32_t ranks) {
  std::vector<int32_t> given(axes.size());
  std::string listed;
  for (std::size_t d = 0; d < axes.size(); ++d) {
    if (options.ranks != nullptr) given[d] = options.ranks[d];
    require(given[d] >= 0, "options->ranks[", d, "] is ", given[d], ", but may not be negative");
    require(given[d] > 0 || options.slabs == nullptr, "options->slabs is set, but options->ranks[", d,
            "] is not");
    listed += text(d == 0 ? "" : " x ", given[d]);
  }
  const RankGridSearch search(axes, given, options.column_major != 0, ranks);
  require(!search.best().empty(), "options->ranks is ", listed, ", but the communicator has ", ranks,
          " ranks");
  return search.best();
}

std::vector<int64_t> even_cuts(int64_t cells, int32_t slabs) {
  std::vector<int64_t> cuts(slabs + 1);
  for (int64_t s = 0; s <= slabs; ++s) cuts[s] = s * (cells / slabs) + std::min(s, cells % slabs);
  return cuts;
}

std::vector<int64_t> given_cuts(int64_t cells, std::span<const int64_t> counts, int32_t dimension) {
  std::vector<int64_t> cuts{0};
  for (const int64_t count : counts) {
    require(count >= 0, "options->slabs holds ", count, ", but a count may not be negative");
    cuts.push_back(checked_add(cuts.back(), count, "the sum of options->slabs"));
  }
  require(cuts.back() == cells, "options->slabs has ", cuts.back(), " cells along dimension ", dimension,
          ", but shape[", dimension, "] is ", cells);
  return cuts;
}

}  // namespace

Decomposition::Decomposition(int32_t ranks, int32_t dimensions, const int64_t* shape,
                             const mpimgr_domain_options& options, const Decomposition* like)
    : axes_(uncut_axes(dimensions, shape, options)),
      corners_(options.corners != 0),
      column_major_(options.column_major != 0) {
  if (like != nullptr) {
    const auto* chosen = options.ranks;
    require(chosen == nullptr || std::count(chosen, chosen + dimensions, 0) == dimensions,
            "options->like is set, so options->ranks may not be");
    require(options.slabs == nullptr, "options->like is set, so options->slabs may not be");
    cut_like(*like, ranks);
    return;
  }
  const std::vector<int32_t> slabs = ranks_along(axes_, options, ranks);
  const int64_t* counts = options.slabs;
  for (int32_t d = 0; d < dimensions; ++d) {
    if (counts == nullptr) {
      axes_[d].cuts = even_cuts(shape[d], slabs[d]);
    } else {
      axes_[d].cuts = given_cuts(shape[d], std::span(counts, slabs[d]), d);
      counts += slabs[d];
    }
  }
}

void Decomposition::cut_like(const Decomposition& other, int32_t ranks) {
  require(other.axes_.size() == axes_.size(), "options->like has ", other.axes_.size(),
          " dimensions, but shape has ", axes_.size());
  int32_t boxes = 1;
  for (std::size_t d = 0; d < axes_.size(); ++d) {
    const Axis& model = other.axes_[d];
    for (const int64_t cut : model.cuts)
      axes_[d].cuts.push_back(cut == model.cells ? axes_[d].cells : std::min(cut, axes_[d].cells));
    boxes *= model.slabs();
  }
  require(boxes == ranks, "options->like has ", boxes, " boxes, but the communicator has ", ranks, " ranks");
}

Subdomain Decomposition::subdomain(int32_t rank) const {
  Subdomain part;
  part.slab.resize(axes_.size());
  for (int64_t d = std::ssize(axes_) - 1; d >= 0; --d) {
    part.slab[d] = rank % axes_[d].slabs();
    rank /= axes_[d].slabs();
  }
  for (std::size_t d = 0; d < axes_.size(); ++d) {
    const Axis& axis = axes_[d];
    part.start.push_back(axis.cuts[part.slab[d]]);
    part.count.push_back(axis.count(part.slab[d]));
    part.padded.push_back(part.count.back() + 2 * axis.halo);
  }
  return part;
}

int32_t Decomposition::rank_at(std::span<const int32_t> slab) const {
  int32_t rank = 0;
  for (std::size_t d = 0; d < axes_.size(); ++d) rank = rank * axes_[d].slabs() + slab[d];
  return rank;
}

std::uint64_t Decomposition::fingerprint() const {
  std::uint64_t state = mix((corners_ ? 2 : 0) + (column_major_ ? 1 : 0));
  const auto add = [&](int64_t value) { state = mix(state + 1 + static_cast<std::uint64_t>(value)); };
  for (const Axis& axis : axes_) {
    add(axis.halo);
    add(axis.periodic ? 1 : 0);
    add(axis.slabs());
    for (const int64_t cut : axis.cuts) add(cut);
  }
  return state;
}

}  // namespace mpimgr::core
