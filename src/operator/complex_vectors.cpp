// A real operator takes a complex vector as two real ones, which share the reading of its entries.
#include "base/scalar.hpp"
#include "comm/channel.hpp"
#include "comm/together.hpp"
#include "operator/complex_view.hpp"

namespace mpimgr::core {
namespace {

// `parts` has room for two vectors of each side.
template <class Real>
void apply_to_parts(Operator& a, const Apply& given, Real* parts) {
  using Complex = std::complex<Real>;
  const bool plain = given.operation == MPIMGR_PLAIN;
  const Space &from = plain ? a.cols() : a.rows(), &to = plain ? a.rows() : a.cols();
  const int64_t x_length = from.local_size(), y_length = to.local_size();
  Real *x_parts = parts, *y_parts = parts + 2 * x_length;
  const Complex alpha = given.alpha != nullptr ? *static_cast<const Complex*>(given.alpha) : 1;
  const Complex beta = given.beta != nullptr ? *static_cast<const Complex*>(given.beta) : 0;
  const bool scales = alpha != Complex(1), keeps = beta != Complex(0);

  for (int64_t vector = 0; vector < given.vectors; ++vector) {
    const Complex* x = static_cast<const Complex*>(given.x) + vector * x_length;
    Complex* y = static_cast<Complex*>(given.y) + vector * y_length;
    from.sweep([&](Range range) {
      for (int64_t i = range.first; i < range.last; ++i) {
        x_parts[i] = x[i].real();
        x_parts[x_length + i] = x[i].imag();
      }
    });
    a.apply({.x = x_parts,
             .y = y_parts,
             .operation = given.operation,
             .vectors = 2,
             .without_constant = given.without_constant});
    to.sweep([&](Range range) {
      for (int64_t i = range.first; i < range.last; ++i) {
        Complex product(y_parts[i], y_parts[y_length + i]);
        if (scales) product = times(alpha, product);
        y[i] = keeps ? product + times(beta, y[i]) : product;
      }
      if (given.finished != nullptr) (*given.finished)(range);
    });
  }
}

Space complex_space_of(const Space& real) {
  return {real.comm(), real.owners(), real.is_single() ? MPIMGR_COMPLEX64 : MPIMGR_COMPLEX128, real.exact()};
}

void pass_failure_on(const Space& from, const Space& to) {
  if (!from.callback_failure().noted()) return;
  const CallbackFailure failure = std::exchange(from.callback_failure(), {});
  if (!to.callback_failure().noted()) to.callback_failure() = failure;
}

}  // namespace

void Operator::apply_complex(const Apply& given) {
  if (value_type() != MPIMGR_FLOAT32 && value_type() != MPIMGR_FLOAT64) return apply(given);
  if (!complex_parts_) {
    Bytes made;
    together(comm(), [&] { made = Bytes(2 * (local_rows() + local_cols()) * value_bytes()); });
    complex_parts_ = std::move(made);
  }
  if (value_type() == MPIMGR_FLOAT32) {
    apply_to_parts(*this, given, reinterpret_cast<float*>(complex_parts_->data()));
  } else {
    apply_to_parts(*this, given, reinterpret_cast<double*>(complex_parts_->data()));
  }
}

std::shared_ptr<Operator> ComplexView::of(std::shared_ptr<Operator> real) {
  if (real->rows().is_complex()) return real;
  const Channel for_a_serial(real->comm());
  std::shared_ptr<Operator> view;
  together(real->comm(), [&] { view = std::make_shared<ComplexView>(real); });
  return view;
}

ComplexView::ComplexView(std::shared_ptr<Operator> real)
    : Operator(complex_space_of(real->rows()), complex_space_of(real->cols()), real->comm().channels),
      real_(std::move(real)) {}

// The next sum is over this operator's space, so that is where a callback's failure must be found.
void ComplexView::apply(const Apply& apply) {
  real_->apply_complex(apply);
  pass_failure_on(real_->rows(), rows());
}

void ComplexView::raise_failure() {
  pass_failure_on(rows(), real_->rows());
  real_->raise_failure();
}

OperatorCosts ComplexView::costs() const {
  OperatorCosts costs = real_->costs();
  costs.bytes = scratch_bytes();
  costs.format = "a complex view";
  return costs;
}

// From the end, so that no real value is overwritten before it is read.
void ComplexView::diagonal(void* out) {
  real_->diagonal(out);
  auto* values = static_cast<std::byte*>(out);
  for (int64_t i = local_rows() - 1; i >= 0; --i)
    rows().store(real_->rows().load(values + i * real_->value_bytes()), values + i * value_bytes());
}

}  // namespace mpimgr::core
