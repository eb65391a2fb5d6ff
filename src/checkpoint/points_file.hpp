// Particles and meshes as VTKHDF's UnstructuredGrid. The ranks' points and cells follow each other in one
// piece, and each particle is a cell too, so that ParaView shows it. Collective set-up calls, which validate;
// c/checkpoint.h has the contracts.
#pragma once

#include "checkpoint/state.hpp"
#include "halo/points.hpp"

namespace mpimgr::core {

// The arguments of mpimgr_mesh_save.
struct MeshCells {
  const int32_t* types;
  int64_t count;
  const int64_t* corners;
  int64_t corner_count;
  int32_t index_base;
  bool global;
};

// Without cells, the points are particles.
void save_points(Comm& comm, const char* path, const Points& points, const MeshCells* cells,
                 const State& state);

struct PointsInFile {
  int64_t count;
  int32_t dimensions;
};
PointsInFile count_points(Comm& comm, const char* path);

// `coordinates` is the memory that `points` describes.
void load_points(Comm& comm, const char* path, const Points& points, std::byte* coordinates, State& state);

}  // namespace mpimgr::core
