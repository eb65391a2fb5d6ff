/* A struct type, a user op with a context, a matrix column, and a maximum with its index. */
#include <mpimgr/mpimgr.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>

static void check(mpimgr_status status) {
  if (status == MPIMGR_OK) return;
  fprintf(stderr, "%s\n", mpimgr_last_error());
  exit(1);
}

typedef struct Particle {
  double position[3];
  int32_t id;
} Particle;

static double distance(const Particle* particle, const double* target) {
  const double difference = particle->position[0] - *target;
  return difference < 0 ? -difference : difference;
}

/* Keeps the particle nearer to the target. `in` is from the lower ranks, and wins a tie. */
static void nearer(const void* in, void* inout, int64_t count, mpimgr_type type, void* target) {
  const Particle* lower = in;
  Particle* best = inout;
  for (int64_t i = 0; i < count; ++i) {
    if (distance(&lower[i], target) <= distance(&best[i], target)) best[i] = lower[i];
  }
  (void)type;
}

int main(void) {
  mpimgr_comm* world = NULL;
  int32_t rank = 0, size = 0;
  check(mpimgr_init(NULL));
  check(mpimgr_comm_world(&world));
  check(mpimgr_comm_rank(world, &rank));
  check(mpimgr_comm_size(world, &size));

  const int64_t offsets[] = {offsetof(Particle, position), offsetof(Particle, id)};
  const int64_t lengths[] = {3, 1};
  const mpimgr_type types[] = {MPIMGR_DOUBLE, MPIMGR_INT32};
  mpimgr_type particle = 0;
  check(mpimgr_type_struct(2, offsets, lengths, types, sizeof(Particle), "particle", &particle));

  double target = 1.2;
  const mpimgr_op_options options = {.size = sizeof options, .name = "nearer", .type = particle};
  mpimgr_op op = 0;
  check(mpimgr_op_create(nearer, &target, &options, &op));
  Particle mine = {{rank, 0, 0}, rank}, nearest;
  check(mpimgr_allreduce(world, &mine, &nearest, 1, particle, op));

  double matrix[2][3] = {{0, rank, 0}, {0, 1, 0}};
  mpimgr_type column = 0;
  check(mpimgr_type_strided(MPIMGR_DOUBLE, 2, 1, 3, 1, NULL, &column));
  check(mpimgr_allreduce(world, &matrix[0][1], &matrix[0][1], 1, column, MPIMGR_SUM));

  struct {
    double value;
    int64_t index;
  } peak = {0.5 * rank, rank};
  check(mpimgr_allreduce(world, &peak, &peak, 1, MPIMGR_FLOAT64_LOC, MPIMGR_MAXLOC));

  check(mpimgr_op_free(&op));
  check(mpimgr_type_free(&column));
  check(mpimgr_type_free(&particle));
  check(mpimgr_comm_free(&world));
  check(mpimgr_finalize());
  return nearest.id == (size > 1) && matrix[1][1] == size && peak.index == size - 1 ? 0 : 1;
}
