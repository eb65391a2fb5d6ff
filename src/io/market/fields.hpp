// The fields of a line, and the numbers that they spell, the same in every locale.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"

namespace mpimgr::core::io {

// The byte-order mark, which some programs put before a text.
inline constexpr std::string_view utf8_mark = "\xef\xbb\xbf";

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_separator(char c) { return c == ' ' || c == '\t' || c == '\r' || c == ',' || c == ';'; }
constexpr bool ends_field(char c) { return c == '\n' || is_separator(c); }

std::vector<std::string_view> split_fields(std::string_view line);

enum class LineKind { ignored, data, too_long };

// Blank lines and comments are ignored. Only a comment may be longer than line_limit.
LineKind classify(std::string_view line);
std::string too_long_message();

std::string lower_case(std::string_view text);

enum class Number { valid, invalid, too_large };

// A number as C, Fortran or MATLAB print it, correctly rounded to float or double. One too small is zero.
template <class Real>
Number parse_real(std::string_view field, Real& value);

// An integer, or a real number that is whole and small enough to be exact.
Number parse_whole(std::string_view field, int64_t& value);

}  // namespace mpimgr::core::io
