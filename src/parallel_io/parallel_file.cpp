#include "parallel_io/parallel_file.hpp"

#include <climits>

#include "comm/typed.hpp"
#include "io/one_file.hpp"
#include "parallel_io/rank_team.hpp"
#include "registry/mpi_objects.hpp"

namespace mpimgr::core {
namespace {

// MPI-IO counts in int.
constexpr int64_t bytes_a_call = int64_t{1} << 28;

// Where a box lies: its first byte, and unless it is all in one piece, a datatype for the rest.
struct FileView {
  MPI_Offset first = 0;
  OwnedDatatype layout;
};

bool is_one_piece(const FileBox& box) {
  size_t axis = 0;
  while (axis < box.count.size() && box.count[axis] == 1) ++axis;
  for (++axis; axis < box.count.size(); ++axis) {
    if (box.count[axis] != box.shape[axis]) return false;
  }
  return true;
}

void make_view(const FileBox& box, FileView& view) {
  if (box.bytes() == 0) return;
  view.first = box.begin;
  const bool one_piece = is_one_piece(box);
  const auto as_int = [](int64_t count) {
    require(count <= INT_MAX, "a rank's box is ", count, " long, but MPI-IO's limit is ", INT_MAX);
    return static_cast<int>(count);
  };
  if (!one_piece) check_mpi(MPI_Type_contiguous(as_int(box.element_size), MPI_BYTE, view.layout.address()));
  int64_t stride = box.element_size;
  for (size_t axis = box.shape.size(); axis-- > 0; stride *= box.shape[axis]) {
    view.first += box.start[axis] * stride;
    if (one_piece) continue;
    const OwnedDatatype inner(std::move(view.layout));
    const int count = as_int(box.count[axis]);
    check_mpi(axis + 1 == box.shape.size()
                  ? MPI_Type_contiguous(count, inner.get(), view.layout.address())
                  : MPI_Type_create_hvector(count, 1, stride, inner.get(), view.layout.address()));
  }
  if (!one_piece) check_mpi(MPI_Type_commit(view.layout.address()));
}

}  // namespace

int64_t FileBox::bytes() const {
  int64_t bytes = element_size;
  for (const int64_t length : count) bytes *= length;
  return bytes;
}

ParallelFile::~ParallelFile() {
  if (file_ != MPI_FILE_NULL) MPI_File_close(&file_);
}

void ParallelFile::check_done(int code, const MPI_Status* status, int bytes) const {
  int done = bytes;
  if (code == MPI_SUCCESS && bytes > 0) code = MPI_Get_count(status, MPI_BYTE, &done);
  if (code == MPI_SUCCESS && done == bytes) return;
  std::array<char, MPI_MAX_ERROR_STRING> cause{"it moved fewer bytes than it was asked to"};
  if (code != MPI_SUCCESS) MPI_Error_string(code, cause.data(), &done);
  fail(MPIMGR_ERR_IO, path_, ": MPI-IO failed on rank ", comm_.rank(), ": ", cause.data());
}

void ParallelFile::open_named(const std::string& name, int mode) {
  const int code = MPI_File_open(comm_.native(), name.c_str(), mode, MPI_INFO_NULL, &file_);
  together(comm_, [&] {
    check_done(code);
    check_done(MPI_File_set_errhandler(file_, MPI_ERRORS_RETURN));
  });
}

void ParallelFile::open(const io::PlainFile& file) {
  std::string name;
  together(comm_, [&] {
    path_ = file.path();
    name = name_for_mpi(path_, file.descriptor());
  });
  RankTeam ranks(comm_);
  io::require_one_file(ranks, file);
  open_named(name, MPI_MODE_RDONLY);
}

void ParallelFile::create(const char* path, int64_t size) {
  draft_.create(path, size);
  together(comm_, [&] { path_ = draft_.path(); });
  open_named(draft_.name(), MPI_MODE_RDWR);
}

void ParallelFile::write_at(int64_t offset, std::span<const char> bytes) const {
  for (int64_t done = 0; done < std::ssize(bytes); done += bytes_a_call) {
    const auto count = static_cast<int>(std::min(std::ssize(bytes) - done, bytes_a_call));
    MPI_Status status{};
    check_done(MPI_File_write_at(file_, offset + done, bytes.data() + done, count, MPI_BYTE, &status),
               &status, count);
  }
}

// call(done, count, status) moves `count` more of the box's bytes, collectively.
void ParallelFile::transfer(const FileBox& box, FunctionRef<int(MPI_Offset, int, MPI_Status*)> call) {
  FileView view;
  together(comm_, [&] { make_view(box, view); });
  const MPI_Datatype layout = view.layout.get() != MPI_DATATYPE_NULL ? view.layout.get() : MPI_BYTE;
  int code = MPI_File_set_view(file_, view.first, MPI_BYTE, layout, "native", MPI_INFO_NULL);
  together(comm_, [&] { check_done(code); });
  const int64_t bytes = box.bytes(), most = largest(comm_, bytes);
  for (int64_t done = 0; done < most; done += bytes_a_call) {
    const auto count = static_cast<int>(std::clamp<int64_t>(bytes - done, 0, bytes_a_call));
    MPI_Status status{};
    code = call(count > 0 ? done : 0, count, &status);
    together(comm_, [&] { check_done(code, &status, count); });
  }
}

void ParallelFile::read(const FileBox& box, std::byte* elements) {
  transfer(box, [&](MPI_Offset done, int count, MPI_Status* status) {
    return MPI_File_read_at_all(file_, done, elements + done, count, MPI_BYTE, status);
  });
}

void ParallelFile::write(const FileBox& box, const std::byte* elements) {
  transfer(box, [&](MPI_Offset done, int count, MPI_Status* status) {
    return MPI_File_write_at_all(file_, done, elements + done, count, MPI_BYTE, status);
  });
}

void ParallelFile::commit() {
  const int synced = MPI_File_sync(file_), closed = MPI_File_close(&file_);
  file_ = MPI_FILE_NULL;
  together(comm_, [&] {
    check_done(synced);
    check_done(closed);
  });
  draft_.commit();
}

}  // namespace mpimgr::core
