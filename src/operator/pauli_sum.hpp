// A Pauli sum on all the states of its qubits.
#pragma once

#include "operator/pauli_exchange.hpp"
#include "operator/pauli_operator.hpp"

namespace mpimgr::core {

class PauliSum final : public PauliOperator {
 public:
  // Collective set-up. It has no coefficients yet.
  static std::shared_ptr<PauliOperator> make(const Space& space, const PauliBasis& basis,
                                             std::vector<PauliWord> words);
  // Local, for make().
  PauliSum(const Space& space, const PauliBasis& basis, std::vector<PauliWord> words, PauliExchange exchange,
           int64_t volume);

  void apply(const Apply& apply) override;
  OperatorCosts costs() const override;
  int64_t halo() const override { return exchange_.halo(); }
  void diagonal(void* out) override;

 private:
  struct Passes final : Form, PauliPasses {
    using PauliPasses::PauliPasses;
    int64_t bytes() const override { return PauliPasses::bytes(); }
  };

  std::shared_ptr<const Form> arrange(std::span<const Scalar> coefficients) const override {
    return std::make_shared<Passes>(words(), coefficients, value_type());
  }
  void apply_step(const PauliPasses& sum, const PauliExchange::Step& step, Scalar alpha, Scalar beta, void* y,
                  const RangeWork* finished);
  // Runs the kernel on a range of local rows, which need not be whole tiles.
  void multiply_range(const PauliPasses& sum, PauliTiles tiles, Range range, void* y) const;

  int64_t reals_a_value_, first_row_, volume_;
  PauliKernel kernel_;
  PauliExchange exchange_;
  std::vector<const void*> sources_;  // Of the step under way, by pass.
};

}  // namespace mpimgr::core
