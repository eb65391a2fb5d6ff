// Sums and products of stored matrices, and what such a matrix keeps so that it can take new values.
#include <array>

#include "algebra/product.hpp"
#include "algebra/sum.hpp"
#include "base/mix.hpp"
#include "base/scalar.hpp"
#include "comm/typed.hpp"
#include "matrix/alike_sum.hpp"
#include "matrix/build/route_planner.hpp"

namespace mpimgr::core {
namespace {

std::string shape_of(const Operator& a) {
  return text(a.rows().global_size(), " x ", a.cols().global_size());
}

void require_alike(const Operator& x, const char* x_name, const Operator& y, const char* y_name) {
  int relation = MPI_UNEQUAL;
  check_mpi(MPI_Comm_compare(x.comm().native(), y.comm().native(), &relation));
  require(relation == MPI_IDENT || relation == MPI_CONGRUENT, x_name, " and ", y_name,
          " were made on communicators with different ranks");
  require(x.value_type() == y.value_type(), x_name, " holds ", type_name(x.value_type()), ", but ", y_name,
          " holds ", type_name(y.value_type()));
}

// Collective.
void check_formula(Comm& comm, const Formula& formula) {
  const StoredMatrix &a = *formula.a, &b = *formula.b;
  const std::array agreed{Agreed{"the matrix a", a.serial()},
                          Agreed{"the matrix b", b.serial()},
                          agreed_real("alpha", formula.alpha.real()),
                          agreed_real("the imaginary part of alpha", formula.alpha.imag()),
                          agreed_real("beta", formula.beta.real()),
                          agreed_real("the imaginary part of beta", formula.beta.imag())};
  together(comm, agreed, [&] {
    require_alike(a, "a", b, "b");
    if (formula.kind == Formula::Kind::product) {
      require(a.cols().global_size() == b.rows().global_size(), "a is ", shape_of(a), " and b is ",
              shape_of(b), ", but a product needs as many columns in a as rows in b");
    } else {
      require(shape_of(a) == shape_of(b), "a is ", shape_of(a), " and b is ", shape_of(b),
              ", but a sum needs one shape");
    }
  });
}

// Collective. A hash of the shape and the entries' positions, whoever owns them. The rows are sorted.
std::uint64_t pattern_key(Comm& comm, const Rows& rows) {
  const Csr& csr = rows.local;
  std::uint64_t key = comm.rank() == 0 ? mix(mix(rows.owners.size()) + csr.cols()) : 0;
  with_index_type(csr.index_type(), [&]<class I>(I) {
    const I *offsets = csr.offsets<I>(), *columns = csr.columns<I>();
    for (int64_t row = 0; row < csr.rows(); ++row) {
      std::uint64_t hash = rows.owners.global(comm.rank(), row) + 1;
      for (I k = offsets[row]; k < offsets[row + 1]; ++k)
        hash = std::rotl(hash * 0x9e3779b97f4a7c15, 29) + columns[k];
      key += mix(hash);
    }
  });
  return allreduce(comm, key, MPIMGR_SUM);
}

// Collective set-up. A sum of which only alpha A is wanted gets a B without entries.
Rows second_operand(const Formula& formula, const Rows& a) {
  if (formula.a != formula.b) return formula.b->owned_rows();
  Rows b{a.owners, a.local.view()};
  together(formula.a->comm(), [&] {
    if (formula.kind == Formula::Kind::sum && formula.beta == 0.0)
      b.local = Csr::empty(a.local.rows(), a.local.cols(), a.local.format());
  });
  return b;
}

// Of M + K, it is often the second that has been given coordinates.
const StoredMatrix& operand_with_nodes(const Formula& formula) {
  const auto knowledge = [](const StoredMatrix& matrix) {
    return std::pair(matrix.nodes().dimensions + matrix.nodes().near_null_count > 0,
                     matrix.layout().block_size);
  };
  const StoredMatrix &a = *formula.a, &b = *formula.b;
  return a.layout().rows == b.layout().rows && knowledge(b) > knowledge(a) ? b : a;
}

// A plain copy of an operand, whose arrays stay where they are while its owners do.
class KeptOperand {
 public:
  const Rows& rows() const { return rows_; }

  // Collective set-up. Takes the matrix's values, if it has the pattern of that key. Calls before_moving()
  // if the arrays will be others.
  void follow(const StoredMatrix& matrix, std::uint64_t key, const char* name,
              FunctionRef<void()> before_moving) {
    Comm& comm = matrix.comm();
    // A pattern can only grow.
    const bool known =
        comm_.get() == &comm && serial_ == matrix.serial() && entries_ == matrix.costs().entries;
    if (known && revision_ == matrix.revision()) return;
    revision_ = -1;
    if (known && matrix.layout().grid_cols == 1) {
      together(comm, [&] { matrix.rank_entries().copy_values(rows_.local.writable_values()); });
    } else {
      Rows fresh = matrix.owned_rows();
      require(pattern_key(comm, fresh) == key, name,
              " has another pattern than the operand that the matrix was made from");
      if (comm_ != nullptr && fresh.owners == rows_.owners) {
        std::copy_n(fresh.local.values(), fresh.local.entries() * matrix.value_bytes(),
                    rows_.local.writable_values());
      } else {
        before_moving();
        rows_ = std::move(fresh);
      }
    }
    comm_ = comm.shared_from_this();
    serial_ = matrix.serial();
    entries_ = matrix.costs().entries;
    revision_ = matrix.revision();
  }

 private:
  Rows rows_;
  // What tells the matrix that it was last read from, and its values.
  std::shared_ptr<Comm> comm_;
  int64_t serial_ = 0, entries_ = 0, revision_ = 0;
};

}  // namespace

// A result that never takes new values keeps only the keys of its operands' patterns. It has none if those
// are its own.
class FormulaPlan {
 public:
  using Keys = std::array<std::uint64_t, 2>;

  FormulaPlan(Formula::Kind kind, std::optional<Keys> keys) : kind_(kind), keys_(keys) {}

  Formula::Kind kind() const { return kind_; }

  // Collective set-up.
  void renew(StoredMatrix& result, const Formula& formula) {
    if ((!keys_ || (*keys_)[0] == (*keys_)[1]) && is_alike_sum(formula, result))
      return renew_alike_sum(formula, result);
    if (!keys_) {
      const std::uint64_t key = pattern_key(result.comm(), result.owned_rows());
      keys_ = {key, key};
    }
    const auto drop_plan = [&] { plan_.reset(); };
    a_.follow(*formula.a, (*keys_)[0], "a", drop_plan);
    b_.follow(*formula.b, (*keys_)[1], "b", drop_plan);
    if (!plan_) {
      make_plan(result);
    } else if (plan_->product) {
      plan_->product->fetch_values();
    } else {
      plan_->sum->fetch_values();
    }
    if (plan_->routes) return result.refill(plan_->rows(formula).values(), *plan_->routes);
    std::function<void(Range, void*)> write;
    together(result.comm(), [&] {
      if (plan_->product) {
        write = plan_->product->local().multiplier(
            plan_->product->values(), threads_for(result.rank_entries().entries(), entries_a_thread));
      } else {
        write = [&sum = *plan_->sum, &formula](Range rows, void* out) {
          sum.local().add(sum.terms(formula.alpha, formula.beta), rows, out);
        };
      }
    });
    result.compute_values(write);
  }

 private:
  struct Plan {
    Csr rows(const Formula& formula) const {
      return product ? product->result() : sum->result(formula.alpha, formula.beta);
    }

    std::optional<ProductPlan> product;
    std::optional<SumPlan> sum;
    // If the result's entries lie elsewhere than the first operand's rows.
    std::optional<ValueRoutes> routes;
  };

  void make_plan(StoredMatrix& result) {
    Comm& comm = result.comm();
    const Rows &a = a_.rows(), &b = b_.rows();
    Plan plan;
    int64_t bytes = bytes_of(a.local) + bytes_of(b.local);
    bytes += kind_ == Formula::Kind::product ? plan.product.emplace(comm, a, b).bytes()
                                             : plan.sum.emplace(comm, a, b).bytes();
    if (result.layout().grid_cols > 1 || !(result.layout().rows == a.owners)) {
      const Rows rows{a.owners, plan.rows({kind_, nullptr, nullptr})};
      plan.routes = plan_routes(comm, result.layout(), GivenIndices(rows, comm.rank()), Summation::as_given);
      bytes += plan.routes->bytes();
    }
    plan_ = std::move(plan);
    result.formula.bytes = bytes;
  }

  Formula::Kind kind_;
  std::optional<Keys> keys_;
  KeptOperand a_, b_;
  std::optional<Plan> plan_;
};

namespace {

// Collective set-up.
std::shared_ptr<StoredMatrix> evaluate_by_rows(const Formula& formula, const MatrixOptions& options,
                                               std::optional<FormulaPlan::Keys>& keys) {
  Comm& comm = formula.a->comm();
  Rows a = formula.a->owned_rows(), b = second_operand(formula, a);
  const std::uint64_t a_key = pattern_key(comm, a);
  keys = {a_key, formula.a == formula.b ? a_key : pattern_key(comm, b)};
  Placed result{{a.owners, formula.a->layout().cols}, {}};
  if (formula.kind == Formula::Kind::product) {
    result.layout.cols = b.local.cols() == a.owners.size() ? a.owners : formula.b->layout().cols;
    result.local = product(comm, a, b).local;
  } else if (const SumPlan sum(comm, a, b); largest(comm, sum.local().entries() - a.local.entries()) > 0) {
    result.local = sum.result(formula.alpha, formula.beta);
  } else {
    together(comm,
             [&] { sum.local().add(sum.terms(formula.alpha, formula.beta), a.local.writable_values()); });
    result.local = std::move(a.local);
  }
  a = {};
  b = {};
  return store_result(comm, std::move(result), options,
                      formula.a->reproducible() && formula.b->reproducible());
}

}  // namespace

std::shared_ptr<StoredMatrix> evaluate(const Formula& formula, MatrixOptions options) {
  Comm& comm = formula.a->comm();
  check_formula(comm, formula);
  const bool keeps_nodes =
      formula.kind == Formula::Kind::sum && !options.rows && options.strategy == MPIMGR_PARTITION_ROWS;
  const StoredMatrix& with_nodes = operand_with_nodes(formula);
  const bool has_options =
      !keeps_nodes || options.cols || options.block_size != 1 || options.reproducible || options.refillable;
  if (keeps_nodes && options.block_size == 1) options.block_size = with_nodes.layout().block_size;
  std::optional<FormulaPlan::Keys> keys;
  auto matrix = largest(comm, has_options ? 1 : 0) == 0 && is_alike_sum(formula, with_nodes)
                    ? make_alike_sum(formula, with_nodes)
                    : evaluate_by_rows(formula, options, keys);
  together(comm, [&] {
    matrix->formula.plan = std::make_shared<FormulaPlan>(formula.kind, keys);
    if (!keeps_nodes || options.block_size != with_nodes.layout().block_size) return;
    matrix->set_nodes(with_nodes.nodes().copy());
  });
  return matrix;
}

void evaluate_again(StoredMatrix& result, const Formula& formula) {
  together(result.comm(), std::array{Agreed{"the matrix", result.serial()}}, [&] {
    if (result.formula.plan == nullptr || result.formula.plan->kind() != formula.kind) {
      fail(MPIMGR_ERR_STATE, "the matrix was not made as a ",
           formula.kind == Formula::Kind::sum ? "sum" : "product", ", or its pattern has changed since");
    }
    require_alike(result, "the matrix", *formula.a, "a");
  });
  check_formula(result.comm(), formula);
  result.formula.plan->renew(result, formula);
}

}  // namespace mpimgr::core
