// Factors are in double precision, whatever the matrix's. The local matrices of this folder are "wide": they
// have such values, 32-bit indices and base 0.
#pragma once

#include "base/scalar.hpp"
#include "sparse/csr.hpp"

namespace mpimgr::core {

// Within a factor of the root of 2 of the absolute value, and much cheaper.
template <class V>
double magnitude(V value) {
  return std::max(std::abs(std::real(value)), std::abs(std::imag(value)));
}

// Calls visit(row, column, the entry's number) for each entry.
template <class Visit>
void for_each_entry(const Csr& a, Visit visit) {
  const auto *offsets = a.offsets<int32_t>(), *columns = a.columns<int32_t>();
  for (int32_t i = 0; i < a.rows(); ++i) {
    for (int32_t k = offsets[i]; k < offsets[i + 1]; ++k) visit(i, columns[k], k);
  }
}

}  // namespace mpimgr::core
