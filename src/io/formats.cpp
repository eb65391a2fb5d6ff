#include "io/formats.hpp"

#include "io/binary/npz_reader.hpp"
#include "io/binary/petsc.hpp"
#include "io/binary/sections.hpp"
#include "io/files/unpack.hpp"
#include "io/market/printer.hpp"
#include "io/market/reader.hpp"
#include "io/table/reader.hpp"

namespace mpimgr::core::io {
namespace {

Format format_by_content(const std::string& path) {
  std::string start(8, '\0');
  start.resize(PlainFile(path).read(start));
  if (start.starts_with(npy_magic)) return Format::npy;
  if (start.starts_with("PK\3\4")) return Format::npz;
  if (is_petsc(start)) return Format::petsc;
  // Matrix Market's reader refuses what is of no known format.
  return has_banner(Lines(open_text(path))) || !TableRows::found_in(path) ? Format::market : Format::table;
}

void require_valid(const ReadOptions& options, Format format, const std::string& path) {
  require(options.object >= 0, "read_options->object is ", options.object, ", but may not be negative");
  if (options.file_type != 0) petsc_scalar_type(options.file_type);
  if (format != Format::petsc && options.object > 1) {
    refuse_file(path, "object ", options.object, " was asked for, but only a PETSc file holds more than one");
  }
}

// Vectors as the full columns of a matrix. It owns the indices, and for several vectors a copy by rows.
struct FullColumns {
  explicit FullColumns(const VectorPiece& piece)
      : offsets(piece.count + 1), columns(piece.count * piece.vectors) {
    const int64_t width = piece.vectors, size = value_size(piece.value_type);
    for (int64_t row = 0; row <= piece.count; ++row) offsets[row] = row * width;
    for (int64_t entry = 0; entry < columns.size(); ++entry) columns[entry] = entry % width;
    if (width > 1) by_rows.resize(columns.size() * size);
    for (int64_t entry = 0; entry * size < by_rows.size(); ++entry) {
      const auto* vector = static_cast<const std::byte*>(piece.of_vector(entry % width).values);
      std::copy_n(vector + entry / width * size, size, &by_rows[entry * size]);
    }
    csr = Csr::borrow(piece.count, width, columns.size(), offsets.data(), columns.data(),
                      width > 1 ? by_rows.data() : piece.values, {MPIMGR_INT64, piece.value_type, 0});
  }

  Buffer<int64_t> offsets, columns;
  Bytes by_rows;
  Csr csr;
};

// Vector k's part of a file that has one vector after another.
Section one_vector_section(Format format, const VectorPiece& all, int64_t k) {
  const VectorPiece piece = all.of_vector(k);
  if (format == Format::petsc) return petsc_vector_section(piece);
  Section section;
  if (format == Format::npy) {
    section = npy_vector_section(piece, all.vectors);
  } else {
    const auto column = std::make_shared<FullColumns>(piece);
    section = array_text_section(column->csr, all.length, all.vectors);
    section.keeps = column;
  }
  if (k > 0) section.header.clear();
  return section;
}

}  // namespace

FileInfo read_file_info(const std::string& path, const ReadOptions& options) {
  const Format format = format_by_content(path);
  require_valid(options, format, path);
  switch (format) {
    case Format::petsc: return petsc_info(path, options);
    case Format::npy: return npy_layout(path, options).info;
    case Format::npz: return SparseNpz(path).info();
    case Format::table: return table_info(path, options);
    default: return read_header(path);
  }
}

std::unique_ptr<Reader> open_reader(Team& team, const char* path, mpimgr_type value_type,
                                    ReadOptions options) {
  options.value_type = value_type;
  Format format = Format::market;
  team.together([&] {
    require(path != nullptr, "path is NULL");
    value_size(value_type);
    if (team.rank() == 0) format = format_by_content(path);
  });
  team.broadcast(format);
  std::unique_ptr<Reader> reader;
  team.together([&] {
    require_valid(options, format, path);
    if (format == Format::market) {
      reader = std::make_unique<MarketReader>(team, path, value_type, options);
    } else if (format == Format::npz) {
      reader = std::make_unique<NpzReader>(team, path, value_type, options);
    } else if (format == Format::table) {
      reader = std::make_unique<TableReader>(team, path, value_type, options);
    } else {
      const auto find_layout = format == Format::petsc ? petsc_layout : npy_layout;
      reader = std::make_unique<RowReader>(team, path, value_type, options, find_layout);
    }
  });
  reader->start();
  return reader;
}

Csr read_csr(const char* path, CsrFormat format, const ReadOptions& options) {
  format.validate();
  Team alone;
  const std::unique_ptr<Reader> reader = open_reader(alone, path, format.value_type, options);
  Csr csr = reader->read_rows(Partition::uniform(reader->info().rows, 1), format.index_type, format.base);
  return reader->reads_in_place() ? sort_and_sum(std::move(csr)) : std::move(csr);
}

std::vector<Section> matrix_sections(Format format, const Csr& local, const RowsPlace& place) {
  if (format == Format::petsc) return petsc_matrix_sections(local, place);
  if (format == Format::npz) return npz_sections(local, place);
  return {text_section(local, place, Printer::Form::coordinate)};
}

std::vector<Section> vector_sections(OutputForm form, const VectorPiece& piece) {
  std::vector<Section> sections;
  if (form.format != Format::npz && form.format != Format::table) {
    for (int64_t k = 0; k < piece.vectors; ++k) sections.push_back(one_vector_section(form.format, piece, k));
    return sections;
  }
  const auto columns = std::make_shared<FullColumns>(piece);
  if (form.format == Format::table) {
    sections = {table_text_section(columns->csr, form.separator)};
  } else {
    sections = npz_sections(
        columns->csr, {piece.length, piece.length * piece.vectors, piece.first, piece.first * piece.vectors});
  }
  for (Section& section : sections) section.keeps = columns;
  return sections;
}

void write_csr(const Csr& csr, const std::string& path) {
  validate(csr);
  const OutputForm form = form_for_matrix(path);
  const Format format = form.format;
  // PETSc needs rising columns.
  const Csr ordered = format == Format::petsc ? sort_and_sum(csr.view()) : csr.view();
  const std::vector<Section> sections =
      matrix_sections(format, ordered, {ordered.rows(), ordered.entries(), 0, 0});
  SectionWriter file(path, form.packing);
  for (const Section& section : sections) {
    file.begin(section);
    for (auto piece = section.next(); !piece.empty(); piece = section.next()) file.write(piece);
  }
  file.commit();
  if (format == Format::petsc) remove_petsc_options(path);
}

}  // namespace mpimgr::core::io
