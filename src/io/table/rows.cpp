#include "io/table/rows.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "io/files/unpack.hpp"
#include "io/market/fields.hpp"

namespace mpimgr::core::io {
namespace {

constexpr int64_t first_row_within = 100;  // Lines.
constexpr size_t nowhere = std::string_view::npos;

bool is_blank(char c) { return c == ' ' || c == '\t'; }

std::string_view without_blanks(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

std::string_view unenclosed(std::string_view text, char opener, char closer) {
  if (text.size() < 2 || text.front() != opener || text.back() != closer) return text;
  return without_blanks(text.substr(1, text.size() - 2));
}

// The first character outside quotes and parentheses for which `wanted` holds, or the text's size.
template <class F>
size_t find_unenclosed(std::string_view text, F wanted) {
  for (size_t at = 0; at < text.size(); ++at) {
    if (wanted(text[at])) return at;
    if (text[at] == '"' || text[at] == '(')
      at = std::min(text.find(text[at] == '"' ? '"' : ')', at + 1), text.size());
  }
  return text.size();
}

// What spreadsheets and statistics programs write in place of a number.
bool marks_missing_value(std::string_view field) {
  constexpr std::array marks{"na",      "n/a",     "null",  "none",  "#n/a",
                             "#div/0!", "#value!", "#ref!", "#num!", "#name?"};
  return field.size() < 8 && std::ranges::find(marks, lower_case(field)) != marks.end();
}

template <class Real>
Number parse_part(std::string_view text, Real& value) {
  const auto [stop, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc() && stop == text.end() ? Number::valid : parse_real(text, value);
}

// A real number; (1.5,2) as Fortran writes it; or 1.5+2j, (1.5+2j) and 1.5+2i.
template <class Real>
Number parse_table_value(std::string_view field, std::complex<Real>& value) {
  Real real = 0, imaginary = 0;
  std::string_view first = unenclosed(field, '(', ')'), second = "0";
  if (const size_t comma = first.size() < field.size() ? first.find(',') : nowhere; comma != nowhere) {
    second = without_blanks(first.substr(comma + 1));
    first = without_blanks(first.substr(0, comma));
  } else if (first.ends_with('j') || first.ends_with('i')) {
    size_t sign = first.find_last_of("+-");
    while (sign != nowhere && sign > 0 && (first[sign - 1] | ' ') == 'e')
      sign = first.find_last_of("+-", sign - 1);
    if (sign == nowhere) sign = 0;
    second = first.substr(sign, first.size() - 1 - sign);
    first = sign == 0 ? "0" : first.substr(0, sign);
  } else if (first.size() < field.size()) {
    return Number::invalid;  // An accountant's (5) is -5.
  }
  const Number result = std::max(parse_part(first, real), parse_part(second, imaginary));
  value = {real, imaginary};
  return result;
}

bool is_table_number(std::string_view field) {
  std::complex<double> value;
  return parse_table_value(field, value) != Number::invalid;
}

// A faulty first row must not pass for a title.
bool starts_title(std::string_view field) {
  constexpr std::string_view signs = "+-.($\u2212";
  const std::string_view rest = field.substr(std::min(field.find_first_not_of(signs), field.size()));
  const bool has_digit = (!rest.empty() && is_digit(rest[0])) || (rest >= "\uff10" && rest < "\uff1a");
  return !has_digit && !is_table_number(field) && !marks_missing_value(field);
}

bool all_digits(std::string_view text) { return !text.empty() && std::ranges::all_of(text, is_digit); }

}  // namespace

TableRows::TableRows(std::string path) : path_(std::move(path)), source_(open_text(path_)) {}

void TableRows::refuse(int64_t line, const std::string& cause) const {
  source_->verify();
  refuse_file(path_, "line ", line, ": ", cause,
              " (a text without a Matrix Market banner is read as a table of numbers)");
}

// A line ends in LF, CRLF or CR, and may be of any length. One with a zero byte ends there.
bool TableRows::read_line() {
  constexpr size_t block = 1 << 16;
  line_.clear();
  for (bool ended = false; !ended;) {
    if (passed_ == block_.size()) {
      block_.resize(block);
      block_.resize(source_->read(block_));
      passed_ = 0;
      if (block_.empty() && line_.empty()) return false;
      if (block_.empty()) break;
    }
    if (std::exchange(after_return_, false) && block_[passed_] == '\n') ++passed_;
    const std::string_view rest = std::string_view(block_).substr(passed_);
    const auto* end = std::ranges::find_if(rest, [](char c) { return c == '\n' || c == '\r' || c == '\0'; });
    ended = end != rest.end();
    after_return_ = ended && *end == '\r';
    line_.append(rest.begin(), ended && *end == '\0' ? end + 1 : end);
    passed_ += end - rest.begin() + (ended ? 1 : 0);
  }
  if (++line_number_ == 1 && line_.starts_with(utf8_mark)) line_.erase(0, utf8_mark.size());
  return true;
}

// Semicolons part the fields if there are any, or else commas, or else blanks. Empty fields at either end are
// left out.
void TableRows::split_line() {
  cells_.clear();
  empty_before_ = 0;
  std::string_view rest = without_blanks(line_);
  if (rest.starts_with('%') || rest.starts_with('!')) return;
  if (const size_t hash = find_unenclosed(rest, [](char c) { return c == '#'; }); hash < rest.size()) {
    const std::string_view comment = rest.substr(hash);
    if (!marks_missing_value(comment.substr(0, comment.find_first_of(",;\t ")))) rest = rest.substr(0, hash);
  }
  separator_ = ' ';
  for (const char separator : {',', ';'}) {
    if (find_unenclosed(rest, [=](char c) { return c == separator; }) < rest.size()) separator_ = separator;
  }
  while (!(rest = without_blanks(rest)).empty()) {
    const size_t end =
        find_unenclosed(rest, [this](char c) { return separator_ == ' ' ? is_blank(c) : c == separator_; });
    const std::string_view field = unenclosed(without_blanks(rest.substr(0, end)), '"', '"');
    rest.remove_prefix(std::min(end + 1, rest.size()));
    if (field.empty() && cells_.empty()) {
      ++empty_before_;
      continue;
    }
    // Spreadsheets part their fields by semicolons where the comma is the decimal mark.
    const size_t comma =
        separator_ == ';' && field.find_first_of(".(") == nowhere ? field.find(',') : nowhere;
    if (comma != nowhere) line_[field.data() - line_.data() + comma] = '.';
    cells_.push_back({field});
  }
  while (!cells_.empty() && cells_.back().text.empty()) cells_.pop_back();
}

void TableRows::take_as_row() {
  if (rows_empty_before_ < 0) rows_empty_before_ = empty_before_;
  if (empty_before_ != rows_empty_before_)
    refuse(line_number_, "this row starts in another column than the first, so a field is empty");
  if (heading_empty_before_ == empty_before_ + 1 && std::ssize(cells_) == heading_length_ + 1)
    cells_.erase(cells_.begin());
  length_ = 0;
  for (Cell& cell : cells_) {
    if (const size_t star = cell.text.find('*'); star != nowhere) {
      int32_t repeats = 0;
      const std::string_view count = cell.text.substr(0, star);
      if (std::from_chars(count.begin(), count.end(), repeats).ptr == count.end() && repeats > 0)
        cell = {cell.text.substr(star + 1), repeats};
    }
    length_ += cell.repeats;
  }
}

bool TableRows::next() {
  while (read_line()) {
    split_line();
    if (cells_.empty()) continue;
    // The names of the columns may be numbers, and the labels of the rows words.
    const bool is_labelled = heading_empty_before_ == empty_before_ + 1 && cells_.size() > 1;
    const bool numbers_columns = line_number_ == 1 && line_.starts_with(",0") && empty_before_ == 1 &&
                                 block_.find("\n0,") == block_.find('\n');
    if (rows_empty_before_ >= 0 || !(numbers_columns || starts_title(cells_[is_labelled ? 1 : 0].text))) {
      take_as_row();
      return true;
    }
    const auto is_fraction = [](Cell cell) {
      return cell.text.find('.') != nowhere && is_table_number(cell.text);
    };
    if (heading_length_ >= 0 && cells_.size() <= static_cast<size_t>(heading_length_) + 1 &&
        (std::ranges::any_of(cells_, is_fraction) ||
         is_fraction({cells_[0].text.substr(cells_[0].text.rfind(' ') + 1)})))
      refuse(line_number_, text(quote(line_), " may be a title or a faulty row; start a title with #"));
    heading_empty_before_ = empty_before_;
    heading_length_ = std::ssize(cells_);
  }
  return false;
}

bool TableRows::may_be_decimal_comma() const {
  if (separator_ != ',' || cells_.size() != 2 || heading_length_ == 2) return false;
  const std::string_view whole = cells_[0].text, fraction = cells_[1].text;
  return whole.end() + 1 == fraction.begin() && all_digits(whole.substr(whole.starts_with('-') ? 1 : 0)) &&
         all_digits(fraction.substr(0, fraction.find_first_of("eE")));
}

bool TableRows::is_complex(const Cell& cell) {
  return cell.text.ends_with(')') || cell.text.ends_with('j') || cell.text.ends_with('i');
}

template <class Real>
std::complex<Real> TableRows::value(const Cell& cell) const {
  std::complex<Real> value;
  const Number result = parse_table_value(cell.text, value);
  if (result == Number::valid) return value;
  if (cell.text.empty()) refuse(line_number_, "a field is empty");
  if (result == Number::too_large)
    refuse(line_number_, text("the value ", quote(cell.text), " is too large for float", 8 * sizeof(Real)));
  const bool has_comma = cell.text.find(',') != nowhere || cell.text.find_first_of(" \t") != nowhere;
  refuse(line_number_, text("the value ", quote(cell.text), " is not a number",
                            has_comma ? "; write a decimal point, and nothing between thousands" : ""));
}

template std::complex<float> TableRows::value(const Cell&) const;
template std::complex<double> TableRows::value(const Cell&) const;

bool TableRows::found_in(const std::string& path) {
  TableRows rows(path);
  while (rows.line_number_ < first_row_within && rows.read_line() && !rows.line_.ends_with('\0')) {
    rows.split_line();
    if (!std::ranges::all_of(rows.cells_, starts_title, &Cell::text)) return true;
  }
  return false;
}

}  // namespace mpimgr::core::io
