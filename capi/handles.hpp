// Handles. A handle is not an address but a token, (generation, kind, slot), so a stale, foreign or made-up
// one is recognised without being followed. Looking one up takes no lock.
#pragma once

#include <mpimgr/c/buffer.h>

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <string>

#include "base/buffer.hpp"

namespace mpimgr::core {

enum class HandleKind : std::uint8_t {
  buffer = 1,
  comm,
  request,
  csr,
  partition,
  blocks,
  exchange,
  matrix,
  solver,
  domain,
  assembler,
  migration,
  state,
  end
};

// Ties a C handle type to its kind and to the core object behind it.
template <class Handle>
struct HandleTraits;
template <HandleKind Kind, class T>
struct HandleOf {
  static constexpr HandleKind kind = Kind;
  using Object = T;
};
template <>
struct HandleTraits<mpimgr_buffer> : HandleOf<HandleKind::buffer, Elements> {};

template <class Handle>
using ObjectOf = typename HandleTraits<Handle>::Object;

namespace handles {

using Token = std::uint64_t;
constexpr int slot_bits = 26, kind_bits = 6, page_bits = 12;

struct Slot {
  std::atomic<Token> token{0};  // Zero while the slot is free.
  std::shared_ptr<void> object;
  Token generation = 0;
  Token next_free = 0;
};

// Pages of slots; a page, once made, stays where it is.
extern std::array<std::atomic<Slot*>, (1U << (slot_bits - page_bits))> pages;

inline Token slot_of(Token token) { return token & ((Token{1} << slot_bits) - 1); }
inline HandleKind kind_of(Token token) { return HandleKind((token >> slot_bits) & ((1U << kind_bits) - 1)); }

[[noreturn]] void reject(Token token, HandleKind expected, const char* name);

inline Slot& find(const void* handle, HandleKind kind, const char* name) {
  const auto token = reinterpret_cast<Token>(handle);
  Slot* page = pages[slot_of(token) >> page_bits].load(std::memory_order_acquire);
  if (page != nullptr && kind_of(token) == kind) [[likely]] {
    Slot& slot = page[token & ((1U << page_bits) - 1)];
    if (slot.token.load(std::memory_order_acquire) == token) [[likely]] {
      return slot;
    }
  }
  reject(token, kind, name);
}

void* add(HandleKind kind, std::shared_ptr<void> object);
void remove(const void* handle, HandleKind kind, const char* name);

}  // namespace handles

// The object behind a handle; `name` is the argument's, for the error.
template <class Handle>
ObjectOf<Handle>& object(const Handle* handle, const char* name) {
  return *static_cast<ObjectOf<Handle>*>(
      handles::find(handle, HandleTraits<Handle>::kind, name).object.get());
}

// The same, for keeping: the object then outlives its handle.
template <class Handle>
std::shared_ptr<ObjectOf<Handle>> shared(const Handle* handle, const char* name) {
  return std::static_pointer_cast<ObjectOf<Handle>>(
      handles::find(handle, HandleTraits<Handle>::kind, name).object);
}

template <class Handle>
Handle* make_handle(std::shared_ptr<ObjectOf<Handle>> object) {
  auto erased = std::const_pointer_cast<void>(std::static_pointer_cast<const void>(std::move(object)));
  return static_cast<Handle*>(handles::add(HandleTraits<Handle>::kind, std::move(erased)));
}

template <class Handle>
void free_handle(Handle** handle, const char* name) {
  require(handle != nullptr, "the address of ", name, " is NULL");
  if (*handle != nullptr) handles::remove(*handle, HandleTraits<Handle>::kind, name);
  *handle = nullptr;
}

// The handles not yet freed, such as "2 comm, 1 matrix"; empty if there are none.
std::string live_handles();

}  // namespace mpimgr::core
