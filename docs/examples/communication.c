/* Collectives, a result of unknown size, and a halo exchange on a ring. */
#include <mpimgr/mpimgr.h>
#include <stdio.h>

static void check(mpimgr_status status) {
  if (status == MPIMGR_OK) return;
  fprintf(stderr, "%s\n", mpimgr_last_error());
  mpimgr_abort(NULL, 1);
}

/* Rank r contributes r % 3 numbers, which only it knows. Returns how many there are in all. */
static int64_t gather_samples(mpimgr_comm* world, int32_t rank) {
  const double samples[2] = {0.5, 1.5};
  mpimgr_buffer* all = NULL;
  void* data = NULL;
  int64_t count = 0;
  check(mpimgr_allgatherv_alloc(world, samples, rank % 3, MPIMGR_FLOAT64, NULL, NULL, &all));
  check(mpimgr_buffer_data(all, &data, &count));
  check(mpimgr_buffer_free(&all));
  return count;
}

/* Returns what the left neighbour sent. */
static int32_t pass_right(mpimgr_comm* world, int32_t value) {
  const int32_t periodic = 1;
  int32_t left = 0, right = 0, halo = -1;
  mpimgr_comm* ring = NULL;
  check(mpimgr_comm_cartesian(world, 1, NULL, &periodic, &ring));
  check(mpimgr_comm_grid_shift(ring, 0, 1, &left, &right));

  mpimgr_request* requests[2];
  check(mpimgr_irecv(ring, &halo, 1, MPIMGR_INT32, left, 0, &requests[0]));
  check(mpimgr_isend(ring, &value, 1, MPIMGR_INT32, right, 0, &requests[1]));
  check(mpimgr_wait_all(requests, 2, NULL));
  check(mpimgr_comm_free(&ring));
  return halo;
}

int main(void) {
  mpimgr_comm* world = NULL;
  int32_t rank = 0, size = 0;
  check(mpimgr_init(NULL));
  check(mpimgr_comm_world(&world));
  check(mpimgr_comm_rank(world, &rank));
  check(mpimgr_comm_size(world, &size));

  int64_t total = rank % 3;
  check(mpimgr_allreduce(world, &total, &total, 1, MPIMGR_INT64, MPIMGR_SUM));

  const int64_t samples = gather_samples(world, rank);
  const int32_t halo = pass_right(world, rank);

  check(mpimgr_comm_free(&world));
  check(mpimgr_finalize());
  return samples == total && halo == (rank + size - 1) % size ? 0 : 1;
}
