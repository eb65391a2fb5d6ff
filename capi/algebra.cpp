#include "matrix/algebra.hpp"

#include <mpimgr/c/algebra.h>

#include "halo/directory.hpp"
#include "matrix.hpp"

using namespace mpimgr::core;

namespace {

// make(options) makes a matrix from `first` and perhaps others, once look_up() has passed on all ranks.
mpimgr_status derive_matrix(
    const char* name, const mpimgr_matrix* first, const char* first_name,
    const mpimgr_matrix_options* options, mpimgr_matrix** out, FunctionRef<void(StoredMatrix&)> look_up,
    FunctionRef<std::shared_ptr<StoredMatrix>(StoredMatrix&, const MatrixOptions&)> make) {
  return guard(name, [&] {
    set_if_wanted(out, nullptr);
    StoredMatrix& a = object(first, first_name).require_stored();
    const Call call = matrix_call(a, without_prefix(name));
    MatrixOptions chosen;
    together(a.comm(), [&] {
      output(out);
      chosen = read_matrix_options(options);
      look_up(a);
    });
    publish(a.comm(), make(a, chosen), out);
  });
}

// The arguments of a sum or a product.
struct GivenFormula {
  Formula::Kind kind;
  const mpimgr_matrix *a, *b;
  const void *alpha = nullptr, *beta = nullptr;

  Formula read() const {
    Formula formula{kind, &object(a, "a").require_stored(), &object(b, "b").require_stored()};
    if (alpha != nullptr) formula.alpha = formula.a->rows().load(alpha);
    if (beta != nullptr) formula.beta = formula.a->rows().load(beta);
    return formula;
  }
};

mpimgr_status make_by_formula(const char* name, mpimgr_matrix* a, const GivenFormula& given,
                              const mpimgr_matrix_options* options, mpimgr_matrix** out) {
  return derive_matrix(
      name, a, "a", options, out, [&](StoredMatrix&) { given.read(); },
      [&](StoredMatrix&, const MatrixOptions& chosen) { return evaluate(given.read(), chosen); });
}

mpimgr_status set_by_formula(const char* name, mpimgr_matrix* matrix, const GivenFormula& given) {
  return guard(name, [&] {
    StoredMatrix& result = stored_matrix(matrix);
    const Call call = matrix_call(result, without_prefix(name));
    together(result.comm(), [&] { given.read(); });
    evaluate_again(result, given.read());
  });
}

mpimgr_status make_transpose(const char* name, mpimgr_matrix* matrix, bool conjugate,
                             const mpimgr_matrix_options* options, mpimgr_matrix** out) {
  return derive_matrix(
      name, matrix, "matrix", options, out, [](StoredMatrix&) {},
      [&](StoredMatrix& a, const MatrixOptions& chosen) { return transposed(a, conjugate, chosen); });
}

}  // namespace

mpimgr_status mpimgr_matrix_product(mpimgr_matrix* a, mpimgr_matrix* b, const mpimgr_matrix_options* options,
                                    mpimgr_matrix** out) {
  return make_by_formula(__func__, a, {Formula::Kind::product, a, b}, options, out);
}

mpimgr_status mpimgr_matrix_sum(const void* alpha, mpimgr_matrix* a, const void* beta, mpimgr_matrix* b,
                                const mpimgr_matrix_options* options, mpimgr_matrix** out) {
  return make_by_formula(__func__, a, {Formula::Kind::sum, a, b, alpha, beta}, options, out);
}

mpimgr_status mpimgr_matrix_set_product(mpimgr_matrix* matrix, mpimgr_matrix* a, mpimgr_matrix* b) {
  return set_by_formula(__func__, matrix, {Formula::Kind::product, a, b});
}

mpimgr_status mpimgr_matrix_set_sum(mpimgr_matrix* matrix, const void* alpha, mpimgr_matrix* a,
                                    const void* beta, mpimgr_matrix* b) {
  return set_by_formula(__func__, matrix, {Formula::Kind::sum, a, b, alpha, beta});
}

mpimgr_status mpimgr_matrix_transpose(mpimgr_matrix* matrix, const mpimgr_matrix_options* options,
                                      mpimgr_matrix** out) {
  return make_transpose(__func__, matrix, false, options, out);
}

mpimgr_status mpimgr_matrix_adjoint(mpimgr_matrix* matrix, const mpimgr_matrix_options* options,
                                    mpimgr_matrix** out) {
  return make_transpose(__func__, matrix, true, options, out);
}

mpimgr_status mpimgr_matrix_submatrix(mpimgr_matrix* matrix, const int32_t* row_mask, const int32_t* col_mask,
                                      const mpimgr_matrix_options* options, mpimgr_matrix** out) {
  return derive_matrix(
      __func__, matrix, "matrix", options, out, [](StoredMatrix&) {},
      [&](StoredMatrix& a, const MatrixOptions& chosen) { return submatrix(a, row_mask, col_mask, chosen); });
}

mpimgr_status mpimgr_matrix_scale(mpimgr_matrix* matrix, const void* left, const void* right) {
  return guard(__func__, [&] {
    StoredMatrix& a = stored_matrix(matrix);
    const Call call = matrix_call(a, "matrix_scale");
    scale_in_place(a, left, right);
  });
}

mpimgr_status mpimgr_matrix_add_diagonal(mpimgr_matrix* matrix, const void* diagonal) {
  return guard(__func__, [&] {
    StoredMatrix& a = stored_matrix(matrix);
    const Call call = matrix_call(a, "matrix_add_diagonal");
    together(a.comm(), [&] { require_local_array(diagonal, a.local_rows(), "diagonal"); });
    add_diagonal(a, diagonal);
  });
}

mpimgr_status mpimgr_matrix_owners_key(const mpimgr_matrix* matrix, int32_t side, int64_t* key) {
  return guard(__func__, [&] {
    required(key, "key") = static_cast<int64_t>(owners_key(object(matrix, "matrix").space(side).owners()));
  });
}
