// A file to be written, as sections. Each is a header, and then data of which the processes hold consecutive
// parts. The formats make sections, and need not know whether the processes write in turn or all at once.
#pragma once

#include <mpimgr/c/builtins.h>

#include <functional>
#include <memory>

#include "base/scalar.hpp"
#include "io/files/output.hpp"
#include "io/files/packed_output.hpp"

namespace mpimgr::core::io {

struct Section {
  std::string name;  // Of a zip file's member.
  std::string header;
  int64_t bytes = 0;   // Of all the data, and
  int64_t offset = 0;  // of the data before this process's. A text knows neither.
  // The next piece of this process's data, which lasts until the next call; at the end, an empty one.
  std::function<std::span<const char>()> next;
  std::shared_ptr<const void> keeps;  // Anything that next() reads and nobody else owns.
};

// Where a process's rows lie in the whole matrix.
struct RowsPlace {
  int64_t rows, entries;  // Of the whole.
  int64_t first_row, first_entry;
};

// Elements [first, first + count) of a vector, or of each of several, whose pieces lie one after another.
struct VectorPiece {
  mpimgr_type value_type;
  const void* values;
  int64_t length, first, count;
  int64_t vectors = 1;

  VectorPiece of_vector(int64_t k) const {
    return {value_type, static_cast<const std::byte*>(values) + k * count * value_size(value_type), length,
            first, count};
  }
};

// Writes sections in order from one process: end to end, which may be compressed, or as a zip file's members.
class SectionWriter {
 public:
  SectionWriter(const std::string& path, Packing packing) : file_(path) {
    if (packing != Packing::none) packed_ = open_packed_output(path, file_, packing);
  }

  void begin(const Section& section) {
    if (packed_) packed_->begin(section.name, std::ssize(section.header) + section.bytes);
    write(section.header);
  }
  void write(std::span<const char> bytes) { packed_ ? packed_->write(bytes) : file_.write(bytes); }
  void commit() {
    if (packed_) packed_->finish();
    file_.commit();
  }

 private:
  OutputFile file_;
  std::unique_ptr<PackedOutput> packed_;
};

}  // namespace mpimgr::core::io
