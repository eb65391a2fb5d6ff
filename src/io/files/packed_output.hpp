// Writing a zip file or a compressed one, through libarchive. A zip file's members are stored, not
// compressed.
#pragma once

#include <memory>

#include "io/files/output.hpp"

namespace mpimgr::core::io {

enum class Packing : int32_t { none, zip, gzip, bzip2, xz };

class PackedOutput {
 public:
  virtual ~PackedOutput() = default;
  // Starts a zip file's member of exactly that size. A compressed file just goes on.
  virtual void begin(const std::string& name, int64_t size) = 0;
  virtual void write(std::span<const char> bytes) = 0;
  virtual void finish() = 0;
};

// `file` must outlive the result. MPIMGR_ERR_UNSUPPORTED in a build without libarchive.
std::unique_ptr<PackedOutput> open_packed_output(const std::string& path, OutputFile& file, Packing packing);

}  // namespace mpimgr::core::io
