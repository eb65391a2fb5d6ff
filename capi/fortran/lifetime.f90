! Starting and ending the library, clocks and timers. c/init.h and c/profile.h have the contracts.
module mpimgr_f_lifetime
  use, intrinsic :: iso_fortran_env, only: int32, real64
  use mpimgr_f_c
  use mpimgr_f_errors
  implicit none
  private
  public :: mpimgr_init, mpimgr_finalize, mpimgr_abandon, mpimgr_abort, mpimgr_get_library_info
  public :: mpimgr_status_name, mpimgr_wall_time, mpimgr_timer_start, mpimgr_timer_stop

  type, public :: mpimgr_library_info
    character(:), allocatable :: version, mpi_vendor, mpi_version, mpi_standard, simd, features
    integer(int32) :: threads = 0, thread_level = 0
  end type

contains

  ! Collective if it starts MPI; local if it joins one that is running. Pairs of init and finalize nest.
  subroutine mpimgr_init(thread_level, check, timeout, profile, stat, errmsg)
    integer(int32), intent(in), optional :: thread_level
    logical, intent(in), optional :: check
    real(real64), intent(in), optional :: timeout
    character(*), intent(in), optional :: profile
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_init_options) :: options
    character(kind=c_char), allocatable, target :: text(:)
    call optional_text(profile, text)
    if (allocated(text)) options%profile = c_loc(text)
    if (present(timeout)) options%timeout = timeout
    options%check = flag(check)
    options%thread_level = or_else(thread_level, 0_int32)
    call report(c_init(options), stat, errmsg)
  end subroutine

  ! Ends a pair. The last one is collective if it ends MPI or reports a profile.
  subroutine mpimgr_finalize(stat, errmsg)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call report(c_finalize(), stat, errmsg)
  end subroutine

  ! Local. Ends a pair on a rank that gives up while others may be waiting for it.
  subroutine mpimgr_abandon(stat, errmsg)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call report(c_abandon(), stat, errmsg)
  end subroutine

  ! Local. Ends the whole job with that exit status, by default 1.
  subroutine mpimgr_abort(exit_status)
    integer(int32), intent(in), optional :: exit_status
    call report(c_abort(c_null_ptr, or_else(exit_status, 1_int32)))
  end subroutine

  ! Local. Describes the library and its MPI.
  function mpimgr_get_library_info(stat, errmsg) result(info)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(mpimgr_library_info) :: info
    type(c_library_info) :: found
    call report(c_get_library_info(found), stat, errmsg)
    info%version = f_text(found%version)
    info%mpi_vendor = f_text(found%mpi_vendor)
    info%mpi_version = f_text(found%mpi_version)
    info%mpi_standard = f_text(found%mpi_standard)
    info%simd = f_text(found%simd)
    info%features = f_text(found%features)
    info%threads = found%threads
    info%thread_level = found%thread_level
  end function

  ! Local. The name of a stat, such as 'MPIMGR_ERR_IO'.
  function mpimgr_status_name(status) result(name)
    integer, intent(in) :: status
    character(:), allocatable :: name
    name = f_text(c_status_name(int(status, int32)))
  end function

  ! Local. Seconds since a fixed moment.
  real(real64) function mpimgr_wall_time()
    mpimgr_wall_time = c_wall_time()
  end function

  ! Local. Starts a row of the profile, inside the timers that are running.
  subroutine mpimgr_timer_start(name, stat, errmsg)
    character(*), intent(in) :: name
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call report(c_timer_start(c_text(name)), stat, errmsg)
  end subroutine

  ! Local. Stops the innermost timer, which must have that name.
  subroutine mpimgr_timer_stop(name, stat, errmsg)
    character(*), intent(in) :: name
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call report(c_timer_stop(c_text(name)), stat, errmsg)
  end subroutine

end module
