#include "handles.hpp"

#include <mutex>

namespace mpimgr::core {
namespace {

constexpr auto kinds = static_cast<std::size_t>(HandleKind::end);
constexpr std::array<const char*, kinds> kind_names{
    "",         "buffer", "comm",   "request", "csr",       "partition", "blocks",
    "exchange", "matrix", "solver", "domain",  "assembler", "migration", "state"};

// Never destroyed: garbage-collected callers free handles while the process exits.
std::mutex table_mutex;
handles::Token slots_made = 0;
handles::Token first_free = 0;  // A slot's number plus one, or zero.
std::array<int64_t, kinds> live{};

const char* name_of(HandleKind kind) { return kind_names[static_cast<std::size_t>(kind)]; }

}  // namespace

namespace handles {

std::array<std::atomic<Slot*>, (1U << (slot_bits - page_bits))> pages{};

void reject(Token token, HandleKind expected, const char* name) {
  if (token == 0) fail(MPIMGR_ERR_HANDLE, name, " is a null handle");
  const HandleKind kind = kind_of(token);
  if (kind == expected) fail(MPIMGR_ERR_HANDLE, name, " is a stale handle: it has been freed");
  if (kind >= HandleKind::buffer && kind < HandleKind::end && pages[slot_of(token) >> page_bits] != nullptr) {
    fail(MPIMGR_ERR_HANDLE, name, " is an mpimgr_", name_of(kind), " handle, not an mpimgr_",
         name_of(expected));
  }
  fail(MPIMGR_ERR_HANDLE, name, " is not an mpimgr_", name_of(expected), " handle");
}

void* add(HandleKind kind, std::shared_ptr<void> object) {
  const std::lock_guard lock(table_mutex);
  const Token index = first_free != 0 ? first_free - 1 : slots_made;
  // A wrapper asks each new object for its communicator, and could not tell the other ranks if that failed.
  // So the other kinds leave a slot ready for it.
  const Token last_needed = kind == HandleKind::comm ? index : slots_made + 1;
  if (last_needed >> slot_bits != 0) fail(MPIMGR_ERR_MEMORY, "all ", slots_made, " handles are in use");
  for (const Token needed : {index, last_needed}) {
    auto& page = pages[needed >> page_bits];
    if (page.load() == nullptr) page.store(new Slot[1U << page_bits]);
  }
  Slot& slot = pages[index >> page_bits].load()[index & ((1U << page_bits) - 1)];
  if (first_free != 0) {
    first_free = slot.next_free;
  } else {
    ++slots_made;
  }
  const Token token = (((++slot.generation << kind_bits) | static_cast<Token>(kind)) << slot_bits) | index;
  slot.object = std::move(object);
  slot.token.store(token, std::memory_order_release);
  ++live[static_cast<std::size_t>(kind)];
  return reinterpret_cast<void*>(token);
}

void remove(const void* handle, HandleKind kind, const char* name) {
  std::shared_ptr<void> object;  // Destroyed after the lock is released, as it may own further handles.
  const std::lock_guard lock(table_mutex);
  Slot& slot = find(handle, kind, name);
  slot.token.store(0, std::memory_order_release);
  object = std::move(slot.object);
  slot.next_free = std::exchange(first_free, slot_of(reinterpret_cast<Token>(handle)) + 1);
  --live[static_cast<std::size_t>(kind)];
}

}  // namespace handles

std::string live_handles() {
  const std::lock_guard lock(table_mutex);
  std::string list;
  for (std::size_t kind = 1; kind < kinds; ++kind) {
    if (live[kind] != 0) list += text(list.empty() ? "" : ", ", live[kind], " ", kind_names[kind]);
  }
  return list;
}

}  // namespace mpimgr::core
