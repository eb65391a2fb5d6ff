// Transposes and chosen rows of local matrices, and what sums and products share. The operands may have any
// index type and base. The results own their arrays and have base 0.
#pragma once

#include "base/scalar.hpp"
#include "sparse/csr.hpp"

namespace mpimgr::core {

// What is copied or sent. The other array is never written, so its pages take no memory.
enum class Cargo { entries, pattern, values };

// With base 0 too. A matrix that is already so comes back as it is.
inline Csr in_index_type(Csr csr, mpimgr_type index_type) {
  return csr.index_type() == index_type && csr.base() == 0 ? std::move(csr) : csr.copy(index_type, 0);
}

int64_t bytes_of(const Csr& csr);

// A real factor multiplies each part of a complex value alone, so an infinite part leaves the other as it is.
template <class V>
V times_factor(V factor, V value) {
  return std::imag(factor) == 0 ? std::real(factor) * value : times(factor, value);
}

// Row i becomes column names[i] of `cols`. The names rise, so the result has sorted rows.
Csr transpose(const Csr& csr, bool conjugate, std::span<const int64_t> names, int64_t cols);

// Those rows, in that order. They may repeat.
Csr pick_rows(const Csr& csr, std::span<const int64_t> rows, mpimgr_type index_type,
              Cargo cargo = Cargo::entries);

}  // namespace mpimgr::core
