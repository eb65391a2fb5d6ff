! A heavy fluid sinks into a light one (the Rayleigh-Taylor instability), by a variable-density projection method.
!
!   flow [CELLS [END_TIME [NAME]]]
!
! The box is 1 wide and periodic in x, and 2 high between walls. Density and pressure lie in the cells, u on their
! left faces, and v on their lower ones. After each quarter of the run it saves its state, as NAME-1.vtkhdf to
! NAME-4.vtkhdf. Then it restarts from the third.
program flow
  use, intrinsic :: iso_fortran_env, only: real64
  use mpimgr
  implicit none
  integer, parameter :: offsets(2, 5) = reshape([0, 0, -1, 0, 1, 0, 0, -1, 0, 1], [2, 5])
  real(real64), parameter :: light = 1, heavy = 3, gravity = 1, pi = acos(-1.0_real64)
  type(mpimgr_comm) :: world
  type(mpimgr_domain) :: cells, faces
  type(mpimgr_matrix) :: a
  type(mpimgr_solver) :: solver
  type(mpimgr_state) :: state
  real(real64), allocatable, target :: rho(:, :), p(:, :), u(:, :), v(:, :)
  real(real64), allocatable :: source(:, :), weights(:, :, :), straight(:, :)
  real(real64) :: h, dt, end_time, mass, height, divergence
  integer :: n(2), lo(2), hi(2), face_lo(2), face_hi(2), steps, step, i, j, stat
  character(4096) :: text, name

  call mpimgr_init()
  world = mpimgr_comm_world()
  n = 16
  end_time = 1.5_real64
  call get_command_argument(1, text)
  if (text /= '') read (text, *) n(1)
  call get_command_argument(2, text)
  if (text /= '') read (text, *) end_time
  call get_command_argument(3, name)
  if (name == '') write (name, '(a, i0)') 'flow-on-', world%size()
  n(2) = 2 * n(1)
  h = 1.0_real64 / n(1)
  dt = h / 4
  steps = 4 * max(nint(end_time / dt / 4), 1)

  cells = mpimgr_domain_create(world, n, halo=2, periodic=[.true., .false.], corners=.true.)
  faces = mpimgr_domain_create(world, n + [0, 1], halo=2, periodic=[.true., .false.], corners=.true., like=cells)
  call cells%box(lo, hi)
  call faces%box(face_lo, face_hi)
  allocate (rho(lo(1) - 2:hi(1) + 2, lo(2) - 2:hi(2) + 2), source=0.0_real64)
  allocate (p, u, source, source=rho)
  allocate (v(face_lo(1) - 2:face_hi(1) + 2, face_lo(2) - 2:face_hi(2) + 2), source=0.0_real64)
  allocate (weights(5, lo(1):hi(1), lo(2):hi(2)))
  do concurrent(j=lo(2):hi(2), i=lo(1):hi(1))
    rho(i, j) = light + (heavy - light) * (1 + tanh(((j - 0.5) * h - 1 - cos(2 * pi * (i - 0.5) * h) / 10) / h)) / 2
  end do
  call fill_halos()
  mass = moment(0)
  height = moment(1) / mass

  call set_weights()
  a = cells%stencil_matrix(offsets, weights)
  solver = mpimgr_solver_create(a, preconditioner=MPIMGR_PRECONDITIONER_MULTIGRID, null_space=MPIMGR_NULL_SPACE_CONSTANT)

  state = mpimgr_state_create()
  call state%add_field('density', rho)
  call state%add_field('pressure', p)
  call state%add_field('u', u)
  call state%add_field('v', v, domain=faces)

  do step = 1, steps
    call advance()
    if (mod(4 * step, steps) /= 0) cycle
    call state%set_integer('step', step)
    call state%set_real('time', step * dt)
    call cells%save(path(4 * step / steps), state, spacing=[h, h], stat=stat, errmsg=text)
  end do
  call require(abs(moment(0) / mass - 1) < 1e-12_real64, 'the mass is kept')
  call require(moment(1) / mass < height - 0.005_real64, 'the heavy fluid sinks')
  associate (inside => rho(lo(1):hi(1), lo(2):hi(2)))
    call require(all(inside > light - 1e-3_real64 .and. inside < heavy + 1e-3_real64), 'the density stays in its range')
  end associate
  divergence = 0
  do j = lo(2), hi(2)
    divergence = max(divergence, maxval(abs([(outflow(i, j), i=lo(1), hi(1))])))
  end do
  call require(divergence < 1e-7_real64, 'the flow has no divergence')
  height = height - moment(1) / mass
  if (world%rank() == 0) print '(a, f6.4, a, i0, a)', 'The centre of mass fell by ', height, ' in ', steps, ' steps.'

  if (stat == MPIMGR_ERR_UNSUPPORTED) then
    if (world%rank() == 0) print '(2a)', '[  SKIPPED ] The restart: ', trim(text)
  else
    call require(stat == MPIMGR_OK, trim(text))
    straight = rho
    call cells%load(path(3), state)
    call fill_halos()
    do step = int(state%get_integer('step')) + 1, steps
      call advance()
    end do
    call require(all(abs(rho - straight) < 1e-5_real64), 'a restart gives the same flow')
    deallocate (straight)
  end if

  call state%free()
  deallocate (rho, p, u, v, source, weights)
  call solver%free()
  call a%free()
  call faces%free()
  call cells%free()
  call world%free()
  call mpimgr_finalize()

contains

  subroutine advance()
    call transport()
    call fill_halos()
    ! The pressure takes the divergence out of the velocity: -div(grad(p) / rho) = -div(velocity) / dt.
    do concurrent(j=lo(2):hi(2), i=lo(1):hi(1))
      source(i, j) = -outflow(i, j) * h / dt
    end do
    call set_weights()
    call a%refill(weights)
    call cells%solve(solver, source, p)
    call cells%halo(p)
    do concurrent(j=lo(2):hi(2), i=lo(1):hi(1))
      u(i, j) = u(i, j) + dt / h * weights(2, i, j) * (p(i, j) - p(i - 1, j))
      v(i, j) = v(i, j) + dt / h * weights(4, i, j) * (p(i, j) - p(i, j - 1))
    end do
    call fill_halos()
  end subroutine

  ! For each neighbour, -1 / rho on the face between. Nothing passes through a wall.
  subroutine set_weights()
    integer :: k
    do concurrent(j=lo(2):hi(2), i=lo(1):hi(1), k=2:5)
      weights(k, i, j) = -2 / (rho(i, j) + rho(i + offsets(1, k), j + offsets(2, k)))
      if (j + offsets(2, k) < 1 .or. j + offsets(2, k) > n(2)) weights(k, i, j) = 0
    end do
    weights(1, :, :) = -sum(weights(2:, :, :), 1)
  end subroutine

  ! The flow carries the density and itself, and gravity pulls.
  subroutine transport()
    real(real64) :: change(3, lo(1):hi(1), lo(2):hi(2))
    do concurrent(j=lo(2):hi(2), i=lo(1):hi(1))
      change(1, i, j) = net(rho(i - 2:i + 2, j), u(i, j), u(i + 1, j)) + net(rho(i, j - 2:j + 2), v(i, j), v(i, j + 1))
      change(2, i, j) = net(u(i - 2:i + 2, j), sum(u(i - 1:i, j)) / 2, sum(u(i:i + 1, j)) / 2) + &
                        net(u(i, j - 2:j + 2), sum(v(i - 1:i, j)) / 2, sum(v(i - 1:i, j + 1)) / 2)
      change(3, i, j) = net(v(i - 2:i + 2, j), sum(u(i, j - 1:j)) / 2, sum(u(i + 1, j - 1:j)) / 2) + &
                        net(v(i, j - 2:j + 2), sum(v(i, j - 1:j)) / 2, sum(v(i, j:j + 1)) / 2) - gravity * dt
    end do
    do concurrent(j=lo(2):hi(2), i=lo(1):hi(1))
      rho(i, j) = rho(i, j) + change(1, i, j)
      u(i, j) = u(i, j) + change(2, i, j)
      if (j > 1) v(i, j) = v(i, j) + change(3, i, j)
    end do
  end subroutine

  ! What the middle one of five values gains in a step, with those speeds on its two faces.
  pure real(real64) function net(q, below, above)
    real(real64), intent(in) :: q(5), below, above
    net = dt / h * (below * on_face(q(1:4), below) - above * on_face(q(2:5), above))
  end function

  ! The value between q(2) and q(3), from upstream, with van Leer's limited slope.
  pure real(real64) function on_face(q, speed)
    real(real64), intent(in) :: q(4), speed
    real(real64) :: along(3), behind, ahead
    along = merge(q(1:3), q(4:2:-1), speed > 0)
    behind = along(2) - along(1)
    ahead = along(3) - along(2)
    on_face = along(2)
    if (behind * ahead > 0) on_face = on_face + (1 - abs(speed) * dt / h) * behind * ahead / (behind + ahead)
  end function

  pure real(real64) function outflow(i, j)
    integer, intent(in) :: i, j
    outflow = u(i + 1, j) - u(i, j) + v(i, j + 1) - v(i, j)
  end function

  ! Past a wall, the density and u are those of the cell beside it.
  subroutine fill_halos()
    call cells%halo(rho, u)
    call faces%halo(v)
    do j = lo(2) - 2, hi(2) + 2
      rho(:, j) = rho(:, min(max(j, 1), n(2)))
      u(:, j) = u(:, min(max(j, 1), n(2)))
    end do
  end subroutine

  ! The sum of the density times that power of the height.
  real(real64) function moment(power)
    integer, intent(in) :: power
    call world%exact_sum([((rho(i, j) * ((j - 0.5) * h)**power, i=lo(1), hi(1)), j=lo(2), hi(2))], moment)
  end function

  function path(quarter)
    integer, intent(in) :: quarter
    character(:), allocatable :: path
    path = trim(name) // '-' // achar(iachar('0') + quarter) // '.vtkhdf'
  end function

  subroutine require(holds, what)
    logical, intent(in) :: holds
    character(*), intent(in) :: what
    if (.not. holds) error stop 'This check failed: ' // what
  end subroutine

end program
