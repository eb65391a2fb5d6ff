// One file that all ranks read or write at once, through MPI-IO. Unless it says otherwise, each call here is
// a set-up call: collective, and failing on all ranks alike. All ranks must destroy an object together.
#pragma once

#include <vector>

#include "comm/comm.hpp"
#include "io/files/source.hpp"
#include "parallel_io/shared_draft.hpp"

namespace mpimgr::core {

// This rank's box of an array that starts at the file's byte `begin`. The last axis is the fastest.
struct FileBox {
  int64_t begin = 0, element_size = 0;
  std::vector<int64_t> shape, start, count;

  int64_t bytes() const;
};

class ParallelFile {
 public:
  explicit ParallelFile(Comm& comm) : comm_(comm), draft_(comm) {}
  ParallelFile(const ParallelFile&) = delete;
  ~ParallelFile();

  // For a file that every rank has opened, and that must outlive this object.
  void open(const io::PlainFile& file);
  void read(const FileBox& box, std::byte* elements);

  // Starts a file of that size, which takes its name at commit(); until then an old one stays as it was. The
  // arguments are read on rank 0 alone.
  void create(const char* path, int64_t size);
  // Local, and not after a box has been written.
  void write_at(int64_t offset, std::span<const char> bytes) const;
  void write(const FileBox& box, const std::byte* elements);
  void commit();

 private:
  void open_named(const std::string& name, int mode);
  void transfer(const FileBox& box, FunctionRef<int(MPI_Offset, int, MPI_Status*)> call);
  void check_done(int code, const MPI_Status* status = nullptr, int bytes = 0) const;

  Comm& comm_;
  std::string path_;
  SharedDraft draft_;
  MPI_File file_ = MPI_FILE_NULL;
};

}  // namespace mpimgr::core
