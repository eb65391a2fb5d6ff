/* A program that starts MPI itself, and lends mpimgr one of its communicators. */
#include <mpimgr/mpimgr.h>
#include <mpimgr/native.h>
#include <stdio.h>

static void check(mpimgr_status status) {
  if (status == MPIMGR_OK) return;
  fprintf(stderr, "%s\n", mpimgr_last_error());
  MPI_Abort(MPI_COMM_WORLD, 1);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0, sum = 0, wanted = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &half);

  mpimgr_comm* comm = NULL;
  check(mpimgr_init(NULL));
  check(mpimgr_comm_from_mpi(half, &comm));
  check(mpimgr_allreduce(comm, &rank, &sum, 1, MPIMGR_INT, MPIMGR_SUM));
  check(mpimgr_comm_free(&comm));
  check(mpimgr_finalize());

  MPI_Allreduce(&rank, &wanted, 1, MPI_INT, MPI_SUM, half);
  MPI_Comm_free(&half);
  MPI_Finalize();
  return sum != wanted;
}
