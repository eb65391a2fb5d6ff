/* Lennard-Jones atoms in a periodic box. They melt from a crystal, and keep their energy and momentum. */
#include <math.h>
#include <mpimgr/mpimgr.h>
#include <stdio.h>
#include <stdlib.h>

enum { side = 5, all_atoms = 4 * side * side * side, steps = 200, steps_a_list = 10 };
static const double lattice = 1.68, cutoff = 2.5, skin = 0.6, dt = 0.004;

typedef struct {
  double position[3], velocity[3];
  int64_t id;
} Atom;

static mpimgr_comm* world;
static mpimgr_exchange* plan;
static mpimgr_type atom_type, vector_type;
/* A rank never has more than all the atoms, nor more ghosts than 8 images of each. They follow its own. */
static Atom atoms[9 * all_atoms];
static double forces[9 * all_atoms][3];
static int64_t count, ghosts, pair_count;
static int32_t pairs[100 * all_atoms][2];

static void check(mpimgr_status status) {
  if (status == MPIMGR_OK) return;
  fprintf(stderr, "%s\n", mpimgr_last_error());
  mpimgr_abort(NULL, 1);
}

static double squared_distance(int64_t i, int64_t j, double between[3]) {
  for (int d = 0; d < 3; ++d) between[d] = atoms[i].position[d] - atoms[j].position[d];
  return between[0] * between[0] + between[1] * between[1] + between[2] * between[2];
}

/* Moves the atoms to the ranks of their regions, finds the ghosts, and lists the pairs that may meet. */
static void make_lists(void) {
  const double length = side * lattice, periods[] = {length, length, length};
  static int32_t destinations[all_atoms];
  mpimgr_migration* migration = NULL;
  for (int64_t i = 0; i < count; ++i) {
    for (int d = 0; d < 3; ++d) atoms[i].position[d] -= length * floor(atoms[i].position[d] / length);
  }
  check(mpimgr_balance_strided_points(world, 3, atoms->position, count, sizeof(Atom), NULL, destinations));
  check(mpimgr_migration_create(world, destinations, count, &migration));
  check(mpimgr_migration_in_place(migration, atoms, all_atoms, 1, atom_type));
  check(mpimgr_migration_sizes(migration, NULL, &count));
  check(mpimgr_migration_free(&migration));

  check(mpimgr_exchange_free(&plan));
  check(mpimgr_exchange_from_points(world, 3, atoms->position, count, sizeof(Atom), cutoff + skin, periods,
                                    &plan));
  check(mpimgr_exchange_sizes(plan, NULL, &ghosts));
  check(mpimgr_exchange_begin_copy(plan, atoms, atoms + count, atom_type));
  check(mpimgr_exchange_end(plan));
  check(mpimgr_exchange_copy_points(plan, 3, atoms->position, sizeof(Atom), atoms[count].position,
                                    sizeof(Atom)));

  /* The rank of the atom with the lower id takes the pair. */
  pair_count = 0;
  for (int32_t i = 0; i < count; ++i) {
    for (int32_t j = 0; j < count + ghosts; ++j) {
      double between[3];
      if (atoms[i].id >= atoms[j].id || squared_distance(i, j, between) > (cutoff + skin) * (cutoff + skin))
        continue;
      pairs[pair_count][0] = i;
      pairs[pair_count++][1] = j;
    }
  }
}

/* Returns this rank's part of the potential energy, which is shifted to end smoothly at the cutoff. */
static double compute_forces(void) {
  const double edge = pow(cutoff, -6), edge_energy = 4 * edge * (edge - 1),
               edge_force = 24 * edge * (2 * edge - 1) / cutoff;
  double energy = 0;
  check(mpimgr_exchange_copy_points(plan, 3, atoms->position, sizeof(Atom), atoms[count].position,
                                    sizeof(Atom)));
  for (int64_t i = 0; i < count + ghosts; ++i) forces[i][0] = forces[i][1] = forces[i][2] = 0;
  for (int64_t k = 0; k < pair_count; ++k) {
    double between[3];
    const double squared = squared_distance(pairs[k][0], pairs[k][1], between), r = sqrt(squared);
    if (r > cutoff) continue;
    const double sixth = 1 / (squared * squared * squared),
                 force = 24 * sixth * (2 * sixth - 1) / r - edge_force;
    energy += 4 * sixth * (sixth - 1) - edge_energy + (r - cutoff) * edge_force;
    for (int d = 0; d < 3; ++d) {
      forces[pairs[k][0]][d] += force * between[d] / r;
      forces[pairs[k][1]][d] -= force * between[d] / r;
    }
  }
  check(mpimgr_exchange_begin_reduce(plan, forces + count, forces, vector_type, MPIMGR_SUM));
  check(mpimgr_exchange_end(plan));
  return energy;
}

static void accelerate(void) {
  for (int64_t i = 0; i < count; ++i) {
    for (int d = 0; d < 3; ++d) atoms[i].velocity[d] += dt / 2 * forces[i][d];
  }
}

/* The momentum, and then the energy, of all the atoms. */
static void add_up(double potential, double totals[4]) {
  double mine[4] = {0, 0, 0, potential};
  for (int64_t i = 0; i < count; ++i) {
    for (int d = 0; d < 3; ++d) {
      mine[d] += atoms[i].velocity[d];
      mine[3] += atoms[i].velocity[d] * atoms[i].velocity[d] / 2;
    }
  }
  check(mpimgr_allreduce(world, mine, totals, 4, MPIMGR_FLOAT64, MPIMGR_SUM));
}

static void save(const char* path) {
  const mpimgr_field_options in_atoms = {.stride = sizeof(Atom)};
  mpimgr_state* state = NULL;
  check(mpimgr_state_create(&state));
  check(mpimgr_state_add_field(state, "velocity", atoms->velocity, count, vector_type, &in_atoms));
  check(mpimgr_state_add_field(state, "id", &atoms->id, count, MPIMGR_INT64, &in_atoms));
  check(mpimgr_state_set_real(state, "time", steps * dt));
  check(mpimgr_points_save(world, path, 3, atoms->position, count, sizeof(Atom), state));
  check(mpimgr_state_free(&state));
}

/* An argument names a checkpoint to write at the end. */
int main(int argc, char** argv) {
  int32_t rank = 0;
  check(mpimgr_init(NULL));
  check(mpimgr_comm_world(&world));
  check(mpimgr_comm_rank(world, &rank));
  check(mpimgr_type_array(MPIMGR_BYTE, sizeof(Atom), NULL, &atom_type));
  check(mpimgr_type_array(MPIMGR_FLOAT64, 3, NULL, &vector_type));

  /* A face-centred cubic crystal, which starts on rank 0. */
  for (; rank == 0 && count < all_atoms; ++count) {
    atoms[count].id = count;
    for (int d = 0, cell = (int)count / 4; d < 3; ++d, cell /= side) {
      atoms[count].position[d] = lattice * (cell % side + (count % 4 != 3 && count % 4 != d ? 0.75 : 0.25));
      atoms[count].velocity[d] = 1.8 * sin((double)(count * count + 1) * (d + 1));
    }
  }

  double before[4], after[4], potential = 0;
  make_lists();
  add_up(compute_forces(), before);
  for (int step = 1; step <= steps; ++step) {
    accelerate();
    for (int64_t i = 0; i < count; ++i) {
      for (int d = 0; d < 3; ++d) atoms[i].position[d] += dt * atoms[i].velocity[d];
    }
    if (step % steps_a_list == 0) make_lists();
    potential = compute_forces();
    accelerate();
  }
  add_up(potential, after);
  if (argc > 1) save(argv[1]);

  const double drift = fabs(after[3] / before[3] - 1);
  const double push = fabs(after[0] - before[0]) + fabs(after[1] - before[1]) + fabs(after[2] - before[2]);
  if (rank == 0)
    printf("The energy is %.4f an atom, and changed by %.0e of itself.\n", after[3] / all_atoms, drift);
  check(mpimgr_exchange_free(&plan));
  check(mpimgr_type_free(&vector_type));
  check(mpimgr_type_free(&atom_type));
  check(mpimgr_comm_free(&world));
  check(mpimgr_finalize());
  return drift < 2e-4 && push < 1e-9 ? EXIT_SUCCESS : EXIT_FAILURE;
}
