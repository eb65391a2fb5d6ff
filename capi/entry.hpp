// What every C entry point does around the core: hold off floating-point traps, turn exceptions into a
// status, and read its arguments.
#pragma once

#include <algorithm>
#include <cstring>

#include "base/error.hpp"
#include "base/traps.hpp"
#include "first_sizes.hpp"
#include "handles.hpp"

namespace mpimgr::core {

// Stores the exception being handled as this thread's last error, after the call's name unless that is empty.
mpimgr_status record_failure(const char* call) noexcept;

// return guard(__func__, [&] { ... });
template <class F>
inline mpimgr_status guard(const char* call, F&& body) noexcept {
  const WithoutTraps quiet;
  try {
    body();
    return MPIMGR_OK;
  } catch (...) {
    return record_failure(call);
  }
}

// A pointer argument that may not be null.
template <class T>
T& required(T* pointer, const char* name) {
  require(pointer != nullptr, name, " is NULL");
  return *pointer;
}

// The place for a new handle. It is nulled first, so that a failed call leaves nothing to free.
template <class Handle>
Handle*& output(Handle** out, const char* name = "out") {
  return required(out, name) = nullptr;
}

// An output that the caller may leave out.
template <class T, class U>
void set_if_wanted(T* out, const U& value) {
  if (out != nullptr) *out = static_cast<T>(value);
}

// The bytes of the caller's struct, which starts with `int64_t size`. Zero is the struct as it was first
// released. It comes only from old binaries and other languages, since detail/sizes.h replaces it.
template <class Struct>
int64_t struct_size(const Struct& given, const char* name) {
  const int64_t size = given.size;
  constexpr int64_t largest = 4096;
  require(size == 0 || (size >= first_size<Struct> && size <= largest), name, "->size is ", size,
          ", but must be the struct's sizeof");
  return size == 0 ? first_size<Struct> : size;
}

// The caller's options, with defaults for NULL and for fields that its header did not have.
template <class Options>
Options read_options(const Options* given) {
  Options options{};
  if (given == nullptr) return options;
  const int64_t size = struct_size(*given, "options");
  const int64_t known = std::min<int64_t>(size, sizeof(Options));
  const auto* bytes = reinterpret_cast<const unsigned char*>(given);
  if (std::any_of(bytes + known, bytes + size, [](unsigned char byte) { return byte != 0; })) {
    fail(MPIMGR_ERR_UNSUPPORTED, "options sets a field that this version of the library does not have");
  }
  std::memcpy(&options, given, known);
  return options;
}

// Fills as much of a result struct as the caller's header knows.
template <class Result>
void write_result(Result* out, Result result, const char* name) {
  result.size = std::min<int64_t>(struct_size(required(out, name), name), sizeof(Result));
  std::memcpy(out, &result, result.size);
}

}  // namespace mpimgr::core
