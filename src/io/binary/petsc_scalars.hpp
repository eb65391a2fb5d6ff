// PETSc's files do not store their scalar type, and two pairs of types are equally wide: float64 and
// complex64, and complex128 and float128. The first of each pair is the usual one.
#pragma once

#include "io/binary/numbers.hpp"

namespace mpimgr::core::io {

// `count` values from the file's byte `offset`.
struct ValueRun {
  int64_t offset = 0, count = 0;
};

enum class ScalarEvidence {
  usual,        // Only that reading gives ordinary numbers.
  other,        // The other is far likelier.
  either,       // Both give ordinary numbers.
  either_real,  // The same, and the complex reading has no imaginary parts, as with doubles such as 2 and -1.
};

// By the first values of each run. `size` is 8 or 16, and for 16 the result is `usual` or `other`.
ScalarEvidence weigh_scalars(const PlainFile& file, std::span<const ValueRun> runs, int64_t size);

}  // namespace mpimgr::core::io
