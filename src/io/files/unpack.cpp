#include "io/files/unpack.hpp"

#include "config.hpp"

#if MPIMGR_HAVE_ARCHIVE
#include <archive.h>
#include <archive_entry.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <exception>

namespace mpimgr::core::io {
namespace {

constexpr size_t unpack_block = 1 << 16;

[[noreturn]] void refuse_damaged(const std::string& path, std::string_view cause) {
  refuse_file(path, "expected a complete archive, but the file is damaged or cut off (", cause, ")");
}

void read_to_end(Source& source) {
  std::vector<char> ignored(unpack_block);
  while (source.read(ignored) > 0) continue;
}

// zlib verifies gzip's checksum, which libarchive does not. Any other content passes through as it is.
class Gzip final : public Source {
 public:
  Gzip(std::string path, std::unique_ptr<Source> outer)
      : path_(std::move(path)), outer_(std::move(outer)), input_(unpack_block), wrapped_(at_member()) {
    constexpr int gzip_only = 16 + MAX_WBITS;
    if (wrapped_ && inflateInit2(&stream_, gzip_only) != Z_OK) throw std::bad_alloc();
  }
  Gzip(const Gzip&) = delete;
  ~Gzip() override { inflateEnd(&stream_); }

  int64_t read(std::span<char> into) override { return wrapped_ ? inflate_into(into) : pass_on(into); }
  int64_t size() const override { return outer_->size(); }
  int64_t position() const override { return outer_->position(); }
  bool is_stream() const override { return wrapped_ || outer_->is_stream(); }
  void verify() override {
    if (wrapped_) read_to_end(*this);
    outer_->verify();
  }
  bool is_wrapped() const { return wrapped_; }

 private:
  // Whether that many bytes are at hand, after fetching more if need be.
  bool has_input(size_t bytes) {
    if (stream_.avail_in >= bytes) return true;
    std::copy_n(stream_.next_in, stream_.avail_in, input_.begin());
    stream_.next_in = reinterpret_cast<Bytef*>(input_.data());
    stream_.avail_in += outer_->read(std::span(input_).subspan(stream_.avail_in));
    return stream_.avail_in >= bytes;
  }
  bool at_member() { return has_input(2) && stream_.next_in[0] == 0x1f && stream_.next_in[1] == 0x8b; }

  int64_t pass_on(std::span<char> into) {
    const size_t held = std::min<size_t>(stream_.avail_in, into.size());
    std::copy_n(std::exchange(stream_.next_in, stream_.next_in + held), held, into.begin());
    stream_.avail_in -= held;
    return static_cast<int64_t>(held) + outer_->read(into.subspan(held));
  }

  // Members may follow each other. Anything else after one is ignored, as gzip ignores it.
  int64_t inflate_into(std::span<char> into) {
    size_t done = 0;
    while (done < into.size() && !ended_) {
      if (!has_input(1)) refuse_damaged(path_, "unexpected end of file");
      stream_.next_out = reinterpret_cast<Bytef*>(into.data() + done);
      stream_.avail_out = std::min<size_t>(into.size() - done, INT32_MAX);
      const int status = inflate(&stream_, Z_NO_FLUSH);
      done = reinterpret_cast<char*>(stream_.next_out) - into.data();
      if (status == Z_MEM_ERROR) throw std::bad_alloc();
      if (status != Z_OK && status != Z_STREAM_END)
        refuse_damaged(path_, stream_.msg != nullptr ? stream_.msg : "invalid data");
      if (status == Z_STREAM_END) ended_ = !at_member() || inflateReset(&stream_) != Z_OK;
    }
    return static_cast<int64_t>(done);
  }

  std::string path_;
  std::unique_ptr<Source> outer_;
  std::vector<char> input_;
  z_stream stream_{};
  bool wrapped_, ended_ = false;
};

// A reader of libarchive's, whose failures are exceptions. A failure repeats if the reader is used again.
class ArchiveReader {
 public:
  explicit ArchiveReader(std::string path) : path_(std::move(path)) {
    if (!archive_) throw std::bad_alloc();
  }
  archive* get() const { return archive_.get(); }

  void open(const PlainFile& file) {
    check(archive_read_open_fd(get(), file.descriptor().get(), unpack_block));
  }
  void open(Source& source) {
    source_ = &source;
    block_.resize(unpack_block);
    check(archive_read_open(get(), this, nullptr, pull, nullptr));
  }

  // Null after the last.
  archive_entry* next_member() {
    archive_entry* member = nullptr;
    const int status = archive_read_next_header(get(), &member);
    // A warning is about a member's name or attributes, such as a name that the locale cannot spell.
    if (status != ARCHIVE_WARN) check(status);
    return status == ARCHIVE_EOF ? nullptr : member;
  }

  int64_t read(std::span<char> into) {
    if (failure_) std::rethrow_exception(failure_);
    int64_t total = 0;
    while (total < std::ssize(into) && archive_format(get()) != ARCHIVE_FORMAT_EMPTY) {
      const int64_t count = archive_read_data(get(), into.data() + total, into.size() - total);
      check(count);
      if (count == 0) break;
      total += count;
    }
    return total;
  }

 private:
  // No exception may pass through libarchive.
  static la_ssize_t pull(archive* /*reader*/, void* context, const void** block) {
    auto& self = *static_cast<ArchiveReader*>(context);
    try {
      *block = self.block_.data();
      return self.source_->read(self.block_);
    } catch (...) {
      self.failure_ = std::current_exception();
      return ARCHIVE_FATAL;
    }
  }

  void check(int64_t status) {
    if (failure_) std::rethrow_exception(failure_);
    if (status >= 0) return;
    try {
      if (archive_errno(get()) == ENOMEM)
        fail(MPIMGR_ERR_MEMORY, path_, ": out of memory while unpacking it");
      const char* cause = archive_error_string(get());
      refuse_damaged(path_, quote(cause != nullptr ? cause : "truncated input"));
    } catch (...) {
      failure_ = std::current_exception();
      throw;
    }
  }

  std::string path_;
  Source* source_ = nullptr;
  std::vector<char> block_;
  std::exception_ptr failure_;
  std::unique_ptr<archive, decltype(&archive_read_free)> archive_{archive_read_new(), archive_read_free};
};

// NAME/NAME.mtx, as in the SuiteSparse Collection, whose archives also hold files such as NAME/NAME_b.mtx.
bool is_main_matrix(const std::string& member) {
  const size_t slash = member.rfind('/');
  if (slash == std::string::npos) return false;
  const std::string folder = member.substr(0, slash);
  return member.substr(slash + 1) == folder.substr(folder.rfind('/') + 1) + ".mtx";
}

// Takes one wrapping off another source, if it has that wrapping. The two are apart because a checksum covers
// the whole of a tar file, not just the member that is read.
class Unwrapped final : public Source {
 public:
  enum class Wrapping { compression, tar };

  Unwrapped(const std::string& path, std::unique_ptr<Source> outer, Wrapping wrapping)
      : outer_(std::move(outer)), reader_(path) {
    if (wrapping == Wrapping::tar) {
      archive_read_support_format_tar(reader_.get());
    } else {
      archive_read_support_filter_bzip2(reader_.get());
      archive_read_support_filter_xz(reader_.get());
    }
    archive_read_support_format_raw(reader_.get());
    archive_read_support_format_empty(reader_.get());
    reader_.open(*outer_);
    for (archive_entry* member = reader_.next_member(); is_tar(); member = reader_.next_member()) {
      if (member == nullptr) {
        outer_->verify();
        refuse_file(path,
                    "expected the archive to hold NAME/NAME.mtx; unpack it and name the matrix's own file");
      }
      const char* name = archive_entry_pathname(member);
      if (name != nullptr && is_main_matrix(name)) break;
    }
  }

  int64_t read(std::span<char> into) override { return reader_.read(into); }
  int64_t size() const override { return outer_->size(); }
  int64_t position() const override { return outer_->position(); }
  bool is_stream() const override { return is_wrapped() || outer_->is_stream(); }
  void verify() override {
    if (is_wrapped()) read_to_end(*this);
    outer_->verify();
  }
  bool is_wrapped() const { return is_tar() || archive_filter_count(reader_.get()) > 1; }

 private:
  bool is_tar() const {
    return (archive_format(reader_.get()) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_TAR;
  }

  std::unique_ptr<Source> outer_;
  ArchiveReader reader_;
};

// The member that next_member() last gave. libarchive verifies its checksum at its end.
class Zip final : public Source {
 public:
  explicit Zip(const std::string& path) : file_(path), reader_(path) {
    archive_read_support_format_zip_seekable(reader_.get());
    reader_.open(file_);
  }
  archive_entry* next_member() { return reader_.next_member(); }

  int64_t read(std::span<char> into) override { return reader_.read(into); }
  int64_t size() const override { return file_.size(); }
  int64_t position() const override { return archive_filter_bytes(reader_.get(), -1); }
  bool is_stream() const override { return true; }
  void verify() override { read_to_end(*this); }

 private:
  PlainFile file_;
  ArchiveReader reader_;
};

}  // namespace

std::unique_ptr<Source> open_text(const std::string& path) {
  // Some servers compress a compressed file again.
  constexpr int most_layers = 8;
  std::unique_ptr<Source> source = std::make_unique<PlainFile>(path);
  for (int layer = 0; layer < most_layers; ++layer) {
    auto gzip = std::make_unique<Gzip>(path, std::move(source));
    const bool was_gzip = gzip->is_wrapped();
    auto other = std::make_unique<Unwrapped>(path, std::move(gzip), Unwrapped::Wrapping::compression);
    const bool was_compressed = was_gzip || other->is_wrapped();
    source = std::move(other);
    if (!was_compressed) break;
  }
  return std::make_unique<Unwrapped>(path, std::move(source), Unwrapped::Wrapping::tar);
}

std::vector<ZipMember> list_zip(const std::string& path) {
  std::vector<ZipMember> members;
  Zip zip(path);
  while (archive_entry* member = zip.next_member()) {
    const char* name = archive_entry_pathname(member);
    members.push_back({name != nullptr ? name : "", archive_entry_size(member)});
  }
  return members;
}

std::unique_ptr<Source> open_zip_member(const std::string& path, int64_t index) {
  auto zip = std::make_unique<Zip>(path);
  for (int64_t k = 0; k <= index; ++k) {
    if (zip->next_member() == nullptr) refuse_damaged(path, "a member is missing");
  }
  return zip;
}

}  // namespace mpimgr::core::io

#else

namespace mpimgr::core::io {

std::unique_ptr<Source> open_text(const std::string& path) { return std::make_unique<PlainFile>(path); }

std::vector<ZipMember> list_zip(const std::string& path) {
  fail(MPIMGR_ERR_UNSUPPORTED, path, ": this build has no libarchive, so it reads no .npz files");
}

std::unique_ptr<Source> open_zip_member(const std::string& path, int64_t /*index*/) {
  list_zip(path);
  return nullptr;
}

}  // namespace mpimgr::core::io

#endif
