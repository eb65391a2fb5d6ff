// The operator that is a weighted sum of Pauli words. It stores the words, and no entries.
#pragma once

#include <array>

#include "kernels/pauli_passes.hpp"
#include "operator/operator.hpp"
#include "operator/pauli_exchange.hpp"

namespace mpimgr::core {

class PauliSum final : public Operator {
 public:
  // The caller's arguments, as in mpimgr_matrix_from_paulis.
  struct Given {
    int32_t qubits;
    int64_t terms;
    const char* const* words;
    const void* coefficients;
    mpimgr_type type;
    bool reproducible;
  };

  // Collective set-up. It validates `given`, and that all ranks give the same.
  static std::shared_ptr<PauliSum> make(Comm& comm, const Given& given);
  // Local, for make().
  PauliSum(const Space& space, int32_t qubits, std::vector<PauliWord> words, PauliExchange exchange,
           int64_t volume);

  // Collective set-up. It validates likewise, and on failure keeps the old coefficients.
  void set_coefficients(const void* coefficients, int64_t terms);

  void apply(const Apply& apply) override;
  void require_transpose() const override {}
  OperatorCosts costs() const override;
  int64_t halo() const override { return exchange_.halo(); }
  std::optional<bool> known_hermitian() const override;
  Scalar constant_term() const override { return constant_; }
  void diagonal(void* out) override;

 private:
  // By operation, and last the sum without its identity words. Those that are equal are shared.
  using Forms = std::array<std::shared_ptr<const PauliPasses>, 4>;

  Forms forms_of(std::vector<Scalar> coefficients) const;
  void apply_step(const PauliPasses& sum, const PauliExchange::Step& step, Scalar alpha, Scalar beta, void* y,
                  const RangeWork* finished);
  // Runs the kernel on a range of local rows, which need not be whole tiles.
  void multiply_range(const PauliPasses& sum, PauliTiles tiles, Range range, void* y) const;

  int32_t qubits_;
  int64_t reals_a_value_, first_row_, volume_;
  std::vector<PauliWord> words_;
  Forms forms_;
  Scalar constant_;
  PauliKernel kernel_;
  PauliExchange exchange_;
  std::vector<const void*> sources_;  // Of the step under way, by pass.
};

}  // namespace mpimgr::core
