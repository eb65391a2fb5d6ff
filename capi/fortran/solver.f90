! Solving A x = b, and matrices that are a subroutine. c/solver.h and c/function.h have the contracts.
module mpimgr_f_solver
  use mpimgr_f_callbacks
  use mpimgr_f_comm
  use mpimgr_f_matrix
  use mpimgr_f_support
  implicit none
  private
  public :: mpimgr_matrix_from_function

  !wrap mpimgr_solver_create(matrix, method?, preconditioner?, tolerance?, max_iterations?, restart?, &
  !     precondition?, monitor?, full_precision?) result(out)

  type, public, extends(handled) :: mpimgr_solver
  contains
    ! x holds the first guess.
    !wrap solve(solver, b, x, convergence?)
    !wrap info(solver) result(info) calls mpimgr_solver_get_info
    ! The matrix itself is level 0.
    !wrap level(solver, level) result(info) calls mpimgr_solver_get_level
    !wrap free(solver)
  end type

contains

  ! Collective set-up. By default the values are real64, and x is as long as y.
  type(mpimgr_matrix) function mpimgr_matrix_from_function(comm, local_rows, apply, value_type, diagonal, hermitian, &
                                                           reproducible, local_cols, stat, errmsg) result(made)
    type(mpimgr_comm), intent(in) :: comm
    class(*), intent(in) :: local_rows
    procedure(mpimgr_apply_function) :: apply
    type(mpimgr_type), intent(in), optional :: value_type
    type(*), intent(in), target, optional :: diagonal(..)
    class(*), intent(in), optional :: hermitian, reproducible, local_cols
    class(*), intent(inout), optional :: stat, errmsg
    type(attempt) :: it
    type(c_function_options) :: options
    type(array) :: entries
    type(c_funptr) :: callback
    type(c_ptr) :: context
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
    context = c_null_ptr
    call relay_apply(apply, callback, context)
    if (it%agreed(comm%handle)) then
      it%status = c_matrix_from_function(comm%handle, rows, cols, values, callback, context, options, made%handle)
    end if
    call it%finish(stat, errmsg)
  end function

end module
