// Walking the layout of an array.
#pragma once

#include "registry/type.hpp"

namespace mpimgr::core {

// Calls visit(inner, offset, count) for each run of elements of an inner type, in the order they are sent.
// It descends until is_leaf(inner), which must hold for scalars and for native types.
template <class IsLeaf, class Visit>
void for_each_run(const Type& type, int64_t offset, int64_t count, const IsLeaf& is_leaf,
                  const Visit& visit) {
  if (is_leaf(type)) return visit(type, offset, count);
  if (type.dense && type.parts.size() == 1) {
    return for_each_run(*type.parts[0].type, offset, count * type.parts[0].count, is_leaf, visit);
  }
  for (int64_t i = 0; i < count; ++i) {
    for (const Type::Part& part : type.parts) {
      const int64_t first = offset + i * type.extent + part.offset;
      const int64_t run = part.stride == part.type->extent ? part.count : 1;
      for (int64_t k = 0; k < part.count; k += run)
        for_each_run(*part.type, first + k * part.stride, run, is_leaf, visit);
    }
  }
}

inline const std::byte* at(const void* array, int64_t offset) {
  return static_cast<const std::byte*>(array) + offset;
}
inline std::byte* at(void* array, int64_t offset) { return static_cast<std::byte*>(array) + offset; }

}  // namespace mpimgr::core
