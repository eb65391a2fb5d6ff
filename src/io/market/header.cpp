#include "io/market/header.hpp"

#include <array>

#include "config.hpp"
#include "io/market/fields.hpp"

namespace mpimgr::core::io {
namespace {

constexpr int64_t banner_within = 100;  // Lines.
constexpr int64_t largest_size = std::numeric_limits<int64_t>::max();
constexpr std::string_view example = "'%%MatrixMarket matrix coordinate real general'";

// A word of the banner, and what each spelling means.
struct Choice {
  std::string_view word;
  int meaning;
};

// Sets `meaning`, or else adds the reason to `problem` if that is still empty.
template <class T>
void choose(std::string_view word, const char* what, std::initializer_list<Choice> choices, T& meaning,
            std::string& problem) {
  std::string known;
  for (const Choice& choice : choices) {
    if (lower_case(word) == choice.word) {
      meaning = static_cast<T>(choice.meaning);
      return;
    }
    known += text(known.empty() ? "" : ", ", choice.word);
  }
  if (problem.empty())
    problem = text("the banner's ", what, " is ", quote(word), "; expected one of ", known);
}

// The words after "%%MatrixMarket". Returns what is wrong with them, or nothing.
std::string parse_banner(const std::vector<std::string_view>& words, Header& header) {
  if (words.size() != 4) {
    return text("expected a banner of 5 words, such as ", example, ", but found ", words.size() + 1,
                words.size() > 4 ? ", the sixth being " + quote(words[4]) : "");
  }
  std::string problem;
  choose(words[0], "object", {{"matrix", 0}, {"vector", 1}}, header.vector, problem);
  choose(words[1], "format", {{"coordinate", 0}, {"array", 1}}, header.dense, problem);
  choose(
      words[2], "field",
      {{"real", 0}, {"double", 0}, {"complex", 1}, {"integer", 2}, {"unsigned-integer", 2}, {"pattern", 3}},
      header.field, problem);
  choose(words[3], "symmetry", {{"general", 0}, {"symmetric", 1}, {"skew-symmetric", 2}, {"hermitian", 3}},
         header.symmetry, problem);
  if (problem.empty() && header.dense && header.field == Field::pattern) {
    return "an array has no pattern form; expected 'coordinate pattern', or an array of values";
  }
  return problem;
}

// Whether the line starts as a banner does; `words` are then those that follow.
bool is_banner(std::string_view line, std::vector<std::string_view>& words) {
  const size_t name = line.find_first_not_of("% \t,;");
  if (name == std::string_view::npos || line.find('%') > name || line.size() > line_limit) return false;
  words = split_fields(line.substr(name));
  if (words.empty() || lower_case(words[0]) != "matrixmarket") return false;
  words.erase(words.begin());
  return true;
}

// A comment above the banner may start with the same word, so a faulty banner counts only if no good one
// follows.
void find_banner(const std::string& path, Lines& lines, Header& header) {
  std::string start = "is empty", problem;
  int64_t problem_line = 0;
  std::vector<std::string_view> words;
  for (std::string_view line; header.lines < banner_within && lines.get(line);) {
    if (++header.lines == 1) {
      if (line.starts_with(utf8_mark)) line.remove_prefix(utf8_mark.size());
      start = "starts with " + quote(line);
    }
    if (classify(line) == LineKind::too_long) break;
    if (!is_banner(line, words)) continue;
    std::string fault = parse_banner(words, header);
    if (fault.empty()) return;
    const bool lone_returns =
        line.substr(0, line.find_last_not_of('\r')).find('\r') != std::string_view::npos;
    problem = lone_returns ? "the lines end in CR alone; expected LF or CRLF" : std::move(fault);
    problem_line = header.lines;
  }
  if (problem_line != 0) fail_at_line(path, problem_line, problem);
  refuse_file(path, "expected a banner such as ", example, " or a line of numbers in the first ",
              banner_within, " lines of ASCII or UTF-8 text, but the file ", start,
              "; the forms that are read are ", readable_forms,
              MPIMGR_HAVE_ARCHIVE ? "" : " (this build has no libarchive, so it reads no compressed files)");
}

std::string_view find_size_line(const std::string& path, Lines& lines, Header& header) {
  for (std::string_view line; lines.get(line);) {
    ++header.lines;
    const LineKind kind = classify(line);
    if (kind == LineKind::too_long) fail_at_line(path, header.lines, too_long_message());
    if (kind == LineKind::data) return line;
  }
  fail_at_line(path, header.lines, "the file ends here; expected a size line");
}

// The values that an array lists: all of them, or one triangle.
int64_t dense_entries(const std::string& path, const Header& header) {
  __int128 count = __int128{header.rows} * header.cols;
  if (header.symmetry != Symmetry::general) {
    count = (count + (header.symmetry == Symmetry::skew ? -header.rows : header.rows)) / 2;
  }
  if (count > largest_size) {
    fail_at_line(path, header.lines,
                 text("an array of ", header.rows, " x ", header.cols, " values overflows the limit of ",
                      largest_size));
  }
  return static_cast<int64_t>(count);
}

void parse_sizes(const std::string& path, std::string_view line, Header& header) {
  const auto refuse = [&](const auto&... cause) { fail_at_line(path, header.lines, text(cause...)); };
  std::vector<int64_t*> sizes{&header.rows};
  header.cols = 1;
  if (!header.vector) sizes.push_back(&header.cols);
  if (!header.dense) sizes.push_back(&header.entries);
  const std::vector<std::string_view> fields = split_fields(line);
  if (fields.size() != sizes.size()) {
    refuse("expected ", sizes.size(), sizes.size() == 1 ? " field" : " fields", " in the size line (rows",
           header.vector ? "" : ", columns", header.dense ? "" : ", entries", "), but found ", fields.size(),
           " in ", quote(line));
  }
  for (size_t k = 0; k < sizes.size(); ++k) {
    const Number result = parse_whole(fields[k], *sizes[k]);
    if (result == Number::too_large) {
      refuse("the size ", quote(fields[k]), " overflows the limit of ", largest_size,
             " (2^53 - 1 if it is written as a real number)");
    }
    if (result == Number::invalid || *sizes[k] < 0) {
      refuse("the size ", quote(fields[k]), " is not a whole number of 0 or more");
    }
  }
  if (header.symmetry != Symmetry::general && header.rows != header.cols) {
    refuse("a symmetric, skew-symmetric or hermitian matrix must be square, but this one is ", header.rows,
           " x ", header.cols);
  }
  if (header.dense) header.entries = dense_entries(path, header);
}

}  // namespace

bool has_banner(Lines lines) {
  std::vector<std::string_view> words;
  std::string_view line;
  for (int64_t passed = 0; passed < banner_within && lines.get(line); ++passed) {
    if (is_banner(line.substr(line.starts_with(utf8_mark) ? utf8_mark.size() : 0), words)) return true;
  }
  return false;
}

Header read_header(const std::string& path, Lines& lines) {
  Header header;
  try {
    find_banner(path, lines, header);
    parse_sizes(path, find_size_line(path, lines, header), header);
  } catch (const Error&) {
    lines.source().verify();
    throw;
  }
  header.file_size = lines.source().size();
  header.stream = lines.source().is_stream();
  header.data_begin = lines.offset();
  if (header.stream) return header;

  // Each field takes a character and a separator, but for the last of the file.
  header.data_begin = std::min(header.data_begin, header.file_size);
  const int64_t bytes = header.file_size - header.data_begin;
  const int64_t room = (bytes + 1) / (2 * (header.indices() + header.numbers()));
  if (header.entries <= room) return header;
  std::string found = text("is too short: its ", bytes, " bytes of data hold at most ", room);
  constexpr int64_t quick_to_count = 1 << 24;
  if (bytes <= quick_to_count) {
    int64_t count = 0;
    for (std::string_view line; lines.get(line);) count += classify(line) != LineKind::ignored ? 1 : 0;
    if (count >= header.entries) return header;  // Then some line lacks a field, which is the better message.
    found = text("has ", count, ", and ", found);
  }
  fail_entry_count(path, header, found);
}

void fail_at_line(const std::string& path, int64_t line, const std::string& cause) {
  fail(MPIMGR_ERR_FORMAT, path, ": line ", line, ": ", cause);
}

void fail_entry_count(const std::string& path, const Header& header, const std::string& found) {
  fail_at_line(path, header.lines,
               text("the size line promises ", header.entries, header.entries == 1 ? " entry" : " entries",
                    ", but the file ", found));
}

}  // namespace mpimgr::core::io
