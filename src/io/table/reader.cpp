#include "io/table/reader.hpp"

#include <cmath>

namespace mpimgr::core::io {
namespace {

// What one pass over a table finds. A line number of 0 means that there is no such line.
struct TableSurvey {
  void add(const TableRows& row);

  int64_t rows = 0, cols = 0, values = 0;
  int64_t first_line = 0, comma_line = 0, uneven_line = 0, uneven_length = 0;
  bool complex = false;
  bool may_have_decimal_commas = true;
  bool may_be_wrapped =
      true;  // Fortran's list output starts each line with a blank, and fills all but the last.
  bool may_list_entries = true;  // Each row starts with two indices.
};

void TableSurvey::add(const TableRows& row) {
  if (rows++ == 0) {
    cols = row.length();
    first_line = row.line_number();
  }
  values += row.length();
  may_be_wrapped = may_be_wrapped && row.is_indented() && uneven_line == 0 && row.length() <= cols;
  if (row.length() != cols && uneven_line == 0) {
    uneven_line = row.line_number();
    uneven_length = row.length();
  }
  if (row.may_be_decimal_comma()) {
    if (comma_line == 0) comma_line = row.line_number();
  } else if (row.length() != 1) {
    may_have_decimal_commas = false;
  }
  for (int column = 0; const TableRows::Cell& cell : row.cells()) {
    const double value = row.value<double>(cell).real();
    complex = complex || TableRows::is_complex(cell);
    if (column++ < 2 && (std::signbit(value) || value != std::trunc(value))) may_list_entries = false;
  }
}

}  // namespace

FileInfo table_info(const std::string& path, const ReadOptions& options, bool as_matrix) {
  TableRows rows(path);
  TableSurvey table;
  while (rows.next()) table.add(rows);
  rows.source().verify();
  if (table.rows == 0)
    rows.refuse(rows.line_number(), "the file ends here, and no line starts with a number");
  if (table.may_have_decimal_commas && table.comma_line != 0) {
    rows.refuse(table.comma_line,
                "the comma may be a decimal comma or may part two columns; write a decimal point, or add a "
                "heading that names both columns");
  }
  const bool is_wrapped =
      table.may_be_wrapped && (table.uneven_line != 0 || table.values == options.vector_length);
  if (table.uneven_line != 0 && !is_wrapped) {
    rows.refuse(table.uneven_line,
                text("expected ", table.cols, table.cols == 1 ? " number" : " numbers", ", as in line ",
                     table.first_line, ", but found ", table.uneven_length));
  }
  FileInfo info{.format = Format::table,
                .rows = is_wrapped ? table.values : table.rows,
                .cols = is_wrapped ? 1 : table.cols,
                .entries = table.values,
                .file_size = rows.source().size(),
                .field = table.complex ? Field::complex : Field::real,
                .dense = true};
  info.vector = info.cols == 1;
  const bool has_width_of_entries =
      info.cols == 3 || ((info.cols == 2 || info.cols == 4) && info.rows != info.cols);
  if (as_matrix && table.may_list_entries && has_width_of_entries && info.rows > 1) {
    refuse_file(
        path, "the table may be a dense matrix of ", info.rows, " x ", info.cols,
        ", or may list a row and a column for each entry of a sparse one; for entries, start the file "
        "with '%%MatrixMarket matrix coordinate real general' and a line of the sizes, and save a dense "
        "matrix as .npy");
  }
  return info;
}

void TableReader::start() {
  team_.together([&] {
    if (team_.rank() != 0) return;
    info_ = table_info(path_, options_, !options_.wants_vector);
    rows_.emplace(path_);
  });
  team_.broadcast(info_);
  team_.together([&] { require_fit(3, 2); });
}

template <class V>
void TableReader::fill(Batch& batch) {
  batch.count = 0;
  while (batch.count < Batch::usual_count && passed_ < info_.entries) {
    if (!rows_->next() || rows_->length() > info_.entries - passed_)
      fail(MPIMGR_ERR_IO, path_, ": the file changed while it was read");
    batch.make_room(std::max(batch.count + rows_->length(), batch.rows.size()), sizeof(V));
    for (const TableRows::Cell& cell : rows_->cells()) {
      const std::complex<RealOf<V>> number = rows_->value<RealOf<V>>(cell);
      V value = number.real();
      if constexpr (is_complex<V>) value = number;
      for (int64_t k = 0; k < cell.repeats; ++k, ++passed_, ++batch.count) {
        batch.rows[batch.count] = passed_ / info_.cols;
        batch.cols[batch.count] = passed_ % info_.cols;
        reinterpret_cast<V*>(batch.values.data())[batch.count] = value;
      }
    }
  }
}

void TableReader::read_entries(FunctionRef<void(Batch&)> take, FunctionRef<void()> flush) {
  Batch batch;
  while (passed_ < info_.entries) {
    team_.together([&] {
      if (!rows_) return;
      batch.make_room(Batch::usual_count, value_size(value_type_));
      with_value_type(value_type_, [&]<class V>(V) { fill<V>(batch); });
      take(batch);
    });
    team_.broadcast(passed_);
    const auto bytes = static_cast<int64_t>(__int128{info_.file_size} * passed_ / info_.entries);
    team_.together([&] { options_.progress.report(bytes, info_.file_size, passed_ == info_.entries); });
    flush();
  }
}

}  // namespace mpimgr::core::io
