#include "precondition/direct/eigen_calls.hpp"

#include "precondition/direct/wide.hpp"

// Eigen's blocking would otherwise follow the processor's caches and threads, and its rounding with it.
#define EIGEN_NO_CPUID
#define EIGEN_DONT_PARALLELIZE
#define EIGEN_NO_DEBUG
#include <Eigen/SparseCholesky>
#include <Eigen/SparseLU>

namespace mpimgr::core {
namespace {

template <class V>
using ByColumns = Eigen::SparseMatrix<V, Eigen::ColMajor, int32_t>;
template <class V>
using DenseVector = Eigen::Matrix<V, Eigen::Dynamic, 1>;
using GivenOrder = Eigen::NaturalOrdering<int32_t>;
using Permutation = Eigen::PermutationMatrix<Eigen::Dynamic, Eigen::Dynamic, int32_t>;

template <class V>
ByColumns<V> by_columns(const Csr& a, const V* values, double shift) {
  ByColumns<V> copy = Eigen::Map<const Eigen::SparseMatrix<V, Eigen::RowMajor, int32_t>>(
      a.rows(), a.cols(), a.entries(), a.offsets<int32_t>(), a.columns<int32_t>(), values);
  if (shift == 0) return copy;
  ByColumns<V> diagonal(a.rows(), a.cols());
  diagonal.setIdentity();
  diagonal.coeffs() = shift;
  return copy + diagonal;
}

ByColumns<double> ones_by_columns(const Csr& a, double shift) {
  return by_columns(a, Buffer<double>(a.entries(), 1.0).data(), shift);
}

template <class V>
class EigenLu final : public TriangularFactors {
 public:
  EigenLu(const Csr& a, double shift, const EliminationOrder& order) : weights_(a.rows()) {
    // Small entries keep a dense row from being a pivot for as long as there is another.
    for (int64_t i = 0; i < a.rows(); ++i) weights_[i] = is_dense_row(a, i) ? 0x1p-20 : 1;
    ByColumns<V> matrix = by_columns(a, a.values<V>(), shift);
    for (int64_t k = 0; k < matrix.nonZeros(); ++k)
      matrix.valuePtr()[k] *= weights_[matrix.innerIndexPtr()[k]];
    lu_.reserve(static_cast<Eigen::Index>(1.5 * order.entries) / (matrix.nonZeros() + 1) + 4);
    lu_.setPivotThreshold(order.pivots == Pivots::diagonal ? 0.001 : 1);
    lu_.isSymmetric(true);  // It only means that the order is kept as it is.
    lu_.compute(matrix);
    if (lu_.lastErrorMessage().starts_with("UNABLE")) throw std::bad_alloc();
  }

  bool succeeded() const { return lu_.info() == Eigen::Success; }
  void solve(void* x) const override {
    DenseVector<V> b = DenseVector<V>::Map(static_cast<V*>(x), lu_.rows());
    for (int64_t i = 0; i < b.size(); ++i) b[i] *= weights_[i];
    const DenseVector<V> solution = lu_.solve(b);
    std::copy_n(solution.data(), solution.size(), static_cast<V*>(x));
  }
  int64_t bytes() const override { return (lu_.nnzL() + lu_.nnzU()) * int64_t{sizeof(V) + 2}; }
  bool has_positive_pivots() const override {
    if (!std::ranges::is_sorted(std::span(lu_.rowsPermutation().indices().data(), lu_.rows()))) return false;
    // Eigen keeps the diagonal of U among the columns of L.
    const auto& lower = lu_.matrixL().m_mapL;
    for (Eigen::Index col = 0; col < lu_.cols(); ++col) {
      for (typename Lu::SCMatrix::InnerIterator entry(lower, col); entry && entry.index() <= col; ++entry) {
        if (entry.index() == col && !(std::real(entry.value()) > 0)) return false;
      }
    }
    return true;
  }

 private:
  struct Lu : Eigen::SparseLU<ByColumns<V>, GivenOrder> {
    // Room for each factor, as a multiple of the matrix's entries. To grow, Eigen would hold it twice.
    void reserve(Eigen::Index multiple) { this->m_perfv.fillfactor = multiple; }
  };

  Buffer<double> weights_;
  Lu lu_;
};

template <class V>
class EigenLdl final : public TriangularFactors {
 public:
  EigenLdl(const Csr& a, double shift) : ldl_(by_columns(a, a.values<V>(), shift)) {}

  bool succeeded() const { return ldl_.info() == Eigen::Success; }
  void solve(void* x) const override {
    const DenseVector<V> b = DenseVector<V>::Map(static_cast<V*>(x), ldl_.rows());
    const DenseVector<V> solution = ldl_.solve(b);
    std::copy_n(solution.data(), solution.size(), static_cast<V*>(x));
  }
  int64_t bytes() const override {
    return (ldl_.matrixL().nestedExpression().nonZeros() + ldl_.rows()) * int64_t{sizeof(V) + 4};
  }
  bool has_positive_pivots() const override { return (ldl_.vectorD().real().array() > 0).all(); }

 private:
  Eigen::SimplicialLDLT<ByColumns<V>, Eigen::Upper, GivenOrder> ldl_;
};

template <template <class> class Kind, class... Arguments>
std::unique_ptr<TriangularFactors> factor_as(const Csr& a, const Arguments&... arguments) {
  return with_wide_type(a.value_type(), [&]<class V>(V) -> std::unique_ptr<TriangularFactors> {
    auto made = std::make_unique<Kind<V>>(a, arguments...);
    if (!made->succeeded()) return nullptr;
    return made;
  });
}

Buffer<int32_t> indices_of(const Permutation& permutation) {
  return Buffer<int32_t>(std::span(permutation.indices().data(), permutation.size()));
}

}  // namespace

Buffer<int32_t> symmetric_minimum_degree(const Csr& a) {
  Permutation unknowns;
  // Eigen puts the unknowns that have no entry on the diagonal last.
  Eigen::AMDOrdering<int32_t>()(ones_by_columns(a, 1), unknowns);
  return indices_of(unknowns);
}

Buffer<int32_t> column_minimum_degree(const Csr& a) {
  Permutation places;
  Eigen::COLAMDOrdering<int32_t>()(ones_by_columns(a, 0), places);
  return indices_of(places.inverse());
}

std::unique_ptr<TriangularFactors> factor_lu(const Csr& a, double shift, const EliminationOrder& order) {
  return factor_as<EigenLu>(a, shift, order);
}

std::unique_ptr<TriangularFactors> factor_ldl(const Csr& a, double shift) {
  return factor_as<EigenLdl>(a, shift);
}

}  // namespace mpimgr::core
