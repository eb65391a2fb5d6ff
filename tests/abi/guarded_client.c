/* Passes each struct of a release, at its size and at size zero, right before a page that cannot be read
 * or written. So a library whose structs have grown faults if it touches a byte that the caller lacks. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "mpimgr.h"

static int failures = 0;

static void expect(int holds, int line) {
  if (!holds) fprintf(stderr, "line %d: %s\n", line, mpimgr_last_error());
  failures += !holds;
}
#define EXPECT(holds) expect(holds, __LINE__)
#define CALL(call) EXPECT((call) == MPIMGR_OK)

/* `count` zeroed structs that end where the page does. The first has its size set if `sized` is not zero. */
static void* guarded(size_t bytes, size_t count, int sized) {
  const size_t page = (size_t)sysconf(_SC_PAGESIZE);
  char* memory = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED || mprotect(memory + page, page, PROT_NONE) != 0) abort();
  int64_t* first = (int64_t*)(memory + page - count * bytes);
  *first = sized ? (int64_t)bytes : 0;
  return first;
}
#define GUARDED(type, name) type* const name = guarded(sizeof(type), 1, sized)

static mpimgr_status give_context(int64_t count, void** data, void* context) {
  *data = context;
  return count <= 1 ? MPIMGR_OK : MPIMGR_ERR_TRUNCATED;
}

static void keep_later(const void* in, void* inout, int64_t count, mpimgr_type type, void* context) {
  (void)in, (void)inout, (void)count, (void)type, (void)context;
}

static void note_progress(int64_t done, int64_t total, void* context) { *(int*)context = done == total; }

static void communicate(mpimgr_comm* self, int sized) {
  GUARDED(mpimgr_envelope, envelope);
  GUARDED(mpimgr_allocator, allocator);
  int64_t sent = 7, received = 0;
  allocator->allocate = give_context;
  allocator->context = &received;
  CALL(mpimgr_sendrecv_alloc(self, &sent, 1, MPIMGR_INT64, 0, 5, 0, 5, envelope, allocator, NULL));
  EXPECT(received == 7 && envelope->tag == 5);

  mpimgr_envelope* envelopes = guarded(sizeof *envelopes, 2, sized);
  mpimgr_request* requests[2];
  CALL(mpimgr_isend(self, &sent, 1, MPIMGR_INT64, 0, 6, &requests[0]));
  CALL(mpimgr_irecv(self, &received, 1, MPIMGR_INT64, 0, 6, &requests[1]));
  CALL(mpimgr_wait_all(requests, 2, envelopes));
  EXPECT(envelopes[1].tag == 6);

  GUARDED(mpimgr_op_options, options);
  mpimgr_op op = 0, found = 0;
  options->name = "later";
  CALL(mpimgr_op_create(keep_later, NULL, options, &op));
  CALL(mpimgr_op_find("later", &found));
  EXPECT(found == op);
  CALL(mpimgr_op_free(&op));
}

static void use_a_matrix(mpimgr_comm* self, const char* path, int sized) {
  GUARDED(mpimgr_partition_quality, quality);
  mpimgr_csr* csr;
  mpimgr_partition* halves;
  CALL(mpimgr_csr_generate("stencil", 2, MPIMGR_INT32, MPIMGR_FLOAT64, 0, &csr));
  CALL(mpimgr_partition_uniform(8, 2, &halves));
  CALL(mpimgr_partition_measure(csr, halves, NULL, 1, quality, NULL));
  EXPECT(quality->volume == 8 && quality->imbalance == 1);

  GUARDED(mpimgr_file_info, file);
  CALL(mpimgr_csr_write(csr, path));
  CALL(mpimgr_file_get_info(path, file));
  EXPECT(file->entries == 64 && file->value_type == MPIMGR_FLOAT64);

  GUARDED(mpimgr_matrix_options, options);
  GUARDED(mpimgr_read_options, reading);
  GUARDED(mpimgr_matrix_info, info);
  mpimgr_matrix* a;
  int finished = 0;
  double x[8] = {0}, y[8];
  options->reproducible = 1;
  reading->progress = note_progress;
  reading->progress_context = &finished;
  CALL(mpimgr_matrix_load(self, path, MPIMGR_FLOAT64, options, reading, &a));
  CALL(mpimgr_matrix_get_info(a, info));
  EXPECT(finished && info->entries == 64 && info->value_type == MPIMGR_FLOAT64);
  /* The refusal shows that the last field of the options was read. */
  EXPECT(mpimgr_matrix_apply(a, MPIMGR_TRANSPOSE, 1, NULL, x, NULL, y) == MPIMGR_ERR_UNSUPPORTED);

  CALL(mpimgr_matrix_free(&a));
  CALL(mpimgr_partition_free(&halves));
  CALL(mpimgr_csr_free(&csr));
  remove(path);
}

#ifdef MPIMGR_METHOD_CG /* Since release 1.1. */
static mpimgr_status twice(const void* x, void* y, void* context) {
  (void)context;
  *(double*)y = 2 * *(const double*)x;
  return MPIMGR_OK;
}

static void solve(mpimgr_comm* self, int sized) {
  GUARDED(mpimgr_function_options, function);
  GUARDED(mpimgr_solver_options, options);
  GUARDED(mpimgr_convergence, convergence);
  mpimgr_matrix* a;
  mpimgr_solver* solver;
  double b = 6, x = 0;
  function->hermitian = 1;
  options->method = MPIMGR_METHOD_CG;
  CALL(mpimgr_matrix_from_function(self, 1, 1, MPIMGR_FLOAT64, twice, NULL, function, &a));
  CALL(mpimgr_solver_create(a, options, &solver));
  CALL(mpimgr_solver_solve(solver, &b, &x, convergence));
  EXPECT(x > 2.999 && x < 3.001 && convergence->method == MPIMGR_METHOD_CG);

  /* A build without Eigen has neither call. */
  GUARDED(mpimgr_eigen_options, eigen);
  GUARDED(mpimgr_exponential_options, exponential);
  const double t = 0.5;
  mpimgr_status status = mpimgr_matrix_eigenpairs(a, 1, eigen, &x, NULL, convergence);
  EXPECT(status == MPIMGR_ERR_UNSUPPORTED || (status == MPIMGR_OK && x > 1.999 && x < 2.001));
  status = mpimgr_matrix_exponential(a, &t, &b, &x, exponential, convergence);
  EXPECT(status == MPIMGR_ERR_UNSUPPORTED || (status == MPIMGR_OK && x > 16.309 && x < 16.31));
#ifdef MPIMGR_METHOD_DIRECT /* Since release 1.2. */
  GUARDED(mpimgr_solver_info, info);
  GUARDED(mpimgr_level_info, level);
  CALL(mpimgr_solver_get_info(solver, info));
  EXPECT(strncmp(info->description, "CG", 2) == 0 && info->levels == 0);
  EXPECT(mpimgr_solver_get_level(solver, 0, level) == MPIMGR_ERR_ARGUMENT);
#endif
  CALL(mpimgr_solver_free(&solver));
  CALL(mpimgr_matrix_free(&a));
}

static void make_a_domain(mpimgr_comm* self, int sized) {
  GUARDED(mpimgr_domain_options, options);
  const int64_t shape = 5;
  int64_t start = -1, count = 0;
  mpimgr_domain* domain;
  CALL(mpimgr_domain_create(self, 1, &shape, options, &domain));
  CALL(mpimgr_domain_box(domain, 1, &start, &count));
  EXPECT(start == 0 && count == shape);
  CALL(mpimgr_domain_free(&domain));
}
#endif

#ifdef MPIMGR_CELL_VERTEX /* Since release 1.2. */
static void list_a_field(int sized) {
  GUARDED(mpimgr_field_options, options);
  double values[4] = {0};
  mpimgr_state* state;
  CALL(mpimgr_state_create(&state));
  options->stride = 2 * sizeof *values;
  CALL(mpimgr_state_add_field(state, "wide", values, 2, MPIMGR_FLOAT64, options));
  options->stride = 1;
  EXPECT(mpimgr_state_add_field(state, "narrow", values, 2, MPIMGR_FLOAT64, options) == MPIMGR_ERR_ARGUMENT);
  CALL(mpimgr_state_free(&state));
}
#endif

/* The argument is the path of a scratch file. */
int main(int argc, char** argv) {
  if (argc != 2) return 2;
  for (int sized = 0; sized < 2; ++sized) {
    GUARDED(mpimgr_init_options, init);
    GUARDED(mpimgr_library_info, library);
    mpimgr_comm* self;
    init->thread_level = MPIMGR_THREAD_SERIALIZED;
    CALL(mpimgr_init(init));
    CALL(mpimgr_get_library_info(library));
    EXPECT(strncmp(library->version, "1.", 2) == 0 && library->thread_level >= MPIMGR_THREAD_SERIALIZED);
    CALL(mpimgr_comm_self(&self));
    communicate(self, sized);
    use_a_matrix(self, argv[1], sized);
#ifdef MPIMGR_METHOD_CG
    solve(self, sized);
    make_a_domain(self, sized);
#endif
#ifdef MPIMGR_CELL_VERTEX
    list_a_field(sized);
#endif
    CALL(mpimgr_comm_free(&self));
  }
  CALL(mpimgr_finalize());
  CALL(mpimgr_finalize());
  return failures != 0;
}
