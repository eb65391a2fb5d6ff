// An array that lies in boxes on the ranks, as one .npy file that does not depend on how it was cut. These
// are set-up calls: collective, and failing on all ranks alike. None makes a Call.
#pragma once

#include <span>

#include "comm/comm.hpp"
#include "registry/type.hpp"

namespace mpimgr::core {

// The ranks are trusted to agree on the shape and the order, and their boxes to lie inside the shape.
struct ArrayBox {
  std::span<const int64_t> shape;
  std::span<const int64_t> start, count;  // This rank's box, which may be empty.
  bool column_major = false;              // Of the box in memory, and of a file that is written.
};

// `packed` is the box's elements in their packed form. The boxes tile the array. A failure keeps an old file.
// `path` and `field_names` are read on rank 0 alone. Elements that are arrays add their axes to the file's
// shape, except that in a column-major file one axis is a field.
void write_npy(Comm& comm, const char* path, const Type& type, const ArrayBox& box, const std::byte* packed,
               std::span<const std::string> field_names = {});

// The file may be in either order and byte order. Its elements, with any axes past the shape's, must match
// the type as match_elements() says. Anything else is MPIMGR_ERR_FORMAT.
void read_npy(Comm& comm, const char* path, const Type& type, const ArrayBox& box, std::byte* packed);

// The length of a file that read_npy() would take as an array of one axis.
int64_t npy_length(Comm& comm, const char* path, const Type& type);

}  // namespace mpimgr::core
