#include "base/error.hpp"

#include <array>
#include <charconv>
#include <new>

namespace mpimgr::core {

void Piece::append_to(std::string& out) const {
  std::array<char, 32> digits{};
  const auto append = [&](auto value) {
    out.append(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr);
  };
  switch (kind_) {
    case Kind::text: out += text_; break;
    case Kind::integer: append(static_cast<int64_t>(bits_)); break;
    case Kind::natural: append(bits_); break;
    case Kind::real: append(real_); break;
  }
}

std::string join_pieces(std::initializer_list<Piece> pieces) {
  std::string out;
  for (const Piece& piece : pieces) piece.append_to(out);
  return out;
}

Failure current_failure() noexcept {
  try {
    throw;
  } catch (const Error& error) {
    return {error.status(), error.what()};
  } catch (const std::bad_alloc&) {
    return {MPIMGR_ERR_MEMORY, "out of memory"};
  } catch (const std::length_error&) {
    return {MPIMGR_ERR_MEMORY, "a size is more than memory can hold"};
  } catch (const std::exception& error) {
    return {MPIMGR_ERR_INTERNAL, error.what()};
  } catch (...) {
    return {MPIMGR_ERR_INTERNAL, "a callback threw an exception of unknown type"};
  }
}

}  // namespace mpimgr::core
