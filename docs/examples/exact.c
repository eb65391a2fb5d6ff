/* A sum and a dot product that a plain loop gets wrong, on any number of ranks. */
#include <mpimgr/mpimgr.h>
#include <stddef.h>

int main(void) {
  mpimgr_comm* world = NULL;
  int32_t rank = 0, size = 0;
  if (mpimgr_init(NULL) || mpimgr_comm_world(&world)) return 1;
  if (mpimgr_comm_rank(world, &rank) || mpimgr_comm_size(world, &size)) return 1;
  const int64_t first = 3 * rank / size, count = 3 * (rank + 1) / size - first;

  const double x[] = {1e16, 1, -1e16}, y[] = {1e300, 7, 1e300};
  double sum = 0, dot = 0;
  if (mpimgr_exact_sum(world, x + first, count, MPIMGR_FLOAT64, &sum)) return 1;            /* 1 */
  if (mpimgr_exact_dot(world, x + first, y + first, count, MPIMGR_FLOAT64, &dot)) return 1; /* 7 */

  return mpimgr_comm_free(&world) || mpimgr_finalize() || sum != 1 || dot != 7;
}
