// The lines of a plain table of numbers, as numpy.savetxt, a spreadsheet or Fortran's list output writes it.
//
//   Load case 1        a title, which is passed over
//   ,b,c               a heading; its empty first field says that each row starts with a label
//   0,1.5,2            a row of 2 numbers
#pragma once

#include <complex>
#include <memory>
#include <vector>

#include "io/files/source.hpp"

namespace mpimgr::core::io {

class TableRows {
 public:
  // Fortran may write 3*0.5 for three equal numbers.
  struct Cell {
    std::string_view text;
    int64_t repeats = 1;
  };

  explicit TableRows(std::string path);

  // Moves to the next row, past titles, comments and blank lines; false at the end.
  bool next();
  // These describe the row, and last until the next one.
  const std::vector<Cell>& cells() const { return cells_; }
  int64_t length() const { return length_; }
  bool is_indented() const { return separator_ == ' ' && line_.starts_with(' '); }
  // Such as "1,5", unless a heading has shown that there are two columns.
  bool may_be_decimal_comma() const;
  template <class Real>
  std::complex<Real> value(const Cell& cell) const;
  static bool is_complex(const Cell& cell);

  Source& source() const { return *source_; }
  int64_t line_number() const { return line_number_; }
  // MPIMGR_ERR_FORMAT for that line, unless the file turns out to be damaged.
  [[noreturn]] void refuse(int64_t line, const std::string& cause) const;

  // Whether a text has a line of numbers near its start.
  static bool found_in(const std::string& path);

 private:
  bool read_line();
  void split_line();
  void take_as_row();

  std::string path_;
  std::unique_ptr<Source> source_;
  std::string block_, line_;
  size_t passed_ = 0;  // Of block_.
  bool after_return_ = false;
  int64_t line_number_ = 0;

  char separator_ = ' ';
  std::vector<Cell> cells_;
  int64_t length_ = 0, empty_before_ = 0;
  // The empty fields that start the heading and each row, and the heading's others; -1 until they are known.
  int64_t heading_empty_before_ = -1, rows_empty_before_ = -1, heading_length_ = -1;
};

}  // namespace mpimgr::core::io
