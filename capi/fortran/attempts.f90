! One call in progress: it turns arguments into addresses, counts and types.
!
!   it = attempt('mpimgr_bcast')
!   d = it%writes(data, 'data', type)
!   if (it%ready_for(comm%handle)) it%status = c_bcast(comm%handle, d%address, d%count, d%type, root)
!   call it%finish(stat, errmsg)
module mpimgr_f_attempts
  use, intrinsic :: iso_fortran_env, only: int8, int16, int32, int64, real32, real64
  use mpimgr_f_builtins
  use mpimgr_f_c
  use mpimgr_f_constants
  use mpimgr_f_errors
  use mpimgr_f_ids
  use mpimgr_f_layouts
  use mpimgr_f_numbers
  use mpimgr_f_strings
  implicit none
  private
  public :: array, attempt, int8, int16, int32, int64, real32, real64, type_text

  integer, parameter :: input = 1, output = 2, kept = 3

  ! An argument as C wants it. One that is absent or bad has type 0.
  type :: array
    type(c_ptr) :: address = c_null_ptr  ! Null if it is empty, so that it cannot pass for "in place".
    integer(int64) :: count = 0, bytes = 0
    integer(int32) :: type = 0
    character(20) :: name = ''
    logical :: is_single_string = .false., could_be_wide = .false.
  end type

  type, extends(attempt_numbers) :: attempt
  contains
    procedure :: reads, writes, keeps, borrows, expect, expect_apart, expect_length, expect_plain_strings
    procedure, private :: wide_integers, narrow_integers
    generic :: integers => wide_integers, narrow_integers
  end type

  ! gfortran 12's own constructor does not see the components of a grandparent type.
  interface attempt
    module procedure named_attempt
  end interface

contains

  type(attempt) function named_attempt(name)
    character(*), intent(in) :: name
    named_attempt%name = name
  end function

  ! An input. A section that is not contiguous is copied. A single string needs its `length`, from strings.f90.
  type(array) function reads(it, x, name, type, op, length)
    class(attempt), intent(inout) :: it
    type(*), intent(in), target, optional :: x(..)
    character(*), intent(in) :: name
    type(mpimgr_type), intent(in), optional :: type
    type(mpimgr_op), intent(in), optional :: op
    integer(int64), intent(in), optional :: length
    reads%name = name
    if (present(x)) call take(it, x, input, reads, type, op, length)
  end function

  ! An output. The copy of a section goes back in finish.
  type(array) function writes(it, x, name, type, op, length)
    class(attempt), intent(inout) :: it
    type(*), intent(inout), target, optional :: x(..)
    character(*), intent(in) :: name
    type(mpimgr_type), intent(in), optional :: type
    type(mpimgr_op), intent(in), optional :: op
    integer(int64), intent(in), optional :: length
    writes%name = name
    if (present(x)) call take(it, x, output, writes, type, op, length)
  end function

  ! An array that C uses after the call. gfortran passes particles%mass, or a pointer to it, as a temporary, which
  ! is refused. As class(*) it could not be told from an array.
  type(array) function keeps(it, x, name, type, op, length)
    class(attempt), intent(inout) :: it
    type(*), intent(in), target, optional :: x(..)
    character(*), intent(in) :: name
    type(mpimgr_type), intent(in), optional :: type
    type(mpimgr_op), intent(in), optional :: op
    integer(int64), intent(in), optional :: length
    keeps%name = name
    if (present(x)) call take(it, x, kept, keeps, type, op, length)
  end function

  subroutine take(it, x, role, a, type, op, length)
    class(attempt), intent(inout) :: it
    type(*), intent(in), target :: x(..)
    integer, intent(in) :: role
    type(array), intent(inout) :: a
    type(mpimgr_type), intent(in), optional :: type
    type(mpimgr_op), intent(in), optional :: op
    integer(int64), intent(in), optional :: length
    type(layout) :: found
    call describe(x, found)
    if (present(length)) then
      a%is_single_string = length >= 0
      a%could_be_wide = could_be_wide(found, length)
    end if
    if (a%is_single_string) then
      found%element_bytes = length
      found%type = MPIMGR_CHAR%id
    end if
    if (found%element_bytes < 0) then
      call it%fail(trim(a%name) // ' is a single string, whose length does not reach this call: pass an array, as [text]')
      return
    end if
    call measure(it, found, a, type, op)
    if (role == kept) then
      if (is_temporary(x)) found%contiguous = 0
    end if
    if (found%contiguous /= 0 .or. a%count == 0) return
    if (role == kept) then
      call it%fail(trim(a%name) // ' is not contiguous, but it is used after the call returns')
      return
    end if
    a%address = copy(x, a%bytes, flag(role == output), it%copies)
    if (c_associated(a%address)) return
    call it%fail('there is no memory for a contiguous copy of ' // trim(a%name), MPIMGR_ERR_MEMORY)
    a = array()
  end subroutine

  ! A scalar, which may be a single string, or an array that is read where it lies.
  type(array) function borrows(it, x, name, type, op) result(a)
    class(attempt), intent(inout) :: it
    class(*), intent(in), target, optional :: x(..)
    character(*), intent(in) :: name
    type(mpimgr_type), intent(in), optional :: type
    type(mpimgr_op), intent(in), optional :: op
    type(layout) :: found
    a%name = name
    if (.not. present(x)) return
    found = polymorphic_layout(x)
    if (found%element_bytes < 0) then
      call it%fail(name // ' holds strings in more than two dimensions, or of a wide kind')
      return
    end if
    call measure(it, found, a, type, op)
    if (found%contiguous == 0 .and. a%count > 0) then
      call it%fail(name // ' is not contiguous, but it is used after the call returns')
    end if
  end function

  ! Fills `a` with the type that is named, or else the op's, or else the argument's own.
  subroutine measure(it, found, a, type, op)
    class(attempt), intent(inout) :: it
    type(layout), intent(in) :: found
    type(array), intent(inout) :: a
    type(mpimgr_type), intent(in), optional :: type
    type(mpimgr_op), intent(in), optional :: op
    type(mpimgr_type) :: named
    if (found%elements < 0) then
      call it%fail(trim(a%name) // ' has no known size: it is assumed-size, or its last extent is -1')
      return
    end if
    if (present(op)) named = op%type
    if (present(type)) named = type
    a%bytes = found%elements * found%element_bytes
    a%count = found%elements
    a%type = found%type
    if (present(type) .or. named%id /= 0) then
      call retype(it, found, named%id, named%side_by_side, a)
    else if (found%type == MPIMGR_CHAR%id) then
      a%count = a%bytes
    else if (found%type == 0) then
      call it%absorb(opaque_type(max(found%element_bytes, 1_int64), a%type))
    end if
    if (a%bytes == 0) a%count = 0
    if (a%count > 0) a%address = found%address
  end subroutine

  subroutine retype(it, found, named, side_by_side, a)
    class(attempt), intent(inout) :: it
    type(layout), intent(in) :: found
    integer(int32), intent(in) :: named
    integer(int64), intent(in) :: side_by_side
    type(array), intent(inout) :: a
    integer(int64) :: extent, size
    logical :: fits
    a%count = 0
    a%type = 0
    call it%absorb(c_type_extent(named, extent))
    call it%absorb(c_type_size(named, size))
    if (.not. it%ready()) return
    if (found%type == 0) then
      fits = mod(found%element_bytes, extent) == 0 .or. mod(extent, max(found%element_bytes, 1_int64)) == 0
    else if (named > MPIMGR_BYTE%id .and. named <= MPIMGR_LOGICAL%id) then
      ! Fortran has no unsigned integers, so the signed ones of the same width stand in.
      fits = named == found%type .or. (found%type <= MPIMGR_INT64%id .and. &
                                       named - MPIMGR_UINT8%id == found%type - MPIMGR_INT8%id)
    else
      ! Opaque elements are Fortran's derived types and the kinds that C lacks.
      fits = index(type_text(named), 'fortran_') /= 1
    end if
    if (side_by_side > 0 .and. (found%contiguous == 0 .or. a%bytes / extent > side_by_side)) then
      call it%fail(trim(a%name) // ' must be the contiguous starts of at most ' // text_of(side_by_side) // &
                   ' layouts of the type ' // type_text(named))
    else if (side_by_side == 0 .and. size > extent) then
      call it%fail('the elements of the type ' // type_text(named) // ' interleave; pass an array section instead')
    else if (.not. fits) then
      call it%fail(trim(a%name) // ' is not of the type ' // type_text(named))
    else if (mod(a%bytes, extent) /= 0) then
      call it%fail(trim(a%name) // ' has ' // text_of(a%bytes) // ' bytes, which is not a whole number of ' // &
                   type_text(named))
    else
      a%count = a%bytes / extent
      a%type = named
    end if
  end subroutine

  ! Integers of any kind, widened. `values` stays unallocated, which C sees as NULL, if x is absent.
  subroutine wide_integers(it, x, name, values, length)
    class(attempt), intent(inout) :: it
    type(*), intent(in), target, optional :: x(..)
    character(*), intent(in) :: name
    integer(int64), allocatable, intent(out) :: values(:)
    integer(int64), intent(in), optional :: length
    type(array) :: a
    integer(int32), pointer :: narrow(:)
    integer(int64), pointer :: wide(:)
    if (.not. present(x)) return
    a = it%reads(x, name)
    if (a%type /= MPIMGR_INT32%id) call it%expect(a, type=MPIMGR_INT64%id)
    call it%expect(a, length)
    call it%make(values, a%count, 'a copy of ' // name)
    if (.not. it%ready() .or. a%count == 0) return
    if (a%type == MPIMGR_INT32%id) then
      call c_f_pointer(a%address, narrow, [a%count])
      values(:) = narrow
    else
      call c_f_pointer(a%address, wide, [a%count])
      values(:) = wide
    end if
  end subroutine

  ! The same for what C takes in 32 bits, such as ranks.
  subroutine narrow_integers(it, x, name, values)
    class(attempt), intent(inout) :: it
    type(*), intent(in), target, optional :: x(..)
    character(*), intent(in) :: name
    integer(int32), allocatable, intent(out) :: values(:)
    integer(int64), allocatable :: wide(:)
    integer(int64) :: k
    if (.not. present(x)) return
    call it%integers(x, name, wide)
    call it%make(values, size(wide, kind=int64), 'a copy of ' // name)
    do k = 1, size(values, kind=int64)
      values(k) = it%small(wide(k), name)
    end do
  end subroutine

  subroutine expect(it, a, count, type)
    class(attempt), intent(inout) :: it
    type(array), intent(in) :: a
    integer(int64), intent(in), optional :: count
    integer(int32), intent(in), optional :: type
    if (it%status /= MPIMGR_OK) return
    if (a%type == 0) then
      call it%fail(trim(a%name) // ' is missing, or is not allocated')
    else if (a%type /= or_else(type, a%type)) then
      call it%fail(trim(a%name) // ' is ' // type_text(a%type) // ', but must be ' // type_text(type))
    else if (present(count)) then
      call it%expect_length(a%name, a%count, count)
    end if
  end subroutine

  subroutine expect_length(it, name, actual, needed)
    class(attempt), intent(inout) :: it
    character(*), intent(in) :: name
    integer(int64), intent(in) :: actual, needed
    if (actual == needed) return
    call it%fail(trim(name) // ' has ' // text_of(actual) // ' elements, but needs ' // text_of(needed))
  end subroutine

  ! C would take two arrays that start together for a call in place.
  subroutine expect_apart(it, a, b)
    class(attempt), intent(inout) :: it
    type(array), intent(in) :: a, b
    integer(c_intptr_t) :: distance
    if (a%count == 0 .or. b%count == 0) return
    distance = transfer(b%address, 0_c_intptr_t) - transfer(a%address, 0_c_intptr_t)
    if (distance < a%bytes .and. -distance < b%bytes) then
      call it%fail(trim(a%name) // ' and ' // trim(b%name) // ' overlap')
    end if
  end subroutine

  ! Of a wide single string, only a quarter would travel. It is enough that one of a call's arrays is surely plain.
  subroutine expect_plain_strings(it, a, b)
    class(attempt), intent(inout) :: it
    type(array), intent(in) :: a, b
    if (.not. (a%could_be_wide .and. b%could_be_wide .and. (a%is_single_string .or. b%is_single_string))) return
    call it%fail(trim(merge(b%name, a%name, b%is_single_string)) // ' is a single string that cannot be told from ' // &
                 'one of a wide kind: pass an array of strings, or a whole variable of the default kind')
  end subroutine

  function type_text(id) result(text)
    integer(int32), intent(in) :: id
    character(:), allocatable :: text
    type(mpimgr_type) :: type
    integer :: ignored
    type%id = id
    text = type%name(stat=ignored)
  end function

end module
