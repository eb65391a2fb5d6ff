#include <mpimgr/c/finite_elements.h>

#include "matrix.hpp"
#include "matrix/build/assemble.hpp"
#include "matrix/build/stencil.hpp"
#include "matrix/dirichlet.hpp"

template <>
struct mpimgr::core::HandleTraits<mpimgr_assembler> : HandleOf<HandleKind::assembler, Assembler> {};

using namespace mpimgr::core;

mpimgr_status mpimgr_assembler_create(mpimgr_comm* comm, int64_t rows, int64_t cols, mpimgr_type value_type,
                                      const mpimgr_matrix_options* options, mpimgr_assembler** out) {
  return guard(__func__, [&] {
    set_if_wanted(out, nullptr);
    Comm& group = object(comm, "comm");
    const Call call(group, "assembler_create");
    MatrixOptions chosen;
    together(group, [&] {
      output(out);
      chosen = read_matrix_options(options, Refill::allowed);
    });
    publish(group, Assembler::create(group, rows, cols, value_type, chosen), out);
  });
}

mpimgr_status mpimgr_assembler_add(mpimgr_assembler* assembler, int64_t count, const void* row_indices,
                                   const void* col_indices, const void* values, mpimgr_type index_type,
                                   int32_t index_base) {
  return guard(__func__, [&] {
    Assembler& batches = object(assembler, "assembler");
    batches.add({count, row_indices, col_indices, values, {index_type, batches.value_type(), index_base}});
  });
}

mpimgr_status mpimgr_assembler_cancel(mpimgr_assembler* assembler, const char* reason) {
  return guard(__func__, [&] { object(assembler, "assembler").cancel(&required(reason, "reason")); });
}

mpimgr_status mpimgr_assembler_finish(mpimgr_assembler* assembler, mpimgr_matrix** out) {
  return guard(__func__, [&] {
    set_if_wanted(out, nullptr);
    Assembler& batches = object(assembler, "assembler");
    const Call call(batches.comm(), "assembler_finish");
    together(batches.comm(), std::array{Agreed{"the assembler", batches.serial()}}, [&] { output(out); });
    publish(batches.comm(), batches.finish(), out);
  });
}

mpimgr_status mpimgr_assembler_comm(const mpimgr_assembler* assembler, mpimgr_comm** out) {
  return guard(__func__, [&] {
    mpimgr_comm*& result = output(out);
    result = make_handle<mpimgr_comm>(object(assembler, "assembler").comm().shared_from_this());
  });
}

mpimgr_status mpimgr_assembler_value_type(const mpimgr_assembler* assembler, mpimgr_type* type) {
  return guard(__func__, [&] { required(type, "type") = object(assembler, "assembler").value_type(); });
}

mpimgr_status mpimgr_assembler_free(mpimgr_assembler** assembler) {
  return guard(__func__, [&] { free_handle(assembler, "assembler"); });
}

mpimgr_status mpimgr_matrix_refill(mpimgr_matrix* matrix, const void* values, int64_t count) {
  return guard(__func__, [&] {
    StoredMatrix& a = stored_matrix(matrix);
    const Call call = matrix_call(a, "matrix_refill");
    Bytes entries;
    together(a.comm(), [&] {
      if (a.stencil) {
        entries = a.stencil->values(values, count);
        values = entries.data();
        return;
      }
      if (!a.refill_routes) fail(MPIMGR_ERR_STATE, "the matrix was made without options->refillable");
      if (a.refill_routes->ignores_caller) return;
      require(count == a.refill_routes->given_count, "count is ", count, ", but rank ", a.comm().rank(),
              " gave ", a.refill_routes->given_count, " values when the matrix was made");
      require_local_array(values, count, "values");
    });
    a.refill(values);
  });
}

mpimgr_status mpimgr_matrix_constrain(mpimgr_matrix* matrix, int64_t count, const int64_t* rows,
                                      int32_t index_base, const void* values, void* b, void* x) {
  return guard(__func__, [&] {
    StoredMatrix& a = stored_matrix(matrix);
    const Call call = matrix_call(a, "matrix_constrain");
    together(a.comm(),
             [&] { require_vectors(a, x, x != nullptr ? a.local_rows() : 0, b, a.local_rows(), "x", "b"); });
    constrain(a, {count, rows, index_base, values}, b, x);
  });
}
