#include "matrix/write.hpp"

#include "comm/typed.hpp"
#include "halo/directory.hpp"
#include "io/formats.hpp"
#include "parallel_io/rank_team.hpp"
#include "parallel_io/write_sections.hpp"

namespace mpimgr::core {
namespace {

io::OutputForm agreed_form(Comm& comm, const char* path, io::OutputForm (*by_suffix)(const std::string&)) {
  io::OutputForm form;
  together(comm, [&] {
    if (comm.rank() != 0) return;
    require(path != nullptr, "path is NULL");
    form = by_suffix(path);
  });
  return bcast(comm, form, 0);
}

// Afterwards, rank order is global order.
void make_contiguous(Comm& comm, Rows& rows) {
  if (rows.owners.contiguous()) return;
  Layout to;
  together(comm, [&] { to.rows = Partition::uniform(rows.owners.size(), comm.size()); });
  rows = {to.rows, move_entries(comm, {rows.owners, {}}, rows.local, to)};
}

}  // namespace

void write_rows(Comm& comm, Rows rows, const char* path) {
  const io::OutputForm form = agreed_form(comm, path, io::form_for_matrix);
  make_contiguous(comm, rows);
  RankTeam ranks(comm);
  const int64_t entries = rows.local.entries();
  io::RowsPlace place{rows.owners.size(), entries, rows.owners.start(comm.rank()), ranks.sum_before(entries)};
  ranks.sum({&place.entries, 1});
  std::vector<io::Section> sections;
  together(comm, [&] { sections = io::matrix_sections(form.format, rows.local, place); });
  write_sections(comm, path, form, sections);
}

void write_vector(Comm& comm, const Partition& owners, mpimgr_type value_type, const void* local,
                  const char* path, int64_t vectors) {
  const io::OutputForm form = agreed_form(comm, path, io::form_for_vectors);
  Partition pieces;
  Bytes moved;
  const int64_t size = value_size(value_type);
  together(comm, std::array{Agreed{"vectors", vectors}}, [&] {
    require(vectors >= 1 && vectors <= INT32_MAX, "vectors is ", vectors, ", but must be from 1 to ",
            INT32_MAX);
    checked_multiply(vectors * size, owners.size(), "the size of the vectors");
    require(local != nullptr || owners.size(comm.rank()) == 0, "local is NULL");
    pieces = owners.contiguous() ? owners : Partition::uniform(owners.size(), comm.size());
    if (!owners.contiguous()) moved.resize(vectors * pieces.size(comm.rank()) * size);
  });
  if (!owners.contiguous()) {
    for (int64_t k = 0; k < vectors; ++k) {
      move_vector(comm, owners, pieces, value_type,
                  static_cast<const std::byte*>(local) + k * owners.size(comm.rank()) * size,
                  moved.data() + k * pieces.size(comm.rank()) * size);
    }
    local = moved.data();
  }
  const io::VectorPiece piece{
      value_type, local, pieces.size(), pieces.start(comm.rank()), pieces.size(comm.rank()), vectors};
  std::vector<io::Section> sections;
  together(comm, [&] { sections = io::vector_sections(form, piece); });
  write_sections(comm, path, form, sections);
}

}  // namespace mpimgr::core
