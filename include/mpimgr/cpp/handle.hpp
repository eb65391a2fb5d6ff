// Ownership of C handles.
#pragma once

#include <mpimgr/c/buffer.h>

#include <memory>
#include <mpimgr/cpp/error.hpp>

namespace mpimgr::detail {

template <auto Free>
struct Freer {
  template <class T>
  void operator()(T* handle) const noexcept {
    Free(&handle);
  }
};

template <class T, mpimgr_status (*Free)(T**)>
using Owned = std::unique_ptr<T, Freer<Free>>;

// Moves the elements of a library buffer into a container, and frees the buffer.
template <class Container>
Container take(mpimgr_buffer* buffer) {
  const Owned<mpimgr_buffer, mpimgr_buffer_free> owner(buffer);
  void* data = nullptr;
  int64_t count = 0;
  check(mpimgr_buffer_data(buffer, &data, &count));
  const auto* first = static_cast<const typename Container::value_type*>(data);
  return Container(first, first + count);
}

}  // namespace mpimgr::detail
