/* Solving A x = b by factors or by a Krylov method, for any square matrix whose rows and columns have the
 * same owners. On a reproducible matrix, x has the same bits for any ranks, threads and owners. */
#ifndef MPIMGR_C_SOLVER_H
#define MPIMGR_C_SOLVER_H

#include <mpimgr/c/function.h>

typedef struct mpimgr_solver mpimgr_solver;

/* With 0, the solver chooses from the matrix's size, symmetry and diagonal, and goes on to another method if
 * the first fails or is slow. */
#define MPIMGR_METHOD_CG 1       /* For Hermitian definite matrices. */
#define MPIMGR_METHOD_MINRES 2   /* For Hermitian matrices. */
#define MPIMGR_METHOD_GMRES 3    /* For any matrix; restarted. */
#define MPIMGR_METHOD_BICGSTAB 4 /* For any matrix; cheaper than GMRES, but it can break down. */
#define MPIMGR_METHOD_DIRECT 5   /* For any stored matrix whose factors fit in memory. */
#define MPIMGR_METHOD_COCG 6     /* For complex matrices that are their own transpose; it can break down. */

/* With 0, it is the caller's function if there is one. Otherwise the solver starts with Jacobi, if the
 * diagonal is known, and turns to multigrid where that is cheaper. */
#define MPIMGR_PRECONDITIONER_NONE 1
#define MPIMGR_PRECONDITIONER_JACOBI 2    /* A zero on the diagonal counts as 1. */
#define MPIMGR_PRECONDITIONER_ILU 3       /* ILU(0) of each rank's own rows and columns. */
#define MPIMGR_PRECONDITIONER_FUNCTION 4  /* The options' `precondition`. */
#define MPIMGR_PRECONDITIONER_MULTIGRID 5 /* Algebraic, for discretised equations; see nodes.h. */
#define MPIMGR_PRECONDITIONER_FACTORS 6   /* Those of the direct method. */

#define MPIMGR_NULL_SPACE_CONSTANT 1 /* The vector of ones. */

/* Hears of each iteration, counted from 1, with the method's estimate of the relative residual. It returns 0
 * to go on. A positive result on any rank stops the solve on all, and a negative one is MPIMGR_ERR_CALLBACK.
 * Ranks may have no monitor while others do. */
typedef int32_t (*mpimgr_monitor_function)(int64_t iteration, double residual, void* context);

/* The numbers are the same on all ranks. The contexts must last as long as the solver. Meeting any one of
 * `tolerance`, `absolute_tolerance` and `reduction` is enough, and the first has its default only if all
 * three are zero.
 *
 * With a null space, x is orthogonal to it, and b loses the combination of its vectors that lies outside the
 * matrix's range. The tolerances concern the rest of b. A vector that the matrix does not map to zero is
 * MPIMGR_ERR_ARGUMENT.
 *
 * A solver is `flexible` by itself if its `precondition` iterates with other solvers; it calls that function
 * once more to find out. With `fixed_iterations`, a solve stops after that many, unless it has met a
 * tolerance before, and is never MPIMGR_ERR_CONVERGENCE.
 * @array null_vectors[]
 * @flag full_precision, flexible */
typedef struct mpimgr_solver_options {
  int64_t size;                       /* sizeof(mpimgr_solver_options) */
  int32_t method;                     /* An MPIMGR_METHOD_ constant. */
  int32_t preconditioner;             /* An MPIMGR_PRECONDITIONER_ constant. */
  double tolerance;                   /* On |b - A x| / |b|. Default: 1e-8, or 1e-5 in single precision. */
  int64_t max_iterations;             /* Of one solve, over all restarts and methods. Default: 10000. */
  int64_t restart;                    /* Of GMRES. Default: 30, or up to 300 if the solver chose GMRES. */
  mpimgr_apply_function precondition; /* y = M^-1 x. M is linear, and for CG and MINRES positive definite. */
  void* precondition_context;
  mpimgr_monitor_function monitor; /* It adds one small allreduce to an iteration. */
  void* monitor_context;
  int32_t full_precision;    /* Non-zero: never iterate on a copy of a large matrix in single precision. */
  double absolute_tolerance; /* On |b - A x|. */
  double reduction;          /* On |b - A x| over that of the first guess, as far as rounding allows. */
  int32_t flexible;          /* Non-zero: `precondition` is not linear. CG and GMRES allow that. */
  int32_t null_space;        /* 0, or MPIMGR_NULL_SPACE_CONSTANT. */
  int64_t null_count;        /* Further vectors of the null space. */
  const void* null_vectors;  /* This rank's parts of those, one after another; copied. */
  int64_t fixed_iterations;  /* For a solver inside a preconditioner. It replaces `max_iterations`. */
  mpimgr_matrix* preconditioner_matrix; /* To make the preconditioner from. It has the same owners. */
} mpimgr_solver_options;

/* What a solver has chosen, and would start its next solve with. */
typedef struct mpimgr_solver_info {
  int64_t size;            /* sizeof(mpimgr_solver_info), set by the caller */
  const char* description; /* Such as "CG with Jacobi"; it lasts until the solver's next call. */
  int64_t bytes;           /* The memory that the preconditioner holds on this rank. */
  int32_t levels;          /* Of multigrid; 0 for any other preconditioner. */
} mpimgr_solver_info;

/* One level of multigrid. */
typedef struct mpimgr_level_info {
  int64_t size; /* sizeof(mpimgr_level_info), set by the caller */
  int64_t rows, entries;
  int32_t ranks;      /* That have rows of it. */
  int32_t neighbours; /* Messages that this rank receives in one multiply by its matrix. */
} mpimgr_level_info;

/* Collective set-up. Chooses a method, and makes the preconditioner and the work space. The solver keeps the
 * matrix alive, and does all this again by itself after the matrix's values have changed.
 * MPIMGR_ERR_UNSUPPORTED for Jacobi without a diagonal, and for ILU on a matrix that is reproducible, stores
 * no entries, or has its rows cut by the grid strategy. It is also the status, with the reason, where named
 * multigrid does not suit the matrix. MPIMGR_ERR_MEMORY, with the bytes needed, if the direct method's
 * factors would not fit. The caller frees the solver. */
MPIMGR_API mpimgr_status mpimgr_solver_create(mpimgr_matrix* matrix, const mpimgr_solver_options* options,
                                              mpimgr_solver** out);

/* Local. Another handle to the communicator of the solver's matrix. The caller frees it. */
MPIMGR_API mpimgr_status mpimgr_solver_comm(const mpimgr_solver* solver, mpimgr_comm** out);

/* Local. The length of this rank's b and x, and the type of their values. Either output may be NULL. */
MPIMGR_API mpimgr_status mpimgr_solver_vectors(const mpimgr_solver* solver, int64_t* length,
                                               mpimgr_type* type);

/* Collective set-up. x holds the first guess, and may not overlap b; a guess that is not finite, or is wildly
 * off, is replaced by zero. MPIMGR_OK means that the true residual of the returned x meets the tolerance, and
 * as far as rounding allows that it also does when all rows are scaled to one size. Otherwise it is
 * MPIMGR_ERR_CONVERGENCE, with a message that names the cause, and x is finite. In both cases `convergence`
 * is filled, unless it is NULL. MPIMGR_ERR_CALLBACK if a function of the caller's fails.
 * @array b[vectors.length], x[vectors.length] of vectors.type */
MPIMGR_API mpimgr_status mpimgr_solver_solve(mpimgr_solver* solver, const void* b, void* x,
                                             mpimgr_convergence* convergence);

/* Collective set-up. The same for `count` right-hand sides that lie one after another, as do their x. They
 * share the passes over the matrix where that gains. All are solved even if one fails, and the message is
 * that of the first. The report has the most iterations, the largest residual, and the multiplies of all.
 * @array b[count * vectors.length], x[count * vectors.length] of vectors.type */
MPIMGR_API mpimgr_status mpimgr_solver_solve_several(mpimgr_solver* solver, int64_t count, const void* b,
                                                     void* x, mpimgr_convergence* convergence);

/* Collective set-up. z = M^-1 r with the solver's preconditioner, such as one cycle of multigrid. They may
 * not overlap. It serves inside another solver's preconditioner.
 * @array r[vectors.length], z[vectors.length] of vectors.type */
MPIMGR_API mpimgr_status mpimgr_solver_precondition(mpimgr_solver* solver, const void* r, void* z);

/* Local. What the solver has chosen. A solve can change that. */
MPIMGR_API mpimgr_status mpimgr_solver_get_info(mpimgr_solver* solver, mpimgr_solver_info* info);

/* Local. A level of its multigrid, from 0 for the matrix itself up to the info's `levels`. */
MPIMGR_API mpimgr_status mpimgr_solver_get_level(const mpimgr_solver* solver, int32_t level,
                                                 mpimgr_level_info* info);

/* Local. Frees the solver and nulls the handle. */
MPIMGR_API mpimgr_status mpimgr_solver_free(mpimgr_solver** solver);

#endif
