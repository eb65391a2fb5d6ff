// A sparse matrix spread over ranks. c/matrix.h and c/file.h have the contracts; indices count from 0.
#pragma once

#include <mpimgr/c/algebra.h>
#include <mpimgr/c/finite_elements.h>
#include <mpimgr/c/matrix.h>

#include <mpimgr/cpp/comm.hpp>
#include <mpimgr/cpp/file.hpp>
#include <mpimgr/cpp/lengths.hpp>
#include <mpimgr/cpp/matrix_options.hpp>
#include <mpimgr/cpp/paulis.hpp>
#include <mpimgr/cpp/spectral.hpp>
#include <ranges>

namespace mpimgr {

// The sizes, balance, halo, memory and storage formats of a matrix.
using MatrixInfo = mpimgr_matrix_info;

template <class Value>
struct FunctionOptions;
template <class Value>
struct SolverOptions;

// Value is float, double or a std::complex of those. It can be moved, not copied. A vector is this rank's
// slice, in rising global order, and a wrong length is an ArgumentError.
template <class Value>
class Matrix {
  // Nothing is deduced from these, so any contiguous range converts to the spans.
  template <class Real>
  using ComplexOf = std::type_identity_t<std::complex<Real>>;
  template <class Real>
  using ComplexIn = std::type_identity_t<std::span<const std::complex<Real>>>;
  template <class Real>
  using ComplexOut = std::type_identity_t<std::span<std::complex<Real>>>;

 public:
  // A vector that is read, one that is written, and one that is returned. Any contiguous range converts to
  // the first two.
  using In = std::span<const Value>;
  using Out = std::span<Value>;
  using Vector = std::vector<Value>;

  // Local. Takes over a handle. An ArgumentError if its values are not of type Value.
  explicit Matrix(mpimgr_matrix* handle) : handle_(handle), comm_(detail::query(mpimgr_matrix_comm, handle)) {
    const MatrixInfo now = info();
    if (now.value_type != type_of<Value>())
      throw ArgumentError("mpimgr::Matrix: the handle holds " + type_name(now.value_type) +
                          ", but the class " + type_name(type_of<Value>()));
    local_rows_ = now.local_rows;
    local_cols_ = now.local_cols;
  }

  // Collective set-up. From a matrix on the root; elsewhere `csr` is not read.
  template <class Index>
  static Matrix scatter(const Comm& comm, const Csr<Value, Index>& csr, int32_t root = 0,
                        const MatrixOptions& options = {}) {
    return made(options, [&](auto... rest) {
      return mpimgr_matrix_scatter(comm.handle(), csr.handle(), root, rest...);
    });
  }
  // Collective set-up. From each rank's own rows, with global columns.
  template <class Index>
  static Matrix from_rows(const Comm& comm, const Csr<Value, Index>& csr, const MatrixOptions& options = {}) {
    return made(options,
                [&](auto... rest) { return mpimgr_matrix_from_rows(comm.handle(), csr.handle(), rest...); });
  }
  // Collective set-up. From triplets that any rank gives for any row; those at one position are summed.
  // `rows` and `cols` are the global sizes, and the indices are integers of 32 or 64 bits.
  template <std::ranges::contiguous_range Indices>
  static Matrix assemble(const Comm& comm, int64_t rows, int64_t cols, const Indices& row_indices,
                         const Indices& col_indices, In values, const MatrixOptions& options = {}) {
    const int64_t count = std::ssize(values);
    detail::agree_on_lengths(
        comm.handle(), "Matrix::assemble",
        {{"row_indices", std::size(row_indices), count}, {"col_indices", std::size(col_indices), count}});
    return made(options, [&](auto... rest) {
      return mpimgr_matrix_assemble(
          comm.handle(), rows, cols, count, std::data(row_indices), std::data(col_indices), values.data(),
          Csr<Value, std::ranges::range_value_t<Indices>>::index_type, type_of<Value>(), 0, rest...);
    });
  }
  // Collective set-up. From a Matrix Market, PETSc, .npz or .npy file, which is known by its content.
  static Matrix load(const Comm& comm, const std::string& path, const MatrixOptions& options = {},
                     const ReadOptions& reading = {}) {
    return made(options, [&](auto* given, auto** out) {
      return mpimgr_matrix_load(comm.handle(), path.c_str(), type_of<Value>(), given, reading.get(), out);
    });
  }
  // Collective set-up. A matrix without entries: function(x, y), an ApplyFunction, sets this rank's
  // `local_rows` elements of y = A x. It runs on all ranks at once, so it may make collective calls.
  template <class Function>
  static Matrix from_function(const Comm& comm, int64_t local_rows, Function function,
                              const FunctionOptions<Value>& options = {});
  // Collective set-up. Its new diagonal, after the function has changed. Its solvers follow.
  void renew_diagonal(In diagonal);
  // Collective set-up. The sum of coefficients[k] times words[k], such as "XXI" or "X0 X1"; it stores no
  // entries.
  static Matrix from_paulis(const Comm& comm, int32_t qubits, const std::vector<std::string>& words,
                            In coefficients, const MatrixOptions& options = {}) {
    const auto texts = detail::pauli_words(comm.handle(), "Matrix::from_paulis", words,
                                           {"coefficients", coefficients.size(), std::ssize(words)});
    return made(options, [&](auto... rest) {
      return mpimgr_matrix_from_paulis(comm.handle(), qubits, std::ssize(texts), texts.data(),
                                       coefficients.data(), type_of<Value>(), rest...);
    });
  }
  // Collective set-up. The same sum on the states that have `ones` bits set.
  static Matrix from_paulis(const Comm& comm, int32_t qubits, int32_t ones,
                            const std::vector<std::string>& words, In coefficients,
                            const MatrixOptions& options = {}) {
    const auto texts = detail::pauli_words(comm.handle(), "Matrix::from_paulis", words,
                                           {"coefficients", coefficients.size(), std::ssize(words)});
    return made(options, [&](auto... rest) {
      return mpimgr_matrix_from_paulis_in_sector(comm.handle(), qubits, ones, std::ssize(texts), texts.data(),
                                                 coefficients.data(), type_of<Value>(), rest...);
    });
  }
  // Collective set-up. The same matrix, spread in another way. move_vector takes a vector to it.
  Matrix repartition(const MatrixOptions& options) const {
    return made(options, [&](auto... rest) { return mpimgr_matrix_repartition(handle(), rest...); });
  }

  // Collective set-up. A B, and alpha A + beta B, with the owners of A's rows unless the options choose
  // others. algebra.hpp has the operators.
  static Matrix from_product(const Matrix& a, const Matrix& b, const MatrixOptions& options = {}) {
    return made(options,
                [&](auto... rest) { return mpimgr_matrix_product(a.handle(), b.handle(), rest...); });
  }
  static Matrix from_sum(Value alpha, const Matrix& a, Value beta, const Matrix& b,
                         const MatrixOptions& options = {}) {
    return made(options, [&](auto... rest) {
      return mpimgr_matrix_sum(&alpha, a.handle(), &beta, b.handle(), rest...);
    });
  }
  // Collective set-up. New values for a product or a sum, from operands with the patterns of those that made
  // it.
  void set_product(const Matrix& a, const Matrix& b) {
    check(mpimgr_matrix_set_product(handle(), a.handle(), b.handle()));
  }
  void set_sum(Value alpha, const Matrix& a, Value beta, const Matrix& b) {
    check(mpimgr_matrix_set_sum(handle(), &alpha, a.handle(), &beta, b.handle()));
  }
  // Collective set-up. The transpose and the conjugate transpose, as matrices of their own.
  Matrix transpose(const MatrixOptions& options = {}) const {
    return made(options, [&](auto... rest) { return mpimgr_matrix_transpose(handle(), rest...); });
  }
  Matrix adjoint(const MatrixOptions& options = {}) const {
    return made(options, [&](auto... rest) { return mpimgr_matrix_adjoint(handle(), rest...); });
  }
  // Collective set-up. The rows and the columns whose flags are true, with the owners that they have. A mask
  // is any range with a flag for each of this rank's rows or columns.
  template <std::ranges::forward_range RowMask, std::ranges::forward_range ColMask>
  Matrix submatrix(const RowMask& row_mask, const ColMask& col_mask,
                   const MatrixOptions& options = {}) const {
    std::vector<int32_t> rows, cols;
    comm_.together("Matrix::submatrix", [&] {
      for (const bool flag : row_mask) rows.push_back(flag ? 1 : 0);
      for (const bool flag : col_mask) cols.push_back(flag ? 1 : 0);
      detail::check_lengths("Matrix::submatrix",
                            {{"row_mask", rows.size(), local_rows_}, {"col_mask", cols.size(), local_cols_}});
    });
    return made(options, [&](auto... rest) {
      return mpimgr_matrix_submatrix(handle(), rows.data(), cols.data(), rest...);
    });
  }
  // Collective set-up. Multiplies entry (i, j) by left[i] and right[j], in place. An empty range stands for
  // ones.
  void scale(In left, In right) {
    detail::agree_on_lengths(comm_.handle(), "Matrix::scale",
                             {{"left", left.size(), left.empty() ? 0 : local_rows_},
                              {"right", right.size(), right.empty() ? 0 : local_cols_}});
    check(mpimgr_matrix_scale(handle(), left.empty() ? nullptr : left.data(),
                              right.empty() ? nullptr : right.data()));
  }
  // Collective set-up. Adds a vector to the diagonal, in place.
  void add_diagonal(In diagonal) {
    detail::agree_on_lengths(comm_.handle(), "Matrix::add_diagonal",
                             {{"diagonal", diagonal.size(), local_rows_}});
    check(mpimgr_matrix_add_diagonal(handle(), diagonal.data()));
  }
  // Local. Two matrices can share the vectors of sides whose keys are equal.
  int64_t owners_key(Side side = Side::rows) const {
    return detail::query(mpimgr_matrix_owners_key, handle(), id(side));
  }

  // Local. The C handle, which this object still owns, and the ranks that the matrix was made on.
  mpimgr_matrix* handle() const { return handle_.get(); }
  const Comm& comm() const { return comm_; }
  // Local. All the figures, and the global and this rank's sizes alone.
  MatrixInfo info() const {
    MatrixInfo info{};
    info.size = sizeof info;
    check(mpimgr_matrix_get_info(handle(), &info));
    return info;
  }
  int64_t rows() const { return info().rows; }
  int64_t cols() const { return info().cols; }
  int64_t entries() const { return info().entries; }
  int64_t local_rows() const { return local_rows_; }
  int64_t local_cols() const { return local_cols_; }
  // Local. This rank's slice of a vector on that side, filled with one value.
  Vector vector(Side side, Value value = {}) const { return Vector(length(side), value); }
  // Local. The owner of every index on that side. An UnsupportedError if the owners are a distributed
  // partition.
  Partition partition(Side side = Side::rows) const {
    return Partition(detail::query(mpimgr_matrix_partition, handle(), id(side)));
  }
  // Local. The global index of each element of this rank's slice.
  std::vector<int64_t> owned(Side side = Side::rows) const {
    std::vector<int64_t> indices(length(side));
    check(mpimgr_matrix_owned(handle(), id(side), 0, indices.data()));
    return indices;
  }

  // Collective. y = A x, where y may not overlap x. It waits for this rank's neighbours only.
  void multiply(In x, Out y) const {
    require("Matrix::multiply", {{"x", x.size(), local_cols_}, {"y", y.size(), local_rows_}});
    check(mpimgr_matrix_multiply(handle(), x.data(), y.data()));
  }
  Vector multiply(In x) const {
    Vector y = result_of("Matrix::multiply", Side::rows);
    multiply(x, y);
    return y;
  }
  // Collective. y = alpha op(A) x + beta y, for `vectors` vectors that lie one after another. With beta 0, y
  // is not read.
  void apply(Operation operation, Value alpha, In x, Value beta, Out y, int64_t vectors = 1) const {
    require_product(operation, x.size(), y.size(), vectors);
    check(mpimgr_matrix_apply(handle(), id(operation), vectors, &alpha, x.data(), &beta, y.data()));
  }
  // Collective. op(A) x.
  Vector apply(Operation operation, In x) const {
    Vector y = result_of("Matrix::apply", operation == Operation::plain ? Side::rows : Side::cols);
    apply(operation, 1, x, 0, y);
    return y;
  }

  // Collective. The same products of a real matrix and complex vectors. The first such product of a matrix is
  // a set-up call. ComplexIn and ComplexOut are spans of `std::complex<Value>`, and the forms without y
  // return a complex vector.
  template <std::floating_point Real = Value>
  void apply(Operation operation, ComplexOf<Real> alpha, ComplexIn<Real> x, ComplexOf<Real> beta,
             ComplexOut<Real> y, int64_t vectors = 1) const {
    require_product(operation, x.size(), y.size(), vectors);
    check(mpimgr_matrix_apply_complex(handle(), id(operation), vectors, &alpha, x.data(), &beta, y.data()));
  }
  template <std::floating_point Real = Value>
  auto apply(Operation operation, ComplexIn<Real> x) const {
    const int64_t size = length(operation == Operation::plain ? Side::rows : Side::cols);
    auto y = detail::locally(comm_.handle(), "Matrix::apply",
                             [&] { return std::vector<std::complex<Real>>(size); });
    apply(operation, 1, x, 0, y);
    return y;
  }
  template <std::floating_point Real = Value>
  void multiply(ComplexIn<Real> x, ComplexOut<Real> y) const {
    apply(Operation::plain, 1, x, 0, y);
  }
  template <std::floating_point Real = Value>
  auto multiply(ComplexIn<Real> x) const {
    return apply(Operation::plain, x);
  }

  // Collective. The sum of conj(x[i]) y[i].
  Value dot(In x, In y, Side side = Side::rows) const {
    Value result{};
    require("Matrix::dot", {{"x", x.size(), length(side)}, {"y", y.size(), length(side)}});
    check(mpimgr_matrix_dot(handle(), id(side), x.data(), y.data(), &result));
    return result;
  }
  // Collective. The Euclidean norm.
  double norm(In x, Side side = Side::rows) const {
    require("Matrix::norm", {{"x", x.size(), length(side)}});
    return detail::query(mpimgr_matrix_norm, handle(), id(side), x.data());
  }
  // Collective. <x|A|x>, which is the sum of conj(x[i]) (A x)[i].
  Value expectation(In x) const {
    Value result{};
    require("Matrix::expectation", {{"x", x.size(), local_cols_}});
    check(mpimgr_matrix_expectation(handle(), x.data(), &result));
    return result;
  }

  // Collective set-up. The x with A x = b, or a ConvergenceError. A Solver serves for several, takes a first
  // guess, and reports the iterations.
  Vector solve(In b, const SolverOptions<Value>& options = {}) const;

  // Local. The rows of a node, as in the options that it was made with.
  int32_t block_size() const { return detail::query(mpimgr_matrix_block_size, handle()); }
  // Collective set-up. The positions of this rank's nodes, each one's coordinates together. Multigrid then
  // keeps a body's rigid motions on every level.
  void set_coordinates(int32_t dimensions, std::span<const double> coordinates) {
    detail::agree_on_lengths(comm_.handle(), "Matrix::set_coordinates",
                             {{"coordinates", coordinates.size(), local_rows_ / block_size() * dimensions}});
    check(mpimgr_matrix_set_coordinates(handle(), dimensions, coordinates.data()));
  }
  // Collective set-up. `count` vectors, one after another, that the matrix nearly maps to zero, for multigrid
  // to keep in place of those.
  void set_near_null_vectors(int32_t count, In vectors) {
    detail::agree_on_lengths(comm_.handle(), "Matrix::set_near_null_vectors",
                             {{"vectors", vectors.size(), count * local_rows_}});
    check(mpimgr_matrix_set_near_null_vectors(handle(), count, vectors.data()));
  }

  // Collective set-up. New values for a refillable matrix, in the order of those that made it.
  void refill(In values) { check(mpimgr_matrix_refill(handle(), values.data(), std::ssize(values))); }
  // Collective set-up. Changes A and b so that the solution has values[k] in the global row rows[k]. Any rank
  // may name any row. x, unless empty, is a first guess, and gets those values. Call it again with the same
  // rows for each new b.
  template <IntegerRange Rows = std::span<const int64_t>>
  void constrain(const Rows& rows, In values, Out b, Out x = {}) {
    const detail::WideIntegers wide(rows);
    comm_.together("Matrix::constrain", [&] {
      wide.require_made();
      detail::check_lengths("Matrix::constrain", {{"values", values.size(), std::ssize(wide.view())},
                                                  {"b", b.size(), local_rows_},
                                                  {"x", x.size(), x.empty() ? 0 : local_rows_}});
    });
    check(mpimgr_matrix_constrain(handle(), std::ssize(values), wide.view().data(), 0, values.data(),
                                  b.data(), x.empty() ? nullptr : x.data()));
  }
  // Collective set-up. |A u - <u|A|u> u|^2, for the unit vector u along x.
  double variance(In x) const {
    detail::agree_on_lengths(comm_.handle(), "Matrix::variance", {{"x", x.size(), local_cols_}});
    return detail::query(mpimgr_matrix_variance, handle(), x.data());
  }
  // Collective set-up. The `count` lowest eigenpairs of a Hermitian matrix, or those that the options ask
  // for, each value as often as it occurs. `start` has guesses of all the vectors, such as an earlier
  // result's.
  Eigenpairs<Value> eigenpairs(int64_t count = 1, const EigenOptions& options = {}, In start = {}) const {
    return detail::eigenpairs<Value>(*this, count, options, start);
  }
  // Collective set-up. y = exp(t A) x, where y may be x. After a failure y is as it was.
  Convergence exponential(Value t, In x, Out y, const ExponentialOptions& options = {}) const {
    detail::agree_on_lengths(comm_.handle(), "Matrix::exponential",
                             {{"x", x.size(), local_cols_}, {"y", y.size(), local_rows_}});
    return detail::exponential(handle(), &t, x.data(), y.data(), options);
  }
  // Collective set-up. The same, returned.
  [[nodiscard]] Vector exponential(Value t, In x, const ExponentialOptions& options = {}) const {
    Vector y = comm_.together("Matrix::exponential", [&] { return vector(Side::rows); });
    exponential(t, x, y, options);
    return y;
  }

  // Collective set-up. New coefficients for the words of a Pauli sum.
  void set_coefficients(In coefficients) {
    check(mpimgr_matrix_set_coefficients(handle(), coefficients.data(), std::ssize(coefficients)));
  }
  // Local. The basis state of each element of this rank's slice, for a Pauli sum.
  std::vector<int64_t> states() const {
    std::vector<int64_t> states(local_rows_);
    check(mpimgr_matrix_states(handle(), states.data()));
    return states;
  }
  // Collective set-up. A Pauli sum with its entries stored.
  Matrix stored(const MatrixOptions& options = {}) const {
    return made(options, [&](auto... rest) { return mpimgr_matrix_stored(handle(), rest...); });
  }
  // Collective set-up. <x|word|x> for each word, in the basis of a Pauli sum.
  std::vector<double> expectations(const std::vector<std::string>& words, In x) const {
    const char* call = "Matrix::expectations";
    const auto texts = detail::pauli_words(comm_.handle(), call, words, {"x", x.size(), local_cols_});
    auto results = comm_.together(call, [&] { return std::vector<double>(words.size()); });
    check(mpimgr_matrix_expectations(handle(), std::ssize(texts), texts.data(), x.data(), results.data()));
    return results;
  }
  // Collective set-up. The reduced density matrix of those qubits, column after column, on every rank. The
  // first qubit is the highest bit of its indices.
  Vector reduced_density(In x, const std::vector<int32_t>& qubits) const {
    Vector density = comm_.together("Matrix::reduced_density", [&] {
      detail::check_lengths("Matrix::reduced_density", {{"x", x.size(), local_cols_}});
      return Vector(qubits.size() <= 16 ? size_t{1} << (2 * qubits.size()) : 1);  // The library refuses more.
    });
    check(mpimgr_matrix_reduced_density(handle(), x.data(), static_cast<int32_t>(qubits.size()),
                                        qubits.data(), density.data()));
    return density;
  }

  // Collective set-up. A view of a real matrix, through which every call takes complex vectors.
  auto as_complex() const {
    return Matrix<std::complex<decltype(std::real(Value{}))>>(
        detail::query(mpimgr_matrix_as_complex, handle()));
  }
  // Collective set-up. These make that view for one call.
  template <std::floating_point Real = Value>
  auto dot(ComplexIn<Real> x, ComplexIn<Real> y, Side side = Side::rows) const {
    return as_complex().dot(x, y, side);
  }
  template <std::floating_point Real = Value>
  double norm(ComplexIn<Real> x, Side side = Side::rows) const {
    return as_complex().norm(x, side);
  }
  template <std::floating_point Real = Value>
  auto expectation(ComplexIn<Real> x) const {
    return as_complex().expectation(x);
  }
  template <std::floating_point Real = Value>
  double variance(ComplexIn<Real> x) const {
    return as_complex().variance(x);
  }
  template <std::floating_point Real = Value>
  auto exponential(ComplexOf<Real> t, ComplexIn<Real> x, const ExponentialOptions& options = {}) const {
    return as_complex().exponential(t, x, options);
  }
  template <std::floating_point Real = Value>
  auto expectations(const std::vector<std::string>& words, ComplexIn<Real> x) const {
    return as_complex().expectations(words, x);
  }
  template <std::floating_point Real = Value>
  auto reduced_density(ComplexIn<Real> x, const std::vector<int32_t>& qubits) const {
    return as_complex().reduced_density(x, qubits);
  }
  template <std::floating_point Real = Value>
  auto gather_vector(Side side, ComplexIn<Real> local, int32_t root = 0) const {
    return as_complex().gather_vector(side, local, root);
  }
  template <std::floating_point Real = Value>
  void write_vector(Side side, ComplexIn<Real> local, const std::string& path) const {
    return as_complex().write_vector(side, local, path);
  }

  // Collective set-up. New values for this rank's entries, in the order of local_csr(); see also refill().
  void update(In values) { check(mpimgr_matrix_update(handle(), values.data(), std::ssize(values))); }
  // Collective set-up. Entry (i, i) of each owned row.
  Vector diagonal() const {
    Vector result =
        detail::together_if_all_cpp(comm_.handle(), "Matrix::diagonal", [&] { return vector(Side::rows); });
    check(mpimgr_matrix_diagonal(handle(), result.data()));
    return result;
  }

  // Collective set-up. This rank's slice of the root's whole vector.
  Vector scatter_vector(Side side, In whole, int32_t root = 0) const {
    const char* call = "Matrix::scatter_vector";
    Vector local = comm_.together(call, [&] {
      if (comm_.rank() == root)
        detail::check_lengths(call, {{"whole", whole.size(), whole_length(side, root)}});
      return vector(side);
    });
    check(mpimgr_matrix_scatter_vector(handle(), id(side), whole.data(), local.data(), root));
    return local;
  }
  // Collective set-up. The whole vector on the root; empty elsewhere.
  Vector gather_vector(Side side, In local, int32_t root = 0) const {
    const char* call = "Matrix::gather_vector";
    Vector whole = comm_.together(call, [&] {
      detail::check_lengths(call, {{"local", local.size(), length(side)}});
      return Vector(whole_length(side, root));
    });
    check(mpimgr_matrix_gather_vector(handle(), id(side), local.data(), whole.data(), root));
    return whole;
  }
  // Collective set-up. The whole matrix on the root; elsewhere a Csr that tests false.
  template <class Index = int32_t>
  Csr<Value, Index> gather(int32_t root = 0) const {
    return Csr<Value, Index>(
        detail::query(mpimgr_matrix_gather, handle(), Csr<Value, Index>::index_type, 0, root));
  }

  // Local. A copy of this rank's entries, with global columns.
  template <class Index = int32_t>
  Csr<Value, Index> local_csr(int32_t base = 0) const {
    return Csr<Value, Index>(
        detail::query(mpimgr_matrix_local_csr, handle(), Csr<Value, Index>::index_type, base));
  }
  // Local. The diagonal and the off-diagonal part, for PETSc's MatCreateMPIAIJWithSplitArrays.
  template <class Index = int32_t>
  std::pair<Csr<Value, Index>, Csr<Value, Index>> split_csr() const {
    mpimgr_csr *diagonal = nullptr, *off_diagonal = nullptr;
    check(mpimgr_matrix_split_csr(handle(), Csr<Value, Index>::index_type, &diagonal, &off_diagonal));
    return {Csr<Value, Index>(diagonal), Csr<Value, Index>(off_diagonal)};
  }

  // Collective set-up. Writes the matrix whole or not at all. The suffix chooses the format: .petsc, .npz, or
  // Matrix Market for any other.
  void write(const std::string& path) const { check(mpimgr_matrix_write(handle(), path.c_str())); }
  // Collective set-up. This rank's slice of the vector in a file of any of the formats.
  Vector read_vector(Side side, const std::string& path, const ReadOptions& reading = {}) const {
    Vector local =
        detail::together_if_all_cpp(comm_.handle(), "Matrix::read_vector", [&] { return vector(side); });
    check(mpimgr_matrix_read_vector(handle(), id(side), path.c_str(), reading.get(), local.data()));
    return local;
  }
  // Collective set-up. The same for the file's columns, which then lie one after another.
  Vector read_vectors(Side side, int64_t vectors, const std::string& path,
                      const ReadOptions& reading = {}) const {
    Vector local = comm_.together("Matrix::read_vectors", [&] {
      return Vector(vectors > 0 && vectors <= INT32_MAX ? vectors * length(side) : 0);
    });
    check(mpimgr_matrix_read_vectors(handle(), id(side), vectors, path.c_str(), reading.get(), local.data()));
    return local;
  }
  // Collective set-up. Writes a vector in global order. The suffix may also be .npy, .txt, .csv or .tsv.
  void write_vector(Side side, In local, const std::string& path) const {
    detail::agree_on_lengths(comm_.handle(), "Matrix::write_vector", {{"local", local.size(), length(side)}});
    check(mpimgr_matrix_write_vector(handle(), id(side), local.data(), path.c_str()));
  }
  // Collective set-up. Vectors that lie one after another become the file's columns.
  void write_vectors(Side side, int64_t vectors, In local, const std::string& path) const {
    const auto total = static_cast<int64_t>(static_cast<uint64_t>(vectors) * length(side));
    detail::agree_on_lengths(comm_.handle(), "Matrix::write_vectors", {{"local", local.size(), total}});
    check(mpimgr_matrix_write_vectors(handle(), id(side), vectors, local.data(), path.c_str()));
  }

 private:
  template <class Enum>
  static int32_t id(Enum value) {
    return static_cast<int32_t>(value);
  }
  // make(&options, &out) is a C call.
  template <class Make>
  static Matrix made(const MatrixOptions& options, Make make) {
    const mpimgr_matrix_options given = detail::to_c(options);
    mpimgr_matrix* handle = nullptr;
    check(make(&given, &handle));
    return Matrix(handle);
  }
  void require(const char* call, std::initializer_list<detail::Length> lengths) const {
    detail::require_lengths(comm_.handle(), call, lengths);
  }
  void require_product(Operation operation, size_t x_size, size_t y_size, int64_t vectors) const {
    const bool plain = operation == Operation::plain;
    const auto total = [&](Side side) {
      return static_cast<int64_t>(static_cast<uint64_t>(vectors) * length(side));
    };
    require("Matrix::apply", {{"x", x_size, total(plain ? Side::cols : Side::rows)},
                              {"y", y_size, total(plain ? Side::rows : Side::cols)}});
  }
  Vector result_of(const char* call, Side side) const {
    return detail::locally(comm_.handle(), call, [&] { return vector(side); });
  }
  int64_t length(Side side) const { return side == Side::rows ? local_rows_ : local_cols_; }
  int64_t whole_length(Side side, int32_t root) const {
    return comm_.rank() != root ? 0 : side == Side::rows ? rows() : cols();
  }

  detail::Owned<mpimgr_matrix, mpimgr_matrix_free> handle_;
  Comm comm_;
  int64_t local_rows_ = 0, local_cols_ = 0;
};

}  // namespace mpimgr
