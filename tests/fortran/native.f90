! A host that owns MPI, through both of its modules.
program native
  use checks
  implicit none
  type(mpimgr_comm) :: bad
  call start()
  call mpimgr_init()
  call set_world(mpimgr_comm_world())
  call integer_handles_cross_both_ways()
  call f08_handles_cross_both_ways()
  bad = mpimgr_comm_from_native(1.0, stat, message)
  call refused('native_comm is neither an integer nor a handle of mpi_f08')
  call world%free()
  call mpimgr_finalize()
  call finish()

contains

  subroutine start()
    use mpi_f08, only: MPI_Init
    call MPI_Init()
  end subroutine

  subroutine finish()
    use mpi_f08, only: MPI_Finalize, MPI_Finalized
    logical :: ended
    call MPI_Finalized(ended)
    call check(.not. ended, "mpimgr leaves the host's MPI running")
    call MPI_Finalize()
  end subroutine

  subroutine integer_handles_cross_both_ways()
    use mpi
    type(mpimgr_comm) :: half
    integer :: split, inside, relation, error
    call MPI_Comm_split(MPI_COMM_WORLD, mod(me, 2), 0, split, error)
    half = mpimgr_comm_from_native(split)
    call check(half%rank() == me / 2, 'a communicator of `use mpi`')
    call half%native(inside)
    call MPI_Comm_compare(split, inside, relation, error)
    call check(relation == MPI_CONGRUENT, 'the integer inside')
    call MPI_Comm_free(split, error)
    call half%free()
  end subroutine

  subroutine f08_handles_cross_both_ways()
    use mpi_f08
    type(mpimgr_comm) :: half
    type(mpimgr_type) :: copied
    type(mpimgr_op) :: op
    type(MPI_Comm) :: split, inside
    type(MPI_Datatype) :: datatype
    type(MPI_Op) :: native_op
    integer :: x(2), y(2), bytes
    call MPI_Comm_split(MPI_COMM_WORLD, mod(me, 2), 0, split)
    half = mpimgr_comm_from_native(split)
    call check(half%rank() == me / 2, 'a communicator of mpi_f08')
    call MPI_Comm_free(split)
    call half%free()
    copied = mpimgr_type_from_native(MPI_INTEGER)
    op = mpimgr_op_from_native(MPI_SUM)
    x = [1, 2]
    call world%allreduce(x, op, type=copied)
    call check(same(x, [ranks, 2 * ranks]), "MPI's type and op in mpimgr")
    call copied%free()
    call op%free()
    call world%native(inside)
    call mpimgr_op_native(MPIMGR_MAX, MPIMGR_INT32, datatype, native_op)
    x = [me, -me]
    call MPI_Allreduce(x, y, 2, datatype, native_op, inside)
    call check(same(y, [last, 0]), "mpimgr's type and op in MPI")
    call mpimgr_type_native(MPIMGR_COMPLEX128, datatype)
    call MPI_Type_size(datatype, bytes)
    call check(bytes == 16, 'type_native')
  end subroutine

end program
