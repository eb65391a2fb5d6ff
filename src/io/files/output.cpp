#include "io/files/output.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <charconv>
#include <chrono>
#include <climits>
#include <cstdio>

namespace mpimgr::core::io {
namespace {

// Paths are strings here, since libstdc++ 12's std::filesystem::path crashes when an allocation fails.
std::string folder_of(const std::string& absolute) { return absolute.substr(0, absolute.rfind('/') + 1); }

// The number of the descriptor that a path such as /dev/fd/1 stands for, or -1.
int descriptor_named(const std::string& absolute) {
  const std::string folder = folder_of(absolute);
  struct stat found{}, descriptors{};
  int number = -1;
  if (stat(folder.c_str(), &found) == 0 && stat("/proc/self/fd", &descriptors) == 0 &&
      found.st_dev == descriptors.st_dev && found.st_ino == descriptors.st_ino) {
    std::from_chars(absolute.data() + folder.size(), absolute.data() + absolute.size(), number);
  }
  return number;
}

// An absolute path. Unlike realpath(), this follows a link whose target does not exist yet, and stops at an
// open descriptor.
std::string follow_links(const std::string& name) {
  std::array<char, PATH_MAX> found{};
  std::string path = name;
  if (!path.starts_with('/')) {
    if (getcwd(found.data(), found.size()) == nullptr) fail_with_errno(name, "write");
    path = text(found.data(), "/", name);
  }
  constexpr int most_links = 40;
  for (int links = 0; links < most_links; ++links) {
    const ssize_t length = readlink(path.c_str(), found.data(), found.size());
    if (length < 0 || descriptor_named(path) >= 0) return path;
    path = text(found[0] == '/' ? "" : folder_of(path), std::string_view(found.data(), length));
  }
  errno = ELOOP;
  fail_with_errno(name, "write");
}

}  // namespace

OutputFile::OutputFile(std::string path, Writers writers)
    : path_(std::move(path)), target_(follow_links(path_)) {
  struct stat old{};
  const bool exists = stat(target_.c_str(), &old) == 0;
  if (exists && (!S_ISREG(old.st_mode) || descriptor_named(target_) >= 0)) {
    if (writers == Writers::several && !S_ISDIR(old.st_mode)) {
      fail(MPIMGR_ERR_IO, path_,
           ": cannot write: all ranks write this form at once, so it needs a regular file");
    }
    // Opening a descriptor's file anew would lose its position, and that it appends.
    const bool opened =
        S_ISREG(old.st_mode) ? file_.duplicate(descriptor_named(target_)) : file_.open(path_, O_WRONLY);
    if (!opened) fail_with_errno(path_, "write");
    target_.clear();
    return;
  }
  if (exists && access(target_.c_str(), W_OK) != 0) fail_with_errno(path_, "write");
  if (writers == Writers::several || !file_.open(folder_of(target_), O_WRONLY | O_TMPFILE)) name_draft();
  if (exists) fchmod(file_.get(), old.st_mode & ACCESSPERMS);  // Some file systems have no modes to keep.
}

OutputFile::~OutputFile() {
  if (!draft_.empty()) unlink(draft_.c_str());
}

// Creates the draft, or links the nameless one. Not by mkstemp, whose file ignores the umask.
void OutputFile::name_draft() {
  const bool nameless = file_.get() >= 0;
  for (;;) {
    // No name is used twice, since another client of a network file system may remember the file that had it.
    const int64_t now = std::chrono::system_clock::now().time_since_epoch().count();
    std::string name = text(folder_of(target_), ".mpimgr-", getpid(), "-", now);
    removal_.emplace(name);
    if (nameless ? linkat(AT_FDCWD, file_.proc_path().c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0
                 : file_.open(name, O_WRONLY | O_CREAT | O_EXCL)) {
      draft_ = std::move(name);
      return;
    }
    if (errno != EEXIST) fail_with_errno(path_, "write");
  }
}

void OutputFile::write(std::span<const char> bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(file_.get(), bytes.data(), bytes.size());
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) fail_with_errno(path_, "write");
    bytes = bytes.subspan(count);
  }
}

void OutputFile::allocate(int64_t bytes) {
  int result = 0;
  do {
    result = fallocate(file_.get(), 0, 0, bytes);
  } while (result != 0 && errno == EINTR);
  if (result != 0 && errno == EOPNOTSUPP) result = ftruncate(file_.get(), bytes);
  if (result != 0) fail_with_errno(path_, "write");
}

void OutputFile::commit() {
  if (target_.empty()) return;
  // A network file system may report a full disk only now.
  if (fsync(file_.get()) != 0) fail_with_errno(path_, "write");
  if (draft_.empty()) name_draft();
  // A folder that may be written but not listed cannot be opened, and so not synced.
  Descriptor folder;
  if (!folder.open(folder_of(target_), O_RDONLY | O_DIRECTORY) && errno != EACCES)
    fail_with_errno(path_, "write");
  if (!file_.close() || std::rename(draft_.c_str(), target_.c_str()) != 0) fail_with_errno(path_, "write");
  draft_.clear();
  removal_.reset();
  // The new name survives a power cut only once its folder is on the disk. Some file systems sync no folders.
  if (folder.get() >= 0 && fsync(folder.get()) != 0 && errno != EINVAL && errno != ENOTSUP)
    fail_with_errno(path_, "sync the folder of the file that was written");
}

}  // namespace mpimgr::core::io
