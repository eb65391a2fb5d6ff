#include "checkpoint/points_file.hpp"

#include <mpimgr/c/checkpoint.h>

#include "checkpoint/vtkhdf.hpp"
#include "comm/typed.hpp"
#include "parallel_io/rank_team.hpp"

namespace mpimgr::core {
namespace {

constexpr const char* points_array = "VTKHDF/Points";
// VTK's points have three coordinates, so this attribute says how many were given.
constexpr const char* given_dimensions = "Dimensions";

// The items of one rank among those of all.
struct RankItems {
  RankItems(Comm& comm, int64_t local) : all(local), count(local) {
    RankTeam ranks(comm);
    start = ranks.sum_before(count);
    ranks.sum({&all, 1});
  }
  int64_t all, start = 0, count;
};

// Zero for a type that has no fixed number, or is not VTK's.
int64_t corners_of(int32_t type) {
  // From VTK's vertex (1) to its triquadratic hexahedron (29).
  constexpr std::array<int8_t, 30> corners{0,  1,  0, 2, 0, 3, 0, 0, 4, 4,  4,  8,  8,  6, 5,
                                           10, 12, 0, 0, 0, 0, 3, 6, 8, 10, 20, 15, 13, 9, 27};
  return type >= 0 && type < std::ssize(corners) ? corners[type] : 0;
}

void require_valid_cells(const MeshCells& cells, int64_t points, int32_t rank) {
  require_array(cells.types, cells.count, sizeof *cells.types, {"cell_types", "cells"});
  require_array(cells.corners, cells.corner_count, sizeof *cells.corners, {"corners", "corner_count"});
  require(cells.index_base == 0 || cells.index_base == 1, "index_base is ", cells.index_base,
          ", but must be 0 or 1");
  int64_t needed = 0;
  for (int64_t k = 0; k < cells.count; ++k) {
    require(corners_of(cells.types[k]) > 0, "cell_types[", k, "] is ", cells.types[k], " on rank ", rank,
            ", which is not one of VTK's types with a fixed number of points");
    needed += corners_of(cells.types[k]);
  }
  require(needed == cells.corner_count, "rank ", rank, " gives ", cells.corner_count,
          " corners, but its cells have ", needed);
  for (int64_t k = 0; k < cells.corner_count; ++k) {
    require(cells.corners[k] >= cells.index_base && cells.corners[k] - cells.index_base < points, "corners[",
            k, "] is ", cells.corners[k], " on rank ", rank, ", but there are ", points,
            " points (index base ", cells.index_base, ")");
  }
}

// Element k of this rank's is next(k), for rising k.
template <class T, class Next>
Hdf5Array generated_array(const char* name, int64_t all, int64_t start, int64_t count, Next next) {
  const io::NumberType number{
      std::is_signed_v<T> ? io::NumberType::Kind::integer : io::NumberType::Kind::natural, sizeof(T)};
  return {text("VTKHDF/", name), number, {all}, {start}, {count}, [=](std::byte* box) mutable {
            for (int64_t k = 0; k < count; ++k) reinterpret_cast<T*>(box)[k] = static_cast<T>(next(k));
          }};
}

// Without a mesh, each point is a vertex.
template <class Index>
void add_cells(Hdf5Contents& contents, int32_t rank, const MeshCells* mesh, RankItems points, RankItems cells,
               RankItems corners) {
  const auto type_of = [mesh](int64_t k) { return mesh != nullptr ? mesh->types[k] : MPIMGR_CELL_VERTEX; };
  const auto corner = [mesh, points](int64_t k) {
    return mesh == nullptr ? points.start + k
                           : mesh->corners[k] - mesh->index_base + (mesh->global ? 0 : points.start);
  };
  // Each rank writes where its cells end, and rank 0 also where the first starts.
  const int64_t lead = rank == 0 ? 1 : 0;
  const auto offset = [=, end = corners.start](int64_t k) mutable {
    return k < lead ? 0 : end += corners_of(type_of(k - lead));
  };
  contents.arrays.push_back(generated_array<uint8_t>("Types", cells.all, cells.start, cells.count, type_of));
  contents.arrays.push_back(
      generated_array<Index>("Connectivity", corners.all, corners.start, corners.count, corner));
  contents.arrays.push_back(
      generated_array<Index>("Offsets", cells.all + 1, cells.start + 1 - lead, cells.count + lead, offset));
  add_integer(contents, rank, "VTKHDF/NumberOfPoints", points.all);
  add_integer(contents, rank, "VTKHDF/NumberOfCells", cells.all);
  add_integer(contents, rank, "VTKHDF/NumberOfConnectivityIds", corners.all);
}

Hdf5Array array_of_points(const Points& points, RankItems items) {
  constexpr int width = Points::most_dimensions;
  return {points_array,
          io::NumberType::of(MPIMGR_FLOAT64),
          {items.all, width},
          {items.start, 0},
          {items.count, width},
          [&points](std::byte* box) {
            auto* out = reinterpret_cast<double*>(box);
            for (int64_t point = 0; point < points.count; ++point) {
              for (int axis = 0; axis < width; ++axis)
                *out++ = axis < points.dimensions ? points.coordinate(point, axis) : 0;
            }
          }};
}

std::vector<PlacedField> place_on_points(const State& state, int32_t rank, RankItems points,
                                         RankItems cells) {
  std::vector<PlacedField> fields;
  for (const StateField& field : state.fields) {
    const RankItems& items = field.on_cells ? cells : points;
    require(field.domain == nullptr, "the field ", io::quote(field.name), " is on a grid");
    require(field.count == items.count, "the field ", io::quote(field.name), " has ", field.count,
            " items on rank ", rank, ", but there are ", items.count, field.on_cells ? " cells" : " points");
    fields.push_back(
        {&field, field.on_cells ? cell_data : point_data, {items.all}, {items.start}, {items.count}, {1}});
  }
  return fields;
}

PointsInFile find_points(Comm& comm, Hdf5Reader& reader, const char* path) {
  PointsInFile found{0, Points::most_dimensions};
  reader.inspect([&](const Hdf5Index& index) {
    const std::optional<Hdf5Array> array = index.find(points_array);
    if (!array || array->shape.size() != 2 || array->shape[1] != Points::most_dimensions)
      io::refuse_file(path, "expected particles or a mesh, but the file holds no points");
    found.count = array->shape[0];
    const std::vector<int64_t> given = index.integers(points_array, given_dimensions);
    if (given.size() == 1)
      found.dimensions = static_cast<int32_t>(std::clamp<int64_t>(given[0], 1, Points::most_dimensions));
  });
  return bcast(comm, found, 0);
}

}  // namespace

void save_points(Comm& comm, const char* path, const Points& points, const MeshCells* cells,
                 const State& state) {
  const std::array agreed{Agreed{"dimensions", points.dimensions},
                          Agreed{"global_corners", cells != nullptr && cells->global ? 1 : 0}};
  together(comm, agreed, [&] { points.require_layout(); });
  state.require_alike(comm, true);
  const RankItems own_points(comm, points.count);
  together(comm, [&] {
    if (cells != nullptr)
      require_valid_cells(*cells, cells->global ? own_points.all : points.count, comm.rank());
  });
  const RankItems own_cells(comm, cells != nullptr ? cells->count : points.count);
  const RankItems own_corners(comm, cells != nullptr ? cells->corner_count : points.count);
  Hdf5Contents contents;
  std::vector<PlacedField> fields;
  together(comm, [&] {
    fields = place_on_points(state, comm.rank(), own_points, own_cells);
    contents = vtkhdf_contents("UnstructuredGrid");
    contents.arrays.push_back(array_of_points(points, own_points));
    contents.attributes.push_back({points_array, given_dimensions, std::vector<int64_t>{points.dimensions}});
    const bool is_narrow = std::max(own_points.all, own_corners.all) <= INT32_MAX;
    (is_narrow ? add_cells<int32_t> : add_cells<int64_t>)(contents, comm.rank(), cells, own_points, own_cells,
                                                          own_corners);
  });
  save_vtkhdf(comm, path, std::move(contents), fields, state);
}

PointsInFile count_points(Comm& comm, const char* path) {
  return find_points(comm, *open_hdf5(comm, path), path);
}

void load_points(Comm& comm, const char* path, const Points& points, std::byte* coordinates, State& state) {
  together(comm, std::array{Agreed{"dimensions", points.dimensions}}, [&] { points.require_layout(); });
  state.require_alike(comm, false);
  const RankItems items(comm, points.count);
  const std::unique_ptr<Hdf5Reader> reader = open_hdf5(comm, path);
  const PointsInFile found = find_points(comm, *reader, path);
  Hdf5Array array;
  std::vector<PlacedField> fields;
  together(comm, [&] {
    if (found.count != items.all || found.dimensions != points.dimensions) {
      io::refuse_file(path, "expected ", items.all, " points in ", points.dimensions,
                      " dimensions, but the file holds ", found.count, " in ", found.dimensions);
    }
    array = array_of_points(points, items);
    fields = place_on_points(state, comm.rank(), items, items);
  });
  const std::vector<Bytes> boxes = load_vtkhdf(comm, *reader, path, fields, state, {&array, 1});
  for (int64_t point = 0; point < points.count; ++point) {
    std::memcpy(coordinates + point * points.stride,
                boxes[0].data() + point * Points::most_dimensions * sizeof(double), points.point_bytes());
  }
}

}  // namespace mpimgr::core
