// A Matrix that is the caller's function; c/function.h has the contract.
#pragma once

#include <mpimgr/c/function.h>

#include <functional>
#include <mpimgr/cpp/matrix.hpp>

namespace mpimgr {

// Sets y from x. An exception becomes a CallbackError with its message, on all ranks.
template <class Value>
using ApplyFunction = std::function<void(std::span<const Value> x, std::span<Value> y)>;

// What Matrix::from_function may be told of its function.
template <class Value>
struct FunctionOptions {
  bool hermitian = false;                               // A promise that spares the solver its test.
  bool reproducible = false;                            // Makes the sums of solvers exact.
  std::optional<std::span<const Value>> diagonal = {};  // Of this rank's rows, for Jacobi; it is copied.
  std::optional<int64_t> local_cols = {};               // The length of x. Default: that of y.
};

namespace detail {

// The context of an mpimgr_apply_function.
template <class Value>
struct ApplyContext {
  static mpimgr_status call(const void* x, void* y, void* context) {
    const auto& self = *static_cast<const ApplyContext*>(context);
    self.function({static_cast<const Value*>(x), self.cols}, {static_cast<Value*>(y), self.rows});
    return MPIMGR_OK;
  }

  ApplyFunction<Value> function;
  size_t rows, cols;
};

}  // namespace detail

template <class Value>
template <class Function>
Matrix<Value> Matrix<Value>::from_function(const Comm& comm, int64_t local_rows, Function function,
                                           const FunctionOptions<Value>& options) {
  using Context = detail::ApplyContext<Value>;
  const int64_t local_cols = options.local_cols.value_or(local_rows);
  auto context = detail::together(comm.handle(), "Matrix::from_function", [&] {
    if (options.diagonal)
      detail::check_lengths("Matrix::from_function", {{"diagonal", options.diagonal->size(), local_rows}});
    return std::make_unique<Context>(Context{std::move(function), size_t(local_rows), size_t(local_cols)});
  });
  mpimgr_function_options given{};
  given.size = sizeof given;
  given.diagonal = options.diagonal ? options.diagonal->data() : nullptr;
  given.release = [](void* released) { delete static_cast<Context*>(released); };
  given.hermitian = options.hermitian ? 1 : 0;
  given.reproducible = options.reproducible ? 1 : 0;
  mpimgr_matrix* handle = detail::query(mpimgr_matrix_from_function, comm.handle(), local_rows, local_cols,
                                        type_of<Value>(), &Context::call, context.get(), &given);
  // NOLINTNEXTLINE(bugprone-unused-return-value): the matrix owns it now.
  context.release();
  return Matrix(handle);
}

template <class Value>
void Matrix<Value>::renew_diagonal(In diagonal) {
  detail::agree_on_lengths(comm_.handle(), "Matrix::renew_diagonal",
                           {{"diagonal", diagonal.size(), local_rows_}});
  check(mpimgr_matrix_renew_diagonal(handle(), diagonal.data()));
}

}  // namespace mpimgr
