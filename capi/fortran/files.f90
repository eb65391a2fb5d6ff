! What the readers of Matrix Market files share. c/file.h has the contracts.
module mpimgr_f_files
  use, intrinsic :: iso_fortran_env, only: int32, int64
  use mpimgr_f_c
  use mpimgr_f_errors
  use mpimgr_f_ids
  implicit none
  private
  public :: mpimgr_file_get_info, mpimgr_progress_function, prepare_reading

  type, public :: mpimgr_file_info
    integer(int64) :: rows = 0, cols = 0, entries = 0
    integer(int32) :: field = 0, symmetry = 0
    logical :: dense = .false.
    type(mpimgr_type) :: value_type
  end type

  abstract interface
    ! Hears that `done` of the file's `total` bytes have been read.
    subroutine mpimgr_progress_function(done, total)
      import
      integer(int64), intent(in) :: done, total
    end subroutine
  end interface

  ! C's options, and their context.
  type, public :: reading
    type(c_read_options) :: options
    procedure(mpimgr_progress_function), pointer, nopass :: progress => null()
  end type

contains

  ! Local. What the file's first lines say.
  type(mpimgr_file_info) function mpimgr_file_get_info(path, stat, errmsg) result(info)
    character(*), intent(in) :: path
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_file_info) :: found
    call report(c_file_get_info(c_text(path), found), stat, errmsg)
    info = mpimgr_file_info(found%rows, found%cols, found%entries, found%field, found%symmetry, found%dense /= 0, &
                            mpimgr_type(found%value_type))
  end function

  subroutine prepare_reading(how, progress)
    type(reading), intent(out), target :: how
    procedure(mpimgr_progress_function), optional :: progress
    if (.not. present(progress)) return
    how%progress => progress
    how%options%progress = c_funloc(run_progress)
    how%options%progress_context = c_loc(how)
  end subroutine

  subroutine run_progress(done, total, context) bind(c, name='')
    type(c_ptr), value :: context
    integer(c_int64_t), value :: done, total
    type(reading), pointer :: how
    call c_f_pointer(context, how)
    call how%progress(done, total)
  end subroutine

end module
