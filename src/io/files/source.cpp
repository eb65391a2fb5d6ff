#include "io/files/source.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

namespace mpimgr::core::io {

PlainFile::PlainFile(std::string path, int64_t offset, std::string_view forms)
    : path_(std::move(path)), position_(offset) {
  struct stat status{};
  // Without O_NONBLOCK, opening a pipe would wait for a writer.
  if (!file_.open(path_, O_RDONLY | O_NONBLOCK) || fstat(file_.get(), &status) != 0) {
    const std::string cause = std::generic_category().message(errno);
    fail(MPIMGR_ERR_IO, path_, ": cannot open the file: ", cause, "; the forms that are read are ", forms);
  }
  if (!S_ISREG(status.st_mode)) {
    fail(MPIMGR_ERR_IO, path_, ": expected a file, but this is ",
         S_ISDIR(status.st_mode) ? "a folder (directory)" : "a pipe or a device",
         "; the forms that are read are ", forms);
  }
  const auto nanoseconds = [](const timespec& time) {
    return static_cast<int64_t>(time.tv_sec * std::uint64_t{1'000'000'000} + time.tv_nsec);
  };
  identity_ = {status.st_size, static_cast<int64_t>(status.st_ino), nanoseconds(status.st_mtim),
               nanoseconds(status.st_ctim)};
}

int64_t PlainFile::read_up_to(int64_t offset, std::span<char> into) const {
  int64_t done = 0;
  while (done < std::ssize(into)) {
    const ssize_t count = pread(file_.get(), into.data() + done, into.size() - done, offset + done);
    if (count == 0) break;
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) fail_with_errno(path_, "read");
    done += count;
  }
  return done;
}

int64_t PlainFile::read(std::span<char> into) {
  const int64_t count = read_up_to(position_, into);
  position_ += count;
  return count;
}

void PlainFile::read_at(int64_t offset, void* into, int64_t bytes) const {
  if (read_up_to(offset, {static_cast<char*>(into), static_cast<size_t>(bytes)}) != bytes) {
    fail(MPIMGR_ERR_IO, path_, ": the file became shorter while it was read");
  }
}

void PlainFile::require_size(int64_t size, int32_t rank) const {
  if (identity_.size == size) return;
  fail(MPIMGR_ERR_IO, path_, ": the file has ", identity_.size, " bytes on rank ", rank, " but had ", size,
       " on rank 0; it is changing, or the ranks see different files");
}

void PlainFile::require_unchanged() const {
  const FileIdentity now = PlainFile(path_).identity();
  if (now.inode != identity_.inode || now.size != identity_.size)
    fail(MPIMGR_ERR_IO, path_, ": the file changed while it was read");
}

std::string quote(std::string_view text, size_t longest) {
  constexpr std::string_view hex = "0123456789abcdef";
  std::string out = "'";
  for (const unsigned char c : text.substr(0, longest)) {
    if (c >= ' ' && c <= '~') {
      out += static_cast<char>(c);
    } else {
      out += {'\\', 'x', hex[c / 16], hex[c % 16]};
    }
  }
  return out + (text.size() > longest ? "...'" : "'");
}

}  // namespace mpimgr::core::io
