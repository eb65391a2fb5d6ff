! A sparse matrix spread over ranks. c/matrix.h and c/file.h have the contracts.
!
! A vector is this rank's slice, in an array of any shape; its length and kind are checked. The caller frees the
! matrices, partitions and communicators that these functions give.
module mpimgr_f_matrix
  use mpimgr_f_callbacks
  use mpimgr_f_comm
  use mpimgr_f_csr
  use mpimgr_f_files
  use mpimgr_f_partitions
  use mpimgr_f_solving
  use mpimgr_f_support
  implicit none
  private
  public :: copy_words

  ! Spreads the root's matrix; on the other ranks `csr` may be null.
  !wrap mpimgr_matrix_scatter(comm, csr, root=0, strategy?, reproducible?, row_owners?, col_owners?) result(out)
  !wrap mpimgr_matrix_from_rows(comm, csr, strategy?, reproducible?, row_owners?, col_owners?) result(out)
  !wrap mpimgr_matrix_assemble(comm, rows, cols, row_indices, col_indices, values, index_base=1, &
  !     strategy?, reproducible?, row_owners?, col_owners?) result(out)
  !wrap mpimgr_matrix_load(comm, path, value_type=MPIMGR_FLOAT64, &
  !     strategy?, reproducible?, row_owners?, col_owners?, progress?) result(out)
  !wrap mpimgr_matrix_product(a, b, like?) result(out)
  !wrap mpimgr_matrix_sum(alpha, a, beta, b, like?) result(out)

  type, public, extends(handled) :: mpimgr_matrix
  contains
    procedure :: info => matrix_info
    !wrap rows(matrix) result(info.rows) calls mpimgr_matrix_get_info
    !wrap cols(matrix) result(info.cols) calls mpimgr_matrix_get_info
    !wrap local_rows(matrix) result(info.local_rows) calls mpimgr_matrix_get_info
    !wrap local_cols(matrix) result(info.local_cols) calls mpimgr_matrix_get_info
    !wrap comm(matrix) result(out)
    !wrap partition(matrix, side=MPIMGR_ROWS) result(out)
    !wrap owned(matrix, side=MPIMGR_ROWS, index_base=1) result(indices)

    !wrap multiply(matrix, x, y)
    procedure :: apply
    !wrap dot(matrix, x, y, dot, side=MPIMGR_ROWS)
    !wrap norm(matrix, x, side=MPIMGR_ROWS) result(norm)
    !wrap expectation(matrix, x, expectation)
    !wrap diagonal(matrix, diagonal)

    !wrap renew_diagonal(matrix, diagonal)
    procedure :: solve
    !wrap block_size(matrix) result(block_size)
    procedure :: set_coordinates
    !wrap set_near_null_vectors(matrix, count, vectors)
    !wrap variance(matrix, x) result(variance)
    !wrap eigenpairs(matrix, count, values, vectors?, highest?, tolerance?, convergence?)
    !wrap exponential(matrix, t, x, y, tolerance?, convergence?)
    !wrap set_coefficients(matrix, coefficients)
    !wrap states(matrix) result(states)
    !wrap stored(matrix) result(out)
    procedure :: expectations
    ! The qubits count from 0, as in words, and the density matrix has 2**size(qubits) rows and columns.
    !wrap reduced_density(matrix, x, qubits, density) checks match_density(it, matrix, x, qubits, density)
    !wrap as_complex(matrix) result(out)

    !wrap scatter_vector(matrix, whole?, local, side=MPIMGR_ROWS, root=0)
    !wrap gather_vector(matrix, local, whole?, side=MPIMGR_ROWS, root=0)
    !wrap read_vector(matrix, path, local, side=MPIMGR_ROWS, progress?)
    !wrap read_vectors(matrix, path, vectors, local, side=MPIMGR_ROWS, progress?)
    !wrap write_vector(matrix, path, local, side=MPIMGR_ROWS)
    !wrap write_vectors(matrix, path, vectors, local, side=MPIMGR_ROWS)

    !wrap set_product(matrix, a, b)
    !wrap set_sum(matrix, alpha, a, beta, b)
    !wrap transpose(matrix, like?) result(out)
    !wrap adjoint(matrix, like?) result(out)
    !wrap submatrix(matrix, row_mask?, col_mask?, like?) result(out)
    !wrap scale(matrix, left?, right?)
    !wrap add_diagonal(matrix, diagonal)
    !wrap owners_key(matrix, side=MPIMGR_ROWS) result(key)

    !wrap repartition(matrix, strategy?, reproducible?, row_owners?, col_owners?) result(out)
    !wrap update(matrix, values)
    ! After a scatter, the ranks other than the root may give an empty array.
    !wrap refill(matrix, values)
    !wrap constrain(matrix, rows, values, b, x?, index_base=1)
    !wrap gather(matrix, root=0, index_type=MPIMGR_INT32, index_base=1) result(out) fails through root
    !wrap local_csr(matrix, index_type=MPIMGR_INT32, index_base=1) result(out)
    ! Local. The owned rows as the pair that PETSc takes, which counts from 0 in Fortran too.
    !wrap split_csr(matrix, diagonal, off_diagonal, index_type=MPIMGR_INT32)
    !wrap write(matrix, path)
    !wrap free(matrix)
  end type

  type, public :: mpimgr_matrix_info
    integer(int64) :: rows = 0, cols = 0, entries = 0, local_rows = 0, local_cols = 0, local_entries = 0
    integer(int64) :: halo = 0, volume = 0, bytes = 0
    real(real64) :: imbalance = 0
    integer(int32) :: neighbours = 0
    type(mpimgr_type) :: value_type
    character(:), allocatable :: format
  end type

contains

  ! Local. Sizes, balance and storage.
  type(mpimgr_matrix_info) function matrix_info(a, stat, errmsg) result(info)
    class(mpimgr_matrix), intent(in) :: a
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(attempt) :: it
    type(c_matrix_info) :: c
    it = attempt('mpimgr_matrix_info')
    it%status = c_matrix_get_info(a%handle, c)
    call it%finish(stat, errmsg)
    info = mpimgr_matrix_info(c%rows, c%cols, c%entries, c%local_rows, c%local_cols, c%local_entries, c%halo, &
                              c%volume, c%bytes, c%imbalance, c%neighbours, mpimgr_type(c%value_type))
    info%format = f_text(c%format)
  end function

  ! y = alpha op(A) x + beta y, by default with MPIMGR_PLAIN, 1 and 0. If x has two dimensions, each of its
  ! columns is a vector. A real matrix also takes complex vectors of its precision. alpha and beta are of the
  ! vectors' type.
  subroutine apply(a, x, y, operation, alpha, beta, stat, errmsg)
    class(mpimgr_matrix), intent(in) :: a
    type(*), intent(in), target :: x(..)
    type(*), intent(inout), target :: y(..)
    class(*), intent(in), optional :: operation
    type(*), intent(in), target, optional :: alpha(..), beta(..)
    class(*), intent(inout), optional :: stat
    class(*), intent(inout), optional :: errmsg
    type(attempt) :: it
    type(c_matrix_info) :: info
    type(array) :: from, to, scale, keep
    integer(int64) :: vectors
    logical :: plain
    integer(int32) :: operation_c, element
    it = attempt('mpimgr_matrix_apply')
    operation_c = it%small(operation, 'operation', MPIMGR_PLAIN)
    call it%absorb(c_matrix_get_info(a%handle, info))
    vectors = 1
    if (rank(x) == 2) vectors = size(x, 2, int64)
    plain = operation_c == MPIMGR_PLAIN
    from = it%reads(x, 'x')
    to = it%writes(y, 'y')
    scale = it%reads(alpha, 'alpha')
    keep = it%reads(beta, 'beta')
    element = info%value_type
    if (element == MPIMGR_FLOAT32%id .and. from%type == MPIMGR_COMPLEX64%id) element = from%type
    if (element == MPIMGR_FLOAT64%id .and. from%type == MPIMGR_COMPLEX128%id) element = from%type
    call it%expect(from, vectors * merge(info%local_cols, info%local_rows, plain), element)
    call it%expect(to, vectors * merge(info%local_rows, info%local_cols, plain), element)
    if (rank(y) == 2) then
      if (size(y, 2, int64) /= vectors) call it%fail('y needs ' // text_of(vectors) // ' columns, one a vector of x')
    end if
    if (present(alpha)) call it%expect(scale, 1_int64, element)
    if (present(beta)) call it%expect(keep, 1_int64, element)
    if (it%ready_for(a%handle, c_matrix_comm)) then
      if (element == info%value_type) then
        it%status = c_matrix_apply(a%handle, operation_c, vectors, scale%address, from%address, &
                                   keep%address, to%address)
      else
        it%status = c_matrix_apply_complex(a%handle, operation_c, vectors, scale%address, from%address, &
                                           keep%address, to%address)
      end if
    end if
    call it%finish(stat, errmsg)
  end subroutine

  ! Collective set-up. The positions of this rank's nodes, one a column, for multigrid.
  subroutine set_coordinates(a, coordinates, stat, errmsg)
    class(mpimgr_matrix), intent(in) :: a
    real(real64), intent(in), contiguous, target :: coordinates(:, :)
    class(*), intent(inout), optional :: stat, errmsg
    type(attempt) :: it
    type(c_matrix_info) :: info
    type(array) :: points
    integer(int32) :: rows_a_node, dimensions
    it = attempt('mpimgr_matrix_set_coordinates')
    rows_a_node = 1
    dimensions = size(coordinates, 1, int32)
    call it%absorb(c_matrix_get_info(a%handle, info))
    call it%absorb(c_matrix_block_size(a%handle, rows_a_node))
    points = it%reads(coordinates, 'coordinates')
    call it%expect(points, info%local_rows / rows_a_node * dimensions, MPIMGR_FLOAT64%id)
    if (it%agreed(a%handle, c_matrix_comm)) it%status = c_matrix_set_coordinates(a%handle, dimensions, coordinates)
    call it%finish(stat, errmsg)
  end subroutine

  ! Collective set-up. The x with A x = b, from a first guess of zero. The options are those of mpimgr_solver_create,
  ! whose solver serves for several right-hand sides and takes a guess.
  recursive subroutine solve(a, b, x, convergence, method, preconditioner, tolerance, max_iterations, restart, &
                             precondition, monitor, full_precision, stat, errmsg, absolute_tolerance, reduction, &
                             null_space, null_vectors, preconditioner_matrix, fixed_iterations, flexible, &
                             precondition_context, monitor_context)
    class(mpimgr_matrix), intent(in) :: a
    type(*), intent(in), target :: b(..)
    type(*), intent(inout), target :: x(..)
    type(c_convergence), intent(out), optional :: convergence
    class(*), intent(in), optional :: method, preconditioner, max_iterations, restart, full_precision
    real(real64), intent(in), optional :: tolerance, absolute_tolerance, reduction
    procedure(mpimgr_apply_function), optional :: precondition
    procedure(mpimgr_monitor_function), optional :: monitor
    class(*), intent(inout), optional :: stat
    class(*), intent(inout), optional :: errmsg
    class(*), intent(in), optional :: null_space, fixed_iterations, flexible
    type(*), intent(in), target, optional :: null_vectors(..)
    type(mpimgr_matrix), intent(in), optional :: preconditioner_matrix
    class(mpimgr_apply_context), intent(inout), target, optional :: precondition_context
    class(mpimgr_monitor_context), intent(inout), target, optional :: monitor_context
    type(attempt) :: it
    type(c_matrix_info) :: info
    type(c_solver_options) :: options
    type(array) :: right, solution
    type(c_ptr) :: solver
    integer(int8), pointer :: bytes(:)
    it = attempt('mpimgr_matrix_solve')
    call it%absorb(c_matrix_get_info(a%handle, info))
    options = solver_options(it, a%handle, method, preconditioner, tolerance, max_iterations, restart, &
                             full_precision, absolute_tolerance, reduction, null_space, null_vectors, &
                             fixed_iterations, flexible)
    if (present(preconditioner_matrix)) options%preconditioner_matrix = preconditioner_matrix%handle
    call relay_apply(precondition, options%precondition, options%precondition_context)
    call relay_apply_context(it, precondition_context, options%precondition, options%precondition_context)
    call relay_monitor(monitor, options%monitor, options%monitor_context)
    call relay_monitor_context(it, monitor_context, options%monitor, options%monitor_context)
    right = it%reads(b, 'b')
    solution = it%writes(x, 'x')
    call it%expect(right, info%local_rows, info%value_type)
    call it%expect(solution, info%local_cols, info%value_type)
    call it%expect_apart(right, solution)
    solver = c_null_ptr
    if (it%agreed(a%handle, c_matrix_comm)) call it%absorb(c_solver_create(a%handle, options, solver))
    if (it%ready()) then
      if (solution%count > 0) then
        call c_f_pointer(solution%address, bytes, [solution%bytes])
        bytes = 0
      end if
      call it%absorb(c_solver_solve(solver, right%address, solution%address, convergence))
      call it%absorb(c_solver_free(solver))
    end if
    call it%finish(stat, errmsg)
  end subroutine

  ! Collective set-up. <x|word|x> for each word, in the basis of a Pauli sum.
  function expectations(a, words, x, stat, errmsg) result(values)
    class(mpimgr_matrix), intent(in) :: a
    character(*), intent(in) :: words(:)
    type(*), intent(in), target :: x(..)
    class(*), intent(inout), optional :: stat, errmsg
    real(real64) :: values(size(words))
    type(attempt) :: it
    type(c_matrix_info) :: info
    type(array) :: state
    character(kind=c_char), allocatable, target :: letters(:, :)
    type(c_ptr), allocatable :: texts(:)
    it = attempt('mpimgr_matrix_expectations')
    values = 0
    call it%absorb(c_matrix_get_info(a%handle, info))
    state = it%reads(x, 'x')
    call it%expect(state, info%local_cols, info%value_type)
    call copy_words(it, words, letters, texts)
    if (it%agreed(a%handle, c_matrix_comm)) then
      it%status = c_matrix_expectations(a%handle, size(words, kind=int64), texts, state%address, values)
    end if
    call it%finish(stat, errmsg)
  end function

  ! The words as C takes them, without their trailing blanks.
  subroutine copy_words(it, words, letters, texts)
    type(attempt), intent(inout) :: it
    character(*), intent(in) :: words(:)
    character(kind=c_char), allocatable, target, intent(out) :: letters(:, :)
    type(c_ptr), allocatable, intent(out) :: texts(:)
    integer(int64) :: k
    integer :: failed
    allocate (letters(len(words) + 1, size(words, kind=int64)), texts(size(words, kind=int64)), stat=failed)
    if (failed /= 0) then
      call it%fail('there is no memory for a copy of words', MPIMGR_ERR_MEMORY)
      return
    end if
    do k = 1, size(words, kind=int64)
      letters(:len_trim(words(k)) + 1, k) = transfer(c_text(words(k)), [c_null_char])
      texts(k) = c_loc(letters(1, k))
    end do
  end subroutine

  subroutine match_density(it, matrix, x, qubits, density)
    type(attempt), intent(inout) :: it
    class(mpimgr_matrix), intent(in) :: matrix
    type(array), intent(in) :: x, density
    integer(int32), allocatable, intent(in) :: qubits(:)
    type(c_matrix_info) :: info
    call it%absorb(c_matrix_get_info(matrix%handle, info))
    call it%expect(x, info%local_cols, info%value_type)
    if (allocated(qubits)) call it%expect(density, 4_int64**min(size(qubits), 31), info%value_type)
  end subroutine

end module
