#include "parallel_io/npy_array.hpp"

#include <cstring>

#include "comm/together.hpp"
#include "io/binary/literal.hpp"
#include "io/suffixes.hpp"
#include "parallel_io/npy_type.hpp"
#include "parallel_io/parallel_file.hpp"

namespace mpimgr::core {
namespace {

std::vector<int64_t> to_vector(std::span<const int64_t> numbers) { return {numbers.begin(), numbers.end()}; }

// The box, and all of any further axes of the file's `shape`, with the axes in the order of the file's bytes.
FileBox box_in_file(const ArrayBox& box, const std::vector<int64_t>& shape, bool fortran_order,
                    int64_t element_size) {
  FileBox placed{0, element_size, shape, std::vector<int64_t>(shape.size()), shape};
  std::copy(box.start.begin(), box.start.end(), placed.start.begin());
  std::copy(box.count.begin(), box.count.end(), placed.count.begin());
  if (fortran_order) {
    for (auto* axes : {&placed.shape, &placed.start, &placed.count}) std::reverse(axes->begin(), axes->end());
  }
  return placed;
}

// Whether the file is an array of that type with that many axes. It puts the file's fields in the type's
// order.
bool holds_type(const std::string& path, io::NpyHeader& header, size_t axes, const Type& type) {
  return header.shape.size() >= axes &&
         match_elements(path, header.dtype,
                        {header.shape.begin() + static_cast<int64_t>(axes), header.shape.end()}, type);
}

io::NpyHeader open_npy(const char* path, std::optional<io::PlainFile>& file) {
  require(path != nullptr, "path is NULL");
  file.emplace(path, 0, "NumPy's .npy");
  return io::read_npy_header(file->path(), *file, file->size());
}

bool lies_packed(const io::Dtype& dtype) {
  int64_t end = 0;
  for (const io::Dtype::Run& run : dtype.runs) {
    if (run.offset != std::exchange(end, end + run.count * run.type.size) ||
        run.type.order != std::endian::native)
      return false;
  }
  return end == dtype.size;
}

// Brings elements into the machine's byte order and the runs' order, and closes up their padding, in place.
// `spare` has room for one.
void to_packed_form(const io::Dtype& dtype, std::byte* elements, int64_t count, std::byte* spare) {
  std::byte* out = elements;
  for (int64_t k = 0; k < count; ++k) {
    std::memcpy(spare, elements + k * dtype.size, dtype.size);
    for (const io::Dtype::Run& run : dtype.runs) {
      std::memcpy(out, spare + run.offset, run.count * run.type.size);
      io::swap_if_foreign(run.type, out, run.count);
      out += run.count * run.type.size;
    }
  }
}

// For each axis of box_in_file(), the distance in memory between neighbours, in the file's elements. The
// file's further axes lie within an element of the caller's, so they are the fastest.
std::vector<int64_t> strides_in_memory(const ArrayBox& box, const std::vector<int64_t>& shape,
                                       bool fortran_order) {
  std::vector<int64_t> strides(shape.size());
  const size_t axes = box.shape.size();
  int64_t stride = 1;
  for (size_t axis = strides.size(); axis-- > axes;)
    strides[axis] = std::exchange(stride, stride * shape[axis]);
  for (size_t k = 0; k < axes; ++k) {
    const size_t axis = box.column_major ? k : axes - 1 - k;
    strides[axis] = std::exchange(stride, stride * box.count[axis]);
  }
  if (fortran_order) std::reverse(strides.begin(), strides.end());
  return strides;
}

// Calls visit(place) for each element of a row-major array of these counts, with its place by these strides.
template <class Visit>
void for_each_place(std::span<const int64_t> counts, std::span<const int64_t> strides, int64_t first,
                    const Visit& visit) {
  if (counts.empty()) return visit(first);
  for (int64_t k = 0; k < counts[0]; ++k)
    for_each_place(counts.subspan(1), strides.subspan(1), first + k * strides[0], visit);
}

}  // namespace

void write_npy(Comm& comm, const char* path, const Type& type, const ArrayBox& box, const std::byte* packed,
               std::span<const std::string> field_names) {
  std::string header;
  FileBox placed;
  int64_t data_bytes = type.size;
  Bytes staged;  // If the file's elements do not lie as the caller's do.
  together(comm, [&] {
    std::vector<int64_t> shape = to_vector(box.shape);
    const bool fortran_order = box.column_major && shape.size() > 1;
    for (const int64_t length : shape) data_bytes = checked_multiply(data_bytes, length, "the file's size");
    placed = box_in_file(box, shape, fortran_order, type.size);
    NpyType element = npy_type_of(type, field_names);
    // In Fortran's order, axes at the end of the shape are the slowest. One axis can be a field instead.
    if (fortran_order && element.axes.size() == 1) element = element.as_struct();
    shape.insert(shape.end(), element.axes.begin(), element.axes.end());
    if (fortran_order && !element.axes.empty()) {
      int64_t size = type.size;
      for (const int64_t length : element.axes) size /= length;
      placed = box_in_file(box, shape, fortran_order, size);
      staged.resize(placed.bytes());
      std::byte* to = staged.data();
      for_each_place(placed.count, strides_in_memory(box, shape, fortran_order), 0,
                     [&](int64_t place) { to = std::copy_n(packed + place * size, size, to); });
      packed = staged.data();
    }
    if (comm.rank() != 0) return;
    require(path != nullptr, "path is NULL");
    io::require_npy_suffix(path);
    io::parse_dtype(path, element.as_struct().descr);  // Refuses what could not be read back.
    header = io::npy_header_bytes(element.descr, shape, fortran_order);
  });
  require_same(comm, std::ssize(placed.shape), "the number of the cells' and the grid's axes");
  placed.begin = largest(comm, std::ssize(header));
  ParallelFile file(comm);
  file.create(path, placed.begin + data_bytes);
  together(comm, [&] { file.write_at(0, header); });
  file.write(placed, packed);
  file.commit();
}

void read_npy(Comm& comm, const char* path, const Type& type, const ArrayBox& box, std::byte* packed) {
  std::optional<io::PlainFile> plain;
  io::NpyHeader header;
  FileBox placed;
  std::vector<int64_t> strides;
  Bytes staged, spare;  // Unless the file's elements lie as the caller's do.
  together(comm, [&] {
    header = open_npy(path, plain);
    if (!holds_type(path, header, box.shape.size(), type) ||
        !std::equal(box.shape.begin(), box.shape.end(), header.shape.begin())) {
      io::refuse_file(path, "expected an array of ", describe_elements(type), " with the shape ",
                      io::tuple_literal(to_vector(box.shape)), ", but the file holds ", header.describe());
    }
    placed = box_in_file(box, header.shape, header.fortran_order, header.dtype.size);
    placed.begin = header.data_begin;
    strides = strides_in_memory(box, header.shape, header.fortran_order);
    const bool in_order = std::is_sorted(strides.rbegin(), strides.rend());
    if (!in_order || header.dtype.packed_size() != header.dtype.size) staged.resize(placed.bytes());
    if (!lies_packed(header.dtype)) spare.resize(header.dtype.size);
  });
  std::byte* elements = staged.empty() ? packed : staged.data();
  ParallelFile file(comm);
  file.open(*plain);
  file.read(placed, elements);
  if (!spare.empty())
    to_packed_form(header.dtype, elements, placed.bytes() / header.dtype.size, spare.data());
  if (staged.empty()) return;
  const std::byte* from = staged.data();
  const int64_t size = header.dtype.packed_size();
  for_each_place(placed.count, strides, 0, [&](int64_t place) {
    std::memcpy(packed + place * size, std::exchange(from, from + size), size);
  });
}

int64_t npy_length(Comm& comm, const char* path, const Type& type) {
  std::array length{Agreed{"the file's length", 0}};
  together(comm, length, [&] {
    std::optional<io::PlainFile> plain;
    io::NpyHeader header = open_npy(path, plain);
    if (!holds_type(path, header, 1, type)) {
      io::refuse_file(path, "expected an array of ", describe_elements(type), ", but the file holds ",
                      header.describe());
    }
    length[0].value = header.shape[0];
  });
  return length[0].value;
}

}  // namespace mpimgr::core
