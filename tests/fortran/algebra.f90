! Products, sums, transposes and parts of matrices.
module algebra_tests
  use checks
  implicit none
  private
  public :: test_algebra

contains

  ! Whether the matrix has these entries, by its product with (1, 10, 100).
  logical function holds(a, dense)
    type(mpimgr_matrix), intent(in) :: a
    integer, intent(in) :: dense(:, :)
    real(real64) :: x(3), expected(size(dense, 1))
    real(real64), allocatable :: y(:)
    allocate (y(a%local_rows()))
    x = [1, 10, 100]
    expected = matmul(dense, x(:size(dense, 2)))
    call a%multiply(x(a%owned(MPIMGR_COLS)), y)
    holds = all(y == expected(a%owned()))
  end function

  subroutine test_algebra()
    integer, parameter :: d(3, 3) = reshape([1, 0, 4, 2, 3, 0, 0, 0, 0], [3, 3])
    integer, parameter :: rows(4) = [1, 3, 1, 2], cols(4) = [1, 1, 2, 2]
    real(real64), parameter :: values(4) = [1, 4, 2, 3]
    type(mpimgr_matrix) :: a, b, t, p, s, part
    integer :: n
    n = merge(4, 0, me == last)
    a = mpimgr_matrix_assemble(world, 3, 3, rows(:n), cols(:n), values(:n), strategy=MPIMGR_PARTITION_ENTRIES)
    b = mpimgr_matrix_assemble(world, 3, 3, rows(:n), cols(:n), 2 * values(:n), like=a)
    call check(a%owners_key() == b%owners_key(), 'like takes the owners')
    t = a%transpose()
    p = mpimgr_matrix_product(t, a)
    call check(holds(p, matmul(transpose(d), d)), 'a product with a transpose')
    call p%set_product(t, b)
    call check(holds(p, 2 * matmul(transpose(d), d)), 'new values for a product')
    s = mpimgr_matrix_sum(2d0, a, -1d0, t)
    call check(holds(s, 2 * d - transpose(d)), 'a sum')
    call s%set_sum(1d0, b, 3d0, t)
    call check(holds(s, 2 * d + 3 * transpose(d)), 'new values for a sum')
    call s%set_sum(1d0, t, 3d0, t, stat, message)
    call refused('a has another pattern', MPIMGR_ERR_ARGUMENT)
    part = a%submatrix(a%owned() /= 2, a%owned(MPIMGR_COLS) /= 3)
    call check(holds(part, d([1, 3], 1:2)), 'a submatrix')
    call a%scale(left=real(a%owned(), real64))
    call a%add_diagonal(real(a%owned(), real64))
    call check(holds(a, reshape([2, 0, 12, 2, 8, 0, 0, 0, 3], [3, 3])), 'scaled rows, and a diagonal')
    call t%free()
    t = b%adjoint()
    call check(holds(t, 2 * transpose(d)), 'an adjoint')
    call a%free()
    call b%free()
    call t%free()
    call p%free()
    call s%free()
    call part%free()
  end subroutine

end module
