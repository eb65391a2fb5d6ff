! A program that starts MPI itself, and hands mpimgr one of its communicators.
program host
  use mpi_f08
  use mpimgr
  implicit none
  type(mpimgr_comm) :: world
  type(MPI_Comm) :: inside
  integer :: ranks

  call MPI_Init()
  call mpimgr_init()
  world = mpimgr_comm_from_native(MPI_COMM_WORLD)
  call world%native(inside)
  call MPI_Comm_size(inside, ranks)
  if (ranks /= world%size()) error stop 'the sizes differ'
  call world%free()
  call mpimgr_finalize()
  call MPI_Finalize()
end program
