// The draft of a file that all ranks write at once. Its calls are collective set-up calls, unless they are
// const.
#pragma once

#include <optional>

#include "comm/comm.hpp"
#include "io/files/output.hpp"

namespace mpimgr::core {

// A name by which MPI-IO finds that open file.
std::string name_for_mpi(const std::string& path, const io::Descriptor& opened);

class SharedDraft {
 public:
  explicit SharedDraft(Comm& comm) : comm_(comm) {}

  // Starts a file of that size. The arguments are read on rank 0 alone.
  void create(const char* path, int64_t size);
  // The file's path, and the draft's name for MPI-IO.
  const std::string& path() const { return path_; }
  const std::string& name() const { return name_; }
  // Starts bringing what has been written to the disk, so that this goes on while the rest is prepared.
  void start_sync() const;
  // Brings what each rank has written and closed to the disk.
  void sync();
  // Gives the draft the file's name; until then an old file stays as it was.
  void commit();

 private:
  Comm& comm_;
  std::string path_, name_;
  std::optional<io::OutputFile> output_;        // On rank 0.
  std::optional<io::RemovalOnSignal> removal_;  // Elsewhere: once one rank ends, a launcher kills the others.
  io::Descriptor opened_;
};

}  // namespace mpimgr::core
