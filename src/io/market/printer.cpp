#include "io/market/printer.hpp"

#include <charconv>
#include <cmath>

#include "base/scalar.hpp"
#include "base/threads.hpp"

namespace mpimgr::core::io {
namespace {

constexpr int64_t piece_entries = 1 << 15;
constexpr int64_t longest_field = 25;  // "-2.2250738585072014e-308" and a separator.

template <class T>
char* put(char* out, T number, char separator) {
  out = std::to_chars(out, out + longest_field, number).ptr;
  *out = separator;
  return out + 1;
}

// A complex value is 1.5+2j, as numpy.loadtxt reads it. Beside a comma a whole number gets a point, since 1,5
// could be one number.
template <class V>
char* put_in_table(char* out, V value, bool beside_comma, char separator) {
  if constexpr (is_complex<V>) {
    out = put(out, value.real(), '+');
    out = put(std::signbit(value.imag()) ? out - 1 : out, value.imag(), 'j');
  } else {
    const char* start = std::exchange(out, put(out, value, separator) - 1);
    if (beside_comma && std::string_view(start, out).find_first_of(".en") == std::string_view::npos)
      out = std::copy_n(".0", 2, out);
  }
  *out = separator;
  return out + 1;
}

int64_t row_of(const Csr& csr, int64_t entry) {
  int64_t low = 0;
  for (int64_t high = csr.rows(); high - low > 1;) {
    const int64_t middle = low + (high - low) / 2;
    (csr.offset(middle) <= entry ? low : high) = middle;
  }
  return low;
}

std::string header_text(Printer::Form form, int64_t rows, int64_t cols, int64_t entries,
                        mpimgr_type value_type) {
  const bool array = form == Printer::Form::array;
  const bool complex = with_value_type(value_type, []<class V>(V) { return is_complex<V>; });
  return text("%%MatrixMarket matrix ", array ? "array " : "coordinate ", complex ? "complex" : "real",
              " general\n", rows, " ", cols, array ? "" : text(" ", entries), "\n");
}

}  // namespace

Printer::Printer(const Csr& csr, int64_t first_row, Form form, char separator)
    : csr_(csr),
      first_row_(first_row),
      form_(form),
      separator_(separator),
      pieces_(threads_for(csr.entries(), piece_entries)) {}

template <class V>
void Printer::print(int64_t first, int64_t last, Buffer<char>& out) const {
  out.clear();
  out.reserve((last - first) * 4 * longest_field);
  char* at = out.data();
  for (int64_t entry = first, row = row_of(csr_, first); entry < last; ++entry) {
    if (form_ == Form::coordinate) {
      while (csr_.offset(row + 1) <= entry) ++row;
      at = put(at, first_row_ + row + 1, ' ');
      at = put(at, csr_.column(entry) + 1, ' ');
    }
    const V value = csr_.values<V>()[entry];
    if (form_ == Form::table) {
      at = put_in_table(at, value, separator_ == ',' && csr_.cols() > 1,
                        (entry + 1) % csr_.cols() == 0 ? '\n' : separator_);
    } else if constexpr (is_complex<V>) {
      at = put(put(at, value.real(), ' '), value.imag(), '\n');
    } else {
      at = put(at, value, '\n');
    }
  }
  out.resize(at - out.data());
}

std::span<const char> Printer::next() {
  if (given_ == ready_) {
    given_ = 0;
    ready_ = std::min<int64_t>(std::ssize(pieces_), divide_up(csr_.entries() - entry_, piece_entries));
    const auto bound = [&](int64_t piece) {
      return std::min(entry_ + piece * piece_entries, csr_.entries());
    };
    parallel_for(ready_, ready_, [&](int64_t piece) {
      with_value_type(csr_.value_type(),
                      [&]<class V>(V) { print<V>(bound(piece), bound(piece + 1), pieces_[piece]); });
    });
    entry_ = bound(ready_);
  }
  return pieces_[given_++];
}

Section text_section(const Csr& local, const RowsPlace& place, Printer::Form form) {
  Section section;
  section.header = header_text(form, place.rows, local.cols(), place.entries, local.value_type());
  section.next = [printer = std::make_shared<Printer>(local, place.first_row, form)] {
    return printer->done() ? std::span<const char>() : printer->next();
  };
  return section;
}

Section array_text_section(const Csr& column, int64_t rows, int64_t cols) {
  Section section = text_section(column, {rows, rows, 0, 0}, Printer::Form::array);
  section.header = header_text(Printer::Form::array, rows, cols, 0, column.value_type());
  return section;
}

Section table_text_section(const Csr& rows, char separator) {
  Section section;
  section.next = [printer = std::make_shared<Printer>(rows, 0, Printer::Form::table, separator)] {
    return printer->done() ? std::span<const char>() : printer->next();
  };
  return section;
}

}  // namespace mpimgr::core::io
