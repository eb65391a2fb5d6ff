// A weighted sum of Pauli words, which stores the words and no entries. pauli_sum.hpp applies one to the
// whole space, and sector_sum.hpp to a sector.
#pragma once

#include <array>

#include "operator/operator.hpp"
#include "operator/pauli_words.hpp"

namespace mpimgr::core {

class PauliOperator : public Operator {
 public:
  // The caller's arguments, as in c/paulis.h.
  struct Given {
    int32_t qubits;
    std::optional<int32_t> ones;
    int64_t terms;
    const char* const* words;
    const void* coefficients;
    mpimgr_type type;
    bool reproducible;
  };

  // Collective set-up. It validates `given`, and that all ranks give the same.
  static std::shared_ptr<PauliOperator> make(Comm& comm, const Given& given);
  // Collective set-up. It validates likewise, and on failure keeps the old coefficients.
  void set_coefficients(const void* coefficients, int64_t terms);

  const PauliBasis& basis() const { return basis_; }
  // Local. This rank's rows, sorted, with the entries that are not zero. They have the value type of `space`.
  Csr entries(const Space& space) const;

  void require_transpose() const override {}
  std::optional<bool> known_hermitian() const override;
  Scalar constant_term() const override { return constant_; }

 protected:
  // The sum, arranged for multiplying. There is one for each operation, and last one for the sum without its
  // identity words. Those that are equal are shared.
  class Form {
   public:
    virtual ~Form() = default;
    virtual int64_t bytes() const = 0;
  };

  // Local. The operator has just made a Channel.
  PauliOperator(const Space& space, const PauliBasis& basis, std::vector<PauliWord> words);

  std::span<const PauliWord> words() const { return words_; }
  const Form& form(const Apply& apply = {}) const {
    return *(apply.without_constant ? forms_.back() : forms_[apply.operation]);
  }
  // Those of all but the exchange.
  int64_t bytes() const;

 private:
  using Forms = std::array<std::shared_ptr<const Form>, 4>;

  virtual std::shared_ptr<const Form> arrange(std::span<const Scalar> coefficients) const = 0;
  Forms forms_of(const std::vector<Scalar>& coefficients) const;
  void require_kept_sector(std::span<const Scalar> coefficients) const;

  PauliBasis basis_;
  std::vector<PauliWord> words_;
  std::vector<Scalar> coefficients_;
  Forms forms_;
  Scalar constant_;
};

}  // namespace mpimgr::core
