// Errors inside the core are exceptions that carry the status the C call will return.
#pragma once

#include <mpimgr/c/status.h>

#include <cstdint>
#include <initializer_list>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>

namespace mpimgr::core {

using std::int32_t;
using std::int64_t;

class Error : public std::runtime_error {
 public:
  Error(mpimgr_status status, const std::string& message) : std::runtime_error(message), status_(status) {}
  mpimgr_status status() const noexcept { return status_; }

 private:
  mpimgr_status status_;
};

// One piece of a message: text or a number. Numbers print the same in every locale.
class Piece {
 public:
  Piece(std::string_view text) : text_(text) {}
  Piece(const std::string& text) : text_(text) {}
  Piece(const char* text) : text_(text) {}
  Piece(double value) : kind_(Kind::real), real_(value) {}
  template <class T>
    requires std::is_integral_v<T>
  Piece(T value) : kind_(std::is_signed_v<T> ? Kind::integer : Kind::natural), bits_(value) {}

  void append_to(std::string& out) const;

 private:
  enum class Kind { text, integer, natural, real };
  Kind kind_ = Kind::text;
  std::string_view text_;
  std::uint64_t bits_ = 0;
  double real_ = 0;
};

std::string join_pieces(std::initializer_list<Piece> pieces);

// text("columns[", 7, "] is ", 12) is "columns[7] is 12".
template <class... Pieces>
std::string text(const Pieces&... pieces) {
  return join_pieces({Piece(pieces)...});
}

// By value, so that a caller's numbers can stay in registers.
template <class... Pieces>
// NOLINTNEXTLINE(performance-unnecessary-value-param)
[[noreturn, gnu::cold, gnu::noinline]] void fail(mpimgr_status status, Pieces... pieces) {
  throw Error(status, text(pieces...));
}

// Rejects a bad argument. The message names the argument and its value; the C entry point adds the call.
template <class... Pieces>
inline void require(bool holds, const Pieces&... pieces) {
  if (!holds) [[unlikely]] {
    fail(MPIMGR_ERR_ARGUMENT, pieces...);
  }
}

// What the exception being handled means to a caller. It allocates nothing, so it serves when memory has run
// out; the message lasts as long as the exception.
struct Failure {
  mpimgr_status status;
  const char* message;
};
Failure current_failure() noexcept;

}  // namespace mpimgr::core
