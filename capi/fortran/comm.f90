! The communicator, and the calls that make one. c/comm.h has the contracts.
!
! These are collective set-up calls, but for mpimgr_comm_self. The caller frees the result.
module mpimgr_f_comm
  use mpimgr_f_attempts
  use mpimgr_f_c
  use mpimgr_f_errors
  use mpimgr_f_results
  implicit none
  private
  public :: mpimgr_comm_world, mpimgr_comm_self, mpimgr_comm_from_native

  type, public, extends(comm_results) :: mpimgr_comm
  contains
    procedure :: dup, split, split_by_node, subgroup, cartesian
  end type

contains

  ! All ranks of the job.
  type(mpimgr_comm) function mpimgr_comm_world(stat, errmsg) result(made)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call report(c_comm_world(made%handle), stat, errmsg)
  end function

  ! This rank alone.
  type(mpimgr_comm) function mpimgr_comm_self(stat, errmsg) result(made)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call report(c_comm_self(made%handle), stat, errmsg)
  end function

  ! A duplicate of MPI's communicator: the integer of `use mpi`, or the type(MPI_Comm) of mpi_f08.
  type(mpimgr_comm) function mpimgr_comm_from_native(native_comm, stat, errmsg) result(made)
    type(*), intent(in), target :: native_comm(..)
    integer, intent(out), optional :: stat
    class(*), intent(inout), optional :: errmsg
    type(attempt) :: it
    integer(int32), pointer :: handle
    it = attempt('mpimgr_comm_from_native')
    handle => it%native_handle(native_comm, 'native_comm')
    if (it%ready()) it%status = c_comm_from_native(handle, made%handle)
    call it%finish(stat, errmsg)
  end function

  type(mpimgr_comm) function dup(comm, stat, errmsg) result(made)
    class(mpimgr_comm), intent(in) :: comm
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call report(c_comm_dup(comm%handle, made%handle), stat, errmsg)
  end function

  ! The ranks of this color, ordered by key and then by rank. MPIMGR_NO_COLOR gives a null communicator.
  type(mpimgr_comm) function split(comm, color, key, stat, errmsg) result(made)
    class(mpimgr_comm), intent(in) :: comm
    integer(int32), intent(in) :: color
    integer(int32), intent(in), optional :: key
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call report(c_comm_split(comm%handle, color, or_else(key, 0), made%handle), stat, errmsg)
  end function

  type(mpimgr_comm) function split_by_node(comm, stat, errmsg) result(made)
    class(mpimgr_comm), intent(in) :: comm
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call report(c_comm_split_by_node(comm%handle, made%handle), stat, errmsg)
  end function

  ! The ranks listed, in that order; the others get a null communicator.
  type(mpimgr_comm) function subgroup(comm, ranks, stat, errmsg) result(made)
    class(mpimgr_comm), intent(in) :: comm
    integer(int32), intent(in) :: ranks(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call report(c_comm_subgroup(comm%handle, ranks, size(ranks, kind=int32), made%handle), stat, errmsg)
  end function

  ! A grid in which, as in MPI, the last coordinate runs fastest. A 0 in `shape` is chosen to fit.
  type(mpimgr_comm) function cartesian(comm, shape, periodic, stat, errmsg) result(made)
    class(mpimgr_comm), intent(in) :: comm
    integer(int32), intent(in) :: shape(:)
    logical, intent(in), optional :: periodic(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(attempt) :: it
    integer(int32), allocatable :: flags(:)
    it = attempt('mpimgr_comm_cartesian')
    if (present(periodic)) then
      call it%expect_length('periodic', size(periodic, kind=int64), size(shape, kind=int64))
      flags = merge(1, 0, periodic)
    end if
    if (it%agreed(comm%handle)) then
      it%status = c_comm_cartesian(comm%handle, size(shape, kind=int32), shape, flags, made%handle)
    end if
    call it%finish(stat, errmsg)
  end function

end module
