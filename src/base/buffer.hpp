// Arrays for bulk data. Page faults dominate the cost of filling fresh memory, so a Buffer is never zeroed
// for its own sake, and a large one lies on huge pages, grows without a copy and returns to the system when
// freed.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <type_traits>
#include <utility>

#include "base/checked.hpp"
#include "base/resources.hpp"

namespace mpimgr::core {

inline constexpr int64_t cache_line = 64;

// Uninitialised bytes, aligned to a cache line. A size past memory_limit() is MPIMGR_ERR_MEMORY.
class Memory {
 public:
  Memory() = default;
  Memory(Memory&& other) noexcept { swap(other); }
  Memory& operator=(Memory other) noexcept {
    swap(other);
    return *this;
  }
  ~Memory();

  // Whether the system has zeroed new memory of that size, which it does only once a page is touched.
  static bool comes_zeroed(int64_t bytes);

  // Keeps the first `keep` bytes; on failure nothing changes.
  void resize(int64_t bytes, int64_t keep);
  std::byte* data() const { return data_; }
  int64_t size() const { return size_; }

 private:
  void swap(Memory& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
  }

  std::byte* data_ = nullptr;
  int64_t size_ = 0;
};

// A move-only vector whose new elements are uninitialised.
template <class T>
class Buffer {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  using value_type = T;

  Buffer() = default;
  explicit Buffer(int64_t count) { resize(count); }
  Buffer(int64_t count, T value) : Buffer(count) { std::fill(begin(), end(), value); }
  explicit Buffer(std::span<const T> values) : Buffer(std::ssize(values)) {
    std::copy(values.begin(), values.end(), begin());
  }
  // Takes over another buffer's memory, to see its elements as bytes or its bytes as elements.
  template <class U>
    requires(!std::is_same_v<T, U>)
  explicit Buffer(Buffer<U>&& other) noexcept
      : memory_(std::move(other.memory_)), size_(std::exchange(other.size_, 0) * sizeof(U) / sizeof(T)) {}
  Buffer(Buffer&& other) noexcept : memory_(std::move(other.memory_)), size_(std::exchange(other.size_, 0)) {}
  Buffer& operator=(Buffer&& other) noexcept {
    memory_ = std::move(other.memory_);
    size_ = std::exchange(other.size_, 0);
    return *this;
  }

  T* data() { return reinterpret_cast<T*>(memory_.data()); }
  const T* data() const { return reinterpret_cast<const T*>(memory_.data()); }
  int64_t size() const { return size_; }
  int64_t capacity() const { return memory_.size() / item; }
  int64_t bytes() const { return size_ * item; }
  bool empty() const { return size_ == 0; }
  T& operator[](int64_t i) { return data()[i]; }
  const T& operator[](int64_t i) const { return data()[i]; }
  T* begin() { return data(); }
  T* end() { return data() + size_; }
  const T* begin() const { return data(); }
  const T* end() const { return data() + size_; }

  void reserve(int64_t count) {
    if (count > capacity()) memory_.resize(checked_multiply(count, item, "an array's size"), bytes());
  }
  void resize(int64_t count) {
    reserve(count);
    size_ = count;
  }
  // Adds `count` elements in amortised constant time each, and returns the first.
  T* extend(int64_t count) {
    if (size_ + count > capacity()) [[unlikely]] {
      reserve(std::max(size_ + count, size_ + size_ / 2 + 16));
    }
    return data() + std::exchange(size_, size_ + count);
  }
  void push_back(T value) { *extend(1) = value; }
  void clear() { size_ = 0; }
  void shrink_to_fit() { memory_.resize(bytes(), bytes()); }

 private:
  template <class U>
  friend class Buffer;
  static constexpr int64_t item = sizeof(T);

  Memory memory_;
  int64_t size_ = 0;
};

using Bytes = Buffer<std::byte>;

// Elements of a type that is known only at run time; what an mpimgr_buffer holds.
struct Elements {
  Bytes bytes;
  int64_t count = 0;

  template <class T>
  static Elements of(Buffer<T> values) {
    const int64_t count = values.size();
    return {Bytes(std::move(values)), count};
  }
};

}  // namespace mpimgr::core
