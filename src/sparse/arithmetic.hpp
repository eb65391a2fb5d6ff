// Sums, transposes and chosen rows of local matrices. The operands may have any index type and base. The
// results own their arrays and have base 0.
#pragma once

#include <complex>

#include "sparse/csr.hpp"

namespace mpimgr::core {

// What is copied or sent. The other array is never written, so its pages take no memory.
enum class Cargo { entries, pattern, values };

// alpha A + beta B, of one shape and value type, with sorted rows. Real matrices take the factors' real
// parts. The result has an entry wherever either has one.
Csr sum(std::complex<double> alpha, const Csr& a, std::complex<double> beta, const Csr& b);

// Row i becomes column names[i] of `cols`. The names rise, so the result has sorted rows.
Csr transpose(const Csr& csr, bool conjugate, std::span<const int64_t> names, int64_t cols);

// Those rows, in that order. They may repeat.
Csr pick_rows(const Csr& csr, std::span<const int64_t> rows, mpimgr_type index_type,
              Cargo cargo = Cargo::entries);

}  // namespace mpimgr::core
