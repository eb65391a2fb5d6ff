#include "io/files/packed_output.hpp"

#include "config.hpp"

#if MPIMGR_HAVE_ARCHIVE
#include <archive.h>
#include <archive_entry.h>

#include <exception>
#endif

namespace mpimgr::core::io {

#if MPIMGR_HAVE_ARCHIVE
namespace {

class ArchiveWriter final : public PackedOutput {
 public:
  ArchiveWriter(std::string path, OutputFile& file, Packing packing)
      : path_(std::move(path)), file_(&file), has_members_(packing == Packing::zip) {
    if (!archive_) throw std::bad_alloc();
    if (has_members_) {
      check(archive_write_set_format_zip(archive_.get()));
      check(archive_write_zip_set_compression_store(archive_.get()));
    } else {
      check(archive_write_set_format_raw(archive_.get()));
      check(archive_write_add_filter(archive_.get(), packing == Packing::gzip    ? ARCHIVE_FILTER_GZIP
                                                     : packing == Packing::bzip2 ? ARCHIVE_FILTER_BZIP2
                                                                                 : ARCHIVE_FILTER_XZ));
      // Without the time, the same content gives the same file.
      if (packing == Packing::gzip)
        check(archive_write_set_filter_option(archive_.get(), "gzip", "timestamp", nullptr));
    }
    check(archive_write_set_bytes_per_block(archive_.get(), 0));  // No padding, and no copy.
    check(archive_write_open(archive_.get(), this, nullptr, push, nullptr));
  }
  // Freeing an unfinished archive writes its end, which would make it look whole.
  ~ArchiveWriter() override {
    file_ = nullptr;
    archive_.reset();
  }

  void begin(const std::string& name, int64_t size) override {
    if (std::exchange(begun_, true) && !has_members_) return;
    const std::unique_ptr<archive_entry, decltype(&archive_entry_free)> member(archive_entry_new(),
                                                                               archive_entry_free);
    if (!member) throw std::bad_alloc();
    constexpr mode_t readable_file = AE_IFREG | 0644;
    archive_entry_set_pathname(member.get(), name.c_str());
    archive_entry_set_mode(member.get(), readable_file);
    if (has_members_) archive_entry_set_size(member.get(), size);
    check(archive_write_header(archive_.get(), member.get()));
  }
  void write(std::span<const char> bytes) override {
    if (!bytes.empty()) check(archive_write_data(archive_.get(), bytes.data(), bytes.size()));
  }
  void finish() override { check(archive_write_close(archive_.get())); }

 private:
  // No exception may pass through libarchive, so a failure waits for check().
  static la_ssize_t push(archive* /*writer*/, void* context, const void* bytes, size_t count) {
    auto& self = *static_cast<ArchiveWriter*>(context);
    try {
      if (self.file_ != nullptr) self.file_->write({static_cast<const char*>(bytes), count});
    } catch (...) {
      self.failure_ = std::current_exception();
      self.file_ = nullptr;
    }
    return static_cast<la_ssize_t>(count);
  }

  void check(int64_t status) const {
    if (failure_) std::rethrow_exception(failure_);
    if (status >= 0) return;
    const char* cause = archive_error_string(archive_.get());
    fail(MPIMGR_ERR_IO, path_, ": cannot write: ", cause != nullptr ? cause : "libarchive failed");
  }

  std::string path_;
  OutputFile* file_;
  bool has_members_, begun_ = false;
  std::exception_ptr failure_;
  std::unique_ptr<archive, decltype(&archive_write_free)> archive_{archive_write_new(), archive_write_free};
};

}  // namespace

std::unique_ptr<PackedOutput> open_packed_output(const std::string& path, OutputFile& file, Packing packing) {
  return std::make_unique<ArchiveWriter>(path, file, packing);
}
#else
std::unique_ptr<PackedOutput> open_packed_output(const std::string& path, OutputFile& /*file*/,
                                                 Packing /*packing*/) {
  fail(MPIMGR_ERR_UNSUPPORTED, path,
       ": this build has no libarchive, so it writes no .npz or compressed files");
}
#endif

}  // namespace mpimgr::core::io
