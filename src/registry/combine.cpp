// Applying an op to local arrays.
#include <cstring>

#include "base/buffer.hpp"
#include "base/traps.hpp"
#include "registry/builtin_ops.hpp"
#include "registry/elements.hpp"
#include "registry/mpi_error.hpp"
#include "registry/runs.hpp"
#include "registry/scalars.hpp"

namespace mpimgr::core {
namespace {

constexpr auto is_builtin_type = [](const Type& type) { return is_builtin(type); };

// Zeroed room for a few elements, on the stack unless one alone is too large.
class Scratch {
 public:
  Scratch(const Type& type, int64_t wanted)
      : count_(std::clamp<int64_t>((local_size - type.bytes(1)) / type.extent + 1, 1, wanted)) {
    const int64_t bytes = type.bytes(count_);
    if (bytes > local_size) heap_.resize(bytes);
    std::memset(data(), 0, bytes);
  }
  std::byte* data() { return heap_.empty() ? local_.data() : heap_.data(); }
  int64_t count() const { return count_; }

 private:
  static constexpr int64_t local_size = 4096;
  alignas(64) std::array<std::byte, local_size> local_;
  int64_t count_;
  Bytes heap_;
};

// Whether there are structs with gaps. Copying a native type would call MPI, which may be our caller.
bool needs_copies(const Type& type) {
  return !type.dense && !type.has_native && (type.base == 0 || is_located(type.base));
}

// A callback may assign whole structs. But the gaps of the caller's array are not ours to write, and in Open
// MPI's own buffers the first and last gap do not exist; so the callback works on copies.
void call_on_copies(const Type& type, const Op& op, const void* in, void* inout, int64_t count) {
  Scratch left(type, count), right(type, count);
  for (int64_t first = 0; first < count; first += left.count()) {
    const int64_t piece = std::min(left.count(), count - first), offset = first * type.extent;
    copy_elements(type, at(in, offset), piece, left.data());
    copy_elements(type, at(inout, offset), piece, right.data());
    call_back(op.function, left.data(), right.data(), piece, type.id, op.context);
    copy_elements(type, right.data(), piece, at(inout, offset));
  }
}

}  // namespace

void combine(const Type& type, const Op& op, const void* in, void* inout, int64_t count) {
  if (count == 0 || op.builtin == MPIMGR_REPLACE) return;
  if (op.builtin != 0) {
    for_each_run(type, 0, count, is_builtin_type, [&](const Type& inner, int64_t offset, int64_t run) {
      builtin_combine(inner.id, op.builtin, at(in, offset), at(inout, offset), run);
    });
  } else if (op.function == nullptr) {
    for (int64_t first = 0; first < count; first += INT_MAX) {
      check_mpi(MPI_Reduce_local(at(in, first * type.extent), at(inout, first * type.extent),
                                 static_cast<int>(std::min<int64_t>(count - first, INT_MAX)), type.datatype(),
                                 op.native));
    }
  } else if (needs_copies(type)) {
    call_on_copies(type, op, in, inout, count);
  } else {
    call_back(op.function, in, inout, count, type.id, op.context);
  }
}

template <class Index>
void combine_indexed(const Type& type, const Op& op, const std::byte* packed, std::span<const Index> indices,
                     void* array) {
  if (op.builtin == MPIMGR_REPLACE) return unpack_indexed(type, packed, indices, array);
  if (op.builtin == MPIMGR_SUM && type.id >= MPIMGR_FLOAT32 && type.id <= MPIMGR_COMPLEX128) {
    return with_value_type(type.id, [=]<class V>(V value) mutable {
      for (const int64_t index : indices) {
        std::memcpy(&value, std::exchange(packed, packed + sizeof(V)), sizeof(V));
        static_cast<V*>(array)[index] += value;
      }
    });
  }
  Scratch value(type, 1);
  for (const int64_t index : indices) {
    std::byte* target = at(array, index * type.extent);
    unpack(type, std::exchange(packed, packed + type.size), 1, value.data());
    combine(type, op, target, value.data(), 1);
    copy_elements(type, value.data(), 1, target);
  }
}

template void combine_indexed(const Type&, const Op&, const std::byte*, std::span<const int32_t>, void*);
template void combine_indexed(const Type&, const Op&, const std::byte*, std::span<const int64_t>, void*);

void fill_identity(const Type& type, const Op& op, void* array, int64_t count) {
  if (op.builtin != 0 && op.builtin != MPIMGR_REPLACE) {
    return for_each_run(type, 0, count, is_builtin_type, [&](const Type& inner, int64_t offset, int64_t run) {
      builtin_identity(inner.id, op.builtin, at(array, offset), run);
    });
  }
  require(!op.identity.empty(), "op is ", op.name, ", which has no identity for rank 0 to get");
  for (int64_t i = 0; i < count; ++i) unpack(type, op.identity.data(), 1, at(array, i * type.extent));
}

}  // namespace mpimgr::core
