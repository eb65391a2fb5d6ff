#include "checkpoint/grid_file.hpp"

#include <cmath>

#include "checkpoint/vtkhdf.hpp"
#include "comm/typed.hpp"

namespace mpimgr::core {
namespace {

constexpr size_t image_axes = 3;

const char* group_for(const std::vector<int64_t>& cells, const std::vector<int64_t>& shape) {
  if (shape == cells) return cell_data;
  const auto is_one_more = [](int64_t nodes, int64_t between) { return nodes == between + 1; };
  return std::ranges::equal(shape, cells, is_one_more) ? point_data : other_fields;
}

PlacedField place_on_grid(const Domain& grid, const StateField& field) {
  const Domain& domain = field.domain ? *field.domain : grid;
  const Subdomain& mine = domain.mine();
  const size_t axes = mine.count.size();
  require(std::max(axes, grid.shape().size()) <= image_axes, "a checkpoint holds grids of up to ", image_axes,
          " dimensions; write others as .npy");
  require(&domain.comm() == &grid.comm(), "the domain of the field ", io::quote(field.name),
          " has another communicator");
  require(field.count == cells_in(mine.padded), "the field ", io::quote(field.name), " has ", field.count,
          " cells on rank ", grid.comm().rank(), ", but needs ", cells_in(mine.padded));
  PlacedField placed{&field,
                     group_for(grid.shape(), domain.shape()),
                     {domain.shape().rbegin(), domain.shape().rend()},
                     {mine.start.rbegin(), mine.start.rend()},
                     {mine.count.rbegin(), mine.count.rend()},
                     std::vector<int64_t>(axes)};
  int64_t step = 1;
  for (size_t k = 0; k < axes; ++k) {
    const size_t d = domain.grid().column_major() ? k : axes - 1 - k;
    placed.steps[axes - 1 - d] = step;
    placed.first += domain.grid().axes()[d].halo * step;
    step *= mine.padded[d];
  }
  return placed;
}

std::vector<PlacedField> place_all_on_grid(const Domain& domain, const State& state) {
  std::vector<PlacedField> fields;
  together(domain.comm(), [&] {
    for (const StateField& field : state.fields) fields.push_back(place_on_grid(domain, field));
  });
  return fields;
}

}  // namespace

void save_grid(const Domain& domain, const char* path, const State& state, const double* origin,
               const double* spacing) {
  Comm& comm = domain.comm();
  state.require_alike(comm, true);
  const std::vector<PlacedField> fields = place_all_on_grid(domain, state);
  std::array<double, 2 * image_axes> geometry{0, 0, 0, 1, 1, 1};
  const size_t axes = std::min(domain.shape().size(), image_axes);
  if (origin != nullptr) std::copy_n(origin, axes, geometry.begin());
  if (spacing != nullptr) std::copy_n(spacing, axes, geometry.begin() + image_axes);
  bcast(comm, geometry.data(), std::ssize(geometry), 0);
  Hdf5Contents contents;
  together(comm, [&] {
    std::vector<int64_t> extent(2 * image_axes);
    for (size_t d = 0; d < axes; ++d) {
      const double length = geometry[image_axes + d];
      require(std::isfinite(geometry[d]), "origin[", d, "] is ", geometry[d], ", but must be finite");
      require(std::isfinite(length) && length > 0, "spacing[", d, "] is ", length, ", but must be positive");
      extent[2 * d + 1] = domain.shape()[d];
    }
    contents = vtkhdf_contents("ImageData");
    const auto add_reals = [&](const char* name, std::vector<double> reals) {
      contents.attributes.push_back({.owner = "VTKHDF", .name = name, .reals = std::move(reals)});
    };
    contents.attributes.push_back({"VTKHDF", "WholeExtent", extent});
    add_reals("Origin", std::vector(geometry.begin(), geometry.begin() + image_axes));
    add_reals("Spacing", std::vector(geometry.begin() + image_axes, geometry.end()));
    add_reals("Direction", {1, 0, 0, 0, 1, 0, 0, 0, 1});
  });
  save_vtkhdf(comm, path, std::move(contents), fields, state);
}

void load_grid(const Domain& domain, const char* path, State& state) {
  state.require_alike(domain.comm(), false);
  const std::vector<PlacedField> fields = place_all_on_grid(domain, state);
  load_vtkhdf(domain.comm(), *open_hdf5(domain.comm(), path), path, fields, state);
}

}  // namespace mpimgr::core
