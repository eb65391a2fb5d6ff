/* Spreads a matrix, held as CSR arrays on rank 0, over all ranks, and multiplies by it. */
#include <mpimgr/mpimgr.h>
#include <stdio.h>
#include <stdlib.h>

static void check(mpimgr_status status) {
  if (status == MPIMGR_OK) return;
  fprintf(stderr, "%s\n", mpimgr_last_error());
  exit(1);
}

int main(void) {
  /* [ 4 -1  0  0 ]
   * [-1  4 -1  0 ]
   * [ 0  0  0  0 ]
   * [ 2  0  0  5 ] */
  const int32_t offsets[] = {0, 2, 5, 5, 7};
  const int32_t columns[] = {0, 1, 0, 1, 2, 0, 3};
  const double values[] = {4, -1, -1, 4, -1, 2, 5};
  const double whole_x[] = {1, 2, 3, 4};
  double x[4], y[4], whole_y[4]; /* No rank's slice is longer than the whole. */
  mpimgr_comm* world;
  mpimgr_csr* csr;
  mpimgr_matrix* a;
  int32_t rank;

  check(mpimgr_init(NULL));
  check(mpimgr_comm_world(&world));
  check(mpimgr_csr_wrap(4, 4, 7, offsets, columns, values, MPIMGR_INT32, MPIMGR_FLOAT64, 0, &csr));
  check(mpimgr_matrix_scatter(world, csr, 0, NULL, &a)); /* Only the root's csr is read. */
  check(mpimgr_matrix_scatter_vector(a, MPIMGR_COLS, whole_x, x, 0));
  check(mpimgr_matrix_multiply(a, x, y));
  check(mpimgr_matrix_gather_vector(a, MPIMGR_ROWS, y, whole_y, 0));

  check(mpimgr_comm_rank(world, &rank));
  if (rank == 0) printf("y = %g %g %g %g\n", whole_y[0], whole_y[1], whole_y[2], whole_y[3]);
  const int right = rank != 0 || (whole_y[0] == 2 && whole_y[1] == 4 && whole_y[2] == 0 && whole_y[3] == 22);

  check(mpimgr_matrix_free(&a));
  check(mpimgr_csr_free(&csr));
  check(mpimgr_comm_free(&world));
  check(mpimgr_finalize());
  return right ? 0 : 1;
}
