! Types and ops, as distinct derived types so that neither can be taken for a rank or a tag.
module mpimgr_f_ids
  use, intrinsic :: iso_fortran_env, only: int32, int64
  use mpimgr_f_c
  use mpimgr_f_errors
  implicit none
  private

  ! `id` is C's mpimgr_type. All its procedures are local.
  type, public :: mpimgr_type
    integer(int32) :: id = 0
  contains
    procedure :: size => type_size, extent => type_extent, name => type_name, free => type_free
    procedure, private :: same_type, other_type
    generic :: operator(==) => same_type
    generic :: operator(/=) => other_type
  end type

  ! `id` is C's mpimgr_op. Calls with a user op take its `type` unless they are given one.
  type, public :: mpimgr_op
    integer(int32) :: id = 0
    type(mpimgr_type) :: type = mpimgr_type()
  contains
    procedure :: name => op_name, free => op_free
    procedure, private :: same_op, other_op
    generic :: operator(==) => same_op
    generic :: operator(/=) => other_op
  end type

contains

  ! The bytes of data in one element, without gaps.
  integer(int64) function type_size(type, stat, errmsg) result(bytes)
    class(mpimgr_type), intent(in) :: type
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    bytes = 0
    call report(c_type_size(type%id, bytes), stat, errmsg)
  end function

  ! The bytes from one element to the next.
  integer(int64) function type_extent(type, stat, errmsg) result(bytes)
    class(mpimgr_type), intent(in) :: type
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    bytes = 0
    call report(c_type_extent(type%id, bytes), stat, errmsg)
  end function

  function type_name(type, stat, errmsg) result(name)
    class(mpimgr_type), intent(in) :: type
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    character(:), allocatable :: name
    type(c_ptr) :: text
    text = c_null_ptr
    call report(c_type_name(type%id, text), stat, errmsg)
    name = f_text(text)
  end function

  subroutine type_free(type, stat, errmsg)
    class(mpimgr_type), intent(inout) :: type
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call report(c_type_free(type%id), stat, errmsg)
  end subroutine

  function op_name(op, stat, errmsg) result(name)
    class(mpimgr_op), intent(in) :: op
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    character(:), allocatable :: name
    type(c_ptr) :: text
    text = c_null_ptr
    call report(c_op_name(op%id, text), stat, errmsg)
    name = f_text(text)
  end function

  subroutine op_free(op, stat, errmsg)
    class(mpimgr_op), intent(inout) :: op
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call report(c_op_free(op%id), stat, errmsg)
  end subroutine

  elemental logical function same_type(a, b)
    class(mpimgr_type), intent(in) :: a, b
    same_type = a%id == b%id
  end function

  elemental logical function other_type(a, b)
    class(mpimgr_type), intent(in) :: a, b
    other_type = a%id /= b%id
  end function

  elemental logical function same_op(a, b)
    class(mpimgr_op), intent(in) :: a, b
    same_op = a%id == b%id
  end function

  elemental logical function other_op(a, b)
    class(mpimgr_op), intent(in) :: a, b
    other_op = a%id /= b%id
  end function

end module
