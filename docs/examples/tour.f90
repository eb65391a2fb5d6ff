! Communication from Fortran: reductions, sections, results of unknown size, requests, types, ops and errors.
module particles
  use, intrinsic :: iso_c_binding
  use, intrinsic :: iso_fortran_env, only: int64, real64
  implicit none

  type, bind(c) :: particle
    real(c_double) :: mass
    integer(c_int) :: id
  end type

contains

  subroutine heavier(in, inout, count)
    type(c_ptr), intent(in) :: in, inout
    integer(int64), intent(in) :: count
    type(particle), pointer :: a(:), b(:)
    call c_f_pointer(in, a, [count])
    call c_f_pointer(inout, b, [count])
    where (a%mass >= b%mass) b = a
  end subroutine

end module

program tour
  use mpimgr
  use particles
  implicit none
  type(mpimgr_comm) :: world
  type(mpimgr_request) :: requests(2)
  type(mpimgr_type) :: particle_type
  type(mpimgr_op) :: heaviest
  type(particle), target :: p
  integer, allocatable :: everyones(:)
  integer, asynchronous :: outgoing(3), incoming(3)
  integer :: me, ranks, left, right, total, grid(6, 2), i, stat
  real(real64) :: residual
  character(200) :: message

  call mpimgr_init()
  world = mpimgr_comm_world()
  me = world%rank()
  ranks = world%size()
  left = modulo(me - 1, ranks)
  right = modulo(me + 1, ranks)
  residual = me
  grid = me

  call world%allreduce(residual, MPIMGR_SUM)            ! in place
  call world%allreduce(total, MPIMGR_MAX, from=me + 1)  ! from another value
  call world%bcast(grid(1:6:2, :), root=ranks - 1)      ! any section
  if (nint(residual) /= ranks * (ranks - 1) / 2 .or. total /= ranks) error stop 'allreduce'
  if (any(grid(1:6:2, :) /= ranks - 1) .or. any(grid(2:6:2, :) /= me)) error stop 'bcast'

  call world%allgatherv_alloc([(me, i=1, me)], everyones)
  if (size(everyones) /= ranks * (ranks - 1) / 2) error stop 'allgatherv_alloc'
  deallocate (everyones)

  outgoing = me
  requests(1) = world%irecv(incoming, source=left)
  requests(2) = world%isend(outgoing, destination=right)
  call mpimgr_wait_all(requests)
  if (any(incoming /= left)) error stop 'irecv'

  p = particle(mass=me + 0.5_c_double, id=me)
  particle_type = mpimgr_type_struct(p, [mpimgr_field_of(p%mass), mpimgr_field_of(p%id)])
  heaviest = mpimgr_op_create(heavier, particle_type)
  call world%allreduce(p, heaviest)
  if (p%id /= ranks - 1) error stop 'a user op'
  call heaviest%free()
  call particle_type%free()

  call world%allreduce(outgoing, MPIMGR_SUM, from=grid, stat=stat, errmsg=message)
  if (stat /= MPIMGR_ERR_ARGUMENT) error stop 'a wrong length'
  if (me == 0) print '(a)', trim(message)

  call world%free()
  call mpimgr_finalize()
end program
