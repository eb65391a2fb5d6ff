! Where an argument of any type and rank lies in memory. descriptors.cpp is the other half.
module mpimgr_f_layouts
  use, intrinsic :: iso_c_binding
  use, intrinsic :: iso_fortran_env, only: int8, int16, int32, int64, real32, real64
  use mpimgr_f_builtins
  use mpimgr_f_errors
  use mpimgr_f_ids
  implicit none
  private
  public :: copy, describe, is_temporary, layout, opaque_type, polymorphic_layout, release

  integer, parameter :: wide_kind = max(selected_char_kind('ISO_10646'), kind(' '))

  type, bind(c) :: layout
    type(c_ptr) :: address
    integer(c_int64_t) :: elements, element_bytes, stated_bytes
    integer(c_int32_t) :: type, contiguous, strides_lost, strings_are_right
  end type

  interface
    subroutine describe(x, found) bind(c, name='mpimgr_fortran_describe')
      import
      type(*), intent(in), target :: x(..)
      type(layout), intent(out) :: found
    end subroutine
    integer(c_int32_t) function mpimgr_fortran_is_temporary(x)
      import
      type(*), intent(in), target :: x(..)
    end function
    type(c_ptr) function copy(x, bytes, written, copies) bind(c, name='mpimgr_fortran_copy')
      import
      type(*), intent(in), target :: x(..)
      integer(c_int64_t), value :: bytes
      integer(c_int32_t), value :: written
      type(c_ptr), intent(inout) :: copies
    end function
    subroutine release(copies, succeeded) bind(c, name='mpimgr_fortran_release')
      import
      type(c_ptr), value :: copies
      integer(c_int32_t), value :: succeeded
    end subroutine
    integer(c_int32_t) function opaque_type(bytes, type) bind(c, name='mpimgr_fortran_opaque_type')
      import
      integer(c_int64_t), value :: bytes
      integer(c_int32_t), intent(inout) :: type
    end function
  end interface

contains

  logical function is_temporary(x)
    type(*), intent(in), target :: x(..)
    is_temporary = mpimgr_fortran_is_temporary(x) /= 0
  end function

  ! element_bytes is negative if it cannot be found.
  type(layout) function polymorphic_layout(x) result(found)
    class(*), intent(in), target :: x(..)
    integer(int64) :: element_bytes
    integer(int32) :: builtin
    builtin = builtin_of(x)
    element_bytes = storage_size(x, int64) / 8
    if (builtin == MPIMGR_CHAR%id) element_bytes = length_of(x)
    if (builtin == 0 .and. is_a(x, char(0, wide_kind))) element_bytes = -1
    call describe_borrowed(x, element_bytes, builtin, found)
  end function

  ! Coming from class(*), gfortran 12 describes particles%mass with the address and element size of particles,
  ! and an array of a derived type with strides that only is_contiguous reads rightly. It leaves
  ! the strides unset, as zero or any old value, in an array that was allocated by assigning it the result of
  ! reshape or spread.
  subroutine describe_borrowed(x, element_bytes, builtin, found)
    type(*), intent(in), target :: x(..)
    integer(int64), intent(in) :: element_bytes
    integer(int32), intent(in) :: builtin
    type(layout), intent(out) :: found
    call describe(x, found)
    if (builtin == 0 .or. found%strides_lost /= 0) found%contiguous = flag(is_contiguous(x))
    if (rank(x) > 0 .and. found%element_bytes /= element_bytes) found%contiguous = 0
    found%element_bytes = element_bytes
    found%type = builtin
  end subroutine

  integer(int32) function builtin_of(x) result(id)
    class(*), intent(in) :: x(..)
    id = 0
    call try(0.0_real64, MPIMGR_FLOAT64)
    call try(0_int32, MPIMGR_INT32)
    call try(0_int64, MPIMGR_INT64)
    call try(0.0_real32, MPIMGR_FLOAT32)
    call try((0.0_real64, 0.0_real64), MPIMGR_COMPLEX128)
    call try((0.0_real32, 0.0_real32), MPIMGR_COMPLEX64)
    call try(0_int16, MPIMGR_INT16)
    call try(0_int8, MPIMGR_INT8)
    call try(' ', MPIMGR_CHAR)
    call try(.true._c_bool, MPIMGR_BOOL)
    call try(.true._int16, MPIMGR_INT16)
    call try(.true._int32, MPIMGR_LOGICAL)
    call try(.true._int64, MPIMGR_INT64)
  contains
    subroutine try(sample, type)
      class(*), intent(in) :: sample
      type(mpimgr_type), intent(in) :: type
      if (id /= 0) return
      if (same_type_as(x, sample)) id = type%id
    end subroutine
  end function

  logical function is_a(x, sample)
    class(*), intent(in) :: x(..), sample
    is_a = same_type_as(x, sample)
  end function

  ! The length of strings, which gfortran's storage_size leaves out; -1 above two dimensions.
  integer(int64) function length_of(x) result(length)
    class(*), intent(in) :: x(..)
    length = -1
    select rank (x)
    rank (0)
      select type (x)
      type is (character(*))
        length = len(x, int64)
      end select
    rank (1)
      select type (x)
      type is (character(*))
        length = len(x, int64)
      end select
    rank (2)
      select type (x)
      type is (character(*))
        length = len(x, int64)
      end select
    end select
  end function

end module
