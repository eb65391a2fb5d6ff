// Takes the place of eigen_calls.cpp in a build without Eigen, where require_factorable() lets nothing
// through.
#include "precondition/direct/eigen_calls.hpp"

namespace mpimgr::core {

Buffer<int32_t> symmetric_minimum_degree(const Csr&) { return {}; }
Buffer<int32_t> column_minimum_degree(const Csr&) { return {}; }
std::unique_ptr<TriangularFactors> factor_lu(const Csr&, double, const EliminationOrder&) { return nullptr; }
std::unique_ptr<TriangularFactors> factor_ldl(const Csr&, double) { return nullptr; }

}  // namespace mpimgr::core
