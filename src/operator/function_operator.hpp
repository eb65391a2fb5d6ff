// An operator that is the caller's function for y = A x.
#pragma once

#include <mpimgr/c/function.h>

#include "operator/operator.hpp"

namespace mpimgr::core {

// Collective set-up, as mpimgr_matrix_from_function; it validates. `context` is held for as long as the
// operator.
std::shared_ptr<Operator> make_function_operator(Comm& comm, int64_t local_rows, int64_t local_cols,
                                                 mpimgr_type type, mpimgr_apply_function function,
                                                 std::shared_ptr<void> context,
                                                 const mpimgr_function_options& options);

// Collective set-up, as mpimgr_matrix_renew_diagonal.
void renew_function_diagonal(Operator& a, const void* diagonal);

}  // namespace mpimgr::core
