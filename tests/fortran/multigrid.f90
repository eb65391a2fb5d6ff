module multigrid_tests
  use checks
  implicit none
  private
  public :: test_multigrid

contains

  ! A beam of 25 x 5 x 5 nodes.
  subroutine test_multigrid()
    type(mpimgr_csr) :: whole
    type(mpimgr_matrix) :: k
    type(mpimgr_solver) :: solver
    type(mpimgr_convergence) :: plain, informed
    type(mpimgr_level_info) :: coarse
    integer(int64), allocatable :: nodes(:)
    real(real64), allocatable :: wanted(:), b(:), x(:)
    whole = mpimgr_csr_generate('beam', 4)
    k = mpimgr_matrix_scatter(world, whole, root=last, block_size=3)
    nodes = (k%owned() - 1) / 3
    nodes = nodes(1::3)
    wanted = sin(real(k%owned(), real64)**2)
    allocate (b(size(wanted)), x(size(wanted)), source=0d0)
    call k%multiply(wanted, b)
    solver = mpimgr_solver_create(k, preconditioner=MPIMGR_PRECONDITIONER_MULTIGRID, tolerance=1d-12)
    call solver%solve(b, x, plain)

    call k%set_coordinates(real(reshape([nodes / 25, mod(nodes / 5, 5_int64), mod(nodes, 5_int64)], &
                                        [3, size(nodes)], order=[2, 1]), real64))
    x = 0
    call solver%solve(b, x, informed)
    call check(all(abs(x - wanted) < 1d-6), 'multigrid solves for a beam')
    call check(3 * informed%iterations < 2 * plain%iterations, 'its coordinates save iterations')
    coarse = solver%level(1)
    call check(coarse%rows < 1875 / 4 .and. mod(coarse%rows, 6_int64) == 0, 'a coarse node has six rigid motions')
    call k%set_near_null_vectors(2, wanted, stat, message)
    call refused('vectors')
    call solver%free()
    call k%free()
    call whole%free()
  end subroutine

end module
