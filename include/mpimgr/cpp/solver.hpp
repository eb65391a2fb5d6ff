// Solving A x = b; c/solver.h has the contracts.
#pragma once

#include <mpimgr/c/solver.h>

#include <mpimgr/cpp/function.hpp>

namespace mpimgr {

// How to solve, as in `{.method = Method::cg, .tolerance = 1e-10}`. Zero stands for a number's default.
template <class Value>
struct SolverOptions {
  Method method = Method::automatic;
  Preconditioner preconditioner = Preconditioner::automatic;
  double tolerance = 0;                    // On |b - A x| / |b|. Default: 1e-8, or 1e-5 in single precision.
  int64_t max_iterations = 0;              // Of one solve. Default: 10,000.
  int64_t restart = 0;                     // Of GMRES. Default: 30, or up to 300 if the solver chose GMRES.
  ApplyFunction<Value> precondition = {};  // y = M^-1 x, for a preconditioner of your own.
  // Hears each iteration's estimate of the residual. True on any rank stops the solve with a
  // ConvergenceError.
  std::function<bool(int64_t iteration, double residual)> monitor = {};
  bool full_precision = false;  // Never iterate on a copy of a large matrix in single precision.
  // Meeting either of these is enough too, and with either `tolerance` has no default. The first is on
  // |b - A x|, and the second on that over the first guess's.
  double absolute_tolerance = 0, reduction = 0;
  // x is orthogonal to the null space, and b loses what lies outside the range.
  NullSpace null_space = NullSpace::none;
  std::vector<std::vector<Value>> null_vectors = {};     // This rank's parts of further vectors of it.
  const Matrix<Value>* preconditioner_matrix = nullptr;  // Another matrix to make the preconditioner from.
  // A solve stops after so many and never fails, as suits one in a preconditioner.
  int64_t fixed_iterations = 0;
  bool flexible = false;  // `precondition` is not linear. One that calls other solvers needs no such flag.
};

// Solves with one square matrix any number of times. It keeps its matrix alive, and follows changes of the
// values. It can be moved, not copied.
template <class Value>
class Solver {
 public:
  // Collective set-up. Chooses a method, and makes the preconditioner and the work space.
  explicit Solver(const Matrix<Value>& a, const SolverOptions<Value>& options = {})
      : comm_(detail::query(mpimgr_matrix_comm, a.handle())), size_(a.local_rows()) {
    std::vector<Value> null_vectors;
    callbacks_ = detail::together(comm_.handle(), "Solver", [&] {
      for (const std::vector<Value>& vector : options.null_vectors) {
        detail::check_lengths("Solver", {{"a null vector", vector.size(), size_}});
        null_vectors.insert(null_vectors.end(), vector.begin(), vector.end());
      }
      return std::make_unique<Callbacks>(
          Callbacks{{options.precondition, size_t(size_), size_t(size_)}, options.monitor});
    });
    mpimgr_solver_options given{};
    given.size = sizeof given;
    given.method = static_cast<int32_t>(options.method);
    given.preconditioner = static_cast<int32_t>(options.preconditioner);
    given.tolerance = options.tolerance;
    given.absolute_tolerance = options.absolute_tolerance;
    given.reduction = options.reduction;
    given.max_iterations = options.max_iterations;
    given.restart = options.restart;
    given.full_precision = options.full_precision ? 1 : 0;
    given.null_space = static_cast<int32_t>(options.null_space);
    given.null_count = std::ssize(options.null_vectors);
    given.null_vectors = null_vectors.data();
    given.fixed_iterations = options.fixed_iterations;
    given.flexible = options.flexible ? 1 : 0;
    if (options.preconditioner_matrix) given.preconditioner_matrix = options.preconditioner_matrix->handle();
    if (options.precondition) given.precondition = &detail::ApplyContext<Value>::call;
    given.precondition_context = &callbacks_->precondition;
    if (options.monitor) given.monitor = &Callbacks::call_monitor;
    given.monitor_context = callbacks_.get();
    handle_.reset(detail::query(mpimgr_solver_create, a.handle(), &given));
  }

  // Collective set-up. x holds the first guess, and may not overlap b. A ConvergenceError unless the true
  // residual meets the tolerance; x is then finite, and convergence() is set.
  Convergence solve(std::span<const Value> b, std::span<Value> x) {
    detail::agree_on_lengths(comm_.handle(), "Solver::solve",
                             {{"b", b.size(), size_}, {"x", x.size(), size_}});
    check(detail::reporting(convergence_, [&](auto* report) {
      return mpimgr_solver_solve(handle(), b.data(), x.data(), report);
    }));
    return convergence_;
  }
  // Collective set-up. The same from a first guess of zero.
  std::vector<Value> solve(std::span<const Value> b) {
    auto x = detail::together(comm_.handle(), "Solver::solve", [&] { return std::vector<Value>(size_); });
    solve(b, x);
    return x;
  }
  // Collective set-up. As solve(b, x), for `count` right-hand sides that lie one after another, as do their
  // x.
  Convergence solve_several(int64_t count, std::span<const Value> b, std::span<Value> x) {
    const int64_t length = std::max<int64_t>(count, 0) * size_;
    detail::agree_on_lengths(comm_.handle(), "Solver::solve_several",
                             {{"b", b.size(), length}, {"x", x.size(), length}});
    check(detail::reporting(convergence_, [&](auto* report) {
      return mpimgr_solver_solve_several(handle(), count, b.data(), x.data(), report);
    }));
    return convergence_;
  }
  // Collective set-up. z = M^-1 r with its preconditioner, such as one cycle of multigrid.
  void precondition(std::span<const Value> r, std::span<Value> z) {
    detail::agree_on_lengths(comm_.handle(), "Solver::precondition",
                             {{"r", r.size(), size_}, {"z", z.size(), size_}});
    check(mpimgr_solver_precondition(handle(), r.data(), z.data()));
  }

  // Local. What it has chosen, which a solve can change.
  mpimgr_solver_info info() const {
    mpimgr_solver_info info{};
    check(mpimgr_solver_get_info(handle(), &info));
    return info;
  }
  // Local. The levels of its multigrid, from the matrix itself; none for any other preconditioner.
  std::vector<mpimgr_level_info> levels() const {
    std::vector<mpimgr_level_info> all(info().levels);
    for (size_t k = 0; k < all.size(); ++k) check(mpimgr_solver_get_level(handle(), int32_t(k), &all[k]));
    return all;
  }
  // Local. How the latest solve went, and the C handle.
  const Convergence& convergence() const { return convergence_; }
  mpimgr_solver* handle() const { return handle_.get(); }

 private:
  friend class Domain;

  struct Callbacks {
    static int32_t call_monitor(int64_t iteration, double residual, void* self) {
      return static_cast<Callbacks*>(self)->monitor(iteration, residual) ? 1 : 0;
    }

    detail::ApplyContext<Value> precondition;
    std::function<bool(int64_t, double)> monitor;
  };

  Comm comm_;
  int64_t size_;
  std::unique_ptr<Callbacks> callbacks_;
  detail::Owned<mpimgr_solver, mpimgr_solver_free> handle_;
  Convergence convergence_;
};

template <class Value>
std::vector<Value> Matrix<Value>::solve(In b, const SolverOptions<Value>& options) const {
  detail::agree_on_lengths(comm_.handle(), "Matrix::solve", {{"b", b.size(), local_rows_}});
  return Solver<Value>(*this, options).solve(b);
}

}  // namespace mpimgr
