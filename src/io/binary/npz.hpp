// NumPy's .npz: a zip file of .npy members, which are read as streams.
#pragma once

#include <optional>

#include "io/binary/npy.hpp"
#include "io/files/unpack.hpp"

namespace mpimgr::core::io {

// One member, from its first element on.
class NpzArray {
 public:
  NpzArray(const std::string& path, std::string name, int64_t index, int64_t size);
  NpzArray(const NpzArray&) = delete;

  const NpyHeader& header() const { return header_; }
  // MPIMGR_ERR_FORMAT unless `holds`: "PATH: expected NAME to be WHAT, but it is an array of ...".
  void expect(bool holds, const std::string& what) const;
  // The same, for whole numbers of that shape. next_index() then refuses those outside the range.
  void expect_indices(const std::vector<int64_t>& shape, IndexRange range);

  // Leaves the indices past that many unread, and so unchecked.
  void use_only(int64_t count) { used_ = count; }

  int64_t next_index() {
    if (next_ == indices_.size()) fetch_indices();
    return indices_[next_++];
  }
  void read_values(mpimgr_type value_type, void* values, int64_t count) {
    numbers_->read_values(value_type, values, count);
  }
  // All of a short string, in ASCII.
  std::string read_string();
  // Reads on to the checksum.
  void verify() const { source_->verify(); }

 private:
  void fetch_indices();

  std::string path_, name_;
  std::unique_ptr<Source> source_;
  NpyHeader header_;
  std::optional<NumberReader> numbers_;
  IndexRange range_{};
  Buffer<int64_t> indices_;
  int64_t next_ = 0, fetched_ = 0, used_ = 0;
};

class Npz {
 public:
  explicit Npz(std::string path) : path_(std::move(path)), members_(list_zip(path_)) {}

  const std::string& path() const { return path_; }
  // Names are without ".npy".
  bool has(const std::string& name) const { return find(name) >= 0; }
  std::unique_ptr<NpzArray> open(const std::string& name) const;
  // For a message: "'a.npy' (an array of float64 with the shape (3,)), 'b.txt'".
  std::string describe() const;
  // MPIMGR_ERR_FORMAT if any member's checksum fails.
  void verify() const;

 private:
  int64_t find(const std::string& name) const;

  std::string path_;
  std::vector<ZipMember> members_;
};

}  // namespace mpimgr::core::io
