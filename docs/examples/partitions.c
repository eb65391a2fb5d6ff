/* Plans a matrix with very uneven rows for 64 ranks, in one process and without starting MPI. */
#include <inttypes.h>
#include <mpimgr/mpimgr.h>
#include <stdio.h>
#include <stdlib.h>

static void check(mpimgr_status status) {
  if (status == MPIMGR_OK) return;
  fprintf(stderr, "%s\n", mpimgr_last_error());
  exit(1);
}

static double imbalance_of(const mpimgr_csr* a, int32_t strategy) {
  mpimgr_partition *rows, *cols;
  int32_t grid_cols;
  mpimgr_partition_quality quality = {.size = sizeof quality};
  check(mpimgr_partition_plan(a, 64, strategy, &rows, &cols, &grid_cols));
  check(mpimgr_partition_measure(a, rows, cols, grid_cols, &quality, NULL));
  printf("imbalance %.3f, volume %" PRId64 "\n", quality.imbalance, quality.volume);
  check(mpimgr_partition_free(&rows));
  check(mpimgr_partition_free(&cols));
  return quality.imbalance;
}

int main(void) {
  mpimgr_csr* a;
  check(mpimgr_csr_generate("rmat", 12, MPIMGR_INT32, MPIMGR_FLOAT64, 0, &a));
  const double by_rows = imbalance_of(a, MPIMGR_PARTITION_ROWS);
  const double by_entries = imbalance_of(a, MPIMGR_PARTITION_ENTRIES);
  check(mpimgr_csr_free(&a));
  return by_entries < by_rows / 2 ? 0 : 1;
}
