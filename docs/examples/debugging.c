/* A small solver loop with timers. An argument adds a mistake: "count", "late" or "leak". */
#include <mpimgr/mpimgr.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int32_t rank = 0;

static void check(mpimgr_status status) {
  if (status == MPIMGR_OK) return;
  if (rank == 0) fprintf(stderr, "%s\n", mpimgr_last_error());
  mpimgr_abandon();
  exit(1);
}

static void work(double seconds) {
  const double end = mpimgr_wall_time() + seconds;
  while (mpimgr_wall_time() < end) continue;
}

int main(int argc, char** argv) {
  const char* mistake = argc > 1 ? argv[1] : "";
  mpimgr_comm* world = NULL;
  check(mpimgr_init(NULL));
  check(mpimgr_comm_world(&world));
  check(mpimgr_comm_rank(world, &rank));

  double parameters[41] = {rank == 0 ? 2.5 : 0};
  const int64_t count = strcmp(mistake, "count") == 0 && rank == 1 ? 41 : 37;
  check(mpimgr_bcast(world, parameters, count, MPIMGR_FLOAT64, 0));
  if (strcmp(mistake, "late") == 0 && rank == 2) work(60);

  double residual = parameters[0];
  check(mpimgr_timer_start("solve"));
  for (int step = 0; step < 5; ++step) {
    check(mpimgr_timer_start("smooth"));
    work(rank == 1 ? 0.02 : 0.01);
    check(mpimgr_timer_stop("smooth"));
    check(mpimgr_allreduce(world, &residual, &residual, 1, MPIMGR_FLOAT64, MPIMGR_MIN));
  }
  check(mpimgr_timer_stop("solve"));

  mpimgr_request* request = NULL;
  if (strcmp(mistake, "leak") == 0 && rank == 1) {
    check(mpimgr_irecv(world, parameters, 1, MPIMGR_FLOAT64, 0, 7, &request));
  }
  check(mpimgr_comm_free(&world));
  check(mpimgr_finalize());
  return residual == 2.5 ? 0 : 1;
}
