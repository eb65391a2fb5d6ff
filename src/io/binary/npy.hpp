// The header of NumPy's .npy file: a magic string, a version, a length, and a dictionary of the element type,
// the order and the shape. The elements follow it without a gap.
#pragma once

#include <vector>

#include "io/binary/numbers.hpp"

namespace mpimgr::core::io {

inline constexpr std::string_view npy_magic = "\x93NUMPY";

// An element, as its fields and as the sequence of its scalars.
//
//   [('x', '<f8', (3,)), ('', '|V4'), ('id', '>i4')]   is 3 float64 at 0 and 1 int32 at 28, in 32 bytes
struct Dtype {
  struct Run {
    NumberType type;
    int64_t offset, count;
  };
  struct Field;
  std::vector<Field> fields;  // Of a struct, without its padding.
  std::vector<Run> runs;      // In the order of the fields.
  int64_t size = 0;
  std::string name;  // For messages: "struct{x: float64[3], id: int32}".

  // Null unless the element is one number.
  const NumberType* number() const;
  // Without the padding.
  int64_t packed_size() const;
  // Renews the runs of a struct whose fields have changed their order.
  void list_runs();
};

struct Dtype::Field {
  std::string name;
  int64_t offset;
  std::vector<int64_t> shape;
  Dtype type;
};

// Whether a field has a name of its own, and not f0, f1 and so on by its place.
bool is_given_name(std::string_view name, size_t place);

// `descr` is as a header has it, quotes included. MPIMGR_ERR_FORMAT for objects, dates and the like.
Dtype parse_dtype(const std::string& path, std::string_view descr);
// The descr of `length` characters, or of one scalar of any other type: "'<f8'".
std::string descr_of(NumberType type, int64_t length = 1);

struct NpyHeader {
  Dtype dtype;
  std::vector<int64_t> shape;
  bool fortran_order = false;
  int64_t count = 0;  // Of elements.
  int64_t data_begin = 0;

  // "an array of float64 with the shape (4, 5)"
  std::string describe() const;
};

// Leaves the source at the first element. `size` is that of the whole .npy, which must hold all the elements.
// `path` starts each message.
NpyHeader read_npy_header(const std::string& path, Source& source, int64_t size);

// The bytes before the first element.
std::string npy_header_bytes(const std::string& descr, const std::vector<int64_t>& shape,
                             bool fortran_order = false);

}  // namespace mpimgr::core::io
