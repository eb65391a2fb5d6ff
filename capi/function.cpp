#include <mpimgr/c/function.h>

#include "matrix.hpp"
#include "operator/function_operator.hpp"

using namespace mpimgr::core;

namespace {

struct ContextOwner {
  ~ContextOwner() {
    if (release != nullptr) release(context);
  }

  void* context = nullptr;
  mpimgr_release_function release = nullptr;
};

}  // namespace

mpimgr_status mpimgr_matrix_from_function(mpimgr_comm* comm, int64_t local_rows, int64_t local_cols,
                                          mpimgr_type value_type, mpimgr_apply_function function,
                                          void* context, const mpimgr_function_options* options,
                                          mpimgr_matrix** out) {
  return guard(__func__, [&] {
    set_if_wanted(out, nullptr);
    Comm& group = object(comm, "comm");
    const Call call(group, "matrix_from_function");
    mpimgr_function_options chosen{};
    std::shared_ptr<ContextOwner> owner;
    together(group, [&] {
      output(out);
      chosen = read_options(options);
      owner = std::make_shared<ContextOwner>();
    });
    publish(
        group,
        make_function_operator(group, local_rows, local_cols, value_type, function, {owner, context}, chosen),
        out);
    // Until now the context was the caller's to release.
    owner->context = context;
    owner->release = chosen.release;
  });
}

mpimgr_status mpimgr_matrix_renew_diagonal(mpimgr_matrix* matrix, const void* diagonal) {
  return guard(__func__, [&] {
    Operator& a = object(matrix, "matrix");
    const Call call = matrix_call(a, "matrix_renew_diagonal");
    renew_function_diagonal(a, diagonal);
  });
}
