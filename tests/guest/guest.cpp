// guest FILE: a program that traps floating-point exceptions, has threads of its own, and forks. A trap
// inside the library kills it. FILE is a scratch file whose name ends in .petsc.
#include <mpimgr/mpimgr.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cfenv>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

namespace {

constexpr int traps = FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW;
mpimgr_comm* world = nullptr;
int32_t rank = 0;

void expect(bool holds, int line) {
  if (holds && fegetexcept() == traps) return;
  std::fprintf(stderr, "line %d, with the traps %d: %s\n", line, fegetexcept(), mpimgr_last_error());
  std::_Exit(1);
}
#define EXPECT(holds) expect(holds, __LINE__)
#define CALL(call) EXPECT((call) == MPIMGR_OK)

mpimgr_matrix_info info_of(mpimgr_matrix* a) {
  mpimgr_matrix_info info{};
  CALL(mpimgr_matrix_get_info(a, &info));
  return info;
}

mpimgr_matrix* from_dense(int64_t n, const std::vector<double>& values) {
  std::vector<int64_t> rows, cols;
  for (int64_t k = 0; k < n * n; ++k) {
    rows.push_back(k / n);
    cols.push_back(k % n);
  }
  mpimgr_matrix* a = nullptr;
  CALL(mpimgr_matrix_assemble(world, n, n, rank == 0 ? n * n : 0, rows.data(), cols.data(), values.data(),
                              MPIMGR_INT64, MPIMGR_FLOAT64, 0, nullptr, &a));
  return a;
}

int32_t monitor(int64_t /*iteration*/, double /*residual*/, void* calls) {
  EXPECT(++*static_cast<int*>(calls) > 0);
  return 0;
}

// The solution is all ones.
void solve(mpimgr_matrix* a, int32_t method) {
  const int64_t n = info_of(a).local_rows;
  std::vector<double> ones(n, 1), b(n), x(n);
  int calls = 0;
  mpimgr_solver_options options{};
  options.method = method;
  options.monitor = monitor;
  options.monitor_context = &calls;
  mpimgr_solver* solver = nullptr;
  CALL(mpimgr_matrix_multiply(a, ones.data(), b.data()));
  CALL(mpimgr_solver_create(a, &options, &solver));
  CALL(mpimgr_solver_solve(solver, b.data(), x.data(), nullptr));
  for (const double value : x) EXPECT(std::abs(value - 1) < 1e-6);
  EXPECT(calls > 0 || method == 0);
  CALL(mpimgr_solver_free(&solver));
}

mpimgr_status twice(const void* x, void* y, void* /*context*/) {
  EXPECT(mpimgr_comm_rank(world, &rank) == MPIMGR_OK);  // A call inside a callback.
  *static_cast<double*>(y) = 2 * *static_cast<const double*>(x);
  return MPIMGR_OK;
}

void iterate() {
  mpimgr_matrix *saddle = from_dense(2, {2, 1, 1, 0}), *identity = from_dense(2, {1, 0, 0, 1}),
                *function = nullptr;
  CALL(mpimgr_matrix_from_function(world, 1, 1, MPIMGR_FLOAT64, twice, nullptr, nullptr, &function));
  for (const int32_t method : {0, MPIMGR_METHOD_MINRES, MPIMGR_METHOD_GMRES}) solve(saddle, method);
  for (int32_t method = 0; method <= MPIMGR_METHOD_BICGSTAB; ++method) solve(identity, method);
  solve(function, MPIMGR_METHOD_GMRES);

  // A build without Eigen has neither call.
  const double t = 1;
  double lowest = 0;
  std::vector<double> x(info_of(identity).local_rows, 1);
  if (mpimgr_matrix_eigenpairs(saddle, 1, nullptr, &lowest, nullptr, nullptr) != MPIMGR_ERR_UNSUPPORTED) {
    EXPECT(std::abs(lowest - (1 - std::sqrt(2.0))) < 1e-9);
    CALL(mpimgr_matrix_exponential(identity, &t, x.data(), x.data(), nullptr, nullptr));
    for (const double value : x) EXPECT(std::abs(value - std::exp(1.0)) < 1e-9);
  }
  for (mpimgr_matrix* a : {saddle, identity, function}) CALL(mpimgr_matrix_free(&a));
}

// The reader tries other types on the file's bytes, and some are then signalling NaNs.
void load_random_doubles(const char* path) {
  constexpr int64_t n = 60;
  std::vector<double> values(n * n);
  for (double& value : values) value = drand48() - 0.5;
  mpimgr_matrix *a = from_dense(n, values), *loaded = nullptr;
  int calls = 0;
  mpimgr_read_options reading{};
  reading.progress = [](int64_t, int64_t, void* count) { monitor(0, 0, count); };
  reading.progress_context = &calls;
  CALL(mpimgr_matrix_write(a, path));
  CALL(mpimgr_matrix_load(world, path, MPIMGR_FLOAT64, nullptr, &reading, &loaded));
  EXPECT(info_of(loaded).entries == n * n && (calls > 0 || rank != 0));
  CALL(mpimgr_matrix_free(&a));
  CALL(mpimgr_matrix_free(&loaded));
}

void reduce_by_a_callback() {
  const auto add = [](const void* in, void* inout, int64_t count, mpimgr_type, void*) {
    EXPECT(count == 1);
    *static_cast<double*>(inout) += *static_cast<const double*>(in);
  };
  mpimgr_op op = 0;
  double count = 1;
  CALL(mpimgr_op_create(add, nullptr, nullptr, &op));
  CALL(mpimgr_allreduce(world, &count, &count, 1, MPIMGR_FLOAT64, op));
  EXPECT(count > rank);
  CALL(mpimgr_op_free(&op));
}

// Large enough for threads, in each of which the product overflows.
void overflow_in_threads(mpimgr_matrix* a) {
  std::vector<double> x(info_of(a).local_cols, 1e308), y(x.size());
  CALL(mpimgr_matrix_multiply(a, x.data(), y.data()));
  EXPECT(!std::isfinite(y.front()) && !std::isfinite(y.back()));
}

void use_threads_and_fork() {
  mpimgr_comm* self = nullptr;
  mpimgr_csr* csr = nullptr;
  mpimgr_matrix* a = nullptr;
  CALL(mpimgr_comm_self(&self));
  CALL(mpimgr_csr_generate("stencil", 30, MPIMGR_INT32, MPIMGR_FLOAT64, 0, &csr));
  CALL(mpimgr_matrix_scatter(self, csr, 0, nullptr, &a));
  overflow_in_threads(a);
#ifdef _OPENMP
  // These are the threads that the library started.
#pragma omp parallel num_threads(2)
  EXPECT(true);
#endif

  const pid_t child = fork();
  if (child == 0) {
    alarm(30);
    overflow_in_threads(a);
    std::_Exit(0);
  }
  int status = -1;
  EXPECT(waitpid(child, &status, 0) == child && status == 0);
  CALL(mpimgr_matrix_free(&a));
  CALL(mpimgr_csr_free(&csr));
  CALL(mpimgr_comm_free(&self));
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  if (feenableexcept(traps) < 0) return 77;  // Most Arm processors cannot trap.
  CALL(mpimgr_init(nullptr));
  CALL(mpimgr_comm_world(&world));
  CALL(mpimgr_comm_rank(world, &rank));
  use_threads_and_fork();
  load_random_doubles(argv[1]);
  iterate();
  reduce_by_a_callback();
  CALL(mpimgr_comm_free(&world));
  CALL(mpimgr_finalize());
}
