// The calls on the vectors of a matrix of any kind.
#include "matrix.hpp"
#include "operator/complex_view.hpp"
#include "operator/whole_vector.hpp"

using namespace mpimgr::core;

mpimgr_status mpimgr_matrix_multiply(mpimgr_matrix* matrix, const void* x, void* y) {
  return guard(__func__, [&] {
    Operator& a = object(matrix, "matrix");
    const Call call = matrix_call(a, "matrix_multiply", [&](Arguments& arguments) {
      require_vectors(a, x, a.local_cols(), y, a.local_rows());
      if (arguments.wanted()) arguments.set_bytes(a.halo() * a.value_bytes());
    });
    a.multiply(x, y);
    a.raise_failure();
  });
}

namespace {

// Checks a product whose elements each take the room of `width` of the matrix's values.
Call apply_call(const Operator& a, const char* name, const Apply& apply, int64_t width) {
  return matrix_call(a, name, [&](Arguments& arguments) {
    const int32_t operation = apply.operation;
    const bool plain = operation == MPIMGR_PLAIN;
    require(plain || operation == MPIMGR_TRANSPOSE || operation == MPIMGR_ADJOINT, "operation is ", operation,
            ", but must be MPIMGR_PLAIN, MPIMGR_TRANSPOSE or MPIMGR_ADJOINT");
    if (!plain) a.require_transpose();
    require(apply.vectors >= 0, "vectors is ", apply.vectors, ", but may not be negative");
    const int64_t longest = std::max({a.rows().global_size(), a.cols().global_size(), int64_t{1}});
    checked_multiply(checked_multiply(apply.vectors, longest, "vectors times their length"),
                     width * a.value_bytes(), "the size of the vectors");
    const int64_t values = apply.vectors * width, rows = values * a.local_rows(),
                  cols = values * a.local_cols();
    require_vectors(a, apply.x, plain ? cols : rows, apply.y, plain ? rows : cols);
    arguments.add("operation", operation);
    arguments.add("vectors", apply.vectors);
    if (arguments.wanted()) arguments.set_bytes(values * a.halo() * a.value_bytes());
  });
}

}  // namespace

mpimgr_status mpimgr_matrix_apply(mpimgr_matrix* matrix, int32_t operation, int64_t vectors,
                                  const void* alpha, const void* x, const void* beta, void* y) {
  return guard(__func__, [&] {
    Operator& a = object(matrix, "matrix");
    const Apply apply{
        .x = x, .y = y, .operation = operation, .vectors = vectors, .alpha = alpha, .beta = beta};
    const Call call = apply_call(a, "matrix_apply", apply, 1);
    if (vectors == 0) return;
    a.apply(apply);
    a.raise_failure();
  });
}

mpimgr_status mpimgr_matrix_apply_complex(mpimgr_matrix* matrix, int32_t operation, int64_t vectors,
                                          const void* alpha, const void* x, const void* beta, void* y) {
  return guard(__func__, [&] {
    Operator& a = object(matrix, "matrix");
    const Apply apply{
        .x = x, .y = y, .operation = operation, .vectors = vectors, .alpha = alpha, .beta = beta};
    const bool real = a.value_type() == MPIMGR_FLOAT32 || a.value_type() == MPIMGR_FLOAT64;
    const Call call = apply_call(a, "matrix_apply_complex", apply, real ? 2 : 1);
    if (vectors == 0) return;
    a.apply_complex(apply);
    a.raise_failure();
  });
}

mpimgr_status mpimgr_matrix_as_complex(mpimgr_matrix* matrix, mpimgr_matrix** out) {
  return guard(__func__, [&] {
    set_if_wanted(out, nullptr);
    const std::shared_ptr<Operator> a = shared(matrix, "matrix");
    const Call call = matrix_call(*a, "matrix_as_complex");
    together(a->comm(), [&] { output(out); });
    publish(a->comm(), ComplexView::of(a), out);
  });
}

mpimgr_status mpimgr_matrix_dot(mpimgr_matrix* matrix, int32_t side, const void* x, const void* y,
                                void* dot) {
  return guard(__func__, [&] {
    Operator& a = object(matrix, "matrix");
    const Call call = matrix_call(a, "matrix_dot", [&](Arguments& arguments) {
      require_local_array(x, a.space(side).local_size(), "x");
      require_local_array(y, a.space(side).local_size(), "y");
      require(dot != nullptr, "dot is NULL");
      arguments.add("side", side);
    });
    a.dot(a.space(side), x, y, dot);
  });
}

mpimgr_status mpimgr_matrix_norm(mpimgr_matrix* matrix, int32_t side, const void* x, double* norm) {
  return guard(__func__, [&] {
    Operator& a = object(matrix, "matrix");
    const Call call = matrix_call(a, "matrix_norm", [&](Arguments& arguments) {
      require_local_array(x, a.space(side).local_size(), "x");
      required(norm, "norm");
      arguments.add("side", side);
    });
    *norm = a.norm(a.space(side), x);
  });
}

mpimgr_status mpimgr_matrix_expectation(mpimgr_matrix* matrix, const void* x, void* expectation) {
  return guard(__func__, [&] {
    Operator& a = object(matrix, "matrix");
    const Call call = matrix_call(a, "matrix_expectation", [&](Arguments&) {
      require_local_array(x, a.local_cols(), "x");
      require(expectation != nullptr, "expectation is NULL");
    });
    a.expectation(x, expectation);
  });
}

mpimgr_status mpimgr_matrix_scatter_vector(mpimgr_matrix* matrix, int32_t side, const void* whole,
                                           void* local, int32_t root) {
  return guard(__func__, [&] {
    const Operator& a = object(matrix, "matrix");
    const Call call =
        matrix_call(a, "matrix_scatter_vector", [&](Arguments& arguments) { arguments.add("root", root); });
    scatter_vector(a.comm(), whole_vector_owners(a, side), a.value_bytes(), whole, local, root);
  });
}

mpimgr_status mpimgr_matrix_gather_vector(mpimgr_matrix* matrix, int32_t side, const void* local, void* whole,
                                          int32_t root) {
  return guard(__func__, [&] {
    const Operator& a = object(matrix, "matrix");
    const Call call =
        matrix_call(a, "matrix_gather_vector", [&](Arguments& arguments) { arguments.add("root", root); });
    gather_vector(a.comm(), whole_vector_owners(a, side), a.value_bytes(), local, whole, root);
  });
}
