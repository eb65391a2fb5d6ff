#include "parallel_io/shared_draft.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <cstdio>

#include "comm/typed.hpp"

namespace mpimgr::core {

std::string name_for_mpi(const std::string& path, [[maybe_unused]] const io::Descriptor& opened) {
#if defined(MPICH_VERSION) || defined(MPI_ABI_VERSION)
  // MPICH takes whatever precedes a colon for the name of a file system.
  if (path.find(':') != std::string::npos) return opened.proc_path();
#endif
  return path;
}

// A collective write that fails on one rank can leave the others waiting inside MPI. So what can be foreseen
// fails here: a full disk, a limit on file sizes, and a folder that not all ranks see.
void SharedDraft::create(const char* path, int64_t size) {
  struct {
    std::array<char, PATH_MAX> path, draft;
    int64_t size;
  } started{};
  together(comm_, [&] {
    if (comm_.rank() != 0) return;
    require(path != nullptr, "path is NULL");
    output_.emplace(path, io::OutputFile::Writers::several);
    std::snprintf(started.path.data(), PATH_MAX, "%s", path);
    std::snprintf(started.draft.data(), PATH_MAX, "%s", output_->draft().c_str());
    started.size = size;
  });
  bcast(comm_, &started, 1, 0);
  together(comm_, [&] {
    path_ = started.path.data();
    const std::string draft = started.draft.data();
    if (!output_) removal_.emplace(draft);
    if (!opened_.open(draft, O_RDWR))
      io::fail_with_errno(path_, "write from all ranks, which must see its folder");
    name_ = name_for_mpi(draft, opened_);
    if (rlimit limit{};
        getrlimit(RLIMIT_FSIZE, &limit) == 0 && static_cast<rlim_t>(started.size) > limit.rlim_cur) {
      errno = EFBIG;
      io::fail_with_errno(path_, "write");
    }
    if (output_) output_->allocate(started.size);
  });
}

// A failure shows in sync().
void SharedDraft::start_sync() const { sync_file_range(opened_.get(), 0, 0, SYNC_FILE_RANGE_WRITE); }

void SharedDraft::sync() {
  together(comm_, [&] {
    if (fsync(opened_.get()) != 0) io::fail_with_errno(path_, "write");
  });
}

void SharedDraft::commit() {
  together(comm_, [&] {
    if (output_) output_->commit();
  });
}

}  // namespace mpimgr::core
