module solver_tests
  use checks
  implicit none
  private
  public :: test_solver

  integer, parameter :: n = 20
  type(mpimgr_matrix) :: stored
  logical :: failing = .false.

  ! y = factor A x, or with a solver, its x for the right-hand side.
  type, extends(mpimgr_apply_context) :: scaled
    real(real64) :: factor = 1
    type(mpimgr_solver), allocatable :: solver
  contains
    procedure :: apply => apply_scaled
  end type

  type, extends(mpimgr_monitor_context) :: counter
    integer(int64) :: heard = 0
  contains
    procedure :: monitor => count_iteration
  end type

contains

  subroutine test_solver()
    type(mpimgr_matrix) :: twice
    type(mpimgr_solver) :: solver
    type(mpimgr_convergence) :: convergence
    real(real64), allocatable :: b(:), x(:, :), expected(:)
    integer :: count, i
    count = merge(n, 0, me == last)
    stored = mpimgr_matrix_assemble(world, n, n, [upto(1, count), upto(2, count), upto(1, count - 1)], &
                                    [upto(1, count), upto(1, count - 1), upto(2, count)], &
                                    [(2d0, i=1, count), (-1d0, i=1, 2 * count - 2)])
    expected = stored%owned() * (n + 1 - stored%owned()) / 2d0
    allocate (b(size(expected)), source=1d0)
    allocate (x(2, size(expected)), source=0d0)

    solver = mpimgr_solver_create(stored, MPIMGR_METHOD_CG, tolerance=1d-12)
    call solver%solve(b, x(1, :), convergence)
    call check(all(abs(x(1, :) - expected) < 1d-9) .and. all(x(2, :) == 0), 'a solve fills a strided section')
    call check(convergence%method == MPIMGR_METHOD_CG .and. convergence%iterations == n / 2, 'and says how it went')
    call solver%solve(real(b), x(1, :), stat=stat, errmsg=message)
    call refused('b is float32, but must be float64')
    call solver%free()

    solver = mpimgr_solver_create(stored, method=MPIMGR_METHOD_GMRES, monitor=stop_at_three)
    call solver%solve(b, x(2, :), convergence, stat=stat, errmsg=message)
    call refused('the monitor stopped it', MPIMGR_ERR_CONVERGENCE)
    call check(convergence%iterations == 3 .and. all(x(2, :) > 0), 'a stopped solve returns its latest x')
    call solver%free()

    x(1, :) = huge(x)
    call stored%solve(b, x(1, :), convergence, tolerance=1d-12, preconditioner=MPIMGR_PRECONDITIONER_NONE)
    call check(all(abs(x(1, :) - expected) < 1d-9) .and. convergence%iterations == n / 2, 'one call starts from zero')
    call stored%solve(b, x(1, :), convergence, MPIMGR_METHOD_CG, max_iterations=2, full_precision=.true., stat=stat, &
                      errmsg=message)
    call refused('mpimgr_matrix_solve: ', MPIMGR_ERR_CONVERGENCE)
    call check(convergence%iterations == 2 .and. all(x(1, :) > 0), 'and returns its latest x')
    call stored%solve([b, (1d0, i=1, count)], x(1, :), stat=stat, errmsg=message)
    call refused('mpimgr_matrix_solve: b has')
    call stored%solve(b, x(1, :), restart=-1, stat=stat, errmsg=message)
    call refused('mpimgr_matrix_solve: restart is -1')

    twice = mpimgr_matrix_from_function(world, size(b), multiply_twice, diagonal=4 * b, hermitian=.true.)
    solver = mpimgr_solver_create(twice, precondition=halve)
    call solver%solve(b, x(2, :), convergence)
    call check(all(abs(2 * x(2, :) - expected) < 1d-6), 'a subroutine can be solved for')
    call check(convergence%preconditioner == MPIMGR_PRECONDITIONER_FUNCTION, 'and can precondition')
    failing = me == last
    call twice%multiply(b, x(1, :), stat=stat, errmsg=message)
    call refused('it returned 7', MPIMGR_ERR_CALLBACK)
    call solver%free()
    call twice%free()
    call test_parts(b, expected)
    call stored%free()
  end subroutine

  subroutine test_parts(b, expected)
    real(real64), intent(in) :: b(:), expected(:)
    type(scaled), target :: thrice, inner
    type(counter), target :: iterations
    type(mpimgr_matrix) :: a
    type(mpimgr_solver) :: solver
    type(mpimgr_convergence) :: convergence
    real(real64) :: x(size(b), 2)
    integer :: count, i
    x = 0
    solver = mpimgr_solver_create(stored, MPIMGR_METHOD_DIRECT)
    call solver%solve_several(2, reshape([b, -2 * b], shape(x)), x)
    call check(all(abs(x(:, 1) - expected) + abs(x(:, 2) + 2 * expected) < 1d-11), 'each column is solved')
    call solver%precondition(3 * b, x(:, 1))
    call check(all(abs(x(:, 1) - 3 * expected) < 1d-11), 'the factors can be applied alone')
    call solver%free()

    thrice%factor = 3
    inner%solver = mpimgr_solver_create(stored, MPIMGR_METHOD_CG, fixed_iterations=4)
    a = mpimgr_matrix_from_function(world, size(b), context=thrice)
    call a%solve(b, x(:, 1), convergence, precondition_context=inner, monitor_context=iterations)
    call check(all(abs(3 * x(:, 1) - expected) < 1d-5), 'callbacks reach their contexts')
    call check(iterations%heard == convergence%iterations .and. iterations%heard > 1, 'and can change them')
    call a%renew_diagonal(6 * b)
    call a%solve(b, x(:, 1), convergence, preconditioner_matrix=stored)
    call check(convergence%preconditioner == MPIMGR_PRECONDITIONER_FACTORS, 'another matrix can precondition')
    call a%solve(b, x(:, 1), precondition=halve, precondition_context=inner, stat=stat, errmsg=message)
    call refused('a procedure and a context are both given')
    call inner%solver%free()
    call a%free()

    count = merge(n, 0, me == last)
    a = mpimgr_matrix_assemble(world, n, n, [upto(1, count), upto(1, count)], &
                               [upto(1, count), (mod(i, n) + 1, i=1, count)], [(1d0, i=1, count), (-1d0, i=1, count)])
    call a%multiply(expected, x(:, 2))
    call a%solve(x(:, 2) + 5, x(:, 1), convergence, null_space=MPIMGR_NULL_SPACE_CONSTANT)
    call check(all(abs(x(:, 1) - expected + 38.5d0) < 1d-9) .and. convergence%removed > 0.5, 'x has no constant')
    call a%solve(x(:, 2) + 5, x(:, 1), null_vectors=b)
    call check(all(abs(x(:, 1) - expected + 38.5d0) < 1d-9), 'nor a part along a given null vector')
    call a%free()
  end subroutine

  subroutine apply_scaled(self, x, y, stat)
    class(scaled), intent(inout) :: self
    type(c_ptr), intent(in) :: x, y
    integer, intent(inout) :: stat
    real(real64), pointer :: from(:), to(:)
    call c_f_pointer(x, from, [stored%local_rows()])
    call c_f_pointer(y, to, [stored%local_rows()])
    to = 0
    if (allocated(self%solver)) call self%solver%solve(from, to, stat=stat)
    if (.not. allocated(self%solver)) call stored%apply(from, to, alpha=self%factor, stat=stat)
  end subroutine

  subroutine count_iteration(self, iteration, residual, stop)
    class(counter), intent(inout) :: self
    integer(int64), intent(in) :: iteration
    real(real64), intent(in) :: residual
    logical, intent(inout) :: stop
    self%heard = iteration
    stop = residual < 0
  end subroutine

  subroutine stop_at_three(iteration, residual, stop)
    integer(int64), intent(in) :: iteration
    real(real64), intent(in) :: residual
    logical, intent(inout) :: stop
    stop = me == last .and. iteration == 3 .and. residual > 0
  end subroutine

  subroutine multiply_twice(from, to, outcome)
    type(c_ptr), intent(in) :: from, to
    integer, intent(inout) :: outcome
    real(real64), pointer :: x(:), y(:)
    call c_f_pointer(from, x, [stored%local_rows()])
    call c_f_pointer(to, y, [stored%local_rows()])
    call stored%apply(x, y, alpha=2d0)
    if (failing) outcome = 7
  end subroutine

  subroutine halve(from, to, outcome)
    type(c_ptr), intent(in) :: from, to
    integer, intent(inout) :: outcome
    real(real64), pointer :: r(:), z(:)
    call c_f_pointer(from, r, [stored%local_rows()])
    call c_f_pointer(to, z, [stored%local_rows()])
    z = r / 2
    outcome = 0
  end subroutine

end module
