! Solving A x = b, and matrices that are a subroutine. c/solver.h and c/function.h have the contracts.
module mpimgr_f_solver
  use mpimgr_f_callbacks
  use mpimgr_f_comm
  use mpimgr_f_matrix
  use mpimgr_f_solving
  use mpimgr_f_support
  implicit none
  private
  public :: mpimgr_solver_create, mpimgr_matrix_from_function

  type, public, extends(handled) :: mpimgr_solver
  contains
    ! x holds the first guess.
    !wrap solve(solver, b, x, convergence?)
    ! The columns of b and x are the systems.
    !wrap solve_several(solver, count, b, x, convergence?)
    !wrap precondition(solver, r, z)
    !wrap info(solver) result(info) calls mpimgr_solver_get_info
    ! The matrix itself is level 0.
    !wrap level(solver, level) result(info) calls mpimgr_solver_get_level
    !wrap free(solver)
  end type

contains

  ! Collective set-up. null_vectors is one vector, or has one for each value of its last index.
  type(mpimgr_solver) function mpimgr_solver_create(matrix, method, preconditioner, tolerance, max_iterations, restart, &
                                                    precondition, monitor, full_precision, stat, errmsg, &
                                                    absolute_tolerance, reduction, null_space, null_vectors, &
                                                    preconditioner_matrix, fixed_iterations, flexible, &
                                                    precondition_context, monitor_context) result(made)
    type(mpimgr_matrix), intent(in) :: matrix
    class(*), intent(in), optional :: method, preconditioner, max_iterations, restart, full_precision
    real(real64), intent(in), optional :: tolerance, absolute_tolerance, reduction
    procedure(mpimgr_apply_function), optional :: precondition
    procedure(mpimgr_monitor_function), optional :: monitor
    class(*), intent(inout), optional :: stat, errmsg
    class(*), intent(in), optional :: null_space, fixed_iterations, flexible
    type(*), intent(in), target, optional :: null_vectors(..)
    type(mpimgr_matrix), intent(in), optional :: preconditioner_matrix
    class(mpimgr_apply_context), intent(inout), target, optional :: precondition_context
    class(mpimgr_monitor_context), intent(inout), target, optional :: monitor_context
    type(attempt) :: it
    type(c_solver_options) :: options
    it = attempt('mpimgr_solver_create')
    options = solver_options(it, matrix%handle, method, preconditioner, tolerance, max_iterations, restart, &
                             full_precision, absolute_tolerance, reduction, null_space, null_vectors, &
                             fixed_iterations, flexible)
    if (present(preconditioner_matrix)) options%preconditioner_matrix = preconditioner_matrix%handle
    call relay_apply(precondition, options%precondition, options%precondition_context)
    call relay_apply_context(it, precondition_context, options%precondition, options%precondition_context)
    call relay_monitor(monitor, options%monitor, options%monitor_context)
    call relay_monitor_context(it, monitor_context, options%monitor, options%monitor_context)
    if (it%agreed(matrix%handle, c_matrix_comm)) it%status = c_solver_create(matrix%handle, options, made%handle)
    call it%finish(stat, errmsg)
  end function

  ! Collective set-up. It takes `apply` or `context`. By default the values are real64, and x is as long as y.
  type(mpimgr_matrix) function mpimgr_matrix_from_function(comm, local_rows, apply, value_type, diagonal, hermitian, &
                                                           reproducible, local_cols, stat, errmsg, context) &
    result(made)
    type(mpimgr_comm), intent(in) :: comm
    class(*), intent(in) :: local_rows
    procedure(mpimgr_apply_function), optional :: apply
    class(mpimgr_apply_context), intent(inout), target, optional :: context
    type(mpimgr_type), intent(in), optional :: value_type
    type(*), intent(in), target, optional :: diagonal(..)
    class(*), intent(in), optional :: hermitian, reproducible, local_cols
    class(*), intent(inout), optional :: stat, errmsg
    type(attempt) :: it
    type(c_function_options) :: options
    type(array) :: entries
    type(c_funptr) :: callback
    type(c_ptr) :: address
    integer(int64) :: rows, cols
    integer(int32) :: values
    it = attempt('mpimgr_matrix_from_function')
    rows = it%number(local_rows, 'local_rows')
    cols = rows
    if (present(local_cols)) cols = it%number(local_cols, 'local_cols')
    values = MPIMGR_FLOAT64%id
    if (present(value_type)) values = value_type%id
    entries = it%reads(diagonal, 'diagonal')
    if (present(diagonal)) call it%expect(entries, rows, values)
    options%diagonal = entries%address
    options%hermitian = it%switch(hermitian, 'hermitian')
    options%reproducible = it%switch(reproducible, 'reproducible')
    callback = c_null_funptr
    address = c_null_ptr
    call relay_apply(apply, callback, address)
    call relay_apply_context(it, context, callback, address)
    if (it%agreed(comm%handle)) then
      it%status = c_matrix_from_function(comm%handle, rows, cols, values, callback, address, options, made%handle)
    end if
    call it%finish(stat, errmsg)
  end function

end module
