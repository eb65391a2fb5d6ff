// Memory for the many small arrays of one matrix, cut from slabs so that they lie on huge pages, in the order
// in which a multiply reads them.
#pragma once

#include <cstring>
#include <memory>
#include <mutex>

#include "base/buffer.hpp"

namespace mpimgr::core {

// An array in an arena. It keeps its slab alive, and a slab is freed with its last array.
template <class T>
class Stored {
 public:
  Stored() = default;
  Stored(std::shared_ptr<std::byte> memory, int64_t size) : memory_(std::move(memory)), size_(size) {}

  T* data() const { return reinterpret_cast<T*>(memory_.get()); }
  int64_t size() const { return size_; }
  int64_t bytes() const { return size_ * int64_t{sizeof(T)}; }
  bool empty() const { return size_ == 0; }
  T& operator[](int64_t i) const { return data()[i]; }
  T* begin() const { return data(); }
  T* end() const { return data() + size_; }
  // Byte for byte.
  bool operator==(const Stored& other) const {
    return size_ == other.size_ &&
           (empty() || data() == other.data() || std::memcmp(data(), other.data(), bytes()) == 0);
  }

 private:
  std::shared_ptr<std::byte> memory_;
  int64_t size_ = 0;
};

// Threads may share one. Its arrays outlive it, and the unused end of its last slab does not.
class Arena {
 public:
  Arena() = default;
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;
  ~Arena();

  // Uninitialised, and aligned to a cache line.
  template <class T>
  Stored<T> allocate(int64_t count) {
    return {allocate_bytes(count * int64_t{sizeof(T)}), count};
  }

  template <class T>
  Stored<T> copy(const T* first, int64_t count) {
    Stored<T> stored = allocate<T>(count);
    std::copy_n(first, count, stored.data());
    return stored;
  }

  template <class T>
  Stored<T> copy(const Buffer<T>& buffer) {
    return copy(buffer.data(), buffer.size());
  }

  // A copy, or for an array too large to share a slab the buffer's own memory, which leaves the buffer empty.
  Stored<std::byte> take(Bytes& bytes);

 private:
  class Slab;
  static constexpr int64_t largest_shared = int64_t{2} << 20;

  std::shared_ptr<std::byte> allocate_bytes(int64_t bytes);

  std::mutex mutex_;
  std::shared_ptr<Slab> slab_;
  int64_t used_ = 0;   // Of the slab.
  int64_t total_ = 0;  // Of all arrays so far.
};

}  // namespace mpimgr::core
