! What a matrix's solve and mpimgr_solver_create have in common.
module mpimgr_f_solving
  use mpimgr_f_support
  implicit none
  private
  public :: solver_options

contains

  ! The options that are numbers or arrays. `matrix` is the handle of the matrix to solve with.
  type(c_solver_options) function solver_options(it, matrix, method, preconditioner, tolerance, max_iterations, restart, &
                                                 full_precision, absolute_tolerance, reduction, null_space, &
                                                 null_vectors, fixed_iterations, flexible) result(options)
    type(attempt), intent(inout) :: it
    type(c_ptr), intent(in) :: matrix
    class(*), intent(in), optional :: method, preconditioner, max_iterations, restart, full_precision
    real(real64), intent(in), optional :: tolerance, absolute_tolerance, reduction
    class(*), intent(in), optional :: null_space, fixed_iterations, flexible
    type(*), intent(in), target, optional :: null_vectors(..)
    type(c_matrix_info) :: info
    type(array) :: vectors
    options%method = it%small(method, 'method')
    options%preconditioner = it%small(preconditioner, 'preconditioner')
    if (present(tolerance)) options%tolerance = tolerance
    if (present(absolute_tolerance)) options%absolute_tolerance = absolute_tolerance
    if (present(reduction)) options%reduction = reduction
    if (present(max_iterations)) options%max_iterations = it%number(max_iterations, 'max_iterations')
    if (present(restart)) options%restart = it%number(restart, 'restart')
    if (present(fixed_iterations)) options%fixed_iterations = it%number(fixed_iterations, 'fixed_iterations')
    options%full_precision = it%switch(full_precision, 'full_precision')
    options%flexible = it%switch(flexible, 'flexible')
    options%null_space = it%small(null_space, 'null_space')
    if (.not. present(null_vectors)) return
    call it%absorb(c_matrix_get_info(matrix, info))
    options%null_count = 1
    if (rank(null_vectors) > 1) options%null_count = size(null_vectors, rank(null_vectors), int64)
    vectors = it%reads(null_vectors, 'null_vectors')
    call it%expect(vectors, options%null_count * info%local_rows, info%value_type)
    options%null_vectors = vectors%address
  end function

end module
