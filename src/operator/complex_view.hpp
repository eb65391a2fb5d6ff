// A real operator as a complex one of the same precision, so that every call can take complex vectors.
#pragma once

#include "operator/operator.hpp"

namespace mpimgr::core {

class ComplexView final : public Operator {
 public:
  // Collective set-up. A complex operator comes back as it is.
  static std::shared_ptr<Operator> of(std::shared_ptr<Operator> real);
  // Local, for of().
  explicit ComplexView(std::shared_ptr<Operator> real);

  Operator& real() const { return *real_; }

  int64_t revision() const override { return real_->revision(); }
  void apply(const Apply& apply) override;
  void raise_failure() override;
  void require_transpose() const override { real_->require_transpose(); }
  OperatorCosts costs() const override;
  int64_t halo() const override { return real_->halo(); }
  std::optional<bool> known_hermitian() const override { return real_->known_hermitian(); }
  Scalar constant_term() const override { return real_->constant_term(); }
  bool has_diagonal() const override { return real_->has_diagonal(); }
  void diagonal(void* out) override;

 private:
  std::shared_ptr<Operator> real_;
};

}  // namespace mpimgr::core
