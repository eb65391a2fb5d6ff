// Each family of calls through raw MPI, C and C++. calls.py loads this, so that all languages take turns in
// one launch, on the same arrays. A call leaves its result in y, or a matrix's number of entries in y[0].
#include <mpi.h>

#include <functional>
#include <map>
#include <mpimgr/mpimgr.hpp>
#include <numeric>
#include <optional>

namespace {

using Matrix = mpimgr::Matrix<double>;
using mpimgr::check;

// As in calls.f90 and calls.py. The communication has n elements a rank, and the matrix n rows.
struct Input {
  mpimgr_comm* comm;
  mpimgr_matrix* matrix;
  mpimgr_domain* domain;
  int64_t n, entries;
  double *x, *y, *values;
  int32_t *rows, *cols, *destinations;
  const char* path;
};

// The loop lies inside, so that calling through std::function is no part of the figure.
struct Repeated {
  Repeated() = default;
  template <class F>
  Repeated(const F& once)
      : run([once](int64_t repeats) {
          for (int64_t k = 0; k < repeats; ++k) once();
        }) {}

  std::function<void(int64_t)> run;
};
// Through raw MPI, C and C++.
using Family = std::array<Repeated, 3>;

struct Scene {
  Input in;
  mpimgr::Comm comm;
  std::optional<Matrix> matrix;
  std::optional<mpimgr::Domain> domain;
  std::optional<mpimgr::Op<double>> add;
  std::map<std::string, Family> families;
};
std::optional<Scene> scene;

void add_communication(Scene& s) {
  const int n = static_cast<int>(s.in.n), ranks = s.comm.size(), other = ranks - 1 - s.comm.rank();
  double *x = s.in.x, *y = s.in.y;
  const std::span<double> xs(x, n), ys(y, n), all_x(x, ranks * n), all_y(y, ranks * n);
  mpimgr_comm* c = s.comm.handle();
  const mpimgr::Comm* comm = &s.comm;
  constexpr mpimgr_type real = MPIMGR_FLOAT64;
  const auto world = MPI_COMM_WORLD;
  const auto raw_allreduce = [=] { MPI_Allreduce(x, y, n, MPI_DOUBLE, MPI_SUM, world); };
  const auto raw_sendrecv = [=] {
    MPI_Sendrecv(x, n, MPI_DOUBLE, other, 0, y, n, MPI_DOUBLE, other, 0, world, MPI_STATUS_IGNORE);
  };
  const auto plus = [](double a, double b) { return a + b; };
  const mpimgr_op add = s.add.emplace(plus).id();

  s.families["allreduce"] = {raw_allreduce, [=] { check(mpimgr_allreduce(c, x, y, n, real, MPIMGR_SUM)); },
                             [=] { comm->allreduce(xs, ys, mpimgr::sum); }};
  s.families["own reduction"] = {raw_allreduce, [=] { check(mpimgr_allreduce(c, x, y, n, real, add)); },
                                 [=] { comm->allreduce(xs, ys, plus); }};
  s.families["iallreduce"] = {[=] {
                                MPI_Request request;
                                MPI_Iallreduce(x, y, n, MPI_DOUBLE, MPI_SUM, world, &request);
                                MPI_Wait(&request, MPI_STATUS_IGNORE);
                              },
                              [=] {
                                mpimgr_request* request = nullptr;
                                check(mpimgr_iallreduce(c, x, y, n, real, MPIMGR_SUM, &request));
                                check(mpimgr_wait(&request, nullptr));
                              },
                              [=] { comm->iallreduce(xs, ys, mpimgr::sum).wait(); }};
  s.families["exact_sum"] = {[=] {
                               const double mine = std::reduce(x, x + n);
                               MPI_Allreduce(&mine, y, 1, MPI_DOUBLE, MPI_SUM, world);
                             },
                             [=] { check(mpimgr_exact_sum(c, x, n, real, y)); },
                             [=] { *y = comm->exact_sum(xs); }};
  s.families["bcast"] = {[=] { MPI_Bcast(y, n, MPI_DOUBLE, 0, world); },
                         [=] { check(mpimgr_bcast(c, y, n, real, 0)); }, [=] { comm->bcast(ys, 0); }};
  s.families["allgather"] = {[=] { MPI_Allgather(x, n, MPI_DOUBLE, y, n, MPI_DOUBLE, world); },
                             [=] { check(mpimgr_allgather(c, x, y, n, real)); },
                             [=] { comm->allgather(xs, all_y); }};
  s.families["alltoall"] = {[=] { MPI_Alltoall(x, n, MPI_DOUBLE, y, n, MPI_DOUBLE, world); },
                            [=] { check(mpimgr_alltoall(c, x, y, n, real)); },
                            [=] { comm->alltoall(all_x, all_y); }};
  s.families["sendrecv"] = {raw_sendrecv,
                            [=] { check(mpimgr_sendrecv(c, x, n, y, n, real, other, 0, other, 0, nullptr)); },
                            [=] { comm->sendrecv(xs, other, ys, other); }};
  s.families["migrate"] = {
      [=] {
        const std::array<int, 2> counts{other == 0 ? n : 0, other == 0 ? 0 : n}, starts{};
        std::array<int, 2> arriving{};
        MPI_Alltoall(counts.data(), 1, MPI_INT, arriving.data(), 1, MPI_INT, world);
        MPI_Alltoallv(x, counts.data(), starts.data(), MPI_DOUBLE, y, arriving.data(), starts.data(),
                      MPI_DOUBLE, world);
      },
      [=, to = s.in.destinations] {
        mpimgr_buffer* arrived = nullptr;
        check(mpimgr_migrate(c, x, n, real, to, nullptr, &arrived));
        check(mpimgr_buffer_free(&arrived));
      },
      [=, to = s.in.destinations] { *y = mpimgr::migrate(*comm, xs, {to, size_t(n)}).front(); }};

  mpimgr::Domain* domain = &s.domain.emplace(s.comm, std::vector<int64_t>{ranks, n},
                                             mpimgr::DomainOptions{.halos = {1, 0}, .ranks = {ranks, 1}});
  s.families["halo"] = {raw_sendrecv,
                        [=] {
                          void* field = y;
                          check(mpimgr_domain_begin_halo(domain->handle(), 1, &field, real));
                          check(mpimgr_domain_end_halo(domain->handle()));
                        },
                        [=] { domain->halo(std::span(y, 3 * n)); }};

  const std::vector<int32_t> none;
  const Matrix* a = &s.matrix.emplace(Matrix::assemble(s.comm, ranks * n, ranks * n, none, none, {}));
  s.families["gather_vector"] = {
      [=] {
        const std::array counts{n, n}, starts{0, n};
        MPI_Gatherv(x, n, MPI_DOUBLE, y, counts.data(), starts.data(), MPI_DOUBLE, 0, world);
      },
      [=] { check(mpimgr_matrix_gather_vector(a->handle(), MPIMGR_ROWS, x, y, 0)); },
      [=] { std::ignore = a->gather_vector(mpimgr::Side::rows, xs); }};
}

void count_and_free(mpimgr_status status, mpimgr_matrix** made, double* entries) {
  mpimgr_matrix_info info{};
  check(status);
  check(mpimgr_matrix_get_info(*made, &info));
  *entries = static_cast<double>(info.entries);
  check(mpimgr_matrix_free(made));
}

// The matrix is the five-point Laplacian of a square grid.
void add_matrices(Scene& s) {
  const Input in = s.in;
  double *x = in.x, *y = in.y;
  const std::span<double> xs(x, in.n), ys(y, in.n);
  mpimgr_comm* c = s.comm.handle();
  const mpimgr::Comm* comm = &s.comm;
  const auto assemble = [=] {
    return Matrix::assemble(*comm, in.n, in.n, std::span(in.rows, in.entries), std::span(in.cols, in.entries),
                            {in.values, size_t(in.entries)});
  };
  const Matrix* a = &s.matrix.emplace(assemble());
  mpimgr_matrix* m = a->handle();
  const auto add = [&](const char* name, const auto& from_c, const auto& from_cpp) {
    s.families[name] = {Repeated(), [=] { check(from_c()); }, from_cpp};
  };
  const auto add_maker = [&](const char* name, const auto& from_c, const auto& from_cpp) {
    s.families[name] = {Repeated(),
                        [=] {
                          mpimgr_matrix* made = nullptr;
                          count_and_free(from_c(&made), &made, y);
                        },
                        [=] { *y = static_cast<double>(from_cpp().entries()); }};
  };
  const auto add_solve = [&](const char* name, int32_t method, int32_t preconditioner) {
    add(
        name,
        [=] {
          mpimgr_solver_options options{};
          options.method = method;
          options.preconditioner = preconditioner;
          mpimgr_solver* solver = nullptr;
          std::ranges::fill(ys, 0);
          check(mpimgr_solver_create(m, &options, &solver));
          check(mpimgr_solver_solve(solver, x, y, nullptr));
          return mpimgr_solver_free(&solver);
        },
        [=] {
          std::ranges::copy(a->solve(xs, {.method = mpimgr::Method{method},
                                          .preconditioner = mpimgr::Preconditioner{preconditioner}}),
                            y);
        });
  };
  static constexpr double one = 1, time = -1;
  static constexpr std::array<int32_t, 10> offsets{0, 0, -1, 0, 1, 0, 0, -1, 0, 1};
  static constexpr std::array<double, 5> coefficients{4, -1, -1, -1, -1};
  const auto side = static_cast<int64_t>(std::lround(std::sqrt(in.n)));
  mpimgr::Domain* grid = &s.domain.emplace(s.comm, std::vector<int64_t>{side, side});

  add("multiply", [=] { return mpimgr_matrix_multiply(m, x, y); }, [=] { a->multiply(xs, ys); });
  add("dot", [=] { return mpimgr_matrix_dot(m, MPIMGR_ROWS, x, x, y); }, [=] { *y = a->dot(xs, xs); });
  add_maker(
      "assemble",
      [=](auto out) {
        return mpimgr_matrix_assemble(c, in.n, in.n, in.entries, in.rows, in.cols, in.values, MPIMGR_INT32,
                                      MPIMGR_FLOAT64, 0, nullptr, out);
      },
      assemble);
  add_maker(
      "stencil_matrix",
      [=](auto out) {
        return mpimgr_domain_stencil_matrix(grid->handle(), offsets.data(), 5, coefficients.data(), 5,
                                            MPIMGR_FLOAT64, nullptr, out);
      },
      [=] { return grid->stencil_matrix({{0, 0}, {-1, 0}, {1, 0}, {0, -1}, {0, 1}}, coefficients); });
  add_maker(
      "load", [=](auto out) { return mpimgr_matrix_load(c, in.path, MPIMGR_FLOAT64, nullptr, nullptr, out); },
      [=] { return Matrix::load(*comm, in.path); });
  add_maker(
      "product", [=](auto out) { return mpimgr_matrix_product(m, m, nullptr, out); },
      [=] { return *a * *a; });
  add_maker(
      "sum", [=](auto out) { return mpimgr_matrix_sum(&one, m, &one, m, nullptr, out); },
      [=] { return *a + *a; });
  add_maker(
      "transpose", [=](auto out) { return mpimgr_matrix_transpose(m, nullptr, out); },
      [=] { return a->transpose(); });
  add_solve("solve by CG", MPIMGR_METHOD_CG, MPIMGR_PRECONDITIONER_NONE);
  add_solve("solve by multigrid", MPIMGR_METHOD_CG, MPIMGR_PRECONDITIONER_MULTIGRID);
  add_solve("solve directly", MPIMGR_METHOD_DIRECT, 0);
  add(
      "eigenpairs", [=] { return mpimgr_matrix_eigenpairs(m, 1, nullptr, y, nullptr, nullptr); },
      [=] { *y = a->eigenpairs(1, {.vectors = false}).values[0]; });
  add(
      "exponential", [=] { return mpimgr_matrix_exponential(m, &time, x, y, nullptr, nullptr); },
      [=] { a->exponential(time, xs, ys); });
  const std::string array_path = std::string(in.path) + ".npy";
  add(
      "write_array",
      [=] { return mpimgr_array_write(c, array_path.c_str(), x, in.n, MPIMGR_FLOAT64, nullptr); },
      [=] { mpimgr::write_array(*comm, array_path, xs); });
}

}  // namespace

// Makes the objects, and gives Fortran their handles. Without an input, it frees them.
extern "C" void prepare(Input* in) {
  scene.reset();
  if (in == nullptr) return;
  scene.emplace(Scene{*in, mpimgr::Comm::world(), {}, {}, {}, {}});
  in->entries > 0 ? add_matrices(*scene) : add_communication(*scene);
  in->comm = scene->comm.handle();
  in->matrix = scene->matrix->handle();
  in->domain = scene->domain->handle();
}

extern "C" void run_compiled(const char* family, int32_t way, int64_t repeats) {
  scene->families.at(family).at(way).run(repeats);
}
