#include <mpimgr/c/paulis.h>

#include "matrix.hpp"
#include "matrix/algebra.hpp"
#include "operator/complex_view.hpp"
#include "operator/measurements.hpp"
#include "operator/pauli_operator.hpp"

using namespace mpimgr::core;

namespace {

// Of a matrix that is one, or its complex view.
const PauliOperator& pauli_sum_of(const Operator& a) {
  const auto* view = dynamic_cast<const ComplexView*>(&a);
  const auto* sum = dynamic_cast<const PauliOperator*>(view != nullptr ? &view->real() : &a);
  if (sum == nullptr) fail(MPIMGR_ERR_UNSUPPORTED, "the matrix is not a Pauli sum");
  return *sum;
}

mpimgr_status make_pauli_sum(const char* name, mpimgr_comm* comm, PauliOperator::Given given,
                             const mpimgr_matrix_options* options, mpimgr_matrix** out) {
  return guard(name, [&] {
    set_if_wanted(out, nullptr);
    Comm& group = object(comm, "comm");
    const Call call(group, "matrix_from_paulis");
    MatrixOptions chosen;
    together(group, [&] {
      output(out);
      chosen = read_matrix_options(options);
      if (chosen.rows || chosen.cols || chosen.strategy != MPIMGR_PARTITION_ROWS || chosen.block_size != 1) {
        fail(MPIMGR_ERR_UNSUPPORTED,
             "options names owners, a strategy or a block size, but a Pauli sum's rows are always owned "
             "uniformly");
      }
    });
    given.reproducible = chosen.reproducible;
    publish(group, PauliOperator::make(group, given), out);
  });
}

}  // namespace

mpimgr_status mpimgr_matrix_from_paulis(mpimgr_comm* comm, int32_t qubits, int64_t terms,
                                        const char* const* words, const void* coefficients,
                                        mpimgr_type value_type, const mpimgr_matrix_options* options,
                                        mpimgr_matrix** out) {
  return make_pauli_sum(__func__, comm, {qubits, {}, terms, words, coefficients, value_type, false}, options,
                        out);
}

mpimgr_status mpimgr_matrix_from_paulis_in_sector(mpimgr_comm* comm, int32_t qubits, int32_t ones,
                                                  int64_t terms, const char* const* words,
                                                  const void* coefficients, mpimgr_type value_type,
                                                  const mpimgr_matrix_options* options, mpimgr_matrix** out) {
  return make_pauli_sum(__func__, comm, {qubits, ones, terms, words, coefficients, value_type, false},
                        options, out);
}

mpimgr_status mpimgr_matrix_set_coefficients(mpimgr_matrix* matrix, const void* coefficients, int64_t terms) {
  return guard(__func__, [&] {
    Operator& a = object(matrix, "matrix");
    const Call call = matrix_call(a, "matrix_set_coefficients");
    auto* sum = dynamic_cast<PauliOperator*>(&a);
    if (sum == nullptr) fail(MPIMGR_ERR_UNSUPPORTED, "the matrix is not a Pauli sum");
    sum->set_coefficients(coefficients, terms);
  });
}

mpimgr_status mpimgr_matrix_states(const mpimgr_matrix* matrix, int64_t* states) {
  return guard(__func__, [&] {
    const PauliOperator& sum = pauli_sum_of(object(matrix, "matrix"));
    require_local_array(states, sum.local_rows(), "states");
    std::uint64_t state = sum.basis().state_at(sum.rows().owners().start(sum.comm().rank()));
    for (int64_t i = 0; i < sum.local_rows(); ++i, state = sum.basis().after(state))
      states[i] = static_cast<int64_t>(state);
  });
}

mpimgr_status mpimgr_matrix_stored(mpimgr_matrix* matrix, const mpimgr_matrix_options* options,
                                   mpimgr_matrix** out) {
  return guard(__func__, [&] {
    set_if_wanted(out, nullptr);
    const Operator& a = object(matrix, "matrix");
    const Call call = matrix_call(a, "matrix_stored");
    MatrixOptions chosen;
    Placed entries{{a.rows().owners(), a.cols().owners()}, {}};
    together(a.comm(), [&] {
      output(out);
      chosen = read_matrix_options(options);
      entries.local = pauli_sum_of(a).entries(a.rows());
    });
    publish(a.comm(), store_result(a.comm(), std::move(entries), chosen, a.reproducible()), out);
  });
}

mpimgr_status mpimgr_matrix_expectations(mpimgr_matrix* matrix, int64_t count, const char* const* words,
                                         const void* x, double* expectations) {
  return guard(__func__, [&] {
    const Operator& a = object(matrix, "matrix");
    const Call call = matrix_call(a, "matrix_expectations");
    together(a.comm(), [&] { require_local_array(x, a.local_cols(), "x"); });
    pauli_expectations(a.cols(), pauli_sum_of(a).basis(), count, words, x, expectations);
  });
}

mpimgr_status mpimgr_matrix_reduced_density(mpimgr_matrix* matrix, const void* x, int32_t count,
                                            const int32_t* qubits, void* density) {
  return guard(__func__, [&] {
    const Operator& a = object(matrix, "matrix");
    const Call call = matrix_call(a, "matrix_reduced_density");
    together(a.comm(), [&] { require_local_array(x, a.local_cols(), "x"); });
    reduced_density(a.cols(), pauli_sum_of(a).basis(), x, count, qubits, density);
  });
}
