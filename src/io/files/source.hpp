// The bytes of a file: plain ones from any offset, or those inside a compressed file as a stream.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "io/files/descriptor.hpp"

namespace mpimgr::core::io {

class Source {
 public:
  virtual ~Source() = default;

  // Fills `into` unless the content ends first, and returns the count.
  virtual int64_t read(std::span<char> into) = 0;
  // The file's own bytes, and how many of them lie behind the reader.
  virtual int64_t size() const = 0;
  virtual int64_t position() const = 0;
  // Whether the content can be had from its start only.
  virtual bool is_stream() const = 0;
  // Reads a stream to its end, where its checksum lies. MPIMGR_ERR_FORMAT if the file is damaged.
  virtual void verify() {}
};

// For the message about a file that is none of them.
inline constexpr std::string_view readable_forms =
    "Matrix Market (plain, .gz, .bz2, .xz or SuiteSparse's .tar.gz), plain tables of numbers, PETSc binary, "
    "SciPy's .npz and NumPy's .npy";

// What all who open one file agree on, also over a network.
struct FileIdentity {
  int64_t size = 0, inode = 0, written = 0, changed = 0;
  bool operator==(const FileIdentity&) const = default;
};

// A regular file.
class PlainFile final : public Source {
 public:
  // If there is no such file, the message lists `forms`.
  explicit PlainFile(std::string path, int64_t offset = 0, std::string_view forms = readable_forms);

  int64_t read(std::span<char> into) override;
  int64_t size() const override { return identity_.size; }
  int64_t position() const override { return position_; }
  bool is_stream() const override { return false; }

  // For bytes that the file was seen to hold: MPIMGR_ERR_IO if it has shrunk. Threads may call it at once.
  void read_at(int64_t offset, void* into, int64_t bytes) const;
  // MPIMGR_ERR_IO unless the file has the size that rank 0 saw.
  void require_size(int64_t size, int32_t rank) const;
  // MPIMGR_ERR_IO if another file has taken the path since this one was opened, or its size has changed.
  void require_unchanged() const;

  const std::string& path() const { return path_; }
  const FileIdentity& identity() const { return identity_; }
  const Descriptor& descriptor() const { return file_; }

 private:
  int64_t read_up_to(int64_t offset, std::span<char> into) const;

  std::string path_;
  Descriptor file_;
  FileIdentity identity_;
  int64_t position_;
};

// The start of some text from a file, in quotes and safe to print.
std::string quote(std::string_view text, size_t longest = 60);

// MPIMGR_ERR_FORMAT, as "PATH: CAUSE".
template <class... Pieces>
[[noreturn]] void refuse_file(const std::string& path, const Pieces&... cause) {
  fail(MPIMGR_ERR_FORMAT, path, ": ", cause...);
}

}  // namespace mpimgr::core::io
