// HDF5 files of arrays that lie in boxes on the ranks. Only file.cpp includes HDF5; without it, every call
// here is MPIMGR_ERR_UNSUPPORTED. Names are paths within the file, such as "VTKHDF/CellData/p".
#pragma once

#include <functional>
#include <optional>

#include "comm/comm.hpp"
#include "io/binary/numbers.hpp"

namespace mpimgr::core {

// One of the last three is its value. GCC 12's std::variant of them is undefined once a copy lacks memory.
struct Hdf5Attribute {
  std::string owner, name;
  std::vector<int64_t> integers = {};
  std::vector<double> reals = {};
  std::string letters = {};
};

// The last axis is the fastest, and there are at most four.
struct Hdf5Array {
  std::string name;
  io::NumberType number;
  std::vector<int64_t> shape, start, count;  // The last two are this rank's box.
  // For a write: fills the box's elements. It is local, and may throw.
  std::function<void(std::byte*)> fill = {};
};

// The same on all ranks, but for the boxes.
struct Hdf5Contents {
  std::vector<std::string> groups;  // Each after its parent.
  std::vector<Hdf5Array> arrays;
  std::vector<Hdf5Attribute> attributes;
};

// Collective set-up. The file is replaced whole or not at all. `path` is read on rank 0 alone.
void write_hdf5(Comm& comm, const char* path, const Hdf5Contents& contents);

// What a file holds, as one process sees it.
class Hdf5Index {
 public:
  virtual ~Hdf5Index() = default;
  // The arrays in a group; none if there is no such group.
  virtual std::vector<std::string> list(const std::string& group) const = 0;
  // Its number and shape. Nothing unless it is an array of integers or real numbers.
  virtual std::optional<Hdf5Array> find(const std::string& name) const = 0;
  // Empty if there is no such attribute.
  virtual std::vector<int64_t> integers(const std::string& owner, const char* attribute) const = 0;
  // All of a small array, converted to that number.
  virtual void read(const std::string& name, io::NumberType number, void* values) const = 0;
};

// All ranks destroy it together.
class Hdf5Reader {
 public:
  virtual ~Hdf5Reader() = default;
  // Collective set-up. Rank 0 alone calls `inspect`, so that a damaged file fails in one place.
  virtual void inspect(FunctionRef<void(const Hdf5Index&)> inspect) = 0;
  // Collective set-up. This rank's box of each array, which inspect() has seen to be there.
  virtual std::vector<Bytes> read(std::span<const Hdf5Array> arrays) = 0;
};

// Collective set-up.
std::unique_ptr<Hdf5Reader> open_hdf5(Comm& comm, const char* path);

}  // namespace mpimgr::core
