// Takes the place of dense.cpp in a build without Eigen.
#include "base/error.hpp"
#include "spectral/dense.hpp"

namespace mpimgr::core {
namespace {

[[noreturn]] void fail_without_eigen() {
  fail(MPIMGR_ERR_UNSUPPORTED, "this call needs Eigen, and this build has none (-Deigen=enabled)");
}

}  // namespace

void require_dense_solvers() { fail_without_eigen(); }
DenseEigenpairs symmetric_eigenpairs(const double*, int64_t, int64_t) { fail_without_eigen(); }
std::vector<double> tridiagonal_eigenvalues(std::span<const double>, std::span<const double>) {
  fail_without_eigen();
}
DenseComplex dense_exponential(const DenseComplex&, int64_t) { fail_without_eigen(); }
DenseComplex dense_product(const DenseComplex&, const DenseComplex&, int64_t) { fail_without_eigen(); }
DenseMatrix operator*(const DenseMatrix&, const DenseMatrix&) { fail_without_eigen(); }
std::optional<DenseMatrix> inverse_cholesky(const DenseMatrix&) { fail_without_eigen(); }
HermitianEigenpairs hermitian_eigenpairs(const DenseMatrix&, const DenseMatrix&, double) {
  fail_without_eigen();
}

}  // namespace mpimgr::core
