! The length of a single string that is given to a type(*) argument.
!
! gfortran describes a substring with its parent's length, and a literal or an expression as one int8 or as empty. But
! version 12 also appends the true length of each string to the call, as if the argument were character(*). The lengths
! therefore land in those of two spare character arguments, which the caller leaves out. A generic cannot tell strings
! apart instead, since type(*), dimension(..) matches every argument. flang describes a string rightly, and a
! compiler that does neither has its single strings refused.
module mpimgr_f_strings
  use, intrinsic :: iso_c_binding, only: c_null_ptr
  use, intrinsic :: iso_fortran_env, only: compiler_version, int64
  use mpimgr_f_builtins
  use mpimgr_f_layouts
  implicit none
  private
  public :: appends_lengths, could_be_wide, find_string_lengths

  ! The standard forbids asking for the length of an absent argument. It is done only under the compilers that need it,
  ! whose code for it is known.
  logical, parameter :: appends_lengths = any([index(compiler_version(), 'GCC version 12.'), &
                                               index(compiler_version(), 'GCC version 13.')] == 1)

contains

  ! Those of a call's two arrays. -1 stands for what is not a single string, and for
  ! one whose length this compiler does not pass. As a function, it would crash under gfortran 16 if an array is absent.
  subroutine find_string_lengths(lengths, spare, send, recv)
    type(*), intent(in), target, optional :: send(..), recv(..)
    integer(int64), intent(in) :: spare(2)
    integer(int64), intent(out) :: lengths(2)
    type(layout) :: sent, received
    logical :: single(2)
    sent = layout_of(send)
    received = layout_of(recv)
    single = [may_be_single(sent, send), may_be_single(received, recv)]
    lengths = -1
    if (single(1) .and. is_rightly_described(sent)) lengths(1) = sent%stated_bytes
    if (single(2) .and. is_rightly_described(received)) lengths(2) = received%stated_bytes
    if (all(spare == 0)) return
    ! An argument that is no string appends nothing, and nor does one that the caller has as type(*) itself.
    if (spare(2) > 0) then
      where (single) lengths = spare
    else if (received%type /= MPIMGR_CHAR%id) then
      if (single(1)) lengths(1) = spare(1)
    else if (sent%type == 0) then
      if (single(2)) lengths(2) = spare(1)
    end if
  end subroutine

  ! gfortran leaves the kind out too, and a wide character has four bytes. So a wide string of 2 characters looks like
  ! a substring of 2 in a plain string of 8. `length` is that from find_string_lengths.
  pure logical function could_be_wide(found, length)
    type(layout), intent(in) :: found
    integer(int64), intent(in) :: length
    could_be_wide = found%type == MPIMGR_CHAR%id .and. found%strings_are_right == 0 .and. length /= 0 .and. &
                    mod(found%stated_bytes, 4_int64) == 0 .and. &
                    (found%stated_bytes >= 4 * length .or. found%stated_bytes == 0)
  end function

  pure logical function is_rightly_described(found)
    type(layout), intent(in) :: found
    is_rightly_described = found%type == MPIMGR_CHAR%id .and. found%strings_are_right /= 0
  end function

  type(layout) function layout_of(x) result(found)
    type(*), intent(in), target, optional :: x(..)
    found = layout(c_null_ptr, 0, 0, 0, 0, 0, 0, 0)
    if (present(x)) call describe(x, found)
  end function

  pure logical function may_be_single(found, x)
    type(layout), intent(in) :: found
    type(*), intent(in), optional :: x(..)
    may_be_single = found%type == MPIMGR_CHAR%id .or. found%type == MPIMGR_INT8%id
    if (may_be_single) may_be_single = rank(x) == 0
  end function

end module
