! The last rank ends the job, in the way that the argument names, while the others wait for it.
program stops
  use mpimgr
  implicit none
  type(mpimgr_comm) :: world, never_made
  character(8) :: way
  integer :: x(3)
  call get_command_argument(1, way)
  call mpimgr_init()
  world = mpimgr_comm_world()
  x = 0
  if (world%rank() == world%size() - 1) then
    select case (way)
    case ('length')
      call world%allreduce(x, MPIMGR_SUM, from=[1, 2])
    case ('printing')
      print *, never_made%rank()
    case ('abort')
      call mpimgr_abort(7)
    case ('abandon')
      call mpimgr_abandon()
      stop
    end select
  end if
  call world%barrier()
  print '(a)', 'went on'
  call mpimgr_finalize()
end program
