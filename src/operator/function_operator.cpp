#include "operator/function_operator.hpp"

#include <cstring>

#include "base/scalar.hpp"
#include "comm/channel.hpp"
#include "comm/typed.hpp"

namespace mpimgr::core {
namespace {

class FunctionOperator final : public Operator {
 public:
  FunctionOperator(Space rows, Space cols, int64_t serial, mpimgr_apply_function function,
                   std::shared_ptr<void> context, bool hermitian)
      : Operator(std::move(rows), std::move(cols), serial),
        function_(function),
        context_(std::move(context)),
        hermitian_(hermitian),
        work_(this->rows(), hermitian && this->rows().is_complex() ? 2 : 1) {
    if (hermitian) require_same_sides();
  }

  void set_diagonal(const void* values) {
    require(values != nullptr || local_rows() == 0, "options->diagonal is NULL on rank ", comm().rank(),
            ", but other ranks give theirs");
    require_same_sides();
    diagonal_.emplace(std::span(static_cast<const std::byte*>(values), rows().local_bytes()));
  }

  // Collective set-up.
  void renew_diagonal(const void* values) {
    std::optional<Bytes> renewed;
    together(comm(), [&] {
      require(values != nullptr || local_rows() == 0, "diagonal is NULL on rank ", comm().rank());
      require_same_sides();
      renewed.emplace(std::span(static_cast<const std::byte*>(values), rows().local_bytes()));
    });
    diagonal_ = std::move(renewed);
    note_new_values();
  }

  void apply(const Apply& apply) override {
    const Space& space = rows();
    const Scalar alpha = apply.alpha != nullptr ? space.load(apply.alpha) : 1;
    const Scalar beta = apply.beta != nullptr ? space.load(apply.beta) : 0;
    for (int64_t k = 0; k < apply.vectors; ++k) {
      const void* x = static_cast<const std::byte*>(apply.x) + k * cols().local_bytes();
      void* y = static_cast<std::byte*>(apply.y) + k * space.local_bytes();
      void* product = beta == 0.0 ? y : work_[0];
      if (apply.operation == MPIMGR_TRANSPOSE && space.is_complex()) {
        // The transpose of a Hermitian matrix is its conjugate.
        conjugate_into(work_[1], x);
        call(work_[1], product);
        conjugate_into(product, product);
      } else {
        call(x, product);
      }
      if (beta != 0.0) {
        space.combine(y, {{alpha, product}, {beta, y}});
      } else if (alpha != 1.0) {
        space.combine(y, {{alpha, y}});
      }
    }
    if (apply.finished != nullptr) space.sweep(*apply.finished);
  }

  void raise_failure() override { rows().callback_failure().raise(comm()); }

  void require_transpose() const override {
    if (!hermitian_)
      fail(MPIMGR_ERR_UNSUPPORTED, "the matrix's function gives only A x, and A is not marked as Hermitian");
  }

  OperatorCosts costs() const override {
    return {.bytes = work_.bytes() + (diagonal_ ? diagonal_->bytes() : 0) + scratch_bytes(),
            .format = "function"};
  }

  std::optional<bool> known_hermitian() const override {
    return hermitian_ ? std::optional(true) : std::nullopt;
  }

  bool has_diagonal() const override { return diagonal_.has_value(); }

  void diagonal(void* out) override {
    if (!diagonal_) fail(MPIMGR_ERR_UNSUPPORTED, "the matrix's function came without a diagonal");
    std::ranges::copy(*diagonal_, static_cast<std::byte*>(out));
  }

 private:
  void call(const void* x, void* y) {
    if (!rows().callback_failure().run("the matrix's function",
                                       [&] { return function_(x, y, context_.get()); }))
      rows().combine(y, {});
  }

  void conjugate_into(void* out, const void* x) const {
    with_value_type(value_type(), [&]<class V>(V) {
      std::transform(static_cast<const V*>(x), static_cast<const V*>(x) + local_rows(), static_cast<V*>(out),
                     conjugate<V>);
    });
  }

  mpimgr_apply_function function_;
  std::shared_ptr<void> context_;
  bool hermitian_;
  std::optional<Bytes> diagonal_;
  WorkVectors work_;
};

}  // namespace

void renew_function_diagonal(Operator& a, const void* diagonal) {
  auto* function = dynamic_cast<FunctionOperator*>(&a);
  if (function == nullptr)
    fail(MPIMGR_ERR_UNSUPPORTED, "the matrix is not a function, so it has its own diagonal");
  function->renew_diagonal(diagonal);
}

std::shared_ptr<Operator> make_function_operator(Comm& comm, int64_t local_rows, int64_t local_cols,
                                                 mpimgr_type type, mpimgr_apply_function function,
                                                 std::shared_ptr<void> context,
                                                 const mpimgr_function_options& options) {
  const bool hermitian = options.hermitian != 0, reproducible = options.reproducible != 0;
  const std::array agreed{agreed_type("value_type", type), Agreed{"options->hermitian", hermitian ? 1 : 0},
                          Agreed{"options->reproducible", reproducible ? 1 : 0}};
  together(comm, agreed, [&] {
    require(function != nullptr, "function is NULL");
    require(local_rows >= 0, "local_rows is ", local_rows, ", but may not be negative");
    require(local_cols >= 0, "local_cols is ", local_cols, ", but may not be negative");
    checked_multiply(std::max(local_rows, local_cols), value_size(type), "the size of a vector");
  });
  const Buffer<int64_t> row_counts = allgather(comm, local_rows), col_counts = allgather(comm, local_cols);
  const bool has_diagonal = largest(comm, options.diagonal != nullptr ? 1 : 0) != 0;
  const Channel only_for_its_number(comm);

  std::shared_ptr<FunctionOperator> made;
  together(comm, [&] {
    made =
        std::make_shared<FunctionOperator>(Space(comm, Partition::from_sizes(row_counts), type, reproducible),
                                           Space(comm, Partition::from_sizes(col_counts), type, reproducible),
                                           comm.channels, function, std::move(context), hermitian);
    if (has_diagonal) made->set_diagonal(options.diagonal);
  });
  return made;
}

}  // namespace mpimgr::core
