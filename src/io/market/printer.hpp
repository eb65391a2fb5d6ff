// Entries to Matrix Market text or a plain table, with the fewest digits that read back exactly.
#pragma once

#include <string>
#include <vector>

#include "io/section.hpp"
#include "sparse/csr.hpp"

namespace mpimgr::core::io {

// Gives the data lines of a valid Csr in pieces of bounded size, which threads prepare.
class Printer {
 public:
  enum class Form { coordinate, array, table };  // An array is one full column, and a table has full rows.

  // The Csr holds the file's rows from `first_row` on, and must outlive the printer.
  Printer(const Csr& csr, int64_t first_row, Form form, char separator = ' ');

  bool done() const { return given_ == ready_ && entry_ == csr_.entries(); }
  // Unless done(). The text lasts until the next call.
  std::span<const char> next();

 private:
  template <class V>
  void print(int64_t first, int64_t last, Buffer<char>& out) const;

  const Csr& csr_;
  int64_t first_row_, entry_ = 0;
  Form form_;
  char separator_;  // Of a table.
  std::vector<Buffer<char>> pieces_;
  int64_t given_ = 0, ready_ = 0;
};

// The whole text: the banner, the size line, and this process's data lines. It borrows `local`.
Section text_section(const Csr& local, const RowsPlace& place, Printer::Form form);

// One full column of an array of that shape, after the array's banner and size line. It borrows `column`.
Section array_text_section(const Csr& column, int64_t rows, int64_t cols);

// The rows of a table, each of them full. It borrows them.
Section table_text_section(const Csr& rows, char separator);

}  // namespace mpimgr::core::io
