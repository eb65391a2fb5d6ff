! Conjugate gradients on the 5-point Laplacian of a square grid. Each rank builds its own rows.
!   gfortran cg.f90 $(pkg-config --cflags --libs mpimgr-fortran)
program cg
  use, intrinsic :: iso_fortran_env, only: int64, real64
  use mpimgr
  implicit none
  integer, parameter :: side = 40, unknowns = side * side
  type(mpimgr_comm) :: world
  type(mpimgr_matrix) :: a
  real(real64), allocatable :: solution(:), x(:), r(:), p(:), q(:)
  real(real64) :: rr, pq, next, error
  integer :: step

  call mpimgr_init()
  world = mpimgr_comm_world()
  a = laplacian()

  ! The right-hand side of a known solution. With x = 0 it is the first residual.
  allocate (x(a%local_rows()), source=0.0_real64)
  allocate (solution, r, p, q, mold=x)
  solution(:) = 1 + mod(a%owned(), 7_int64) / 8.0_real64
  call a%multiply(solution, r)
  p(:) = r

  call a%dot(r, r, rr)
  do step = 1, 500
    call a%multiply(p, q)
    call a%dot(p, q, pq)
    x(:) = x + rr / pq * p
    r(:) = r - rr / pq * q
    call a%dot(r, r, next)
    p(:) = r + next / rr * p
    rr = next
    if (rr < 1e-22_real64) exit
  end do

  error = a%norm(x - solution)
  if (world%rank() == 0) print '(i0, a, es9.2)', step, ' steps, error', error
  deallocate (solution, x, r, p, q)
  call a%free()
  call world%free()
  call mpimgr_finalize()
  if (.not. error < 1e-8_real64) error stop 'the solution is wrong'

contains

  function laplacian() result(matrix)
    type(mpimgr_matrix) :: matrix
    type(mpimgr_csr) :: mine
    integer, allocatable, target :: offsets(:), columns(:)
    real(real64), allocatable, target :: values(:)
    integer :: first, rows, i, k, n, near(5)
    logical :: inside(5)

    first = unknowns * world%rank() / world%size()
    rows = unknowns * (world%rank() + 1) / world%size() - first
    allocate (offsets(rows + 1), columns(5 * rows), values(5 * rows))
    n = 0
    offsets(1) = 1
    do i = first + 1, first + rows
      near = [i - side, i - 1, i, i + 1, i + side]
      inside = [i > side, mod(i, side) /= 1, .true., mod(i, side) /= 0, i <= unknowns - side]
      do k = 1, 5
        if (.not. inside(k)) cycle
        n = n + 1
        columns(n) = near(k)
        values(n) = merge(4, -1, near(k) == i)
      end do
      offsets(i - first + 1) = n + 1
    end do

    mine = mpimgr_csr_wrap(unknowns, offsets, columns(:n), values(:n))
    matrix = mpimgr_matrix_from_rows(world, mine, reproducible=.true.)
    call mine%free()
  end function

end program
