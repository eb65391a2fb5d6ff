// Local work on arrays of any registered type. None of it touches the gaps in or between elements.
// The packed form of an array is its data alone, type.size bytes an element, and may travel as bytes.
#pragma once

#include <span>

#include "registry/op.hpp"

namespace mpimgr::core {

void pack(const Type& type, const void* array, int64_t count, std::byte* packed);
void unpack(const Type& type, const std::byte* packed, int64_t count, void* array);
void copy_elements(const Type& type, const void* from, int64_t count, void* to);

// By the scalars' own ==: 0.0 equals -0.0, and NaN equals nothing.
bool equal_elements(const Type& type, const void* a, const void* b, int64_t count);

// packed[k] = array[indices[k]], and the reverse. Index is int32_t or int64_t.
template <class Index>
void pack_indexed(const Type& type, const void* array, std::span<const Index> indices, std::byte* packed);
template <class Index>
void unpack_indexed(const Type& type, const std::byte* packed, std::span<const Index> indices, void* array);

// The rest need an op that fits the type (require_fit).

// inout[i] = in[i] op inout[i], as MPI has it.
void combine(const Type& type, const Op& op, const void* in, void* inout, int64_t count);

// array[indices[k]] = array[indices[k]] op packed[k], for rising k; indices may repeat.
template <class Index>
void combine_indexed(const Type& type, const Op& op, const std::byte* packed, std::span<const Index> indices,
                     void* array);

// Sets `count` elements to the op's identity. An op without one is MPIMGR_ERR_ARGUMENT even for a count of
// zero, so every rank can make the check.
void fill_identity(const Type& type, const Op& op, void* array, int64_t count);

}  // namespace mpimgr::core
