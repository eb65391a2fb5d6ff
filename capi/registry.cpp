#include <mpimgr/c/op.h>
#include <mpimgr/c/type.h>
#include <mpimgr/native.h>

#include "comm/transport/return_errors.hpp"
#include "entry.hpp"
#include "registry/layouts.hpp"
#include "registry/mpi_error.hpp"
#include "registry/reduction.hpp"

using namespace mpimgr::core;

namespace {

// The place for a new id. It is zeroed first, so that a failed call leaves nothing to free.
int32_t& new_id(int32_t* out) { return required(out, "out") = 0; }

// Open MPI turns a Fortran handle that it does not know into a null pointer. MPICH objects to one when it is
// used, as in ask(native).
template <class Native, class Ask>
Native known(Native native, Native null, int32_t handle, const char* name, Ask ask) {
  const ReturnGlobalErrors quiet;
  require(native != null && native != Native{} && ask(native) == MPI_SUCCESS, name, " is ", handle,
          ", which is null or unknown to MPI");
  return native;
}

MPI_Datatype known_datatype(int32_t handle) {
  require_mpi();
  int size = 0;
  return known(MPIMGR_DETAIL_FROM_INT(Type, handle), MPI_DATATYPE_NULL, handle, "datatype",
               [&](MPI_Datatype datatype) { return MPI_Type_size(datatype, &size); });
}

MPI_Op known_op(int32_t handle) {
  require_mpi();
  int commutative = 0;
  return known(MPIMGR_DETAIL_FROM_INT(Op, handle), MPI_OP_NULL, handle, "native_op",
               [&](MPI_Op op) { return MPI_Op_commutative(op, &commutative); });
}

}  // namespace

mpimgr_status mpimgr_type_struct(int32_t fields, const int64_t* offsets, const int64_t* lengths,
                                 const mpimgr_type* types, int64_t extent, const char* name,
                                 mpimgr_type* out) {
  return guard(__func__, [&] {
    mpimgr_type& id = new_id(out);
    require(fields > 0, "fields is ", fields, ", but must be positive");
    require(fields <= extent, "fields is ", fields, ", but extent is ", extent);
    const std::span list(&required(types, "types"), fields);
    id = register_type(make_struct(list, &required(offsets, "offsets"), lengths, extent), name);
  });
}

mpimgr_status mpimgr_type_with_field_names(mpimgr_type type, const char* field_names, mpimgr_type* out) {
  return guard(__func__, [&] {
    mpimgr_type& id = new_id(out);
    id = register_type(make_with_field_names(*find_type(type), &required(field_names, "field_names")),
                       nullptr);
  });
}

mpimgr_status mpimgr_type_array(mpimgr_type element, int64_t length, const char* name, mpimgr_type* out) {
  return guard(__func__, [&] {
    mpimgr_type& id = new_id(out);
    id = register_type(make_array(find_type(element), length), name);
  });
}

mpimgr_status mpimgr_type_strided(mpimgr_type element, int64_t blocks, int64_t length, int64_t stride,
                                  int64_t extent, const char* name, mpimgr_type* out) {
  return guard(__func__, [&] {
    mpimgr_type& id = new_id(out);
    id = register_type(make_strided(find_type(element), blocks, length, stride, extent), name);
  });
}

mpimgr_status mpimgr_type_subarray(mpimgr_type element, int32_t dimensions, const int64_t* shape,
                                   const int64_t* start, const int64_t* count, int32_t column_major,
                                   const char* name, mpimgr_type* out) {
  return guard(__func__, [&] {
    mpimgr_type& id = new_id(out);
    constexpr int32_t most = 32;
    require(dimensions >= 1 && dimensions <= most, "dimensions is ", dimensions, ", but must be from 1 to ",
            most);
    id = register_type(make_subarray(find_type(element), dimensions, &required(shape, "shape"),
                                     &required(start, "start"), &required(count, "count"), column_major != 0),
                       name);
  });
}

mpimgr_status mpimgr_type_from_native(int32_t datatype, const char* name, mpimgr_type* out) {
  return guard(__func__, [&] {
    mpimgr_type& id = new_id(out);
    id = register_type(make_native(known_datatype(datatype)), name);
  });
}

mpimgr_status mpimgr_type_native(mpimgr_type type, int32_t* datatype) {
  return guard(__func__, [&] {
    require_mpi();
    required(datatype, "datatype") = MPIMGR_DETAIL_TO_INT(Type, find_type(type)->datatype());
  });
}

mpimgr_status mpimgr_type_find(const char* name, mpimgr_type* type) {
  return guard(__func__, [&] { required(type, "type") = find_type_named(&required(name, "name")); });
}

mpimgr_status mpimgr_type_size(mpimgr_type type, int64_t* size) {
  return guard(__func__, [&] { required(size, "size") = find_type(type)->size; });
}

mpimgr_status mpimgr_type_extent(mpimgr_type type, int64_t* extent) {
  return guard(__func__, [&] { required(extent, "extent") = find_type(type)->extent; });
}

mpimgr_status mpimgr_type_bytes(mpimgr_type type, int64_t count, int64_t* bytes) {
  return guard(__func__, [&] {
    require(count >= 0, "count is ", count, ", but may not be negative");
    required(bytes, "bytes") = find_type(type)->bytes(count);
  });
}

mpimgr_status mpimgr_type_name(mpimgr_type type, const char** name) {
  return guard(__func__, [&] { required(name, "name") = find_type(type)->name.c_str(); });
}

mpimgr_status mpimgr_type_free(mpimgr_type* type) {
  return guard(__func__, [&] {
    if (required(type, "the address of type") != 0) free_type(*type);
    *type = 0;
  });
}

mpimgr_status mpimgr_op_create(mpimgr_op_function function, void* context, const mpimgr_op_options* options,
                               mpimgr_op* out) {
  return guard(__func__, [&] {
    mpimgr_op& id = new_id(out);
    id = register_op(function, context, read_options(options));
  });
}

mpimgr_status mpimgr_op_from_native(int32_t native_op, const mpimgr_op_options* options, mpimgr_op* out) {
  return guard(__func__, [&] {
    mpimgr_op& id = new_id(out);
    id = register_native_op(known_op(native_op), read_options(options));
  });
}

mpimgr_status mpimgr_op_native(mpimgr_op op, mpimgr_type type, int32_t* datatype, int32_t* native_op) {
  return guard(__func__, [&] {
    require_mpi();
    const Reduction reduction = find_reduction(type, op);
    required(datatype, "datatype") = MPIMGR_DETAIL_TO_INT(Type, reduction.datatype);
    required(native_op, "native_op") = MPIMGR_DETAIL_TO_INT(Op, reduction.mpi_op);
  });
}

mpimgr_status mpimgr_op_find(const char* name, mpimgr_op* op) {
  return guard(__func__, [&] { required(op, "op") = find_op_named(&required(name, "name")); });
}

mpimgr_status mpimgr_op_name(mpimgr_op op, const char** name) {
  return guard(__func__, [&] { required(name, "name") = find_op(op)->name.c_str(); });
}

mpimgr_status mpimgr_op_free(mpimgr_op* op) {
  return guard(__func__, [&] {
    if (required(op, "the address of op") != 0) free_op(*op);
    *op = 0;
  });
}
