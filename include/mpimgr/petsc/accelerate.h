/* Private to mpimgr/petsc.h: the multiply of an accelerated matrix.
 *
 * A MATMPIAIJ is two MATSEQAIJ blocks a rank and an exchange of x. The exchange stays PETSc's, and each block
 * gets a copy in mpimgr's formats. So a rank renews its copies alone, whichever ranks' values have changed.
 */
#ifndef MPIMGR_PETSC_ACCELERATE_H
#define MPIMGR_PETSC_ACCELERATE_H

#include <mpimgr/petsc/common.h>
#include <string.h>

/* What the matrices of one source file share, from the first until PetscFinalize. */
typedef struct mpimgr_petsc_shared {
  mpimgr_comm* self;
  PetscErrorCodeFn *multiply, *multiply_add; /* PETSc's own, of a MATMPIAIJ. */
  PetscErrorCode (*retrieve_values)(Mat);    /* PETSc's own, of a MATSEQAIJ. */
} mpimgr_petsc_shared;

static inline mpimgr_petsc_shared* mpimgr_petsc_get_shared(void) {
  static mpimgr_petsc_shared shared;
  return &shared;
}

static inline PetscErrorCode mpimgr_petsc_stop(void) {
  PetscFunctionBeginUser;
  MPIMGR_PETSC_CALL(mpimgr_comm_free(&mpimgr_petsc_get_shared()->self));
  MPIMGR_PETSC_CALL(mpimgr_finalize());
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Collective over `ranks`. */
static inline PetscErrorCode mpimgr_petsc_start(MPI_Comm ranks) {
  mpimgr_petsc_shared* shared = mpimgr_petsc_get_shared();
  mpimgr_comm* comm = PETSC_NULLPTR;
  Mat plain = PETSC_NULLPTR;

  PetscFunctionBeginUser;
  if (!shared->self) {
    PetscCall(MatCreate(PETSC_COMM_SELF, &plain));
    PetscCall(MatSetType(plain, MATMPIAIJ));
    PetscCall(MatGetOperation(plain, MATOP_MULT, &shared->multiply));
    PetscCall(MatGetOperation(plain, MATOP_MULT_ADD, &shared->multiply_add));
    PetscCall(MatDestroy(&plain));
    PetscCall(MatCreate(PETSC_COMM_SELF, &plain));
    PetscCall(MatSetType(plain, MATSEQAIJ));
    PetscCall(PetscObjectQueryFunction((PetscObject)plain, "MatRetrieveValues_C", &shared->retrieve_values));
    PetscCall(MatDestroy(&plain));
    MPIMGR_PETSC_CALL(mpimgr_init(PETSC_NULLPTR));
    PetscCall(PetscRegisterFinalize(mpimgr_petsc_stop));
    MPIMGR_PETSC_CALL(mpimgr_comm_self(&shared->self));
  }
  /* From a communicator the library learns which ranks share the cores, and so how many threads to use. */
  MPIMGR_PETSC_CALL(mpimgr_comm_from_mpi(ranks, &comm));
  MPIMGR_PETSC_CALL(mpimgr_comm_free(&comm));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A block's copy, and what the block was like when that was last renewed. */
typedef struct mpimgr_petsc_copy {
  mpimgr_matrix* matrix;
  PetscObjectState values; /* PETSc's count of changes. */
  PetscObjectState
      whole; /* Of the MATMPIAIJ, which can write to a block without counting the change there. */
  uint64_t pattern, sample; /* Hashes of the shape and the indices, and of some of the values. */
  PetscInt entries;
} mpimgr_petsc_copy;

#if PETSC_VERSION_LT(3, 25, 0)
typedef void** mpimgr_petsc_context;
#else
typedef PetscCtxRt mpimgr_petsc_context;
#endif

static inline PetscErrorCode mpimgr_petsc_free_copy(mpimgr_petsc_context context) {
  mpimgr_petsc_copy** copy = (mpimgr_petsc_copy**)context;

  PetscFunctionBeginUser;
  MPIMGR_PETSC_CALL(mpimgr_matrix_free(&(*copy)->matrix));
  PetscCall(PetscFree(*copy));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A block may have no copy at any time: MatAXPY and MatTranspose, for two, can replace all that a matrix
 * holds and keep its operations. */
static inline PetscErrorCode mpimgr_petsc_find_copy(Mat block, mpimgr_petsc_copy** copy) {
  PetscFunctionBeginUser;
  PetscCall(PetscObjectContainerQuery((PetscObject)block, "mpimgr_petsc_copy", copy));
  if (*copy) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PetscNew(copy));
  PetscCall(
      PetscObjectContainerCompose((PetscObject)block, "mpimgr_petsc_copy", *copy, mpimgr_petsc_free_copy));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static inline PetscErrorCode mpimgr_petsc_get_state(Mat matrix, PetscObjectState* state) {
  PetscFunctionBeginUser;
#if PETSC_VERSION_LT(3, 26, 0)
  PetscCall(MatGetState(matrix, state));
#else
  MatState all;
  PetscCall(MatGetState(matrix, &all));
  *state = all.state;
#endif
  PetscFunctionReturn(PETSC_SUCCESS);
}

static inline uint64_t mpimgr_petsc_hash(uint64_t hash, uint64_t next) {
  hash = (hash ^ next) * 0x9e3779b97f4a7c15U;
  return hash ^ hash >> 32;
}

/* PETSc's own count of changes to the pattern misses some, such as a transpose in place. */
static inline uint64_t mpimgr_petsc_hash_pattern(PetscInt rows, PetscInt cols, const PetscInt* offsets,
                                                 const PetscInt* columns) {
  uint64_t hash = mpimgr_petsc_hash(mpimgr_petsc_hash(1, (uint64_t)rows), (uint64_t)cols);
  for (PetscInt row = 0; row < rows; ++row) {
    uint64_t of_row = mpimgr_petsc_hash(1, (uint64_t)offsets[row + 1]);
    for (PetscInt k = offsets[row]; k < offsets[row + 1]; ++k)
      of_row = mpimgr_petsc_hash(of_row, (uint64_t)columns[k]);
    hash = mpimgr_petsc_hash(hash, of_row);
  }
  return hash;
}

/* A program can write to arrays that it lent to PETSc, which then counts nothing. Reading all values would
 * cost what the copy gains, so each multiply reads runs of them at 16 places. */
static inline PetscErrorCode mpimgr_petsc_hash_sample(Mat block, PetscInt entries, uint64_t* hash) {
  enum { places = 16, run = 8 };
  const PetscScalar* values = PETSC_NULLPTR;

  PetscFunctionBeginUser;
  PetscCall(MatSeqAIJGetArrayRead(block, &values));
  *hash = 0;
  for (int64_t place = 0; place < places; ++place) {
    const int64_t first = entries > run ? (entries - run) * place / (places - 1) : 0;
    uint64_t words[run * sizeof(PetscScalar) / sizeof(uint64_t)] = {0};
    if (entries > 0)
      memcpy(words, values + first, (size_t)PetscMin(entries, (PetscInt)run) * sizeof(PetscScalar));
    for (size_t k = 0; k < sizeof words / sizeof *words; ++k) *hash = mpimgr_petsc_hash(*hash, words[k]);
  }
  PetscCall(MatSeqAIJRestoreArrayRead(block, &values));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Before 3.26, MatRetrieveValues counts no change. Returning the values' array counts one. */
static inline PetscErrorCode mpimgr_petsc_retrieve_values(Mat block) {
  PetscScalar* values = PETSC_NULLPTR;

  PetscFunctionBeginUser;
  PetscCall(mpimgr_petsc_get_shared()->retrieve_values(block));
  PetscCall(MatSeqAIJGetArray(block, &values));
  PetscCall(MatSeqAIJRestoreArray(block, &values));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Brings the copy up to date, if it is not. */
static inline PetscErrorCode mpimgr_petsc_renew(Mat block, mpimgr_petsc_copy* copy) {
  PetscObjectState state = 0;
  uint64_t pattern = 0, sample = 0;
  PetscInt rows = 0, cols = 0;
  const PetscInt *offsets = PETSC_NULLPTR, *columns = PETSC_NULLPTR;
  const PetscScalar* values = PETSC_NULLPTR;
  mpimgr_csr* csr = PETSC_NULLPTR;
  mpimgr_matrix_options options;
  mpimgr_status status = MPIMGR_OK;

  PetscFunctionBeginUser;
  PetscCall(mpimgr_petsc_get_state(block, &state));
  PetscCall(MatGetLocalSize(block, &rows, &cols));
  PetscCall(MatSeqAIJGetCSRAndMemType(block, &offsets, &columns, PETSC_NULLPTR, PETSC_NULLPTR));
  PetscCall(mpimgr_petsc_hash_sample(block, offsets[rows], &sample));
  if (copy->matrix && copy->values == state && copy->sample == sample && copy->entries == offsets[rows])
    PetscFunctionReturn(PETSC_SUCCESS);

  if (PETSC_VERSION_LT(3, 26, 0))
    PetscCall(
        PetscObjectComposeFunction((PetscObject)block, "MatRetrieveValues_C", mpimgr_petsc_retrieve_values));
  pattern = mpimgr_petsc_hash_pattern(rows, cols, offsets, columns);
  PetscCall(PetscMemzero(&options, sizeof options));
  options.size = sizeof options;
  options.refillable = 1;
  PetscCall(MatSeqAIJGetArrayRead(block, &values));
  if (copy->matrix && copy->pattern == pattern && copy->entries == offsets[rows]) {
    status = mpimgr_matrix_refill(copy->matrix, values, copy->entries);
  } else {
    mpimgr_matrix_free(&copy->matrix);
    status = mpimgr_csr_wrap(rows, cols, offsets[rows], offsets, columns, values, MPIMGR_PETSC_INT,
                             MPIMGR_PETSC_SCALAR, 0, &csr);
    if (status == MPIMGR_OK)
      status = mpimgr_matrix_from_rows(mpimgr_petsc_get_shared()->self, csr, &options, &copy->matrix);
    mpimgr_csr_free(&csr);
  }
  PetscCall(MatSeqAIJRestoreArrayRead(block, &values));
  MPIMGR_PETSC_CALL(status);
  copy->values = state;
  copy->pattern = pattern;
  copy->sample = sample;
  copy->entries = offsets[rows];
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* y = A x + addend. Here and below a null addend is zero. */
static inline PetscErrorCode mpimgr_petsc_block_multiply_add(Mat block, Vec x, Vec addend, Vec y) {
  mpimgr_petsc_copy* copy = PETSC_NULLPTR;

  PetscFunctionBeginUser;
  PetscCall(mpimgr_petsc_find_copy(block, &copy));
  PetscCall(mpimgr_petsc_renew(block, copy));
  if (addend && addend != y) PetscCall(VecCopy(addend, y));
  PetscCall(mpimgr_petsc_apply(copy->matrix, MPIMGR_PLAIN, x, addend ? PETSC_TRUE : PETSC_FALSE, y));
  PetscCall(PetscLogFlops(2.0 * copy->entries));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static inline PetscErrorCode mpimgr_petsc_block_multiply(Mat block, Vec x, Vec y) {
  return mpimgr_petsc_block_multiply_add(block, x, PETSC_NULLPTR, y);
}

static inline PetscErrorCode mpimgr_petsc_take_over_sequential(Mat block) {
  PetscFunctionBeginUser;
  PetscCall(MatSetOperation(block, MATOP_MULT, (PetscErrorCodeFn*)mpimgr_petsc_block_multiply));
  PetscCall(MatSetOperation(block, MATOP_MULT_ADD, (PetscErrorCodeFn*)mpimgr_petsc_block_multiply_add));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The blocks are taken over for this call alone. Preconditioners also multiply by them, and nothing would
 * then tell a copy that the whole matrix has changed. */
static inline PetscErrorCode mpimgr_petsc_parallel_multiply_add(Mat whole, Vec x, Vec addend, Vec y) {
  const mpimgr_petsc_shared* shared = mpimgr_petsc_get_shared();
  Mat blocks[2];
  PetscErrorCodeFn *multiply[2], *multiply_add[2];
  PetscObjectState state = 0;
  PetscErrorCode code = PETSC_SUCCESS;

  PetscFunctionBeginUser;
  PetscCall(mpimgr_petsc_get_state(whole, &state));
  PetscCall(MatMPIAIJGetSeqAIJ(whole, &blocks[0], &blocks[1], PETSC_NULLPTR));
  for (int b = 0; b < 2; ++b) {
    mpimgr_petsc_copy* copy = PETSC_NULLPTR;
    PetscCall(mpimgr_petsc_find_copy(blocks[b], &copy));
    if (copy->whole != state) copy->values = -1;
    copy->whole = state;
    PetscCall(MatGetOperation(blocks[b], MATOP_MULT, &multiply[b]));
    PetscCall(MatGetOperation(blocks[b], MATOP_MULT_ADD, &multiply_add[b]));
    PetscCall(mpimgr_petsc_take_over_sequential(blocks[b]));
  }
  code = addend ? ((PetscErrorCode(*)(Mat, Vec, Vec, Vec))shared->multiply_add)(whole, x, addend, y)
                : ((PetscErrorCode(*)(Mat, Vec, Vec))shared->multiply)(whole, x, y);
  for (int b = 0; b < 2; ++b) {
    PetscCall(MatSetOperation(blocks[b], MATOP_MULT, multiply[b]));
    PetscCall(MatSetOperation(blocks[b], MATOP_MULT_ADD, multiply_add[b]));
  }
  PetscCall(code);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static inline PetscErrorCode mpimgr_petsc_parallel_multiply(Mat whole, Vec x, Vec y) {
  return mpimgr_petsc_parallel_multiply_add(whole, x, PETSC_NULLPTR, y);
}

static inline PetscErrorCode mpimgr_petsc_take_over_parallel(Mat whole) {
  PetscFunctionBeginUser;
  PetscCall(MatSetOperation(whole, MATOP_MULT, (PetscErrorCodeFn*)mpimgr_petsc_parallel_multiply));
  PetscCall(MatSetOperation(whole, MATOP_MULT_ADD, (PetscErrorCodeFn*)mpimgr_petsc_parallel_multiply_add));
  PetscFunctionReturn(PETSC_SUCCESS);
}

#endif
