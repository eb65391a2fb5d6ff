// How entry (j, i) of a matrix may follow from entry (i, j), bit for bit.
#pragma once

#include <bit>

#include "base/scalar.hpp"

namespace mpimgr::core {

// Conjugating turns an imaginary part of 0 into -0, but many Hermitian matrices have 0 on both sides.
enum class Symmetry { symmetric, hermitian, hermitian_with_equal_zeros };

template <class V>
V image_of(V value, Symmetry symmetry) {
  const bool same = symmetry == Symmetry::symmetric ||
                    (symmetry == Symmetry::hermitian_with_equal_zeros && std::imag(value) == 0);
  return same ? value : conjugate(value);
}

// Also for a NaN, and without raising a floating-point exception.
template <class V>
bool is_nonzero(V value) {
  using Word = std::conditional_t<sizeof(RealOf<V>) == 4, uint32_t, uint64_t>;
  return (std::bit_cast<Word>(std::real(value)) | std::bit_cast<Word>(std::imag(value))) << 1 != 0;
}

// The symmetries that all pairs of entries so far have had.
class PossibleSymmetries {
 public:
  template <class V>
  void note_pair(V value, V image) {
    using Word = std::conditional_t<sizeof(RealOf<V>) == 4, uint32_t, uint64_t>;
    const auto bits = [](RealOf<V> part) { return std::bit_cast<Word>(part); };
    differences_ |= bits(std::real(value)) ^ bits(std::real(image));
    if constexpr (is_complex<V>) {
      const bool equal = bits(value.imag()) == bits(image.imag());
      const bool opposite = bits(-value.imag()) == bits(image.imag());
      kinds_ &= (equal ? 1U : 0U) | (opposite ? 2U : 0U) | ((value.imag() == 0 ? equal : opposite) ? 4U : 0U);
    }
  }
  void join(const PossibleSymmetries& other) {
    differences_ |= other.differences_;
    kinds_ &= other.kinds_;
  }

  bool any() const { return differences_ == 0 && kinds_ != 0; }
  // Only if there is any.
  Symmetry first() const { return static_cast<Symmetry>(std::countr_zero(kinds_)); }

 private:
  uint64_t differences_ = 0;
  unsigned kinds_ = 7;  // A bit for each Symmetry.
};

}  // namespace mpimgr::core
