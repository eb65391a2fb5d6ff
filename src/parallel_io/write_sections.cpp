#include "parallel_io/write_sections.hpp"

#include "comm/typed.hpp"
#include "io/binary/petsc.hpp"
#include "parallel_io/parallel_file.hpp"

namespace mpimgr::core {
namespace {

void write_at_once(Comm& comm, const char* path, std::span<const io::Section> sections) {
  int64_t size = 0;
  for (const io::Section& section : sections) size += std::ssize(section.header) + section.bytes;
  ParallelFile file(comm);
  file.create(path, size);
  together(comm, [&] {
    int64_t start = 0;
    for (const io::Section& section : sections) {
      if (comm.rank() == 0) file.write_at(start, section.header);
      start += std::ssize(section.header);
      int64_t at = start + section.offset;
      for (auto piece = section.next(); !piece.empty(); piece = section.next()) {
        file.write_at(std::exchange(at, at + std::ssize(piece)), piece);
      }
      start += section.bytes;
    }
  });
  file.commit();
}

// Rank 0 writes one piece while the rank that sent it prepares its next.
void send_in_turn(Comm& comm, const io::Section& section, io::SectionWriter* file) {
  std::span<const char> piece;
  together(comm, [&] {
    if (file != nullptr) file->begin(section);
    piece = section.next();
  });
  for (Buffer<char> arrived;;) {
    const int64_t turn = -largest(comm, piece.empty() ? -comm.size() : -comm.rank());
    if (turn == comm.size()) return;
    const Parcel parcel{0, piece.data(), std::ssize(piece)};
    Arrivals arrivals;
    sparse_exchange(comm, {&parcel, turn == comm.rank() ? 1U : 0U}, OpaqueType(1), arrivals, into(arrived));
    together(comm, [&] {
      if (file != nullptr) file->write(arrived);
      if (turn == comm.rank()) piece = section.next();
    });
  }
}

}  // namespace

void write_sections(Comm& comm, const char* path, io::OutputForm form,
                    std::span<const io::Section> sections) {
  if (form.format == io::Format::petsc || form.format == io::Format::npy) {
    write_at_once(comm, path, sections);
    return together(comm, [&] {
      if (comm.rank() == 0 && form.format == io::Format::petsc) io::remove_petsc_options(path);
    });
  }
  std::unique_ptr<io::SectionWriter> file;
  together(comm, [&] {
    if (comm.rank() == 0) file = std::make_unique<io::SectionWriter>(path, form.packing);
  });
  for (const io::Section& section : sections) send_in_turn(comm, section, file.get());
  together(comm, [&] {
    if (file) file->commit();
  });
}

}  // namespace mpimgr::core
