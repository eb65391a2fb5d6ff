/* Conjugate gradients on the 5-point Laplacian of a square grid. Each rank builds its own rows. The matrix is
 * reproducible, so the residuals printed are the same, bit for bit, on any number of ranks. */
#include <math.h>
#include <mpimgr/mpimgr.h>
#include <stdio.h>
#include <stdlib.h>

enum { side = 40, unknowns = side * side };

static void check(mpimgr_status status) {
  if (status == MPIMGR_OK) return;
  fprintf(stderr, "%s\n", mpimgr_last_error());
  exit(1);
}

static double solution(int64_t i) { return 1 + (double)(i % 7) / 8; }

/* Rows [first, first + rows), with global columns. */
static mpimgr_matrix* laplacian(mpimgr_comm* world, int64_t first, int64_t rows) {
  static int64_t offsets[unknowns + 1], columns[5 * unknowns];
  static double values[5 * unknowns];
  int64_t entries = 0;
  for (int64_t i = first; i < first + rows; ++i) {
    const int64_t near[] = {i - side, i % side > 0 ? i - 1 : -1, i, i % side < side - 1 ? i + 1 : -1,
                            i + side};
    for (int k = 0; k < 5; ++k) {
      if (near[k] < 0 || near[k] >= unknowns) continue;
      columns[entries] = near[k];
      values[entries++] = near[k] == i ? 4 : -1;
    }
    offsets[i - first + 1] = entries;
  }

  mpimgr_csr* csr;
  mpimgr_matrix* a;
  const mpimgr_matrix_options options = {.size = sizeof options, .reproducible = 1};
  check(mpimgr_csr_wrap(rows, unknowns, entries, offsets, columns, values, MPIMGR_INT64, MPIMGR_FLOAT64, 0,
                        &csr));
  check(mpimgr_matrix_from_rows(world, csr, &options, &a));
  check(mpimgr_csr_free(&csr));
  return a;
}

int main(void) {
  static double x[unknowns], r[unknowns], p[unknowns], q[unknowns];
  mpimgr_comm* world;
  int32_t rank, ranks;
  check(mpimgr_init(NULL));
  check(mpimgr_comm_world(&world));
  check(mpimgr_comm_rank(world, &rank));
  check(mpimgr_comm_size(world, &ranks));
  const int64_t first = (int64_t)unknowns * rank / ranks, n = (int64_t)unknowns * (rank + 1) / ranks - first;
  mpimgr_matrix* a = laplacian(world, first, n);

  /* The right-hand side of a known solution. With x = 0 it is the first residual. */
  for (int64_t i = 0; i < n; ++i) p[i] = solution(first + i);
  check(mpimgr_matrix_multiply(a, p, r));
  for (int64_t i = 0; i < n; ++i) p[i] = r[i];

  double rr, pq, next;
  check(mpimgr_matrix_dot(a, MPIMGR_ROWS, r, r, &rr));
  for (int step = 1; step <= 500 && rr > 1e-22; ++step) {
    check(mpimgr_matrix_multiply(a, p, q));
    check(mpimgr_matrix_dot(a, MPIMGR_ROWS, p, q, &pq));
    for (int64_t i = 0; i < n; ++i) {
      x[i] += rr / pq * p[i];
      r[i] -= rr / pq * q[i];
    }
    check(mpimgr_matrix_dot(a, MPIMGR_ROWS, r, r, &next));
    for (int64_t i = 0; i < n; ++i) p[i] = r[i] + next / rr * p[i];
    rr = next;
    if (rank == 0) printf("step %3d  residual %.17g\n", step, sqrt(rr));
  }

  double error;
  for (int64_t i = 0; i < n; ++i) x[i] -= solution(first + i);
  check(mpimgr_matrix_norm(a, MPIMGR_ROWS, x, &error));
  if (rank == 0) printf("error %.3g\n", error);

  check(mpimgr_matrix_free(&a));
  check(mpimgr_comm_free(&world));
  check(mpimgr_finalize());
  return error < 1e-8 ? 0 : 1;
}
