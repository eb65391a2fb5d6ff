// Sums of stored matrices with one pattern and one layout, such as a mass and a stiffness, which are added in
// their storage formats. The calls are collective set-up calls.
#pragma once

#include "matrix/algebra.hpp"

namespace mpimgr::core {

// Whether the formula is a sum with real factors, of operands that all ranks store as they store `model`.
bool is_alike_sum(const Formula& formula, const StoredMatrix& model);
// Only if so. The result shares the model's pattern.
std::shared_ptr<StoredMatrix> make_alike_sum(const Formula& formula, const StoredMatrix& model);
void renew_alike_sum(const Formula& formula, StoredMatrix& result);

}  // namespace mpimgr::core
