// The handle of a distributed matrix, and the arguments that its calls share.
#pragma once

#include <mpimgr/c/matrix.h>

#include "comm.hpp"
#include "comm/call.hpp"
#include "comm/together.hpp"
#include "matrix/build/make.hpp"
#include "sparse.hpp"

namespace mpimgr::core {

template <>
struct HandleTraits<mpimgr_matrix> : HandleOf<HandleKind::matrix, Operator> {};

// Only a call that takes its values from the caller's array has an order for a refill.
enum class Refill { refused, allowed };

inline MatrixOptions read_matrix_options(const mpimgr_matrix_options* given,
                                         Refill refill = Refill::refused) {
  const mpimgr_matrix_options fields = read_options(given);
  MatrixOptions options;
  if (fields.rows != nullptr) options.rows = object(fields.rows, "options->rows");
  if (fields.cols != nullptr) options.cols = object(fields.cols, "options->cols");
  if (fields.like != nullptr) {
    require(!options.rows && !options.cols && fields.strategy == MPIMGR_PARTITION_ROWS,
            "options->like already gives the owners, so options may name no others and no strategy");
    Operator& like = object(fields.like, "options->like");
    options.rows = like.rows().owners();
    options.cols = like.cols().owners();
    options.owners_of_another = true;
    if (like.stored() != nullptr) options.block_size = like.stored()->layout().block_size;
  }
  if (fields.block_size != 0) options.block_size = fields.block_size;
  options.strategy = fields.strategy;
  options.reproducible = fields.reproducible != 0;
  options.refillable = fields.refillable != 0;
  if (options.refillable && refill == Refill::refused) {
    fail(MPIMGR_ERR_UNSUPPORTED,
         "options->refillable is set, but only a matrix that is assembled, scattered or made "
         "from rows can be refilled");
  }
  return options;
}

// The matrix of a call that needs entries. All ranks have the same kind, so they fail alike.
inline StoredMatrix& stored_matrix(const mpimgr_matrix* matrix) {
  return object(matrix, "matrix").require_stored();
}

inline void require_local_array(const void* array, int64_t count, const char* name) {
  require(array != nullptr || count == 0, name, " is NULL, but this rank has ", count, " elements of it");
}

// An input and an output, which may not overlap.
inline void require_vectors(const Operator& matrix, const void* x, int64_t x_count, const void* y,
                            int64_t y_count, const char* x_name = "x", const char* y_name = "y") {
  require_local_array(x, x_count, x_name);
  require_local_array(y, y_count, y_name);
  const auto x_at = reinterpret_cast<uintptr_t>(x), y_at = reinterpret_cast<uintptr_t>(y);
  const uintptr_t size = matrix.value_bytes();
  require(x_count == 0 || y_count == 0 ||
              (x_at < y_at ? y_at - x_at >= x_count * size : x_at - y_at >= y_count * size),
          x_name, " and ", y_name, " overlap");
}

// The Call of a collective on a matrix: the ranks must also have chosen the same matrix.
template <class F>
Call matrix_call(const Operator& matrix, const char* name, const F& describe) {
  return Call(matrix.comm(), name, [&](Arguments& arguments) {
    arguments.add("matrix", matrix.serial());
    describe(arguments);
  });
}
inline Call matrix_call(const Operator& matrix, const char* name) {
  return matrix_call(matrix, name, [](Arguments&) {});
}

// Collective. Hands a new object over on all ranks or on none; a rank with a null object gets no handle.
template <class Handle>
void publish(Comm& comm, std::shared_ptr<ObjectOf<Handle>> made, Handle** out) {
  Provisional<Handle> handle(out);
  together(comm, [&] {
    if (made != nullptr) handle.make(std::move(made));
  });
  handle.commit();
}

// Checks and agrees on the arguments of a call that moves a whole vector.
inline const Partition& whole_vector_owners(const Operator& matrix, int32_t side) {
  together(matrix.comm(), std::array{Agreed{"side", side}}, [&] { matrix.space(side); });
  return matrix.space(side).owners();
}

}  // namespace mpimgr::core
