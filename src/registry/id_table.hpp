// The ids and names of user types, or of user ops. Ids count upwards through a range of their own, so a freed
// id, or a type's given for an op's, is recognised. An id's low bits are its slot.
#pragma once

#include <array>
#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <thread>

#include "base/error.hpp"

namespace mpimgr::core {

template <class T>
class IdTable {
 public:
  using Ref = std::shared_ptr<const T>;
  using Names = std::map<std::string, int32_t>;

  // `kind` is "type" or "op"; `names` are the built-in ones.
  IdTable(const char* kind, int32_t first, Names names)
      : kind_(kind), first_(first), names_(std::move(names)) {}

  // Never waits. While it counts among the slot's readers, remove() leaves the entry alone.
  Ref find(int32_t id) const {
    Ref found;
    if (id >= first_) {
      if (Page* page = pages_[page_of(id)].load(std::memory_order_acquire)) {
        Slot& slot = (*page)[id % page_size];
        ++slot.readers;
        if (slot.id == id) found = slot.object;
        --slot.readers;
      }
    }
    if (!found) reject(id);
    return found;
  }

  int32_t find(const std::string& name) const {
    const std::lock_guard lock(mutex_);
    const auto entry = names_.find(name);
    require(entry != names_.end(), "no ", kind_, " is named '", name, "'");
    return entry->second;
  }

  // Sets the object's id, and its name unless `name` is null.
  int32_t add(const std::shared_ptr<T>& object, const char* name) {
    const std::lock_guard lock(mutex_);
    if (live_ == slots) fail(MPIMGR_ERR_MEMORY, "all ", slots, " ", kind_, " ids are in use");
    do {
      object->id = first_ + static_cast<int32_t>(issued_++ % range);
    } while (slot_of(object->id).id != 0);
    if (name != nullptr) {
      object->name = name;
      require(!object->name.empty(), "name is empty");
      require(names_.emplace(name, object->id).second, "name is '", name, "', which another ", kind_, " has");
    }
    Slot& slot = slot_of(object->id);
    slot.object = object;
    slot.id = object->id;
    ++live_;
    return object->id;
  }

  void remove(int32_t id) {
    const Ref object = find(id);  // Destroyed after the lock is released, as that may run the user's code.
    const std::lock_guard lock(mutex_);
    Slot& slot = slot_of(id);
    if (slot.id != id) reject(id);
    slot.id = 0;
    while (slot.readers != 0) std::this_thread::yield();
    slot.object.reset();
    const auto entry = names_.find(object->name);
    if (entry != names_.end() && entry->second == id) names_.erase(entry);
    --live_;
  }

 private:
  static constexpr int32_t slots = 1 << 16, page_size = 1 << 8, range = 1 << 29;
  struct Slot {
    std::atomic<int32_t> id{0}, readers{0};
    Ref object;
  };
  using Page = std::array<Slot, page_size>;

  static int32_t page_of(int32_t id) { return id % slots / page_size; }

  Slot& slot_of(int32_t id) {
    std::atomic<Page*>& page = pages_[page_of(id)];
    if (page.load() == nullptr) page.store(new Page);
    return (*page.load())[id % page_size];
  }

  [[noreturn]] void reject(int32_t id) const {
    const bool issued = id >= first_ && id - first_ < std::min<int64_t>(issued_, range);
    fail(MPIMGR_ERR_ARGUMENT, kind_, " is ", id,
         issued ? ", which has been freed" : ", which is not a known ", issued ? "" : kind_);
  }

  const char* kind_;
  int32_t first_;
  std::array<std::atomic<Page*>, slots / page_size> pages_{};  // A page, once made, stays.
  std::atomic<int64_t> issued_{0};
  mutable std::mutex mutex_;  // Guards what follows, and all changes to the above.
  int32_t live_ = 0;
  Names names_;
};

}  // namespace mpimgr::core
