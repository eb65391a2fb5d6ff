! What a distributed matrix does with vectors. c/matrix.h and c/file.h have the contracts.
!
! A vector is this rank's slice, in an array of any shape; its length and kind are checked. `side` is
! MPIMGR_ROWS by default. All of these are collective.
module mpimgr_f_vectors
  use mpimgr_f_attempts
  use mpimgr_f_c
  use mpimgr_f_constants
  use mpimgr_f_errors
  use mpimgr_f_files
  implicit none
  private
  public :: start, agreed, side_of

  type, public, extends(handled) :: matrix_vectors
  contains
    procedure :: multiply, apply, dot => matrix_dot, norm, expectation => matrix_expectation
    procedure :: diagonal => matrix_diagonal, scatter_vector, gather_vector, read_vector, write_vector
  end type

contains

  subroutine start(it, name, a, info)
    type(attempt), intent(out) :: it
    character(*), intent(in) :: name
    class(matrix_vectors), intent(in) :: a
    type(c_matrix_info), intent(out) :: info
    it%name = name
    call it%absorb(c_matrix_get_info(a%handle, info))
  end subroutine

  subroutine expect_slice(it, x, info, side)
    type(attempt), intent(inout) :: it
    type(array), intent(in) :: x
    type(c_matrix_info), intent(in) :: info
    integer(int32), intent(in), optional :: side
    call it%expect(x, merge(info%local_cols, info%local_rows, side_of(side) == MPIMGR_COLS), info%value_type)
  end subroutine

  pure integer(int32) function side_of(side)
    integer(int32), intent(in), optional :: side
    side_of = or_else(side, MPIMGR_ROWS)
  end function

  ! attempt's ready_for, on the matrix's communicator.
  logical function ready(it, a)
    type(attempt), intent(inout) :: it
    class(matrix_vectors), intent(in) :: a
    type(c_ptr) :: comm
    ready = it%ready()
    if (ready) return
    call it%absorb(c_matrix_comm(a%handle, comm))
    ready = it%ready_for(comm)
    call it%absorb(c_comm_free(comm))
  end function

  ! attempt's agreed, on the matrix's communicator.
  logical function agreed(it, a)
    type(attempt), intent(inout) :: it
    class(matrix_vectors), intent(in) :: a
    type(c_ptr) :: comm
    call it%absorb(c_matrix_comm(a%handle, comm))
    agreed = it%agreed(comm)
    call it%absorb(c_comm_free(comm))
  end function

  ! Whether this rank is the root of the matrix's communicator.
  logical function is_root(it, a, root)
    type(attempt), intent(inout) :: it
    class(matrix_vectors), intent(in) :: a
    integer(int32), intent(in), optional :: root
    type(c_ptr) :: comm
    integer(int32) :: me
    me = MPIMGR_NO_RANK
    call it%absorb(c_matrix_comm(a%handle, comm))
    call it%absorb(c_comm_rank(comm, me))
    call it%absorb(c_comm_free(comm))
    is_root = me == or_else(root, 0)
  end function

  ! y = A x.
  subroutine multiply(a, x, y, stat, errmsg)
    class(matrix_vectors), intent(in) :: a
    type(*), intent(in), target :: x(..)
    type(*), intent(inout), target :: y(..)
    integer, intent(out), optional :: stat
    class(*), intent(inout), optional :: errmsg
    type(attempt) :: it
    type(c_matrix_info) :: info
    type(array) :: from, to
    call start(it, 'mpimgr_matrix_multiply', a, info)
    from = it%reads(x, 'x')
    to = it%writes(y, 'y')
    call expect_slice(it, from, info, MPIMGR_COLS)
    call expect_slice(it, to, info, MPIMGR_ROWS)
    if (ready(it, a)) it%status = c_matrix_multiply(a%handle, from%address, to%address)
    call it%finish(stat, errmsg)
  end subroutine

  ! y = alpha op(A) x + beta y, by default with MPIMGR_PLAIN, 1 and 0. If x has two dimensions, each of its
  ! columns is a vector. alpha and beta are of the matrix's kind.
  subroutine apply(a, x, y, operation, alpha, beta, stat, errmsg)
    class(matrix_vectors), intent(in) :: a
    type(*), intent(in), target :: x(..)
    type(*), intent(inout), target :: y(..)
    integer(int32), intent(in), optional :: operation
    type(*), intent(in), target, optional :: alpha(..), beta(..)
    integer, intent(out), optional :: stat
    class(*), intent(inout), optional :: errmsg
    type(attempt) :: it
    type(c_matrix_info) :: info
    type(array) :: from, to, scale, keep
    integer(int64) :: vectors
    logical :: plain
    call start(it, 'mpimgr_matrix_apply', a, info)
    vectors = 1
    if (rank(x) == 2) vectors = size(x, 2, int64)
    plain = or_else(operation, MPIMGR_PLAIN) == MPIMGR_PLAIN
    from = it%reads(x, 'x')
    to = it%writes(y, 'y')
    scale = it%reads(alpha, 'alpha')
    keep = it%reads(beta, 'beta')
    call it%expect(from, vectors * merge(info%local_cols, info%local_rows, plain), info%value_type)
    call it%expect(to, vectors * merge(info%local_rows, info%local_cols, plain), info%value_type)
    if (rank(y) == 2) then
      if (size(y, 2, int64) /= vectors) call it%fail('y needs ' // text_of(vectors) // ' columns, one a vector of x')
    end if
    if (present(alpha)) call it%expect(scale, 1_int64, info%value_type)
    if (present(beta)) call it%expect(keep, 1_int64, info%value_type)
    if (ready(it, a)) it%status = c_matrix_apply(a%handle, or_else(operation, MPIMGR_PLAIN), vectors, &
                                                 scale%address, from%address, keep%address, to%address)
    call it%finish(stat, errmsg)
  end subroutine

  ! The sum of conjg(x) * y over all ranks, in one value of the matrix's kind.
  subroutine matrix_dot(a, x, y, dot, side, stat, errmsg)
    class(matrix_vectors), intent(in) :: a
    type(*), intent(in), target :: x(..), y(..)
    type(*), intent(inout), target :: dot(..)
    integer(int32), intent(in), optional :: side
    integer, intent(out), optional :: stat
    class(*), intent(inout), optional :: errmsg
    type(attempt) :: it
    type(c_matrix_info) :: info
    type(array) :: left, right, answer
    call start(it, 'mpimgr_matrix_dot', a, info)
    left = it%reads(x, 'x')
    right = it%reads(y, 'y')
    answer = it%writes(dot, 'dot')
    call expect_slice(it, left, info, side)
    call expect_slice(it, right, info, side)
    call it%expect(answer, 1_int64, info%value_type)
    if (ready(it, a)) it%status = c_matrix_dot(a%handle, side_of(side), left%address, right%address, answer%address)
    call it%finish(stat, errmsg)
  end subroutine

  ! The Euclidean norm over all ranks.
  real(real64) function norm(a, x, side, stat, errmsg)
    class(matrix_vectors), intent(in) :: a
    type(*), intent(in), target :: x(..)
    integer(int32), intent(in), optional :: side
    integer, intent(out), optional :: stat
    class(*), intent(inout), optional :: errmsg
    type(attempt) :: it
    type(c_matrix_info) :: info
    type(array) :: from
    call start(it, 'mpimgr_matrix_norm', a, info)
    from = it%reads(x, 'x')
    call expect_slice(it, from, info, side)
    norm = 0
    if (ready(it, a)) it%status = c_matrix_norm(a%handle, side_of(side), from%address, norm)
    call it%finish(stat, errmsg)
  end function

  ! <x|A|x>, in one value of the matrix's kind.
  subroutine matrix_expectation(a, x, expectation, stat, errmsg)
    class(matrix_vectors), intent(in) :: a
    type(*), intent(in), target :: x(..)
    type(*), intent(inout), target :: expectation(..)
    integer, intent(out), optional :: stat
    class(*), intent(inout), optional :: errmsg
    type(attempt) :: it
    type(c_matrix_info) :: info
    type(array) :: from, answer
    call start(it, 'mpimgr_matrix_expectation', a, info)
    from = it%reads(x, 'x')
    answer = it%writes(expectation, 'expectation')
    call expect_slice(it, from, info, MPIMGR_COLS)
    call it%expect(answer, 1_int64, info%value_type)
    if (ready(it, a)) it%status = c_matrix_expectation(a%handle, from%address, answer%address)
    call it%finish(stat, errmsg)
  end subroutine

  ! Set-up. Entry (i, i) for each owned row i.
  subroutine matrix_diagonal(a, diagonal, stat, errmsg)
    class(matrix_vectors), intent(in) :: a
    type(*), intent(inout), target :: diagonal(..)
    integer, intent(out), optional :: stat
    class(*), intent(inout), optional :: errmsg
    type(attempt) :: it
    type(c_matrix_info) :: info
    type(array) :: to
    call start(it, 'mpimgr_matrix_diagonal', a, info)
    to = it%writes(diagonal, 'diagonal')
    call expect_slice(it, to, info)
    if (agreed(it, a)) it%status = c_matrix_diagonal(a%handle, to%address)
    call it%finish(stat, errmsg)
  end subroutine

  subroutine expect_whole(it, a, whole, info, side, root)
    type(attempt), intent(inout) :: it
    class(matrix_vectors), intent(in) :: a
    type(array), intent(in) :: whole
    type(c_matrix_info), intent(in) :: info
    integer(int32), intent(in), optional :: side, root
    if (.not. is_root(it, a, root)) return
    call it%expect(whole, merge(info%cols, info%rows, side_of(side) == MPIMGR_COLS), info%value_type)
  end subroutine

  ! Set-up. Deals out a whole vector, which is used on the root only.
  subroutine scatter_vector(a, whole, local, side, root, stat, errmsg)
    class(matrix_vectors), intent(in) :: a
    type(*), intent(in), target, optional :: whole(..)
    type(*), intent(inout), target :: local(..)
    integer(int32), intent(in), optional :: side, root
    integer, intent(out), optional :: stat
    class(*), intent(inout), optional :: errmsg
    type(attempt) :: it
    type(c_matrix_info) :: info
    type(array) :: from, to
    call start(it, 'mpimgr_matrix_scatter_vector', a, info)
    from = it%reads(whole, 'whole')
    to = it%writes(local, 'local')
    call expect_whole(it, a, from, info, side, root)
    call expect_slice(it, to, info, side)
    if (agreed(it, a)) then
      it%status = c_matrix_scatter_vector(a%handle, side_of(side), from%address, to%address, or_else(root, 0))
    end if
    call it%finish(stat, errmsg)
  end subroutine

  ! Set-up. The reverse.
  subroutine gather_vector(a, local, whole, side, root, stat, errmsg)
    class(matrix_vectors), intent(in) :: a
    type(*), intent(in), target :: local(..)
    type(*), intent(inout), target, optional :: whole(..)
    integer(int32), intent(in), optional :: side, root
    integer, intent(out), optional :: stat
    class(*), intent(inout), optional :: errmsg
    type(attempt) :: it
    type(c_matrix_info) :: info
    type(array) :: from, to
    call start(it, 'mpimgr_matrix_gather_vector', a, info)
    from = it%reads(local, 'local')
    to = it%writes(whole, 'whole')
    call expect_slice(it, from, info, side)
    call expect_whole(it, a, to, info, side, root)
    if (agreed(it, a)) then
      it%status = c_matrix_gather_vector(a%handle, side_of(side), from%address, to%address, or_else(root, 0))
    end if
    call it%finish(stat, errmsg)
  end subroutine

  ! Set-up. Fills this rank's slice from a Matrix Market file.
  subroutine read_vector(a, path, local, side, progress, stat, errmsg)
    class(matrix_vectors), intent(in) :: a
    character(*), intent(in) :: path
    type(*), intent(inout), target :: local(..)
    integer(int32), intent(in), optional :: side
    procedure(mpimgr_progress_function), optional :: progress
    integer, intent(out), optional :: stat
    class(*), intent(inout), optional :: errmsg
    type(attempt) :: it
    type(c_matrix_info) :: info
    type(array) :: to
    type(reading), target :: how
    call start(it, 'mpimgr_matrix_read_vector', a, info)
    to = it%writes(local, 'local')
    call expect_slice(it, to, info, side)
    call prepare_reading(how, progress)
    if (agreed(it, a)) it%status = c_matrix_read_vector(a%handle, side_of(side), c_text(path), how%options, to%address)
    call it%finish(stat, errmsg)
  end subroutine

  ! Set-up. The reverse.
  subroutine write_vector(a, path, local, side, stat, errmsg)
    class(matrix_vectors), intent(in) :: a
    character(*), intent(in) :: path
    type(*), intent(in), target :: local(..)
    integer(int32), intent(in), optional :: side
    integer, intent(out), optional :: stat
    class(*), intent(inout), optional :: errmsg
    type(attempt) :: it
    type(c_matrix_info) :: info
    type(array) :: from
    call start(it, 'mpimgr_matrix_write_vector', a, info)
    from = it%reads(local, 'local')
    call expect_slice(it, from, info, side)
    if (agreed(it, a)) it%status = c_matrix_write_vector(a%handle, side_of(side), from%address, c_text(path))
    call it%finish(stat, errmsg)
  end subroutine

end module
