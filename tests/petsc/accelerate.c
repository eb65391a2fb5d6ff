/* Does the same to an accelerated matrix and to a plain one, and compares their products. Prints each case.
 */
#if __has_include(<petscksp.h>)
#include <mpimgr/petsc.h>
#include <petscksp.h>

enum { size = 300 };

/* Positive definite, with two entries on each side of the diagonal, at distances 1 and `reach`. */
static PetscErrorCode fill(Mat a, PetscInt reach) {
  const PetscInt shifts[] = {0, 1, -1, reach, -reach};
  PetscInt first = 0, end = 0;

  PetscCall(MatGetOwnershipRange(a, &first, &end));
  for (PetscInt i = first; i < end; ++i) {
    for (int k = 0; k < 5; ++k) {
      const PetscInt j = (i + shifts[k] + size) % size;
      PetscCall(MatSetValue(a, i, j, k == 0 ? 9 : -1 - (i + j) % 5 / 4.0, ADD_VALUES));
    }
  }
  PetscCall(MatAssemblyBegin(a, MAT_FINAL_ASSEMBLY));
  return MatAssemblyEnd(a, MAT_FINAL_ASSEMBLY);
}

/* With three ranks or more, rank 1 has no rows. */
static PetscErrorCode create(PetscInt reach, Mat* a) {
  PetscMPIInt rank = 0, ranks = 0;

  PetscCallMPI(MPI_Comm_rank(PETSC_COMM_WORLD, &rank));
  PetscCallMPI(MPI_Comm_size(PETSC_COMM_WORLD, &ranks));
  const PetscInt mine = ranks < 3 ? size / ranks : rank == 1 ? 0 : size / (ranks - 1);
  PetscCall(MatCreate(PETSC_COMM_WORLD, a));
  PetscCall(MatSetSizes(*a, mine, mine, size, size));
  PetscCall(MatSetType(*a, MATAIJ));
  PetscCall(fill(*a, reach));
  return MatSetOption(*a, MAT_NEW_NONZERO_ALLOCATION_ERR, PETSC_FALSE);
}

/* The block with a rank's own columns, or that with the others'. On one rank both are the matrix. */
static PetscErrorCode get_block(Mat a, int which, Mat* block) {
  PetscBool parallel = PETSC_FALSE;
  Mat blocks[2] = {a, a};

  PetscCall(PetscObjectTypeCompare((PetscObject)a, MATMPIAIJ, &parallel));
  if (parallel) PetscCall(MatMPIAIJGetSeqAIJ(a, &blocks[0], &blocks[1], NULL));
  *block = blocks[which];
  return PETSC_SUCCESS;
}

static PetscErrorCode require_copies(Mat a) {
  for (int which = 0; which < 2; ++which) {
    Mat block = NULL;
    mpimgr_petsc_copy* copy = NULL;
    PetscObjectState state = 0;
    PetscCall(get_block(a, which, &block));
    PetscCall(mpimgr_petsc_find_copy(block, &copy));
    PetscCall(mpimgr_petsc_get_state(block, &state));
    PetscCheck(copy->matrix && copy->values == state, PETSC_COMM_SELF, PETSC_ERR_PLIB,
               "it is not accelerated");
  }
  return PETSC_SUCCESS;
}

static PetscErrorCode compare(Mat a, Mat plain) {
  PetscBool multiplies = PETSC_FALSE, adds = PETSC_FALSE;

  PetscCall(MatMultEqual(a, plain, 2, &multiplies));
  PetscCall(MatMultAddEqual(a, plain, 2, &adds));
  PetscCheck(multiplies && adds, PETSC_COMM_SELF, PETSC_ERR_PLIB, "the products differ");
  return PETSC_SUCCESS;
}

static PetscErrorCode add_values(Mat a) { return fill(a, 7); }
static PetscErrorCode add_entries(Mat a) { return fill(a, 40); }
static PetscErrorCode scale(Mat a) { return MatScale(a, 3); }
static PetscErrorCode shift(Mat a) { return MatShift(a, 3); }
static PetscErrorCode zero(Mat a) { return MatZeroEntries(a); }

static PetscErrorCode zero_rows(Mat a) {
  const PetscInt row = size - 1;
  return MatZeroRows(a, 1, &row, 2, NULL, NULL);
}

static PetscErrorCode zero_rows_and_columns(Mat a) {
  const PetscInt row = size - 1;
  return MatZeroRowsColumns(a, 1, &row, 2, NULL, NULL);
}

static PetscErrorCode eliminate_zeros(Mat a) {
  PetscCall(zero_rows_and_columns(a));
  return MatEliminateZeros(a, PETSC_TRUE);
}

static PetscErrorCode scale_by_vectors(Mat a) {
  Vec factors = NULL;

  PetscCall(MatCreateVecs(a, &factors, NULL));
  PetscCall(MatGetRowSum(a, factors));
  PetscCall(VecShift(factors, 0.5));
  PetscCall(MatDiagonalScale(a, NULL, factors));
  return VecDestroy(&factors);
}

static PetscErrorCode transpose(Mat a) {
  PetscCall(scale_by_vectors(a));
  return MatTranspose(a, MAT_INPLACE_MATRIX, &a);
}

static PetscErrorCode add_matrix(Mat a, PetscInt reach, MatStructure structure) {
  Mat other = NULL;

  PetscCall(create(reach, &other));
  PetscCall(MatAXPY(a, 2, other, structure));
  return MatDestroy(&other);
}
static PetscErrorCode add_same_pattern(Mat a) { return add_matrix(a, 7, SAME_NONZERO_PATTERN); }
static PetscErrorCode add_other_pattern(Mat a) { return add_matrix(a, 40, DIFFERENT_NONZERO_PATTERN); }

/* Only the last rank's block knows of this. */
static PetscErrorCode write_to_one_block(Mat a) {
  PetscInt end = 0;
  PetscScalar* values = NULL;
  Mat block = NULL;

  PetscCall(MatGetOwnershipRange(a, NULL, &end));
  if (end < size) return PETSC_SUCCESS;
  PetscCall(get_block(a, 1, &block));
  PetscCall(MatSeqAIJGetArray(block, &values));
  values[0] += 5;
  return MatSeqAIJRestoreArray(block, &values);
}

/* The rest give the matrix another pattern, in which each block has as many entries as before. */
static PetscErrorCode set_triplets(Mat a, PetscInt distance) {
  PetscInt first = 0, end = 0, rows[size], cols[size];
  PetscScalar values[size];

  PetscCall(MatGetOwnershipRange(a, &first, &end));
  for (PetscInt k = 0; k < end - first; ++k) {
    rows[k] = first + k;
    cols[k] = first + (k + distance) % (end - first);
    values[k] = k + 1;
  }
  PetscCall(MatSetPreallocationCOO(a, end - first, rows, cols));
  return MatSetValuesCOO(a, values, INSERT_VALUES);
}

static PetscErrorCode set_rows(Mat a, PetscInt distance) {
  PetscInt first = 0, end = 0, offsets[size + 1] = {0}, cols[size];
  PetscScalar values[size];

  PetscCall(MatGetOwnershipRange(a, &first, &end));
  for (PetscInt k = 0; k < end - first; ++k) {
    offsets[k + 1] = k + 1;
    cols[k] = first + (k + distance) % (end - first);
    values[k] = k + 1;
  }
  PetscCall(MatSeqAIJSetPreallocationCSR(a, offsets, cols, values));
  return MatMPIAIJSetPreallocationCSR(a, offsets, cols, values);
}

static PetscErrorCode set_twice(Mat a, PetscErrorCode (*set)(Mat, PetscInt)) {
  PetscCall(set(a, 1));
  PetscCall(compare(a, a));
  return set(a, 2);
}
static PetscErrorCode new_triplets(Mat a) { return set_twice(a, set_triplets); }
static PetscErrorCode new_rows(Mat a) { return set_twice(a, set_rows); }

static PetscErrorCode reset_preallocation(Mat a) {
  PetscCall(MatResetPreallocation(a));
  PetscCall(MatSetOption(a, MAT_NEW_NONZERO_ALLOCATION_ERR, PETSC_FALSE));
  return fill(a, 8);
}

static PetscErrorCode reset_hash(Mat a) {
  PetscCall(MatResetHash(a));
  return fill(a, 8);
}

static PetscErrorCode retrieve_values(Mat a) {
  PetscCall(MatSetOption(a, MAT_NEW_NONZERO_LOCATIONS, PETSC_FALSE));
  PetscCall(MatStoreValues(a));
  PetscCall(MatSetValue(a, 20, 21, 5, ADD_VALUES));
  PetscCall(MatAssemblyBegin(a, MAT_FINAL_ASSEMBLY));
  PetscCall(MatAssemblyEnd(a, MAT_FINAL_ASSEMBLY));
  PetscCall(compare(a, a));
  return MatRetrieveValues(a);
}

static PetscErrorCode transpose_another_pattern(Mat a) {
  for (int times = 0; times < 3; ++times) {
    PetscCall(times == 0 ? set_rows(a, 1) : MatTranspose(a, MAT_INPLACE_MATRIX, &a));
    PetscCall(compare(a, a));
  }
  return MatTranspose(a, MAT_INPLACE_MATRIX, &a);
}

/* Writes into the matrix as a result that is reused. */
static PetscErrorCode reuse(Mat a, PetscBool transposed) {
  Mat other = NULL;

  PetscCall(create(7, &other));
  PetscCall(scale_by_vectors(other));
  if (transposed) PetscCall(MatTransposeSetPrecursor(other, a));
  PetscCall(transposed ? MatTranspose(other, MAT_REUSE_MATRIX, &a) : MatCopy(other, a, SAME_NONZERO_PATTERN));
  return MatDestroy(&other);
}
static PetscErrorCode copy_into(Mat a) { return reuse(a, PETSC_FALSE); }
static PetscErrorCode transpose_into(Mat a) { return reuse(a, PETSC_TRUE); }

static PetscErrorCode conjugate(Mat a) {
#if defined(PETSC_USE_COMPLEX)
  PetscCall(MatScale(a, PetscCMPLX(1, 2)));
  PetscCall(compare(a, a));
#endif
  return MatConjugate(a);
}
static PetscErrorCode real_part(Mat a) {
  PetscCall(conjugate(a));
  PetscCall(compare(a, a));
  return MatRealPart(a);
}
static PetscErrorCode imaginary_part(Mat a) { return MatImaginaryPart(a); }
static PetscErrorCode filter(Mat a) { return MatFilter(a, 1.3, PETSC_FALSE, PETSC_TRUE); }

static PetscErrorCode set_diagonal(Mat a) {
  Vec sums = NULL;

  PetscCall(MatCreateVecs(a, NULL, &sums));
  PetscCall(MatGetRowSum(a, sums));
  PetscCall(MatDiagonalSet(a, sums, INSERT_VALUES));
  return VecDestroy(&sums);
}

/* As through an array that was lent to PETSc, which counts no change. */
static PetscErrorCode write_unannounced(Mat a) {
  const PetscInt* offsets = NULL;
  PetscScalar* values = NULL;
  PetscInt rows = 0;
  Mat block = NULL;

  PetscCall(get_block(a, 0, &block));
  PetscCall(MatGetLocalSize(block, &rows, NULL));
  PetscCall(MatSeqAIJGetCSRAndMemType(block, &offsets, NULL, &values, NULL));
  for (PetscInt k = 0; k < offsets[rows]; ++k) values[k] *= 2;
  return PETSC_SUCCESS;
}

/* Its nonzero state stays the same. */
static PetscErrorCode transpose_tall(void) {
  Mat a = NULL, plain = NULL;

  PetscCall(MatCreateAIJ(PETSC_COMM_WORLD, PETSC_DECIDE, PETSC_DECIDE, 4000, 2, 2, NULL, 2, NULL, &a));
  for (PetscInt i = 0; i < 4000; ++i) PetscCall(MatSetValue(a, i, i % 2, i, ADD_VALUES));
  PetscCall(MatAssemblyBegin(a, MAT_FINAL_ASSEMBLY));
  PetscCall(MatAssemblyEnd(a, MAT_FINAL_ASSEMBLY));
  PetscCall(MatTranspose(a, MAT_INITIAL_MATRIX, &plain));
  PetscCall(mpimgr_petsc_accelerate(a));
  PetscCall(compare(a, a));
  PetscCall(MatTranspose(a, MAT_INPLACE_MATRIX, &a));
  PetscCall(compare(a, plain));
  PetscCall(MatDestroy(&a));
  return MatDestroy(&plain);
}

static PetscErrorCode follows(const char* name, PetscErrorCode (*change)(Mat)) {
  Mat a = NULL, plain = NULL;

  PetscCall(create(7, &a));
  PetscCall(create(7, &plain));
  PetscCall(mpimgr_petsc_accelerate(a));
  PetscCall(compare(a, plain));
  PetscCall(change(a));
  PetscCall(change(plain));
  PetscCall(compare(a, plain));
  PetscCall(require_copies(a));
  PetscCall(MatDestroy(&a));
  PetscCall(MatDestroy(&plain));
  return PetscPrintf(PETSC_COMM_WORLD, "%s\n", name);
}
#define FOLLOWS(change) PetscCall(follows(#change, change))

static PetscErrorCode outlive_the_original(void) {
  Mat a = NULL, duplicate = NULL, plain = NULL;

  PetscCall(create(7, &a));
  PetscCall(create(7, &plain));
  PetscCall(mpimgr_petsc_accelerate(a));
  PetscCall(mpimgr_petsc_accelerate(a));
  PetscCall(compare(a, plain));
  PetscCall(MatDuplicate(a, MAT_COPY_VALUES, &duplicate));
  PetscCall(scale(duplicate));
  PetscCall(compare(a, plain));
  PetscCall(MatDestroy(&a));
  PetscCall(scale(plain));
  PetscCall(compare(duplicate, plain));
  PetscCall(mpimgr_petsc_accelerate(duplicate));
  PetscCall(compare(duplicate, plain));
  PetscCall(require_copies(duplicate));
  PetscCall(MatDestroy(&duplicate));
  PetscCall(MatDestroy(&plain));
  return PetscPrintf(PETSC_COMM_WORLD, "duplicate\n");
}

/* Solves for a vector of ones, and again after new values. */
static PetscErrorCode solve(PCType preconditioner) {
  Mat a = NULL, plain = NULL;
  Vec x = NULL, b = NULL;
  KSP solver = NULL;
  PC pc = NULL;
  PetscReal error = 0;

  PetscCall(create(7, &a));
  PetscCall(create(7, &plain));
  PetscCall(mpimgr_petsc_accelerate(a));
  PetscCall(MatCreateVecs(a, &x, &b));
  PetscCall(KSPCreate(PETSC_COMM_WORLD, &solver));
  PetscCall(KSPSetOperators(solver, a, a));
  PetscCall(KSPGetPC(solver, &pc));
  if (preconditioner) PetscCall(PCSetType(pc, preconditioner));
  PetscCall(KSPSetTolerances(solver, 1e-12, 0, 1e5, 200));
  for (int round = 0; round < 2; ++round) {
    PetscCall(MatGetRowSum(plain, b));
    PetscCall(KSPSolve(solver, b, x));
    PetscCall(VecShift(x, -1));
    PetscCall(VecNorm(x, NORM_INFINITY, &error));
    PetscCheck(error < 1e-9, PETSC_COMM_SELF, PETSC_ERR_PLIB, "the error is %g", (double)error);
    PetscCall(require_copies(a));
    PetscCall(shift(a));
    PetscCall(shift(plain));
  }
  PetscCall(KSPDestroy(&solver));
  PetscCall(VecDestroy(&x));
  PetscCall(VecDestroy(&b));
  PetscCall(MatDestroy(&a));
  PetscCall(MatDestroy(&plain));
  return PetscPrintf(PETSC_COMM_WORLD, "%s\n", preconditioner ? preconditioner : "ilu");
}

static PetscErrorCode refuse(MatType type, PetscErrorCode expected) {
  Mat a = NULL;

  PetscCall(MatCreate(PETSC_COMM_WORLD, &a));
  PetscCall(MatSetSizes(a, 2, 2, PETSC_DETERMINE, PETSC_DETERMINE));
  PetscCall(MatSetType(a, type));
  PetscCall(PetscPushErrorHandler(PetscReturnErrorHandler, NULL));
  const PetscErrorCode code = mpimgr_petsc_accelerate(a);
  PetscCall(PetscPopErrorHandler());
  PetscCheck(code == expected, PETSC_COMM_SELF, PETSC_ERR_PLIB, "the code is %d", (int)code);
  PetscCall(MatDestroy(&a));
  return PetscPrintf(PETSC_COMM_WORLD, "refuses %s\n", type);
}

int main(int argc, char** argv) {
  PetscCall(PetscInitialize(&argc, &argv, NULL, NULL));
  FOLLOWS(add_values);
  FOLLOWS(add_entries);
  FOLLOWS(scale);
  FOLLOWS(shift);
  FOLLOWS(zero);
  FOLLOWS(zero_rows);
  FOLLOWS(zero_rows_and_columns);
  FOLLOWS(eliminate_zeros);
  FOLLOWS(scale_by_vectors);
  FOLLOWS(transpose);
  FOLLOWS(add_same_pattern);
  FOLLOWS(add_other_pattern);
  FOLLOWS(write_to_one_block);
  FOLLOWS(new_triplets);
  FOLLOWS(new_rows);
  FOLLOWS(reset_preallocation);
  FOLLOWS(reset_hash);
  FOLLOWS(retrieve_values);
  FOLLOWS(transpose_another_pattern);
  FOLLOWS(copy_into);
  FOLLOWS(transpose_into);
  FOLLOWS(conjugate);
  FOLLOWS(real_part);
  FOLLOWS(imaginary_part);
  FOLLOWS(filter);
  FOLLOWS(set_diagonal);
  FOLLOWS(write_unannounced);
  PetscCall(transpose_tall());
  PetscCall(outlive_the_original());
  PetscCall(solve(NULL));
  PetscCall(solve(PCSOR));
  PetscCall(solve(PCGAMG));
  PetscCall(refuse(MATDENSE, PETSC_ERR_SUP));
  PetscCall(refuse(MATAIJ, PETSC_ERR_ARG_WRONGSTATE));
  PetscCall(PetscFinalize());
  return 0;
}
#endif
