// What the VTKHDF files of grids, particles and meshes share.
//
//   VTKHDF                  its attributes say which of them it is
//   VTKHDF/PointData/NAME   a field, with the first index of a grid fastest, and then an axis of components
//   VTKHDF/CellData/NAME
//   VTKHDF/FieldData/NAME   a number
//   Fields/NAME             a field that VTK has no place for, such as one on a grid's faces
#pragma once

#include <array>

#include "checkpoint/hdf5/file.hpp"
#include "checkpoint/state.hpp"

namespace mpimgr::core {

inline constexpr const char *point_data = "VTKHDF/PointData", *cell_data = "VTKHDF/CellData",
                            *other_fields = "Fields";

// This rank's box of a field, of up to three axes, in the file and in memory.
struct PlacedField {
  const StateField* field;
  const char* group;
  std::vector<int64_t> shape, start, count;  // The slowest in the file first.
  std::vector<int64_t> steps;                // In memory, counted in items.
  int64_t first = 0;                         // The box's first item in memory.
};

// Local. The start of a file of that type, such as "ImageData".
Hdf5Contents vtkhdf_contents(const char* type);
// Local. Adds an array of one integer, which rank 0 writes.
void add_integer(Hdf5Contents& contents, int32_t rank, std::string name, int64_t value);

// Collective set-up. Adds the fields and the state's numbers to the contents, and writes them.
void save_vtkhdf(Comm& comm, const char* path, Hdf5Contents contents, std::span<const PlacedField> fields,
                 const State& state);

// Collective set-up. Fills the fields, from whichever group holds each, and replaces the state's numbers. It
// also returns the boxes of the `others`. A failure changes nothing.
std::vector<Bytes> load_vtkhdf(Comm& comm, Hdf5Reader& reader, const char* path,
                               std::span<const PlacedField> fields, State& state,
                               std::span<const Hdf5Array> others = {});

}  // namespace mpimgr::core
