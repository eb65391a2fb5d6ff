! Stencil matrices, ghost particles, moves in place and checkpoints of particles. docs/examples/flow.f90 has a grid's.
module checkpoint_tests
  use checks
  implicit none
  private
  public :: test_checkpoints

contains

  subroutine test_checkpoints()
    call multiply_by_a_stencil()
    call find_ghosts_in_a_ring()
    call move_particles_in_place()
    call restore_particles()
  end subroutine

  subroutine multiply_by_a_stencil()
    type(mpimgr_domain) :: domain
    type(mpimgr_matrix) :: a
    integer :: lo(2), hi(2), i, j
    real(real64), allocatable :: x(:), y(:), each(:, :, :)
    domain = mpimgr_domain_create(world, [3, ranks], periodic=[.true., .false.], ranks=[1, 0])
    call domain%box(lo, hi)
    x = [(i + 10.0_real64 * lo(2), i=1, 3)]
    y = x
    a = domain%stencil_matrix(reshape([1, 0, 0, -1], [2, 2]), [1.0_real64, 100.0_real64])
    call a%multiply(x, y)
    call check(all(y == cshift(x, 1) + merge(100 * (x - 10), 0 * x, me > 0)), 'a stencil wraps, and ends at a wall')
    each = reshape([((i * j, j=1, 0, -1), i=1, 3)] * 1.0_real64, [2, 3, 1])
    call a%refill(each)
    call a%multiply(x, y)
    call check(all(y == [1, 2, 3] * cshift(x, 1)), 'a refill takes coefficients for each cell')
    call a%free()
    a = domain%stencil_matrix(reshape([1, 0, 0, -1], [2, 2]), reshape(each, [3, 1, 2]), stat=stat, errmsg=message)
    call refused('coefficients has the shape (3, 1, 2)')
    call domain%free()
  end subroutine

  subroutine find_ghosts_in_a_ring()
    type(mpimgr_exchange) :: plan
    type(particle) :: mine(2)
    real(real64), allocatable :: ghosts(:, :)
    integer, allocatable :: destinations(:)
    integer :: ids(2)
    mine = [particle(me, [me + 0.125_real64, 5.0_real64]), particle(me, [me + 0.875_real64, 5.0_real64])]
    plan = mpimgr_exchange_from_points(world, mine, 0.3_real64, ghosts, [real(ranks, real64), 0.0_real64], 2, offset=8)
    call check(size(ghosts, 2) == 2, 'a rank has a ghost on each side')
    call check(minval(ghosts(1, :)) == me - 0.125 .and. maxval(ghosts(1, :)) == me + 1.125, 'ghosts are shifted')
    call plan%copy([me, me], ids)
    call check(all(ids == merge(left, right, ghosts(1, :) < me)), 'a copy brings the properties of ghosts')
    call plan%copy_points(reshape([mine(1)%place, mine(2)%place] + 1, [2, 2]), ghosts)
    call check(minval(ghosts(1, :)) == me + 0.875 .and. all(ghosts(2, :) == 6), 'ghosts follow their owners')
    call plan%free()
    call world%balance_strided_points(mine, 2, destinations, offset=8)
    call check(same(destinations, [me, me]), 'points inside a derived type are balanced')
    plan = mpimgr_exchange_from_points(world, mine, 1.0_real64, ghosts, dimensions=3, offset=8, stat=stat, errmsg=message)
    call refused('has 24 bytes, but the member has 24 from the offset 8')
  end subroutine

  subroutine move_particles_in_place()
    type(mpimgr_migration) :: plan
    type(particle), allocatable :: particles(:)
    particles = [particle(-1, [0, 0]), particle(me, [1, 2])]
    plan = mpimgr_migration_create(world, [me, 0])
    if (ranks > 1) then
      call plan%in_place(particles, stat=stat, errmsg=message)
      call refused('has room for 2 items on rank 0')
    end if
    particles = reshape(particles, [max(plan%arrived_count(), 2_int64)], pad=particles)
    call plan%in_place(particles)
    if (me == 0) call check(same(particles%id, upto(-1, last)), 'arrivals follow the items that stay')
    call plan%free()
  end subroutine

  subroutine restore_particles()
    character(*), parameter :: stem = 'fortran-particles-'
    type(mpimgr_state) :: state
    type(particle), target :: mine(me)
    real(real64), target :: spin(3, me)
    character(40) :: path
    write (path, '(a, i0, l1, a)') stem, ranks, checking(), '.vtkhdf'
    mine = particle(me, [me, -me])
    spin = me
    state = mpimgr_state_create()
    call state%add_field('id', mine, type=MPIMGR_INT32, offset=0)
    call state%add_field('spin', spin, components=3)
    call state%set_real('time', 0.5_real64)
    call mpimgr_points_save(world, path, mine, state, 2, offset=8, stat=stat, errmsg=message)
    if (stat == MPIMGR_ERR_UNSUPPORTED) then
      call skip('checkpoints: the build has no HDF5')
    else
      call check(stat == MPIMGR_OK, message)
      mine = particle(0, [0, 0])
      spin = 0
      call state%set_real('time', 0.0_real64)
      call mpimgr_points_load(world, path, mine, state, 2, offset=8)
      call check(all(mine%id == me) .and. all(mine%place(2) == -me) .and. all(spin == me), 'particles are restored')
      call check(state%get_real('time') == 0.5, 'numbers are restored')
      call mpimgr_mesh_save(world, path, spin, spread(MPIMGR_CELL_LINE, 1, min(me, 1)), pack([1, me], me > 0), state)
      call check(mpimgr_points_count(world, path) == (ranks * last / 2 + last - me) / ranks, 'a mesh has its points')
    end if
    call state%free()
  end subroutine

end module
